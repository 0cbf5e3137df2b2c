#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Where do Kafka Streams and Kafka Connect run, and where do they keep what they know?" \
  "카프카 스트림즈와 카프카 커넥트는 어디에서 실행되고, 상태는 어디에 보관할까요?"

export no_proxy=127.0.0.1 # for curl
REPARTITION=best-sellers-by-item-repartition CHANGELOG=best-sellers-counts-changelog

# The flag for Java makes a program start sooner.
counter() {
  spawn counter java -XX:TieredStopAtLevel=1 -jar examples/streams/target/best-sellers.jar "bootstrap.servers=$BOOTSTRAP" \
    commit.interval.ms=500 repartition.purge.interval.ms=100
}
order() {
  run "printf '%s\n' $* | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders \
--reader-property parse.key=true --reader-property key.separator=:"
}
# total TOPIC earliest|latest adds up that offset of each partition.
total() { glass get-offsets --bootstrap-server "$BOOTSTRAP" --topic "$1" --time "$2" | awk -F : '{ sum += $3 } END { print sum }'; }
# read_all TOPIC FLAG... shows every record of a topic, with its key.
read_all() {
  run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic "$1" --from-beginning --max-messages "$(total "$1" latest)" \
    --formatter-property print.key=true "${@:2}"
}
# committed TOPIC adds up the counter's commits there.
committed() {
  glass consumer-groups --bootstrap-server "$BOOTSTRAP" --describe --group best-sellers | awk -v topic="$1" '$2 == topic { sum += $4 } END { print sum }'
}

step "Count the orders for each item" "상품별 주문 수 세기"
say "This lab runs Kafka's own Streams and Connect, from examples/. It needs Java 17 or later, and curl. The first time, it also needs
  Maven and a network, to build them." \
  "이 실습은 examples/에 있는 실제 카프카 스트림즈와 커넥트를 실행하므로 Java 17 이상과 curl이 필요합니다. 처음 한 번은 빌드를 위해 Maven과 네트워크도 필요합니다."
use_examples streams connect
run command -v curl
combined 1 offsets.topic.num.partitions=1
start 1
for topic in orders sales; do
  run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic "$topic" --partitions 2
done
say "The counter reads orders, whose key is the customer, and writes each item's count to sales. We have it commit and tidy up twice a second,
  not every 30 s." \
  "counter는 키가 고객인 orders를 읽어 상품별 주문 수를 sales에 씁니다. 커밋과 정리 주기는 30초에서 0.5초로 줄입니다."
predict "Its code names two topics. How many will it use?" "코드에 나오는 토픽은 둘입니다. 실제로는 몇 개를 쓸까요?"
order ann:tea cho:tea ann:milk cho:tea
counter
await "all four are counted" "네 건을 모두 셈" logged counter ^counted 4
news counter ^counted
expect "tea has three orders, from both partitions" "tea는 두 파티션의 주문을 합쳐 3건입니다" "$OUT" matches '^counted tea 3$'
run "kafka-topics.sh --bootstrap-server $BOOTSTRAP --describe --topic 'best-sellers.*' | grep PartitionCount | grep -o -E '^Topic: [a-z-]+|cleanup.policy=[a-z]+' | paste - - | sort"
expect "it has made a topic to regroup the orders by item" "주문을 상품별로 다시 모을 토픽을 만들었습니다" "$OUT" matches "$REPARTITION\scleanup.policy=delete"
expect "and a compacted one for the counts" "주문 수를 보관할 컴팩션 토픽도 만들었습니다" "$OUT" matches "$CHANGELOG\scleanup.policy=compact"
event 1 topic-created "$CHANGELOG"
await "the counter has committed all four" "counter가 네 건을 모두 커밋함" prints 4 committed "$REPARTITION"
read_all "$CHANGELOG" --formatter-property print.partition=true --value-deserializer org.apache.kafka.common.serialization.LongDeserializer
expect "the changelog has each change of each count" "체인지로그에는 값이 바뀔 때마다 레코드가 남습니다" \
  "$(echo "$OUT" | awk '$2 == "tea" { print $3 }' | xargs)" is "1 2 3"
