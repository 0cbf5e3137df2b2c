#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "What did ZooKeeper do for Kafka?" "주키퍼는 카프카를 위해 무슨 일을 했을까요?"

printf 'request.timeout.ms=2000\ndefault.api.timeout.ms=3000\n' >impatient.properties

# look COMMAND... runs one command of ZooKeeper's own shell. The grep keeps its answer and drops its greeting.
look() { run "zookeeper-shell.sh $SHELL_AT $* | grep '^[[{]'"; }
# peek COMMAND... is the same, unshown, for a condition.
peek() { zookeeper-shell.sh "$SHELL_AT" "$@" | grep '^[[{]'; }
# json NAME prints a number or a list from the JSON in $OUT.
json() { echo "$OUT" | grep -oE "\"$1\":(\[[0-9,]*\]|[0-9]+)" | cut -d : -f 2; }
# role N prints leader or follower once server N serves, by ZooKeeper's command srvr.
role() { (exec 3<>"/dev/tcp/127.0.0.1/${client_ports[$1]}" && printf srvr >&3 && grep -oE 'leader|follower' <&3); }

step "ZooKeeper first" "주키퍼부터 시작하기"
say "These are three real ZooKeeper servers, which need Java. The short tick lets us use a short session." \
  "진짜 주키퍼 서버 세 대를 띄웁니다. 그래서 Java가 필요합니다. 세션 시간을 짧게 쓰려고 tickTime도 줄였습니다."
run glass zookeeper-install
servers='' client_ports=()
for n in 1 2 3; do
  client_ports[n]=$(free_port 2181)
  servers="${servers}server.$n=127.0.0.1:$(free_port 2888):$(free_port 3888)"$'\n'
done
for n in 1 2 3; do
  mkdir "zookeeper-$n"
  echo "$n" >"zookeeper-$n/myid"
  printf 'dataDir=zookeeper-%s\nclientPortAddress=127.0.0.1\nclientPort=%s\ntickTime=500\ninitLimit=60\nsyncLimit=20\n%s' \
    "$n" "${client_ports[n]}" "$servers" >"zookeeper-$n.properties"
done
run cat zookeeper-1.properties
for n in 1 2 3; do spawn "zookeeper-$n" zookeeper-server-start.sh "zookeeper-$n.properties"; done
await "the ensemble has elected its leader" "앙상블이 리더를 선출함" "role 1 && role 2 && role 3"
ENSEMBLE=127.0.0.1:${client_ports[1]},127.0.0.1:${client_ports[2]},127.0.0.1:${client_ports[3]}
SHELL_AT=127.0.0.1:${client_ports[1]}

step "Three brokers sign in" "브로커 셋이 등록하기"
brokers 1 2 3 "zookeeper.connect=$ENSEMBLE" zookeeper.session.timeout.ms=6000 zookeeper.connection.timeout.ms=60000 offsets.topic.num.partitions=1
start 1 2 3
look ls /brokers/ids
expect "each broker has a znode" "브로커마다 znode가 하나씩 있습니다" "$OUT" is "[1, 2, 3]"
look get /brokers/ids/1
expect "it holds the broker's advertised address" "그 안에는 클라이언트에 알리는 주소가 들어 있습니다" "$OUT" has "PLAINTEXT://$(address 1)"
look get /controller
old=$(json brokerid)
expect "one of the brokers is the controller" "브로커 가운데 하나가 컨트롤러입니다" "$old" between 1 3
why "There are no voters here. Every broker tries to create /controller, and ZooKeeper lets only the first succeed." \
  "여기에는 투표자가 없습니다. 모든 브로커가 /controller 노드를 만들려 하고, 주키퍼는 맨 먼저 온 하나만 받아 줍니다." \
  zookeeper.Store.Register zookeeper.Store.elect

step "A topic, as ZooKeeper sees it" "주키퍼에서 본 토픽"
# The controller comes first in the assignment, so it leads the partition too.
next=$((old % 3 + 1))
other=$((next % 3 + 1))
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic my-topic --replica-assignment "$old:$next:$other"
await "the topic has a leader" "토픽의 리더가 정해짐" prints "$old" leader_of my-topic
look ls /brokers/topics
expect "the topic is a znode" "토픽도 znode입니다" "$OUT" is "[my-topic]"
look get /brokers/topics/my-topic
expect "it holds the assignment" "그 안에는 레플리카 할당이 들어 있습니다" "$(json 0)" is "[$old,$next,$other]"
look get /brokers/topics/my-topic/partitions/0/state
expect "the partition's state has the leader and the ISR" "파티션의 state에는 리더와 ISR이 있습니다" \
  "$(json leader) $(json isr)" is "$old [$old,$next,$other]"
epoch=$(json controller_epoch)

step "What is not in ZooKeeper" "주키퍼에 없는 것"
predict "A consumer group reads a record and commits. What does the consumer ask of ZooKeeper?" \
  "컨슈머 그룹이 레코드를 읽고 커밋합니다. 이때 컨슈머는 주키퍼에 무엇을 요청할까요?"
run "echo hello | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic my-topic"
spawn consumer kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic my-topic --group my-group --from-beginning \
  --command-property auto.commit.interval.ms=200
await "the group has committed" "그룹이 오프셋을 커밋함" \
  "glass consumer-groups --bootstrap-server $BOOTSTRAP --describe --group my-group | grep -E 'my-topic +0 +1 +1 '"
say "ZooKeeper's command srvr counts a server's connections, the one that asks included." \
  "주키퍼의 srvr 명령은 서버에 붙은 연결 수를 알려 줍니다. 이 수에는 묻는 연결 하나도 포함됩니다."
