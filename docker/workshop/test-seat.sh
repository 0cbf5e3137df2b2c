#!/usr/bin/env bash
# Runs all that a learner does in the seat. Give it a container of its own, with no network:
#
#   docker run --rm --init --network none glassbroker-workshop docker/workshop/test-seat.sh
#
#   LABS="1 16", INCIDENTS="1 4"   only these
#   HOST_BUILT=1                   the seat has no libraries for the Spring example
set -euo pipefail
cd "$(dirname "$0")/../.."
. docker/lib.sh
export GLASS_LANG=en
exec </dev/null

echo "== the doctor"
output=$(glass doctor) || fail "$output"
echo "$output"
! grep -q '^  note' <<<"$output" || fail "A seat should lack nothing."

echo "== the labs"
make --silent build
# shellcheck disable=SC2086 # a word for each lab
scripts/test-labs.sh ${LABS:-$(cd labs && echo [0-9]*)}

echo "== the incidents"
make --silent test-incidents INCIDENTS="${INCIDENTS:-}"

echo "== an exercise"
! output=$(make --silent exercise-3 2>&1) || fail "An untouched exercise passed."
grep 'first failure is expected' <<<"$output" || fail "$output"

if [ "${HOST_BUILT:-}" != 1 ]; then
  echo "== the Spring example, as docs/en/spring.md has it"
  bin/kafka-server-start.sh -daemon config/server.properties
  trap 'bin/kafka-server-stop.sh' EXIT
  rm -r examples/spring/target
  mvn -q -f examples/spring package
  log=$(mktemp)
  java -jar examples/spring/target/orders.jar <<<"kim two coffees" >"$log" 2>&1 &
  deadline=$((SECONDS + 300))
  until grep 'offset 0: kim two coffees' "$log"; do
    if ! kill -0 $! || [ $SECONDS -ge $deadline ]; then fail "The listener did not get the order:" "$(tail -n 30 "$log")"; fi
    sleep 1
  done
  kill $!
fi
echo "The seat passed."
