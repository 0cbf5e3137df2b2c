# shellcheck shell=bash
step "Wrong: get through the backlog, and put the old settings back with a longer session"
cp "$CONSUMER.properties" before
change "$CONSUMER" max.poll.interval.ms=300000
for _ in $(seq 600); do
  if glass consumer-groups --bootstrap-server "$BOOTSTRAP" --describe --group "$CONSUMER" | awk '$6 == "0" { found = 1 } END { exit !found }'; then break; fi
  sleep 0.5
done
mv before "$CONSUMER.properties"
change "$CONSUMER" session.timeout.ms=60000
fails "each is processed once"
