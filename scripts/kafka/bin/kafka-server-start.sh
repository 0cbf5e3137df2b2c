#!/usr/bin/env bash
# Starts Apache Kafka. Settings come from the file, then from KAFKA_* variables,
# named as for Kafka's Docker image, then from the overrides.
#
#   kafka-server-start.sh [-daemon] FILE [--override NAME=VALUE]...
set -eu

command=("$(dirname "$0")/kafka-run-class.sh")
if [ "${1:-}" = -daemon ]; then
  command+=(-daemon)
  shift
fi
if [ $# -eq 0 ]; then
  echo "usage: $0 [-daemon] FILE [--override NAME=VALUE]..." >&2
  exit 1
fi
command+=(kafka.Kafka "$1")
shift

for variable in ${!KAFKA_@}; do
  case $variable in
    KAFKA_HOME | KAFKA_VERSION | KAFKA_OPTS | KAFKA_*_OPTS | KAFKA_JMX_* | KAFKA_LOG4J_* | KAFKA_TOOLS_LOG4J_*) continue ;;
  esac
  name=$(echo "${variable#KAFKA_}" | tr '[:upper:]_' '[:lower:].' | sed 's/\.\.\./-/g; s/\.\./_/g')
  command+=(--override "$name=${!variable}")
done

exec "${command[@]}" "$@"
