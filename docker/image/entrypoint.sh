#!/bin/sh
# Becomes the broker, or the command that was given in its place. Either is
# process 1, and so gets the signal of docker stop.
set -eu

case "${1:--}" in
-* | *.properties) exec glass server-start "$@" ;; # nothing, flags such as --override, or a file
*) exec "$@" ;;
esac
