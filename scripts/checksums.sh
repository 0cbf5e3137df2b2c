#!/usr/bin/env bash
# Writes FOLDER/SHA256SUMS for some files in that folder.
#
#   scripts/checksums.sh FOLDER FILE...
set -euo pipefail

cd "$1"
shift
if command -v sha256sum >/dev/null; then
  sha256sum "$@"
else
  shasum -a 256 "$@" # macOS
fi >SHA256SUMS
