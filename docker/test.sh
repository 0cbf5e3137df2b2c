#!/usr/bin/env bash
# Builds the images, brings each environment up, and checks it from this machine
# and from inside. It uses names, ports and subnets of its own, and removes all
# that it made, so environments that are in use are not touched.
#
#   ENVIRONMENTS="single cluster"   only these
#   LABS="1 16"                     the labs to run in the seat, in place of all
#   INCIDENTS="1 4"                 the same for the incidents
#   FIRST_PORT=24000                the first of 20 free ports
#   and the variables of docker/images.sh
set -euo pipefail
cd "$(dirname "$0")/.."
. docker/lib.sh
need_engine
need_compose
exec </dev/null

run=glassbroker-test-$$
port=${FIRST_PORT:-24000}
export GLASS_IMAGE=$run WORKSHOP_IMAGE=$run-workshop STAND_IN_IMAGE=$run-stand-in GLASS_LANG=en
export SINGLE_CONTAINER=$run-kafka SINGLE_NETWORK=$run-net SINGLE_PORT=$((port + 1))
export SUBNET_1=${SUBNET_1:-192.168.110} SUBNET_2=${SUBNET_2:-192.168.111} SUBNET_3=${SUBNET_3:-192.168.112}
export CLUSTER_PORT_1=$((port + 2)) CLUSTER_PORT_2=$((port + 3)) CLUSTER_PORT_3=$((port + 4)) CLUSTER_PORT_4=$((port + 5))
export ZK_BROKER_PORT_1=$((port + 6)) ZK_BROKER_PORT_2=$((port + 7)) ZK_BROKER_PORT_3=$((port + 8)) ZOOKEEPER_PORT=$((port + 9))
export BOOK_PORT=$((port + 10)) LIVE_PORT=$((port + 11)) PLAYGROUND_PORTS=$((port + 12))-$((port + 14))
export PROMETHEUS_PORT=$((port + 15))
# HOST_BUILT pulls nothing, so it has a Prometheus only if it is given one.
if [ "${HOST_BUILT:-}" != 1 ] || [ -n "${PROMETHEUS_IMAGE:-}" ]; then export COMPOSE_PROFILES=monitoring; else unset COMPOSE_PROFILES; fi
if [ "${HOST_BUILT:-}" = 1 ]; then export ZOOKEEPER_IMAGE=${ZOOKEEPER_IMAGE:-$STAND_IN_IMAGE}; fi

environment=
compose() { compose_in "$environment" --project-name "$run-$environment" "$@"; }
up() { compose up --detach --no-build --wait --wait-timeout 300; }
inside() { compose exec -T "$@"; }

clean_up() {
  local status=$?
  set +e
  if [ -n "$environment" ]; then
    [ $status = 0 ] || compose logs --tail 30
    compose down --volumes
  fi
  docker rm --force --volumes "$run" >/dev/null 2>&1
  docker volume rm "$run" >/dev/null 2>&1
  docker rmi "$GLASS_IMAGE" "$WORKSHOP_IMAGE" "$STAND_IN_IMAGE" >/dev/null 2>&1
  exit $status
}

# prints PATTERN COMMAND... is true if the command succeeds and a line of its output matches.
prints() { output=$("${@:2}" 2>&1) && grep -Eq -- "$1" <<<"$output"; }

# check WHAT PATTERN COMMAND...
check() {
  prints "${@:2}" || fail "FAIL  $1" "      ${*:3}" "      should succeed and print /$2/, and printed:" "$output"
  echo "ok    $1"
}

# await is check, for what takes a while to become true.
await() {
  local deadline=$((SECONDS + 180))
  until prints "${@:2}" || [ $SECONDS -ge $deadline ]; do sleep 1; done
  check "$@"
}

# round_trip TOPIC ADDRESS GLASS... uses a cluster with a glass that runs somewhere.
round_trip() {
  local topic=$1 server=--bootstrap-server=$2
  shift 2
  await "$topic: every advertised address leads to its broker" 'can reach every broker' "$@" doctor "$server"
  check "$topic: a topic is created" 'Created topic' "$@" topics "$server" --create --topic "$topic"
  check "$topic: a record is written" '' "$@" console-producer "$server" --topic "$topic" <<<"hello $topic"
  read_back "$topic" "$server" "$@"
}

