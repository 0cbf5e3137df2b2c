#!/bin/sh
# Stands where glass would, in a host-built image that was given no binary.
echo "This image has no broker: its target is host-built, and dist/glass-linux was missing." >&2
echo "Run make images HOST_BUILT=1, or build again without --target." >&2
exit 1
