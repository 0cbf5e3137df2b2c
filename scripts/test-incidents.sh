#!/usr/bin/env bash
# Plays the sessions of tests/incidents, of all incidents or of the numbers given, and prints
# a line for each, or all of one that failed. They mostly wait, so several run at once.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" = --session ]; then
  name=$(basename "$2" .sh)
  # A home of its own keeps the marks of solved incidents away from the user's.
  home=$(mktemp -d)
  mkdir "$home/tmp"
  play() { env -u XDG_CONFIG_HOME -u WATCH -u KEEP -u STEP HOME="$home" TMPDIR="$home/tmp" GLASS_LANG=en bin/glass incident "$@"; }
  fail() {
    printf '%s\n%s: FAILED: %s\n' "$(cat "$home/output")" "$name" "$1"
    exit 1
  }
  { echo '{' && cat tests/incidents/lib.sh "$2" && echo 'echo "session ended"; } </dev/null'; } >"$home/input"
  play "${name%%-*}" <"$home/input" >"$home/output" 2>&1 || fail "see above"
  grep -q '^session ended' "$home/output" || fail "the session did not reach its end"
  [ "$(play | grep -c ✓)" = "$(grep -c '^passes$' "$2")" ] || fail "the list does not mark just what was solved"
  ! ls -d "$home"/tmp/glass-lab-* 2>/dev/null || fail "the folder was left"
  pids=$(sed -n 's/.* running, pid //p' "$home/output" | xargs | tr ' ' ,)
  ! ps -o stat=,args= -p "$pids" | grep -v '^ *Z' || fail "a process was left"
  rm -r "$home"
  echo "$name: proved in $SECONDS s"
  exit
fi

sessions=()
for number in "$@"; do sessions+=(tests/incidents/"$number"-*.sh); done
[ $# -gt 0 ] || sessions=(tests/incidents/[0-9]*.sh)
ls "${sessions[@]}" >/dev/null
printf '%s\n' "${sessions[@]}" | xargs -n 1 -P "${INCIDENTS_AT_ONCE:-5}" scripts/test-incidents.sh --session
