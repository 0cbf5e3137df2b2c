#!/usr/bin/env bash
# Runs a class of Apache Kafka.
#
#   kafka-run-class.sh [-daemon] CLASS [ARGUMENT]...
#
# The JVM is set up for a quick start, not for speed in the long run. To measure
# Kafka, set KAFKA_JVM_PERFORMANCE_OPTS and KAFKA_HEAP_OPTS, which replace these
# flags. KAFKA_OPTS, KAFKA_LOG4J_OPTS, CLASSPATH, LOG_DIR and JAVA_HOME work too.
set -eu

home=$(cd "$(dirname "$0")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "Apache Kafka needs Java 17 or later, and there is no $java." >&2
  exit 1
fi

daemon=
if [ "${1:-}" = -daemon ]; then
  daemon=yes
  shift
fi
if [ $# -eq 0 ]; then
  echo "usage: $0 [-daemon] CLASS [ARGUMENT]..." >&2
  exit 1
fi

case $1 in
  kafka.Kafka) role=server output=kafkaServer.out heap=-Xmx1G ;;
  *.QuorumPeerMain) role=server output=zookeeper.out heap=-Xmx512M ;;
  *) role=tools output=tool.out heap=-Xmx512M ;;
esac
log_dir=${LOG_DIR:-$home/logs}

# The class archive is used only if the jars come in the order that it was made with.
classpath=$(printf '%s\n' "$home"/libs/*.jar | LC_ALL=C sort | paste -s -d : -)
command=("$java" -cp "$classpath${CLASSPATH:+:$CLASSPATH}" "-Dkafka.logs.dir=$log_dir")
if [ -f "$home/classes.jsa" ]; then
  command+=("-XX:SharedArchiveFile=$home/classes.jsa" '-Xlog:cds*=off')
fi
if [ -z "${KAFKA_LOG4J_OPTS:-}" ]; then
  case $classpath in
    *reload4j*) command+=("-Dlog4j.configuration=file:$home/config/$role-log4j.properties") ;;
    *) command+=("-Dlog4j2.configurationFile=$home/config/$role-log4j2.properties") ;;
  esac
fi
read -r -a flags <<<"${KAFKA_HEAP_OPTS:-$heap} \
${KAFKA_JVM_PERFORMANCE_OPTS:--XX:TieredStopAtLevel=1 -XX:+UseSerialGC} \
${KAFKA_LOG4J_OPTS:-} ${KAFKA_JMX_OPTS:-} ${KAFKA_OPTS:-}"
command+=("${flags[@]}" "$@")

if [ -z "$daemon" ]; then
  exec "${command[@]}"
fi
mkdir -p "$log_dir"
nohup "${command[@]}" >"$log_dir/$output" 2>&1 </dev/null &
echo $! >"$log_dir/${output%.out}.pid"
