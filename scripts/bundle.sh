#!/usr/bin/env bash
# Fills dist/workshop with all that a room without internet needs: an archive for each
# platform, the book and the worksheets. IMAGES=1 adds the Docker images. It needs bin/glass.
#
#   scripts/bundle.sh OS-ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

bundle=dist/workshop
# The images come first, so that a missing engine is met before the long builds. Their own variables ask for them too.
if [ "${IMAGES:-}" = 1 ] || [ "${HOST_BUILT:-}" = 1 ] || [ -n "${ARCHES:-}" ]; then docker/bundle.sh; fi

# START.txt names an archive by a pattern, which must not match an earlier version's too.
rm -rf "$bundle"/glassbroker-*.tar.gz "$bundle/book" "$bundle/worksheets"
scripts/dist.sh "$bundle" "$@" >/dev/null
bin/glass book --write "$bundle/book" >/dev/null
"${GO:-go}" run -trimpath ./build/worksheets "$bundle/worksheets" >/dev/null
cp scripts/START.txt "$bundle/"
archives=("$bundle"/*.tar.gz)
scripts/checksums.sh "$bundle" "${archives[@]##*/}"
echo "Copy $bundle to each laptop, and follow its START.txt."
