#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

round_robin="--command-property partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner"
written_to() { echo "$OUT" | sed -n 's/^trace: send Produce to broker //p' | sort | xargs; }
leaders() { for partition in 0 1 2 3; do leader_of spread "$partition"; done | xargs; }

title "A client knows one broker's address. How does it reach the other three?" \
  "브로커 한 대의 주소만 아는 클라이언트가 어떻게 나머지 세 대를 찾아갈까요?"

step "Spread a topic over four brokers" "브로커 네 대에 토픽 펼치기"
controllers 100
brokers 1 2 3 4 offsets.topic.num.partitions=4
start 100 1 2 3 4
run kafka-topics.sh --bootstrap-server "$(address 1)" --create --topic spread --replica-assignment 1:2,2:3,3:4,4:1
await "each broker leads one partition" "브로커마다 파티션 하나의 리더가 됨" prints "1 2 3 4" leaders
await "the folders exist" "폴더가 만들어짐" prints 8 "ls -d node-*/data/spread-* | grep -c ."
run "ls -d node-*/data/spread-*"
expect "each broker holds two of the four partitions" "어느 브로커든 파티션 네 개 중 두 개만 가지고 있습니다" \
  "$(echo "$OUT" | cut -d / -f 1 | uniq -c | awk '{ print $1 }' | xargs)" is "2 2 2 2"

step "Give a client one address" "클라이언트에 주소 하나만 알려 주기"
predict "The producer is told only of broker 1, and writes to all four partitions. Does broker 1 pass the records on?" \
  "프로듀서는 브로커 1번만 아는 채로 파티션 네 개에 모두 씁니다. 브로커 1번이 레코드를 대신 전달해 줄까요?"
run "seq 8 | kafka-console-producer.sh --trace --bootstrap-server $(address 1) --topic spread $round_robin"
expect "it began at the address that it was given" "알려 준 주소에서 시작했습니다" \
  "$(echo "$OUT" | grep '^trace:' | head -n 2 | xargs)" is "trace: connect to $(address 1) (bootstrap) trace: send Metadata to bootstrap"
expect "it wrote to each leader by itself" "리더 네 대에 각각 직접 썼습니다" "$(written_to)" is "1 2 3 4"
expect "it dialled an address that nobody typed" "입력한 적 없는 주소로도 접속했습니다" "$OUT" has "connect to $(address 4) (broker 4)"
why "Every broker has the whole cluster's metadata: the brokers' addresses and each partition's leader.
  The first address is only for asking. No broker forwards records; the client goes to the leader." \
  "모든 브로커는 클러스터 전체의 메타데이터, 곧 브로커들의 주소와 파티션별 리더를 알고 있습니다.
  처음 주소는 그것을 물어보는 데만 쓰입니다. 레코드를 대신 전달하는 브로커는 없고, 클라이언트가 리더를 찾아갑니다." \
  apis.Handlers.metadata replication.Manager.Leader

step "Stop that one broker" "그 한 대를 내리기"
spawn running kafka-console-consumer.sh --bootstrap-server "$(address 1)" --topic spread --group readers --from-beginning \
  --formatter-property print.partition=true
await "a consumer that knows only broker 1 has read all eight" "브로커 1번만 아는 컨슈머가 8개를 모두 읽음" logged running '^Partition:' 8
stop 1
await "broker 2 takes over partition 0" "브로커 2번이 파티션 0을 넘겨받음" prints "2 2 3 4" leaders
predict "Every partition still has a leader. What happens to a new client that knows only broker 1? And to the running one?" \
  "모든 파티션에 여전히 리더가 있습니다. 브로커 1번만 아는 새 클라이언트는 어떻게 될까요? 이미 실행 중인 클라이언트는요?"
try "echo never | kafka-console-producer.sh --bootstrap-server $(address 1) --topic spread --max-block-ms 3000 2>&1 | grep established | tail -n 1"
expect "the new client cannot start" "새 클라이언트는 시작하지 못합니다" "$OUT" has "could not be established"

run "seq 101 108 | kafka-console-producer.sh --trace --bootstrap-server $(address 1),$(address 2),$(address 3) --topic spread $round_robin 2>&1 | grep '^trace:'"
expect "with three addresses, it writes to all the brokers that are left" "주소를 세 개 주면 남은 브로커 모두에 씁니다" "$(written_to)" is "2 3 4"

await "the running consumer reads the new records" "실행 중이던 컨슈머가 새 레코드를 읽음" \
  prints 8 "grep '^Partition:' running.log | grep -o '10[1-8]$' | sort -u | grep -c ."
news running "^Partition:.*(10[1-8]|never)$"
expect "it followed partition 0 to its new leader" "파티션 0의 새 리더를 스스로 찾아갔습니다" "$OUT" has "Partition:0"
expect "the failed client wrote nothing" "실패한 클라이언트는 아무것도 쓰지 못했습니다" "$OUT" lacks never
stop running
why "A running client has learnt every broker's address, and asks any of them again when a request fails.
  The list matters when a client starts, so a list of one is a fault that shows only at the next restart." \
  "실행 중인 클라이언트는 이미 모든 브로커의 주소를 알고 있어서, 요청이 실패하면 그중 아무에게나 다시 묻습니다.
  목록은 시작할 때 필요하므로, 주소를 하나만 적은 실수는 다음에 재시작할 때에야 드러납니다." \
  apis.Handlers.metadata

step "Which address is tried first?" "어느 주소부터 시도할까요?"
belief "A client tries the addresses in the order in which they are written." \
  "클라이언트는 목록에 적힌 순서대로 접속을 시도한다."
for _ in $(seq 20); do
  run "echo x | kafka-console-producer.sh --trace --bootstrap-server $(address 2),$(address 3),$(address 4) --topic spread 2>&1 | grep connect | head -n 1"
  echo "$OUT" >>first-choices
  different=$(sort -u first-choices | grep -c bootstrap)
  if [ "$different" -gt 1 ]; then break; fi
done
expect "the same command began at different addresses" "같은 명령인데 처음 접속한 주소가 달랐습니다" "$different" above 1
why "It is up to the client. Java's and librdkafka pick at random, so that a thousand clients do not all ask one broker,
  and our tools do as Java's do. franz-go, left alone, goes down the list." \
  "클라이언트마다 다릅니다. Java 클라이언트와 librdkafka는 수많은 클라이언트가 한 브로커에 몰리지 않도록 무작위로 고르고,
  우리 도구도 Java를 따릅니다. franz-go는 그대로 두면 목록 순서대로 시도합니다." \
  internal/cli.seeds

finish
