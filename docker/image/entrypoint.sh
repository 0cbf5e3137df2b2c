#!/bin/sh
# Becomes the broker, or the command that was given in its place. Either is
# process 1, and so gets the signal of docker stop.
set -eu

case "${1:--}" in
-*) ;; # nothing, or flags for the broker such as --override
*) exec "$@" ;;
esac

# A published port arrives on the container's own interface, never on loopback.
# So, as in the usual images, each advertised listener is bound to every address.
if [ -z "${KAFKA_LISTENERS:-}" ]; then
  KAFKA_ADVERTISED_LISTENERS=${KAFKA_ADVERTISED_LISTENERS:-PLAINTEXT://localhost:9092}
  KAFKA_LISTENERS=$(printf '%s\n' "$KAFKA_ADVERTISED_LISTENERS" | sed 's|://[^,]*:|://0.0.0.0:|g')
  export KAFKA_LISTENERS KAFKA_ADVERTISED_LISTENERS
fi
exec glass server-start "$@"
