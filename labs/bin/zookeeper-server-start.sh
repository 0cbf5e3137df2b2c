#!/usr/bin/env bash
# Both brokers are tried on the same ZooKeeper.
exec glass zookeeper-server-start "$@"
