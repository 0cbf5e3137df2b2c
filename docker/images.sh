#!/usr/bin/env bash
# Builds the broker's image and the seat's.
#
#   ONLY_BROKER=1                 leave out the seat, which takes far longer
#   GLASS_IMAGE, WORKSHOP_IMAGE   their names
#   BASE_IMAGE, GO_IMAGE          what they are built on
#   IMAGE_ARCH                    amd64 or arm64, if not the engine's
#   BUILD_FLAGS                   more for docker build, such as --network=host
#   HOST_BUILT=1                  compile here, and pull nothing but BASE_IMAGE. What would
#                                 come from other images goes into STAND_IN_IMAGE
set -euo pipefail
cd "$(dirname "$0")/.."
. docker/lib.sh
need_engine

go=${GO:-go}
architecture=${IMAGE_ARCH:-$(engine_architecture)}
stand_in=${STAND_IN_IMAGE:-glassbroker-stand-in}

build() {
  # shellcheck disable=SC2086 # BUILD_FLAGS is several words
  docker build ${IMAGE_ARCH:+--platform "linux/$IMAGE_ARCH"} ${BASE_IMAGE:+--build-arg "BASE_IMAGE=$BASE_IMAGE"} ${BUILD_FLAGS:-} "$@"
}

# build_target TARGET TAG [DOCKERFILE]
build_target() {
  build ${GO_IMAGE:+--build-arg "GO_IMAGE=$GO_IMAGE"} --file "${3:-docker/Dockerfile}" --target "$1" --tag "$2" .
}

build_stand_in() {
  local jars examples folder
  [ "$("$go" env GOHOSTOS)/$("$go" env GOHOSTARCH)" = "linux/$architecture" ] ||
    fail "With HOST_BUILT the seat gets this machine's Go, which does not run on linux/$architecture." \
      "The broker's image is built, and is all that single, networks and cluster need."
  context=$(mktemp -d)
  trap 'chmod -R u+w "$context"; rm -rf "$context"' EXIT
  cp docker/stand-in/* docker/image/install-missing.sh "$context/"
  cp dist/glass-linux "$context/glass"
  cp dist/THIRD-PARTY-NOTICES.txt "$context/"
  cp -RL "$("$go" env GOROOT)" "$context/go"
  # Only this project's modules, and from this machine's cache when it has them.
  GOPROXY="file://$("$go" env GOMODCACHE)/cache/download,$("$go" env GOPROXY)" GOMODCACHE=$context/modules "$go" mod download
  jars=$(dist/glass-linux zookeeper-install)
  mkdir "$context/jars"
  cp "${jars#Apache ZooKeeper is in }"/*.jar "$context/jars/"
  examples=$(dist/glass-linux examples-install)
  mkdir "$context/examples"
  while read -r _ _ _ folder; do cp -R "$folder" "$context/examples/"; done <<<"$examples" # NAME is in FOLDER
  chmod -R a+rX "$context"
  build --tag "$stand_in" "$context"
}

if [ "${HOST_BUILT:-}" = 1 ]; then
  CGO_ENABLED=0 GOOS=linux GOARCH=$architecture "$go" build -trimpath -ldflags "-s -w" -o dist/glass-linux ./cmd/glass
  chmod 755 dist/glass-linux
  GOOS=linux GOARCH=$architecture scripts/notices.sh >dist/THIRD-PARTY-NOTICES.txt
  build_target host-built "${GLASS_IMAGE:-glassbroker}"
else
  build_target broker "${GLASS_IMAGE:-glassbroker}"
fi
[ "${ONLY_BROKER:-}" != 1 ] || exit 0

if [ "${HOST_BUILT:-}" = 1 ]; then
  build_stand_in
  GO_IMAGE=$stand_in
fi
build_target workshop "${WORKSHOP_IMAGE:-glassbroker-workshop}" docker/workshop/Dockerfile
