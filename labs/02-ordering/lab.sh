#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Do messages come back in the order they were sent?" \
  "메시지는 보낸 순서대로 돌아올까요?"

ROUND_ROBIN=partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner
SHOW_PLACE=(--formatter-property print.partition=true --formatter-property print.offset=true)

# The consumer's lines look like "Partition:3  Offset:0  5", with the value last.
values() { echo "$OUT" | awk '/^Partition:/ { print $NF }' | xargs; }
partitions_used() { echo "$OUT" | awk '/^Partition:/ && !seen[$1]++ { n++ } END { print n }'; }
# steps_back COLUMN counts the values that are below an earlier one with the same partition or key.
steps_back() { echo "$OUT" | awk -v c="$1" '/^Partition:/ { n += $NF < last[$c]; last[$c] = $NF } END { print n }'; }

create() {
  run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic "$@"
  await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of "$1"
}

step "Start a broker" "브로커 시작하기"
combined 1
start 1

step "One partition" "파티션이 하나일 때"
belief "A topic has 8 partitions unless you say otherwise." "따로 지정하지 않으면 토픽의 파티션은 8개다."
create test
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --describe --topic test
expect "it has one: num.partitions is 1 by default" "하나입니다. num.partitions의 기본값은 1입니다" "$OUT" matches 'PartitionCount: 1\s'
run "seq 1 8 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test --from-beginning --max-messages 8 "${SHOW_PLACE[@]}"
expect "1 to 8 came back in order" "1부터 8까지 순서대로 돌아왔습니다" "$(values)" is "1 2 3 4 5 6 7 8"
why "A partition is a log. Each record goes at its end and gets the next offset, and a consumer reads from low offsets to high." \
  "파티션은 로그입니다. 레코드는 맨 끝에 붙으면서 다음 오프셋을 받고, 컨슈머는 오프셋이 작은 것부터 읽습니다." \
  logs.Log.AppendAsLeader logs.Log.Read

step "Eight partitions" "파티션이 여덟 개일 때"
create test8 --partitions 8
say "We deal 1 to 8 out round-robin, to each partition in turn, in two runs of the producer. After just one run, a consumer may happen to visit the partitions in the producer's order." \
  "1부터 8까지를 파티션에 차례로 돌아가며(라운드 로빈) 두 번에 나누어 보냅니다. 한 번에 보내면 컨슈머가 우연히 프로듀서와 같은 순서로 파티션을 돌 수 있기 때문입니다."
predict "1, 2 and 3 are safely stored before 4 is even sent. One consumer then reads all eight. In what order?" \
  "4를 보내기 전에 1, 2, 3은 이미 저장이 끝났습니다. 컨슈머 하나가 여덟 개를 모두 읽으면 어떤 순서로 나올까요?"
run "seq 1 3 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test8 --command-property $ROUND_ROBIN"
run "seq 4 8 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test8 --command-property $ROUND_ROBIN"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test8 --from-beginning --max-messages 8 "${SHOW_PLACE[@]}"
show "$(values)"
expect "nothing is lost or repeated" "빠지거나 중복된 것은 없습니다" "$(values | xargs -n 1 | sort -n | xargs)" is "1 2 3 4 5 6 7 8"
expect "but the order is not the one they were sent in" "하지만 보낸 순서와는 다릅니다" "$(values)" is-not "1 2 3 4 5 6 7 8"
expect "every partition used has an offset 0 of its own" "레코드를 받은 파티션마다 오프셋 0이 따로 있습니다" \
  "$(echo "$OUT" | grep -c 'Offset:0')" is "$(partitions_used)"
why "Each partition counts its own offsets. Nothing in the broker says that one partition's offset 0 came before another's,
  so the consumer hands them over in whatever order it fetched the partitions." \
  "오프셋은 파티션마다 따로 셉니다. 어느 파티션의 0번이 먼저 왔는지는 브로커 어디에도 적혀 있지 않으므로,
  컨슈머는 파티션을 가져온 순서대로 넘겨줄 뿐입니다." \
  logs.Log.AppendAsLeader

step "What still holds" "그래도 지켜지는 것"
create test4 --partitions 4
predict "Six records over four partitions, so two partitions get two each. Can 5 come before 1? Can it come before 2?" \
  "레코드 여섯 개를 파티션 네 개에 나누면 두 파티션은 두 개씩 받습니다. 5가 1보다 먼저 나올 수 있을까요? 2보다는요?"
run "seq 1 6 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test4 --command-property $ROUND_ROBIN"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test4 --from-beginning --max-messages 6 "${SHOW_PLACE[@]}"
expect "across the topic the order is lost again" "토픽 전체로 보면 이번에도 순서가 섞였습니다" "$(values)" is-not "1 2 3 4 5 6"
expect "5 comes straight after 1, and 6 after 2" "5는 1 바로 뒤에, 6은 2 바로 뒤에 나옵니다" "$(values)" matches '1 5.*2 6|2 6.*1 5'
expect "inside a partition no record overtook another" "한 파티션 안에서는 순서가 바뀐 레코드가 없습니다" "$(steps_back 1)" is 0
why "A fetch is answered with one stretch of each partition's file. Order inside a stretch is kept, and the stretches come one after another." \
  "Fetch 응답에는 파티션마다 파일의 한 구간이 통째로 실립니다. 구간 안의 순서는 그대로이고, 구간들이 차례로 이어질 뿐입니다." \
  logs.Log.Read

