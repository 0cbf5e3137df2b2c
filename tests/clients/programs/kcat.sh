#!/usr/bin/env bash
# The test program for kcat. Its arguments are described in tests/clients.
set -euo pipefail

kcat=(kcat -b "$2")
case $1 in
  create) exec "${kcat[@]}" -L -t "$3" ;; # kcat has no such command, but asking about a topic creates it
  produce) exec "${kcat[@]}" -P -t "$3" -K ' ' -X "compression.codec=$4" ;;
  consume) exec "${kcat[@]}" -u -f '%p %o %k %s\n' -X auto.offset.reset=earliest -X "isolation.level=$5" -G "$4" "$3" ;;
  transact) exec "${kcat[@]}" -P -t "$3" -X transactional.id=payments ;;
  *) echo "unknown verb $1" >&2 && exit 2 ;;
esac
