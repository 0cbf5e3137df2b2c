#!/usr/bin/env bash
# Installs Apache Kafka from its Maven artifacts, with launchers named like the
# scripts of its own download. It does nothing if the folder is up to date.
#
#   scripts/install-kafka.sh [VERSION [FOLDER]]
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
version=${1:-4.4.0}
folder=${2:-$scripts/../.kafka}

# One launcher to a line: its name, then the classes that it may run. Tools move
# between packages from one release to the next; the one in the jars is taken.
tools=org.apache.kafka.tools
launchers="
kafka-acls $tools.AclCommand kafka.admin.AclCommand
kafka-broker-api-versions $tools.BrokerApiVersionsCommand kafka.admin.BrokerApiVersionsCommand
kafka-cluster $tools.ClusterTool
kafka-configs $tools.ConfigCommand kafka.admin.ConfigCommand
kafka-console-consumer $tools.consumer.ConsoleConsumer
kafka-console-producer $tools.ConsoleProducer kafka.tools.ConsoleProducer
kafka-consumer-groups $tools.consumer.group.ConsumerGroupCommand
kafka-consumer-perf-test $tools.ConsumerPerformance
kafka-delete-records $tools.DeleteRecordsCommand
kafka-dump-log $tools.DumpLogSegments kafka.tools.DumpLogSegments
kafka-e2e-latency $tools.EndToEndLatency
kafka-features $tools.FeatureCommand
kafka-get-offsets $tools.GetOffsetShell
kafka-groups $tools.GroupsCommand
kafka-leader-election $tools.LeaderElectionCommand
kafka-log-dirs $tools.LogDirsCommand
kafka-metadata-quorum $tools.MetadataQuorumCommand
kafka-producer-perf-test $tools.ProducerPerformance
kafka-reassign-partitions $tools.reassign.ReassignPartitionsCommand
kafka-storage $tools.StorageTool kafka.tools.StorageTool
kafka-topics $tools.TopicCommand
kafka-transactions $tools.TransactionsCommand
kafka-verifiable-consumer $tools.VerifiableConsumer
kafka-verifiable-producer $tools.VerifiableProducer
zookeeper-server-start org.apache.zookeeper.server.quorum.QuorumPeerMain
zookeeper-shell org.apache.zookeeper.ZooKeeperMain
"

fetch_jars() {
  local logging=org.apache.logging.log4j:log4j-slf4j-impl:2.25.5
  case $version in 3.*) logging=org.slf4j:slf4j-reload4j:1.7.36 ;; esac
  "$scripts/maven-jars.sh" "$folder/libs" \
    "org.apache.kafka:kafka_2.13:$version" "org.apache.kafka:kafka-tools:$version" "$logging"
}

# classes_in prints the names of the classes in some jars, as a/b/C.
classes_in() {
  local jar
  for jar in "$@"; do
    # A zip file holds the names of its entries as plain text.
    LC_ALL=C grep -aoE '(org/apache/(kafka|zookeeper)|kafka)/[A-Za-z0-9_/$]+\.class' "$jar" || true
  done | sed 's/\.class$//' | sort -u
}

write_launchers() {
  local name classes class first
  cp -R "$scripts/kafka/bin" "$scripts/kafka/config" "$folder"
  classes_in "$folder"/libs/{kafka,zookeeper}*.jar >"$work/classes" 2>/dev/null
  while read -r name classes; do
    case $name in
      zookeeper-shell) first=' -server' ;;
      *) first= ;;
    esac
    for class in $classes; do
      grep -qxF "${class//.//}" "$work/classes" || continue
      cat >"$folder/bin/$name.sh" <<LAUNCHER
#!/usr/bin/env bash
daemon=
if [ "\${1:-}" = -daemon ]; then daemon=-daemon; shift; fi
exec "\$(dirname "\$0")/kafka-run-class.sh" \$daemon $class$first "\$@"
LAUNCHER
      chmod +x "$folder/bin/$name.sh"
      break
    done
  done <<<"$launchers"
}

# Most of a tool's start goes on reading and verifying classes. An archive holds
# them ready: those of the clients and the tools, and those that formatting a
# folder loads, which brings in logging and much of the JDK.
archive_classes() (
  cd "$work"
  printf '%s\n' process.roles=controller node.id=1 controller.listener.names=CONTROLLER \
    listeners=CONTROLLER://127.0.0.1:9093 controller.quorum.voters=1@127.0.0.1:9093 log.dirs=data >format.properties
  if ! KAFKA_OPTS=-XX:DumpLoadedClassList=loaded "$folder/bin/kafka-storage.sh" format \
    --cluster-id Z2xhc3Nicm9rZXItdGVzdA --config format.properties >/dev/null; then
    echo "Apache Kafka $version does not run here. It needs Java 17 or later: see 'java -version'." >&2
    exit 1
  fi
  cat classes >>loaded
  if ! KAFKA_HEAP_OPTS=-Xmx1G "$folder/bin/kafka-run-class.sh" -Xshare:dump -XX:SharedClassListFile=loaded \
    "-XX:SharedArchiveFile=$folder/classes.jsa" >/dev/null 2>&1; then
    rm -f "$folder/classes.jsa"
    echo "This Java cannot archive classes, so Kafka's tools will start more slowly." >&2
  fi
)

stamp="$version $(cat "$0" "$scripts"/kafka/*/* | cksum)"
if [ -f "$folder/installed" ] && [ "$(cat "$folder/installed")" = "$stamp" ]; then
  exit 0
fi
if [ -n "$(ls -A "$folder" 2>/dev/null)" ] && [ ! -f "$folder/installed" ]; then
  echo "$folder holds files that this script did not put there. Name an empty folder." >&2
  exit 1
fi

mkdir -p "$folder"
folder=$(cd "$folder" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "Installing Apache Kafka $version in $folder"
: >"$folder/installed"
rm -rf "${folder:?}"/{bin,libs,classes.jsa}
fetch_jars
write_launchers
archive_classes
echo "$stamp" >"$folder/installed"