run "for port in ${client_ports[*]}; do exec 3<>/dev/tcp/127.0.0.1/\$port; printf srvr >&3; grep Connections <&3; done"
expect "only the three brokers are connected, and the running consumer is not" "연결한 것은 브로커 셋뿐이고, 실행 중인 컨슈머는 연결하지 않았습니다" \
  "$(echo "$OUT" | awk '{ sum += $2 - 1 } END { print sum }')" is 3
look ls /consumers
expect "the commit is not in ZooKeeper" "커밋한 오프셋은 주키퍼에 없습니다" "$OUT" is "[]"
look ls /brokers/topics
expect "it is in a topic" "토픽에 들어 있습니다" "$OUT" has __consumer_offsets
stop consumer
why "Clients talk only to brokers. Before Kafka 0.9 consumers did keep their offsets under /consumers, and that is where --zookeeper in old tutorials comes from." \
  "클라이언트는 브로커하고만 통신합니다. Kafka 0.9 이전에는 컨슈머가 /consumers 아래에 오프셋을 적었고, 옛 자료의 --zookeeper 옵션은 그 흔적입니다." \
  zookeeper.term.znodes

step "Kill the controller" "컨트롤러 강제 종료하기"
belief "ZooKeeper elects the leaders of partitions." "파티션 리더는 주키퍼가 선출한다."
predict "Broker $old is the controller and leads my-topic. We freeze the other two, kill it, and wait. ZooKeeper is healthy: who leads then?" \
  "${old}번 브로커는 컨트롤러이자 my-topic의 리더입니다. 나머지 둘을 멈춰 두고 이 브로커를 죽입니다. 주키퍼는 멀쩡합니다. 리더는 누가 될까요?"
freeze "$next" "$other"
crash "$old"
await "its session expires" "세션이 만료됨" "peek ls /brokers/ids | grep -v $old"
try "zookeeper-shell.sh $SHELL_AT get /controller >/dev/null"
expect "/controller vanished with the session" "/controller 노드는 세션과 함께 사라졌습니다" "$OUT" has "Node does not exist"
look get /brokers/topics/my-topic/partitions/0/state
expect "the dead broker is still the leader: ZooKeeper has elected nobody" "죽은 브로커가 여전히 리더입니다. 주키퍼는 아무도 선출하지 않았습니다" \
  "$(json leader)" is "$old"
thaw "$next" "$other"
await "both brokers are back" "두 브로커가 돌아옴" "peek ls /brokers/ids | grep $next | grep $other"
await "the partition has a new leader" "파티션의 새 리더가 정해짐" "leader_of my-topic | grep -x '[$next$other]'"
look get /controller
new=$(json brokerid)
expect "another broker has taken /controller" "다른 브로커가 /controller 노드를 차지했습니다" "$new" matches "^[$next$other]$"
look get /brokers/topics/my-topic/partitions/0/state
expect "that controller wrote the new leader, under its own epoch" "새 리더는 그 컨트롤러가 자기 에포크로 적었습니다" "$(json controller_epoch)" above "$epoch"
event "$new" controller-znode-created
why "ZooKeeper only deletes the znodes of a session that has gone silent. The brokers then race for /controller,
  and the winner chooses the leaders, by the same rule as in lab 12." \
  "주키퍼가 하는 일은 응답이 끊긴 세션의 임시 노드를 지우는 것뿐입니다. 그러면 브로커들이 /controller 노드를 두고 경쟁하고,
  이긴 브로커가 실습 12와 같은 규칙으로 리더를 고릅니다." \
  zookeeper.Store.Lead zookeeper.term.fence

step "Kill ZooKeeper's servers" "주키퍼 서버 강제 종료하기"
predict "ZooKeeper has three servers. How many does the cluster need?" "주키퍼 서버는 세 대입니다. 클러스터가 돌아가려면 몇 대가 필요할까요?"
crash zookeeper-3
await "two servers serve" "남은 두 대가 요청을 받음" "role 1 && role 2"
run kafka-topics.sh --bootstrap-server "$(address "$new")" --create --topic two-of-three --replica-assignment "$new"
expect "two of three are enough" "셋 중 둘이면 충분합니다" "$OUT" has "Created topic"
await "the topic has a leader" "토픽의 리더가 정해짐" prints "$new" leader_of two-of-three
crash zookeeper-2
await "the last server stops serving" "마지막 서버가 요청을 받지 않음" "! role 1"
try kafka-topics.sh --bootstrap-server "$(address "$new")" --command-config impatient.properties --create --topic one-of-three --replica-assignment "$new"
expect "one is not" "하나로는 안 됩니다" "$OUT" matches '(Timeout|NotController)Exception'
run "echo still-here | kafka-console-producer.sh --bootstrap-server $(address "$new") --topic two-of-three --request-required-acks 1"
run kafka-console-consumer.sh --bootstrap-server "$(address "$new")" --topic two-of-three --partition 0 --offset earliest --max-messages 1 --timeout-ms 30000
expect "but records still come and go" "그래도 레코드는 쓰고 읽을 수 있습니다" "$OUT" has still-here
event "$new" zookeeper-not-serving
why "It is the majority rule of lab 15 again, and that is what KRaft changed: Kafka 4 keeps the same rule in its own controllers.
  There is one system to run, and a new controller has the metadata already, where this one had to read every znode." \
  "실습 15에서 본 과반수 규칙 그대로입니다. KRaft는 이 규칙을 카프카의 컨트롤러 안으로 옮겼습니다.
  운영할 시스템이 하나로 줄었고, 새 컨트롤러는 znode를 전부 읽어 오는 대신 이미 갖고 있는 메타데이터로 바로 일을 시작합니다." \
  zookeeper.term.open quorum.Store.Lead

finish