step "The default hides it" "기본 설정에서는 드러나지 않는 이유"
create sticky8 --partitions 8
predict "Eight partitions again, but with the producer's default settings. Is the order lost?" \
  "다시 파티션 여덟 개입니다. 이번에는 프로듀서를 기본 설정으로 둡니다. 순서가 섞일까요?"
run "seq 1 8 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic sticky8"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic sticky8 --from-beginning --max-messages 8 "${SHOW_PLACE[@]}"
expect "they are in order" "순서대로 나왔습니다" "$(values)" is "1 2 3 4 5 6 7 8"
expect "only because all eight went to one partition" "여덟 개가 모두 한 파티션에 들어갔기 때문입니다" "$(partitions_used)" is 1
say "The default partitioner sticks to one partition for about batch.size bytes (16 KB). A small test therefore passes,
  and the same code loses its order in production. Here is the same topic with 200 KB." \
  "기본 파티셔너는 batch.size(16 KB)만큼 보낼 때까지 한 파티션에 머뭅니다. 그래서 작은 테스트는 통과하고,
  같은 코드가 운영 환경에서는 순서가 섞입니다. 같은 토픽에 200 KB를 보내 봅니다."
run "seq -f '%0200g' 1 1000 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic sticky8"
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic sticky8
expect "now they are spread over several partitions" "이제는 여러 파티션에 흩어졌습니다" "$(echo "$OUT" | grep -c -v ':0$')" at-least 2

step "A key keeps its records in order" "키가 같으면 순서가 지켜집니다"
create orders --partitions 8
run "printf 'ann:1\nbob:2\ncho:3\nann:4\nbob:5\ncho:6\nann:7\nbob:8\n' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders --reader-property parse.key=true --reader-property key.separator=:"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic orders --from-beginning --max-messages 8 "${SHOW_PLACE[@]}" --formatter-property print.key=true
expect "the three keys use more than one partition" "세 키는 여러 파티션에 나뉘어 들어갔습니다" "$(partitions_used)" at-least 2
expect "but each key has just one" "하지만 키 하나는 한 파티션에만 있습니다" \
  "$(echo "$OUT" | awk '/^Partition:/ && !seen[$1 $3]++ { n++ } END { print n }')" is 3
expect "so each key's records are in order" "그래서 키마다 순서가 지켜졌습니다" "$(steps_back 3)" is 0
why "The producer picks the partition from a hash of the key, and the broker appends to the partition that the request names.
  Give one key to the records whose order matters, such as one customer's." \
  "프로듀서가 키의 해시로 파티션을 고르고, 브로커는 요청에 적힌 파티션에 추가할 뿐입니다.
  한 고객의 주문처럼 순서가 중요한 레코드에는 같은 키를 주면 됩니다." \
  logs.Log.AppendAsLeader

step "Why a retry cannot overtake" "재시도해도 순서가 바뀌지 않는 이유"
run kafka-dump-log.sh --files node-1/data/test-0/00000000000000000000.log --print-data-log
expect "the producer numbered its eight records, from 0 to 7" "프로듀서가 레코드 여덟 개에 0부터 7까지 번호를 매겼습니다" \
  "$(echo "$OUT" | sed -n 's/^|.* sequence: \([0-9]*\) .*/\1/p' | xargs)" is "0 1 2 3 4 5 6 7"
why "A producer is idempotent by default. The broker takes only the next sequence number from it,
  and answers a batch that it already has with the offset that it gave the first time." \
  "프로듀서는 기본적으로 멱등성이 켜져 있습니다. 브로커는 바로 다음 시퀀스 번호만 받아들이고,
  이미 받은 배치가 다시 오면 처음에 준 오프셋을 그대로 돌려줍니다." \
  logs.producers.checkSequence logs.producers.findDuplicate

step "A compressed batch" "압축된 배치"
belief "The broker never opens a batch that the producer has compressed." "브로커는 프로듀서가 압축한 배치를 풀어 보지 않습니다."
say "A topic with cleanup.policy=compact, which lab 5 explains, takes only records that have a key. In a compressed batch the keys are compressed too.
  The value is 200 digits, nearly all zeros, so that it is worth compressing." \
  "cleanup.policy=compact인 토픽(실습 5에서 설명합니다)은 키가 있는 레코드만 받습니다. 배치를 압축하면 키도 함께 압축됩니다.
  값은 압축이 잘 되도록 거의 0으로 채운 200자리 숫자입니다."
create keyed --config cleanup.policy=compact
ZIPPING="kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic keyed --compression-codec gzip"
try "seq -f '%0200g' 1 1 | $ZIPPING"
expect "the broker looked inside, and refused a record with no key" "브로커가 압축을 풀어 보고 키 없는 레코드를 거부했습니다" "$OUT" has InvalidRecordException
run "seq -f 'ann:%0200g' 1 1 | $ZIPPING --reader-property parse.key=true --reader-property key.separator=:"
run "kafka-dump-log.sh --files node-1/data/keyed-0/00000000000000000000.log | grep -o 'compresscodec: [a-z]*'"
expect "a good batch is stored compressed" "정상 배치는 압축된 채로 저장됩니다" "$OUT" is "compresscodec: gzip"
why "The broker decompresses a batch to check its records, and then stores the bytes that came. The offset goes in the
  header, which is not compressed, so nothing has to be compressed again." \
  "브로커는 배치의 압축을 풀어 레코드를 검사한 뒤, 받은 바이트를 그대로 저장합니다. 오프셋은 압축되지 않는 헤더에
  적으므로 다시 압축할 필요가 없습니다." \
  records.Validate records.Batch.Stamp

finish
