#!/usr/bin/env bash
# Inside a lab, this is whichever tool was asked for. Kafka's is started by its class,
# which works in Kafka's own download and in the folder that `make kafka` fills.
if [ "$TOOLS" = kafka ]; then
  exec "$LAB_KAFKA/bin/kafka-run-class.sh" org.apache.kafka.tools.AclCommand "$@"
fi
exec glass acls "$@"
