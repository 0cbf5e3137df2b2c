#!/usr/bin/env bash
# Inside a lab, this stops the lab's own nodes. Apache Kafka's script of this name
# would stop every broker on the machine.
set -eu

# The folder's own name is unique, and ps prints it the same in every locale.
case "$*" in
  '') folder=/${LAB_DIR##*/}/ ;;
  --node-id[=\ ]*) folder=/${LAB_DIR##*/}/node-$(echo "$*" | cut -c 11-)/ ;;
  *)
    echo "usage: kafka-server-stop.sh [--node-id N]" >&2
    exit 1
    ;;
esac
pids=$(ps -A -ww -o pid=,args= | folder=$folder awk '/ (server-start|kafka\.Kafka) / && index($0, ENVIRON["folder"]) { print $1 }')
if [ -z "$pids" ]; then
  echo "No kafka server to stop"
  exit 1
fi
# shellcheck disable=SC2086 # one word for each pid
kill $pids
