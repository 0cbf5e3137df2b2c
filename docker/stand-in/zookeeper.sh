#!/bin/sh
# Starts one server of an ensemble from the variables that the official image reads.
set -eu

mkdir -p "$ZOO_DATA_DIR"
echo "$ZOO_MY_ID" >"$ZOO_DATA_DIR/myid"
# shellcheck disable=SC2086 # a line for each server
printf '%s\n' "dataDir=$ZOO_DATA_DIR" tickTime=2000 "initLimit=$ZOO_INIT_LIMIT" "syncLimit=$ZOO_SYNC_LIMIT" \
  $ZOO_SERVERS >"$ZOO_DATA_DIR/zoo.cfg"
exec glass zookeeper-server-start "$ZOO_DATA_DIR/zoo.cfg"
