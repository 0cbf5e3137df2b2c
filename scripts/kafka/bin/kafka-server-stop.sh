#!/usr/bin/env bash
# Stops the broker that kafka-server-start.sh -daemon started with the same
# LOG_DIR, and no other.
set -eu

log_dir=${LOG_DIR:-$(cd "$(dirname "$0")/.." && pwd)/logs}
pid=$(cat "$log_dir/kafkaServer.pid" 2>/dev/null || true)

# The process may be long gone, and its id given to another. In any other locale than
# UTF-8, ps would not print the letters of a folder that are not ASCII.
utf8=$(locale -a | grep -i -m 1 'utf-\{0,1\}8' || true)
if [ -z "$pid" ] || ! LC_ALL=$utf8 ps -ww -o args= -p "$pid" | grep -qF -e "-Dkafka.logs.dir=$log_dir "; then
  echo "No kafka server to stop"
  exit 1
fi
kill -s "${SIGNAL:-TERM}" "$pid"
