#!/usr/bin/env bash
# The test program for kcat. Its arguments are described in tests/clients.
set -euo pipefail

kcat=(kcat -b "$2")

# A run of kcat is one transaction. The end of its input commits it, and a signal aborts it.
transact() {
  folder=$(mktemp -d)
  trap 'rm -r "$folder"' EXIT
  mkfifo "$folder/input"
  # kcat reads 1,024 bytes at a time and skips empty lines, so these push a record through.
  printf -v padding '%1024s' ''
  padding=${padding// /$'\n'}
  while read -r line; do
    case $line in
      begin)
        "${kcat[@]}" -P -t "$1" -K ' ' -m 60 -X "transactional.id=$2" <"$folder/input" &
        exec 3>"$folder/input"
        ;;
      commit | abort)
        [ "$line" = commit ] || kill $!
        exec 3>&-
        wait $!
        ;;
      *)
        printf '%s\n%s' "$line" "$padding" >&3
        continue
        ;;
    esac
    echo "$line"
  done
}

case $1 in
  create) exec "${kcat[@]}" -L -t "$3" ;; # kcat has no such command, but asking about a topic creates it
  produce) exec "${kcat[@]}" -P -t "$3" -K ' ' -X "compression.codec=$4" ;;
  consume) exec "${kcat[@]}" -u -f '%p %o %k %s\n' -X auto.offset.reset=earliest -X "isolation.level=$5" -G "$4" "$3" ;;
  transact) transact "$3" "$4" ;;
  *) echo "unknown verb $1" >&2 && exit 2 ;;
esac
