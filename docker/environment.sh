#!/usr/bin/env bash
# make up-NAME and make down-NAME.
#
#   [WIPE=1] docker/environment.sh up|down NAME
set -euo pipefail
cd "$(dirname "$0")/.."
. docker/lib.sh

action=$1 name=$2
[ -f "docker/$name/compose.yaml" ] ||
  fail "There is no environment named $name. Choose from: $(environments | paste -sd ' ' -)"
need_engine
need_compose

if [ "$action" = up ]; then
  compose_in "$name" up --detach --wait
  compose_in "$name" ps --format 'table {{.Service}}\t{{.Status}}\t{{.Ports}}'
elif [ "${WIPE:-}" = 1 ]; then
  compose_in "$name" --profile monitoring down --volumes
else
  compose_in "$name" --profile monitoring down
  echo "Its data is kept. To delete that too: make down-$name WIPE=1"
fi
