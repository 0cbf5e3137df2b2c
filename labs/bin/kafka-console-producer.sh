#!/usr/bin/env bash
# Our console producer has --trace, which prints the steps of its bootstrap. This gives
# the flag to Java's, whose debug log says the same and is cut down here to the same lines.
producer=$(type -a -p kafka-console-producer.sh | grep -v -x -F "$0" | head -n 1)
if [ "$TOOLS" != kafka ] || [ "${1:-}" != --trace ]; then
  exec "$producer" "$@"
fi
shift
set -o pipefail
export KAFKA_LOG4J_OPTS="-Dlog4j2.configurationFile=$LAB_SOURCE/java/log4j2.properties -Dnetwork.level=DEBUG"
"$producer" "$@" 2>&1 | sed -E -n \
  -e 's/^\[[^]]*\] //' \
  -e 's/^DEBUG .*Initiating connection to node ([^ ]+) \(id: (-?[0-9]+) .*/trace: connect to \1 (broker \2)/' \
  -e 's/^DEBUG .*Sending METADATA request .* to node (-?[0-9]+): .*/trace: send Metadata to broker \1/' \
  -e 's/^DEBUG .*Sending PRODUCE request .* to node (-?[0-9]+): .*/trace: send Produce to broker \1/' \
  -e 's/^WARN .*Connection to node (-?[0-9]+) \([^)]*\/([^)]+)\) could not be established.*/trace: no answer from \2 (broker \1)/' \
  -e 's/broker -[0-9]+/bootstrap/' \
  -e '/^(trace:|ERROR)/p' | awk '!seen[$0]++'
