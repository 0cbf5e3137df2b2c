#!/usr/bin/env bash
# Runs the Go tests that need Java or kcat, and only those. Their files carry the
# build tag "external", which by itself would run all the others again too.
set -euo pipefail
cd "$(dirname "$0")/.."

files=$(grep -rl '^//go:build external' --include='*_test.go' .)
names=$(echo "$files" | xargs grep -ho '^func Test[A-Za-z0-9_]*' | sed 's/^func //' | paste -sd '|' -)
echo "$files" | sed 's|/[^/]*$||' | sort -u | xargs "${GO:-go}" test -trimpath -tags external -run "^($names)\$"
