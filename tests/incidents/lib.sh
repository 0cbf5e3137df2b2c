# shellcheck shell=bash disable=SC2034 # the sessions read these variables
# A session is typed into an incident's shell after this file, and knows only what a learner can see.
set -eu
trap service EXIT # its pids are looked for afterwards

# A service's file begins "# NAME writes orders to the topic TOPIC." or "# NAME processes …".
heading() { cat ./*.properties 2>/dev/null | sed -n "s/^# \([^ ]*\) $1 .* topic \(.*\)\.$/\\$2/p"; }
PRODUCER=$(heading writes 1) CONSUMER=$(heading processes 1) TOPIC=$(heading writes 2)

step() { printf '\n### %s\n' "$*"; }
tool() { "kafka-$1.sh" --bootstrap-server "$BOOTSTRAP" "${@:2}"; }

# change SERVICE LINE... adds settings, and restarts it.
change() {
  local file=$1.properties
  [ -f "$file" ] || file=$1/server.properties
  printf '%s\n' "${@:2}" >>"$file"
  service "$1" restart
}

# rewind OPTION... moves the consumer's commits.
rewind() {
  service "$CONSUMER" stop
  tool consumer-groups --group "$CONSUMER" --topic "$TOPIC" --reset-offsets --execute "$@"
  service "$CONSUMER" start
}

# A change takes a while to act, so like a learner these two ask again.
passes() {
  local deadline=$((SECONDS + 300))
  until check; do
    [ $SECONDS -lt $deadline ] || exit 1
    sleep 1
  done
}

# fails FINDING: check never passes, and comes to fail for this reason.
fails() {
  local printed deadline=$((SECONDS + 300))
  while [ $SECONDS -lt $deadline ]; do
    if printed=$(check); then
      printf '%s\nThe check passed, and should have failed at: %s\n' "$printed" "$1"
      exit 1
    fi
    echo "$printed"
    if echo "$printed" | grep -q "✗ .*$1"; then return; fi
    sleep 1
  done
  exit 1
}

# keeps_secret PATTERN: the answer is in the explanation and not in the report, and no file has the hints.
keeps_secret() {
  local hints
  explain | tr -s ' \n' ' ' | grep -q -E "$1"
  if report | grep -E "$1"; then exit 1; fi
  hints=$(hint && hint >/dev/null && hint)
  [ "$(echo "$hints" | grep -o 'Hint ./3' | xargs)" = "Hint 1/3 Hint 1/3 Hint 2/3 Hint 3/3" ]
  if find . -type f -exec grep -l -F -e "$(echo "$hints" | sed -n 's/.*Hint 1.3  \(.\{25\}\).*/\1/p')" -e 'explanation()' {} + 2>/dev/null | grep .; then exit 1; fi
}

# follows_the_explanation types the commands that explain shows.
follows_the_explanation() { eval "$(explain | awk '/^  \$ / { sub(/^  \$ /, ""); more = 1 } more { print; more = /[\\|]$/ }')"; }
