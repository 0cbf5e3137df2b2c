#!/usr/bin/env bash
# Copies Maven artifacts, and all that they need at run time, into a folder.
#
#   scripts/maven-jars.sh FOLDER GROUP:ARTIFACT:VERSION...
set -euo pipefail

if [ $# -lt 2 ]; then
  echo "usage: $0 FOLDER GROUP:ARTIFACT:VERSION..." >&2
  exit 2
fi

# A Mac without Java still has a java command, so only running it tells.
if ! "${JAVA_HOME:+$JAVA_HOME/bin/}java" -version >/dev/null 2>&1; then
  echo "Java 17 or later is needed: 'brew install openjdk@17' or 'apt install default-jdk-headless'." >&2
  exit 1
fi
if ! command -v mvn >/dev/null; then
  echo "Maven is needed to fetch $2: 'brew install maven' or 'apt install maven'." >&2
  exit 1
fi

mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

{
  echo '<project><modelVersion>4.0.0</modelVersion>'
  echo '<groupId>glassbroker</groupId><artifactId>jars</artifactId><version>1</version><dependencies>'
  for coordinates in "$@"; do
    IFS=: read -r group artifact version <<<"$coordinates"
    echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId><version>$version</version></dependency>"
  done
  echo '</dependencies></project>'
} >"$project/pom.xml"

if ! MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn --batch-mode --quiet --file "$project/pom.xml" \
  dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$folder" >"$project/output" 2>&1; then
  cat "$project/output" >&2
  echo "Maven could not fetch $*." >&2
  exit 1
fi
