#!/bin/sh
# Gives glass the tools' names in its folder: with .sh as in Apache's image,
# without it as in Confluent's, and jstack. A second folder gets them too.
set -eu

cd "$1"
./glass link .
for script in kafka-*.sh zookeeper-*.sh; do
  ln -sf glass "${script%.sh}"
done
ln -sf glass jstack

if [ $# -gt 1 ]; then
  for tool in kafka-* zookeeper-*; do
    ln -sf "$PWD/glass" "$2/$tool"
  done
fi
