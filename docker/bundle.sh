#!/usr/bin/env bash
# The Docker part of dist/workshop, for scripts/bundle.sh: a file of images for each
# of ARCHES, and the Compose files.
set -euo pipefail
cd "$(dirname "$0")/.."
. docker/lib.sh
need_engine
need_compose

# The Compose files in the bundle look for the images under their default names.
unset GLASS_IMAGE WORKSHOP_IMAGE STAND_IN_IMAGE ZOOKEEPER_IMAGE ONLY_BROKER
own=$(engine_architecture)
if [ "${HOST_BUILT:-}" = 1 ]; then
  architectures=$own zookeeper=glassbroker-stand-in
else
  architectures=${ARCHES:-amd64 arm64}
  zookeeper=$(compose_in zookeeper --env-file /dev/null config --images zookeeper-1)
fi

prepare() {
  IMAGE_ARCH=$1 docker/images.sh
  [ "${HOST_BUILT:-}" = 1 ] || docker pull --platform "linux/$1" "$zookeeper"
}

bundle=dist/workshop
mkdir -p "$bundle"
for architecture in $architectures; do
  prepare "$architecture"
  # An engine that keeps several architectures under one name must be told which to save.
  platform=
  case $(docker save --help) in *--platform*) platform=--platform=linux/$architecture ;; esac
  docker save ${platform:+"$platform"} glassbroker glassbroker-workshop "$zookeeper" | gzip >"$bundle/unfinished"
  mv "$bundle/unfinished" "$bundle/images-$architecture.tar.gz"
done
# Leave this machine's own architecture under the names.
[ "$architecture" = "$own" ] || prepare "$own"

for name in $(environments); do
  mkdir -p "$bundle/docker/$name"
  cp "docker/$name/compose.yaml" "$bundle/docker/$name/"
done
mkdir -p "$bundle/config"
cp config/alerts.yml "$bundle/config/"
cp docker/cluster/prometheus.yml "$bundle/docker/cluster/"
echo "ZOOKEEPER_IMAGE=$zookeeper" >"$bundle/docker/zookeeper/.env"
