#!/usr/bin/env bash
# Builds the broker's image with buildah and tests it. This needs root on Linux, but
# no engine, and pulls no image: debootstrap makes the base, and Go is this machine's.
#
#   docker/buildah.sh base        only make the base, which is kept in .tools or BASE_FOLDER
#   docker/buildah.sh [FLAG...]   flags for go test, such as -run=Bitnami
set -euo pipefail
cd "$(dirname "$0")/.."
. docker/lib.sh

[ "$(id -u)" = 0 ] || fail "This needs root, for debootstrap and for mounts. With a Docker engine, run make docker-test."
for program in buildah debootstrap ip nsenter unshare; do
  command -v "$program" >/dev/null || fail "This needs $program. On Debian: apt-get install buildah debootstrap iproute2 util-linux"
done

go=${GO:-go}
base=${BASE_FOLDER:-$PWD/.tools/debian-trixie}
if [ ! -d "$base" ]; then
  rm -rf --one-file-system "$base.unfinished"
  mkdir -p "$base.unfinished"
  # Its mounts end with the namespace, however it ends itself.
  unshare --mount debootstrap --variant=minbase trixie "$base.unfinished" >"$base.log" 2>&1 || fail "debootstrap failed:" "$(tail "$base.log")"
  rm -f "$base.unfinished"/var/cache/apt/archives/*.deb "$base.unfinished"/var/lib/apt/lists/*_*
  mv "$base.unfinished" "$base"
fi
[ "${1:-}" != base ] || exit 0

# A store of its own leaves the machine's images alone.
store=$(mktemp -d)
trap 'rm -rf --one-file-system "$store"' EXIT
printf '[storage]\ndriver = "vfs"\ngraphroot = "%s"\nrunroot = "%s"\n' "$store/graph" "$store/run" >"$store/storage.conf"
export CONTAINERS_STORAGE_CONF=$store/storage.conf BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker

container=$(buildah from scratch)
cp -a "$base/." "$(buildah mount "$container")"
# It stands in for the golang image too, with what the build mounts in /mnt.
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/mnt/go/bin \
  --env GOMODCACHE=/mnt/modules --env GOCACHE=/mnt/cache --env GOPROXY=off "$container"
buildah commit --quiet --rm "$container" base >/dev/null
"$go" mod download

build() {
  buildah build --pull-never --build-arg BASE_IMAGE=localhost/base --file docker/Dockerfile "$@" >"$store/build.log" 2>&1 ||
    fail "The image did not build:" "$(tail -n 30 "$store/build.log")"
}

# With every stage run, buildah builds as Docker's legacy builder does.
build --skip-unused-stages=false --build-arg GO_IMAGE=localhost/base --volume "$("$go" env GOROOT):/mnt/go:ro" \
  --volume "$("$go" env GOMODCACHE):/mnt/modules:ro" --volume "$("$go" env GOCACHE):/mnt/cache" --tag glassbroker .
# The same for somebody who asks for host-built, and has no dist/glass-linux.
mkdir "$store/context"
cp -R docker "$store/context/"
build --target host-built --tag no-binary "$store/context"
echo "The images are built, after $SECONDS s."

"$go" test -trimpath -count=1 -tags external,buildah -run '^TestImage' "$@" ./tests/docker