read_back() {
  check "$1: a consumer group reads it" "^hello $1\$" \
    "${@:3}" console-consumer "$2" --topic "$1" --from-beginning --max-messages 1 --timeout-ms 90000
}

seoul_hour() { TZ=Asia/Seoul date '+%Y-%m-%d %H'; }

test_image() {
  local before
  before=$(seoul_hour)
  docker run --detach --name "$run" --publish "127.0.0.1:$port:$port" --env TZ=Asia/Seoul \
    --env "KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://127.0.0.1:$port" "$GLASS_IMAGE" >/dev/null
  await "the health check passes" '^healthy$' docker inspect --format '{{.State.Health.Status}}' "$run"
  check "the log is in Seoul's time" "$before|$(seoul_hour)" docker logs "$run"
  round_trip from-host "127.0.0.1:$port" bin/glass
  docker stop "$run" >/dev/null
  check "docker stop ends it cleanly" '^0$' docker inspect --format '{{.State.ExitCode}}' "$run"
}

# start_as_bitnami runs the image as a hardened file for another image would.
start_as_bitnami() {
  docker rm --force --volumes "$run" >/dev/null
  docker run --detach --name "$run" --publish "127.0.0.1:$port:9092" --volume "$run:/bitnami/kafka" \
    --user 1234:1234 --read-only --tmpfs /tmp --memory 64m --pids-limit 128 \
    --env KAFKA_CFG_LISTENERS=PLAINTEXT://:9092 --env "KAFKA_CFG_ADVERTISED_LISTENERS=PLAINTEXT://127.0.0.1:$port" "$GLASS_IMAGE" >/dev/null
  await "the health check passes" '^healthy$' docker inspect --format '{{.State.Health.Status}}' "$run"
}

test_in_place_of_another() {
  start_as_bitnami
  round_trip kept "127.0.0.1:$port" bin/glass
  check "it fits itself into its memory" memory-limited docker logs "$run"
  check "records of 1 MB do not get it killed" '^200 records sent' bin/glass producer-perf-test --topic large \
    --num-records 200 --record-size 1000000 --throughput -1 --command-property "bootstrap.servers=127.0.0.1:$port"
  docker stop "$run" >/dev/null
  start_as_bitnami
  echo "In a second container:"
  read_back kept "--bootstrap-server=127.0.0.1:$port" bin/glass
}

test_single() {
  local kafka=$SINGLE_CONTAINER client=(docker run --rm --interactive --net "$SINGLE_NETWORK" "$GLASS_IMAGE")
  round_trip from-host "127.0.0.1:$SINGLE_PORT" bin/glass
  round_trip from-container kafka:29092 "${client[@]}" glass
  check "a command replaces the broker" 'Created topic' "${client[@]}" kafka-topics --create --topic tutorial --bootstrap-server kafka:29092
  check "process 1 is the broker, and not root's" '^ *1000 +glass server-start' docker exec "$kafka" ps -o uid=,args= -p 1
  check "jstack" data-plane docker exec "$kafka" jstack 1
  check "jstack as root" data-plane docker exec --user root "$kafka" jstack 1
  check "lsof" 'glass +1 .*LISTEN' docker exec "$kafka" lsof -i :9092
  check "ip" 'inet .* eth0' docker exec "$kafka" ip address
  check "kcat" 'broker 1 at kafka:29092' docker exec "$kafka" kcat -L -b kafka:29092
  check "the port is published on loopback" "^127.0.0.1:$SINGLE_PORT\$" docker port "$kafka" 9092
  compose down
  up
  echo "After down and up:"
  read_back from-host "--bootstrap-server=127.0.0.1:$SINGLE_PORT" bin/glass
}

test_networks() {
  local n=0 subnet address
  for subnet in "$SUBNET_1" "$SUBNET_2" "$SUBNET_3"; do
    n=$((n + 1))
    address=$subnet.10:$((9091 + n))
    check "the engine gave the broker $subnet.10" " $subnet.10 " \
      docker inspect --format '{{range .NetworkSettings.Networks}} {{.IPAddress}} {{end}}' "$(compose ps --quiet kafka)"
    check "the broker listens on $address" "$address \\(LISTEN\\)" inside kafka lsof -nP -i
    check "client-$n is told that address" "broker 1 at $address" inside "client-$n" kcat -L -b "$address"
    round_trip "from-client-$n" "$address" inside "client-$n" glass
  done
}

