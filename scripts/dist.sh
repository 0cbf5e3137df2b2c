#!/usr/bin/env bash
# Makes an archive for each platform, laid out as Kafka's download is. It needs bin/glass.
#
#   scripts/dist.sh FOLDER OS-ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$1
shift
version=$(bin/glass topics --version)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# A binary for another platform cannot run here, so this machine's makes the links.
common=$stage/common
mkdir -p "$common/bin" "$folder"
cp bin/glass "$common/bin/"
"$common/bin/glass" link "$common/bin"
rm "$common/bin/glass"
mkdir "$common/config"
cp config/*.properties config/alerts.yml "$common/config/"
find . -maxdepth 1 -name 'README*.md' -exec cp {} "$common/" \;

archives=()
for platform in "$@"; do
  name=glassbroker-$version-$platform
  cp -RP "$common" "$stage/$name"
  CGO_ENABLED=0 GOOS=${platform%-*} GOARCH=${platform#*-} \
    "${GO:-go}" build -trimpath -ldflags "-s -w" -o "$stage/$name/bin/glass" ./cmd/glass
  GOOS=${platform%-*} GOARCH=${platform#*-} scripts/notices.sh >"$stage/$name/THIRD-PARTY-NOTICES.txt"
  chmod -R a+rX "$stage/$name"
  # Without the variable, the tar of macOS adds a ._ file beside each one.
  COPYFILE_DISABLE=1 tar --numeric-owner -czf "$folder/$name.tar.gz" -C "$stage" "$name"
  archives+=("$name.tar.gz")
  echo "$folder/$name.tar.gz"
done
scripts/checksums.sh "$folder" "${archives[@]}"
echo "$folder/SHA256SUMS"
