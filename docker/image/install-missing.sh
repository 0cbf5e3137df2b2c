#!/bin/sh
# Installs those of the given Debian packages that the image lacks. On a base
# image that has them all, a build needs no network.
set -eu

missing=
for package in "$@"; do
  dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q ' ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

# A slim image has no such folder, and Java's package puts links in it.
mkdir -p /usr/share/man/man1
apt-get update
# shellcheck disable=SC2086 # a word for each package
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
apt-get clean
rm -rf /var/lib/apt/lists/*