# survive_a_stop ADDRESS stops a broker that has a replica of every partition of the topic.
survive_a_stop() {
  local server=--bootstrap-server=$1
  check "a topic is led by broker 2" 'Created topic' bin/glass topics "$server" --create --topic failover --replica-assignment 2:1:3
  check "a record is written" '' bin/glass console-producer "$server" --topic failover <<<"hello failover"
  compose stop broker-2
  await "another broker takes over" 'Leader: [13].*Isr: [13],[13]([^,]|$)' bin/glass topics "$server" --describe --topic failover
  read_back failover "$server" bin/glass
  up
  await "broker 2 catches up again" 'Isr: .,.,.' bin/glass topics "$server" --describe --topic failover
}

test_cluster() {
  await "four brokers have joined" 'brokers: 4' bin/glass doctor --bootstrap-server "127.0.0.1:$CLUSTER_PORT_1"
  round_trip from-host "127.0.0.1:$CLUSTER_PORT_1" bin/glass
  round_trip from-container broker-4:29092 inside controller-1 glass
  check "a controller leads the quorum" 'LeaderId:.*10[123]' \
    inside broker-1 kafka-metadata-quorum --bootstrap-server broker-1:29092 describe --status
  survive_a_stop "127.0.0.1:$CLUSTER_PORT_1"
  check "another container reads a broker's metrics" 'partitioncount [1-9]' inside controller-1 glass metrics broker-1:9404 PartitionCount
  [ -z "${COMPOSE_PROFILES:-}" ] || raise_an_alert
}

raise_an_alert() {
  local query=(curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:$PROMETHEUS_PORT/api/v1/query" --data-urlencode)
  await "Prometheus scrapes seven nodes" ',"7"\]' "${query[@]}" 'query=sum(up{job="kafka"})'
  compose kill broker-4
  await "an alert fires for a broker that is killed" 'broker-4:9404' \
    "${query[@]}" 'query=ALERTS{alertname="KafkaNodeDown", alertstate="firing"}'
}

test_zookeeper() {
  await "three brokers have joined" 'brokers: 3' bin/glass doctor --bootstrap-server "127.0.0.1:$ZK_BROKER_PORT_1"
  round_trip from-host "127.0.0.1:$ZK_BROKER_PORT_1" bin/glass
  round_trip from-container broker-3:29092 inside broker-1 glass
  check "they are registered in ZooKeeper" '^\[1, 2, 3\]' \
    docker run --rm --net "$run-zookeeper_default" "$WORKSHOP_IMAGE" zookeeper-shell zookeeper-2:2181 ls /brokers/ids
  survive_a_stop "127.0.0.1:$ZK_BROKER_PORT_1"
}

test_workshop() {
  local get=(curl --fail --silent --show-error --location --noproxy '*')
  check "the book reaches this machine" '<html' "${get[@]}" "http://127.0.0.1:$BOOK_PORT/"
  docker run --rm --init --network none --env LABS --env INCIDENTS --env HOST_BUILT "$WORKSHOP_IMAGE" docker/workshop/test-seat.sh
  compose exec --detach seat make playground
  await "the live view reaches this machine" '<html' "${get[@]}" "http://127.0.0.1:$LIVE_PORT/"
  await "so do the playground's brokers" 'brokers: 3' bin/glass doctor --bootstrap-server "127.0.0.1:${PLAYGROUND_PORTS%-*}"
  round_trip from-host "127.0.0.1:${PLAYGROUND_PORTS%-*}" bin/glass
  check "an untouched exercise fails its tests" 'first failure is expected' inside seat sh -c '! make exercise-1'
  compose down
  up
  check "the learner's file outlasts the container" '\.go$' inside seat find my-exercises -type f
}

chosen=${ENVIRONMENTS:-$(environments)}
for name in $chosen; do
  [ -f "docker/$name/compose.yaml" ] || fail "There is no environment named $name."
done
trap clean_up EXIT
case $chosen in
*workshop* | *zookeeper*) ONLY_BROKER='' docker/images.sh ;;
*) ONLY_BROKER=1 docker/images.sh ;;
esac
echo "== the image"
test_image
echo "== in place of another image"
test_in_place_of_another
for environment in $chosen; do
  echo "== $environment"
  up
  "test_$environment"
  compose down --volumes
done
environment=
echo "Every check passed."
