#!/usr/bin/env bash
# Runs the labs that are named, and prints the last line of each, or all of one
# that failed. A lab spends most of its time waiting, so several run at once.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -n 1 -P "${LABS_AT_ONCE:-4}" bash -c '
  if output=$(bin/glass lab "$0" 2>&1 </dev/null); then
    echo "$output" | tail -n 1
  else
    echo "$output"
    exit 1
  fi'
