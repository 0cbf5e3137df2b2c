#!/usr/bin/env bash
# Prints the licence notices of all that is compiled into glass, for GOOS and GOARCH.
# They are read from Go's module cache. A library that has none is an error.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0 LC_ALL=C
go=${GO:-go}

# notices_in FOLDER
notices_in() {
  find "$1" -maxdepth 1 -type f ! -name '*.go' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \)
}

# print TITLE FILE
print() {
  printf '\n======== %s\n\n' "$1"
  cat "$2"
}

# shellcheck disable=SC2016 # a Go template
libraries=$("$go" list -deps -f '{{$package := .}}{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$package.Dir}}{{end}}{{end}}' ./cmd/glass)

# A package may have a licence of its own, anywhere between it and the top of its module.
files=$(while IFS='|' read -r module top folder; do
  [ -n "$(notices_in "$top")" ] || { echo "$module has no licence file in $top" >&2 && exit 1; }
  while [ ${#folder} -ge ${#top} ]; do
    notices_in "$folder" | while read -r file; do echo "$module${file#"$top"}|$file"; done
    folder=${folder%/*}
  done
done <<<"$libraries" | sort -u)

echo "glass contains the software below. Each heading is a Go module, its version and a file in it."
echo "The modules are unchanged, and 'go mod download MODULE@VERSION' fetches the source of one."
# Homebrew moves Go's own LICENSE out of GOROOT. The code that Go vendors has the same one.
print "The Go runtime and standard library, $("$go" env GOVERSION)" "$("$go" env GOROOT)/src/vendor/golang.org/x/net/LICENSE"
while IFS='|' read -r title file; do print "$title" "$file"; done <<<"$files"