await "it has tidied up" "정리가 끝남" prints 4 total "$REPARTITION" earliest
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic "$REPARTITION" --time earliest
expect "it has deleted the four records that it is done with" "처리를 마친 레코드 4개는 삭제했습니다" "$(echo "$OUT" | awk -F : '{ sum += $3 } END { print sum }')" is 4
why "One item's orders must meet in one partition to be counted, so Streams writes them again under a new key. The broker sees only
  CreateTopics, Produce, Fetch and DeleteRecords." \
  "같은 상품의 주문을 세려면 한 파티션에 모여야 하므로 스트림즈는 키를 바꿔 다시 씁니다. 브로커가 받는 것은 CreateTopics, Produce, Fetch,
  DeleteRecords 같은 평범한 요청뿐입니다." logs.Log.AppendAsLeader logs.compaction.keeps

step "Stop it, and delete its files" "종료하고 파일 지우기"
belief "Streams and Connect run inside the broker." "스트림즈와 커넥트는 브로커 안에서 실행된다."
stop counter
order bob:tea
run "kafka-consumer-groups.sh --bootstrap-server $BOOTSTRAP --describe --group best-sellers | awk '/orders|LAG|active/'"
expect "the application was a consumer group, which is now empty" "애플리케이션은 컨슈머 그룹이었고, 지금은 멤버가 없습니다" "$OUT" has "no active members"
expect "nobody has counted the new order" "새 주문은 아무도 세지 않았습니다" "$(total orders latest) $(total sales latest)" is "5 4"
run "ls -d data-streams-state/best-sellers/*/rocksdb/counts"
predict "The counts are in those folders, and we delete them. What will the new order make tea's count?" \
  "주문 수는 이 폴더에 들어 있습니다. 폴더를 지우고 다시 시작하면 새 주문으로 tea는 몇이 될까요?"
run rm -r data-streams-state
counter
await "the new order is counted" "새 주문을 셈" logged counter ^counted
await "both partitions are restored" "두 파티션이 모두 복원됨" logged counter ^restored 2
news counter '^(restored|counted)'
expect "it read the four changes back" "변경 레코드 4개를 다시 읽었습니다" "$(echo "$OUT" | awk '$1 == "restored" { sum += $2 } END { print sum }')" is 4
expect "and went on from 3, without reading the old orders again" "이전 주문을 다시 읽지 않고 3에서 이어 셌습니다" "$(echo "$OUT" | grep ^counted)" is "counted tea 4"
stop counter
why "The files are only a copy. The changelog is the truth, and compaction keeps each key's latest record in it for good." \
  "로컬 파일은 사본일 뿐입니다. 원본은 체인지로그이고, 컴팩션은 키마다 마지막 레코드를 계속 남겨 둡니다." logs.compaction.keeps

step "Two Connect workers" "커넥트 워커 두 대"
say "A worker is a Java process that runs connectors. A and B have examples/connect/worker.properties, with this lab's addresses." \
  "워커는 커넥터를 실행하는 Java 프로세스입니다. A와 B는 examples/connect/worker.properties에서 주소만 바꿔 사용합니다."
A=127.0.0.1:$(free_port 8083) B=127.0.0.1:$(free_port 8083)
for name in A B; do
  run "sed -e s/localhost:9092/$BOOTSTRAP/ -e s/127.0.0.1:8083/${!name}/ examples/connect/worker.properties >$name.properties"
  spawn "$name" java -XX:TieredStopAtLevel=1 -cp 'examples/connect/target/libs/*' org.apache.kafka.connect.cli.ConnectDistributed "$name.properties"
