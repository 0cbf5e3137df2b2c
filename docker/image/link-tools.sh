#!/bin/sh
# Gives glass the tools' names in a folder: with .sh as in Apache's image,
# without it as in Confluent's, and jstack.
set -eu

cd "$1"
./glass link .
for script in kafka-*.sh zookeeper-*.sh; do
  ln -sf glass "${script%.sh}"
done
ln -sf glass jstack
