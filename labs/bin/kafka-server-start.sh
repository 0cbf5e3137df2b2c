#!/usr/bin/env bash
# Inside a lab, this starts whichever broker was asked for. Each node gets its own
# log folder, and Apache Kafka's storage is formatted first.
set -eu

daemon=
if [ "${1:-}" = -daemon ]; then
  daemon=-daemon
  shift
fi
if [ ! -f "${1:-}" ]; then
  echo "usage: kafka-server-start.sh [-daemon] node-N/server.properties [--override NAME=VALUE]..." >&2
  exit 1
fi
# The full path is how the runner knows a daemon for one of this lab's.
node=$(cd "$(dirname "$1")" && pwd -P)
file=$node/$(basename "$1")
shift
export LOG_DIR=${LOG_DIR:-$node/logs}

if [ "$BROKER" = glass ]; then
  exec glass server-start $daemon "$file" "$@"
fi

setting() { sed -n "s/^$1=//p" "$file" | tail -n 1; }

if [ -n "$(setting zookeeper.connect)${KAFKA_ZOOKEEPER_CONNECT:-}" ]; then
  exec "${LAB_KAFKA3:?set KAFKA3_HOME to Apache Kafka 3.9, the last line with ZooKeeper}/bin/kafka-server-start.sh" $daemon "$file" "$@"
fi

data=$(setting log.dirs)
if [ ! -f "$data/meta.properties" ]; then
  if [ "$(setting process.roles)" = broker ]; then
    # This is all that formatting gives a broker, and it saves starting a JVM.
    mkdir -p "$data"
    printf 'version=1\ncluster.id=%s\nnode.id=%s\n' "$LAB_CLUSTER_ID" "$(setting node.id)" >"$data/meta.properties"
  else
    "$LAB_KAFKA/bin/kafka-storage.sh" format --cluster-id "$LAB_CLUSTER_ID" --config "$file" >/dev/null
  fi
fi
# Apache Kafka has no metrics.address. An agent in its JVM serves its MBeans there.
if [ -n "$(setting metrics.address)" ]; then
  "$LAB_SOURCE/bin/build-jmx-exporter" "$LAB_DIR/.lab/jmx-exporter.jar"
  KAFKA_OPTS="${KAFKA_OPTS:-} -javaagent:$LAB_DIR/.lab/jmx-exporter.jar=$(setting metrics.address)"
  export KAFKA_OPTS
fi
exec "$LAB_KAFKA/bin/kafka-server-start.sh" $daemon "$file" "$@"