done
await "A is ready" "A가 준비됨" curl -fsS "http://$A/health"
await "B is ready" "B가 준비됨" curl -fsS "http://$B/health"
run "kafka-topics.sh --bootstrap-server $BOOTSTRAP --describe --topic 'connect-.*' | grep PartitionCount | grep -o -E '^Topic: [a-z-]+|cleanup.policy=[a-z]+' | paste - - | sort"
expect "they have made three compacted topics" "컴팩션 토픽 세 개를 만들었습니다" "$(echo "$OUT" | grep -c 'cleanup.policy=compact')" is 3
run kafka-groups.sh --bootstrap-server "$BOOTSTRAP" --list
expect "and they are a group, though not of consumers" "워커들은 그룹을 이루지만 컨슈머 그룹은 아닙니다" "$OUT" matches '^connect-cluster +Classic +connect\b'
event 1 group-stable 'connect-cluster .* 2 member'

step "A connector" "커넥터"
say "This connector copies the lines of a file to a topic. It is made by a request to either worker, not to the broker." \
  "이 커넥터는 파일의 각 줄을 토픽으로 복사합니다. 커넥터를 만드는 요청은 브로커가 아니라 워커에 보냅니다."
run "printf '%s\n' /home /cart >visits.txt"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic visits --partitions 1
run "curl -fsS --retry 5 --retry-all-errors -X PUT --header 'Content-Type: application/json' --data @examples/connect/visits.json \
--url http://$A/connectors/visits/config"
predict "Where have the workers put that configuration? And how far they have read the file?" \
  "워커는 이 설정을 어디에 저장했을까요? 파일을 어디까지 읽었는지는 어디에 있을까요?"
await "its position after both lines is saved" "두 줄을 읽은 위치가 저장됨" \
  "LC_ALL=C grep -a -q '\"position\":12' node-1/data/connect-offsets-0/00000000000000000000.log"
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic connect-configs --from-beginning --max-messages $(total connect-configs latest) \
--formatter-property print.key=true | grep ^connector-"
expect "the configuration is a record" "설정은 레코드입니다" "$OUT" matches '^connector-visits\t.*"file":"visits.txt"'
read_all connect-offsets
expect "so is the position: 12 bytes into the file" "파일의 12바이트까지 읽었다는 위치도 레코드입니다" "$OUT" matches 'visits.txt.*\t\{"position":12\}'

step "Stop the worker that runs it" "커넥터를 실행 중인 워커 종료하기"
# runs_on ADDRESS prints the worker that has the task, as the worker at that address knows it.
runs_on() { curl -fsS "http://$1/connectors/visits/tasks/0/status" | grep '"RUNNING"' | sed 's/.*"worker_id":"\([^"]*\)".*/\1/' | grep .; }
await "the task is running" "태스크가 실행 중" runs_on "$A"
run curl -fsS "http://$A/connectors/visits/tasks/0/status"
OWNER=A OTHER=B
case $OUT in *"\"$B\""*) OWNER=B OTHER=A ;; esac
predict "We stop $OWNER, and add a line to the file. Does $OTHER take over? From which line?" \
  "워커 $OWNER 프로세스를 종료하고 파일에 한 줄을 추가합니다. 워커 $OTHER 쪽에서 이어받을까요? 어느 줄부터 읽을까요?"
stop "$OWNER"
event 1 member-left connect-cluster
run "echo /pay >>visits.txt"
await "the new line is in the topic" "새 줄이 토픽에 기록됨" "LC_ALL=C grep -a -q /pay node-1/data/visits-0/00000000000000000000.log"
await "the other worker says that it has the task" "남은 워커가 태스크를 맡았다고 응답함" prints "${!OTHER}" runs_on "${!OTHER}"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic visits --from-beginning --max-messages 3
expect "it went on at byte 12, and repeated nothing" "12바이트부터 이어 읽었고 중복은 없습니다" "$(echo "$OUT" | grep ^/ | xargs)" is "/home /cart /pay"
why "The coordinator started a rebalance, as for any group. It passes the assignment on without reading it, so that can hold tasks as well as partitions." \
  "코디네이터는 여느 그룹과 똑같이 리밸런싱을 시작했습니다. 할당 내용은 읽지 않고 전달만 하므로, 파티션 대신 태스크를 담아도 됩니다." \
  groups.group.leave groups.group.assign

finish
