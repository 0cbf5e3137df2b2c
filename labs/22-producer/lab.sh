#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_sender

title "send() has returned without an exception. Where is the record?" \
  "send()가 예외 없이 반환되었습니다. 레코드는 지금 어디에 있을까요?"

create() { glass topics --bootstrap-server "$BOOTSTRAP" --create --topic "$1" --partitions "$2" >/dev/null; }
# sending TOPIC 'LINE...' [FLAG]... is the command that sends each word as a line.
sending() { printf '%s' "printf '%s\n' $2 | ${SENDER[*]} --bootstrap-server $BOOTSTRAP --topic $1${3:+ ${*:3}}"; }
# stored TOPIC prints how many records a topic holds.
stored() { glass get-offsets --bootstrap-server "$BOOTSTRAP" --topic "$1" | awk -F : '{ sum += $3 } END { print sum }'; }
count() { echo "$OUT" | grep -c -E -e "$1"; }
# took PATTERN prints the milliseconds in the first line that matches.
took() { echo "$OUT" | grep -E -e "$1" | sed -n '1s/^[^ ]* [^ ]* ms=\([0-9]*\) .*/\1/p'; }
# placed prints the partition that each key went to, such as ann=2.
placed() { echo "$OUT" | sed -n 's/^callback \([a-z]*\):.* written [a-z]*-\([0-9]*\) .*/\1=\2/p' | sort -u | xargs; }

step "Send, and exit" "보내고 바로 종료하기"
say "The broker will be frozen later. A long session keeps it from counting itself dead afterwards." \
  "뒤에서 브로커를 잠시 멈춥니다. 깨어난 브로커가 자신을 장애로 판단하지 않도록 세션 타임아웃을 길게 잡습니다."
combined 1 offsets.topic.num.partitions=1 broker.session.timeout.ms=600000
start 1
create orders 3
say "The sender calls send() for each line, KEY:VALUE. It prints when send() returns, and when the record's callback is called.
  linger.ms is how long a record may wait for others. We raise it from 5 ms to a minute, to have time to look." \
  "sender는 KEY:VALUE 형식의 줄마다 send()를 호출하고, send()가 반환될 때와 그 레코드의 콜백이 호출될 때 한 줄씩 출력합니다.
  linger.ms는 레코드가 다른 레코드를 기다리는 시간입니다. 관찰하기 쉽도록 5ms에서 1분으로 늘립니다."
belief "If send() throws no exception, the record was written." "send()가 예외를 던지지 않았다면 레코드가 기록된 것이다."
predict "It sends three records, and exits without calling close(). How many does the broker have?" \
  "레코드 세 개를 보내고 close()를 호출하지 않은 채 종료합니다. 브로커에는 몇 개가 있을까요?"
run "$(sending orders 'ann:tea bob:jam ann:milk' --command-property linger.ms=60000 --no-close)"
expect "send() returned three times, and the program succeeded" "send()는 세 번 모두 반환되었고 프로그램은 정상 종료했습니다" "$(count ' returned$')" is 3
expect "no callback was ever called" "콜백은 한 번도 호출되지 않았습니다" "$OUT" lacks callback
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic orders
expect "every partition is empty" "모든 파티션이 비어 있습니다" "$(echo "$OUT" | xargs)" is "orders:0:0 orders:1:0 orders:2:0"
why "send() only adds the record to a batch in the producer's memory. Another thread sends it later, if the program is still there." \
  "send()는 프로듀서 메모리의 배치에 레코드를 넣기만 합니다. 전송은 나중에 다른 스레드가 하는데, 그 전에 프로그램이 끝났습니다." \
  client/sender.Producer.Send client/sender.Producer.accumulate

step "Follow the records" "레코드 따라가기"
predict "The same, with close(). Do the callbacks come in the order of the sends? How many batches does the broker get?" \
  "이번에는 close()를 호출합니다. 콜백은 send() 순서대로 호출될까요? 브로커는 배치를 몇 개 받을까요?"
run "$(sending orders 'ann:tea bob:jam ann:milk' --command-property linger.ms=60000)"
expect "every send() returned before any callback" "send() 세 번이 모두 반환된 뒤에 콜백이 호출되었습니다" \
  "$(echo "$OUT" | grep -o -E '^(send|callback|closed)' | xargs)" is "send send send callback callback callback closed"
expect "close() did not wait out the minute" "close()는 1분을 기다리지 않았습니다" "$(took '^callback ann:tea')" below 60000
expect "the key chose the partition" "파티션은 키로 정해졌습니다" "$(placed)" is "ann=2 bob=0"
expect "Ann's two callbacks came in order; Bob's may be anywhere" "ann의 콜백 둘은 순서대로 호출되었습니다. bob의 콜백과는 순서가 정해져 있지 않습니다" \
  "$(echo "$OUT" | grep -o -E '^callback ann:[a-z]+' | xargs)" is "callback ann:tea callback ann:milk"
run "kafka-dump-log.sh --files node-1/data/orders-2/00000000000000000000.log --print-data-log | grep -o -E 'baseOffset: .* count: [0-9]+|key: .*'"
expect "Ann's two records are one batch in the log" "ann의 레코드 두 개는 로그에서 배치 하나입니다" "$OUT" has "baseOffset: 0 lastOffset: 1 count: 2"
why "Each partition has its own batch. It goes when it is full, when it has lingered, or at close(). The broker stores it as it came." \
  "배치는 파티션마다 따로 만듭니다. 가득 차거나, linger.ms가 지나거나, close()가 호출되면 전송되고, 브로커는 받은 그대로 저장합니다." \
  client/sender.Producer.isReady logs.Log.AppendAsLeader

step "Freeze the broker" "브로커 멈추기"
say "A is a sender that keeps running, and reads its lines from a named pipe. Its memory holds eight batches, with one record in each.
  send() may block for 2 s, not a minute, and a batch is given up after 5 s, not two minutes." \
  "A는 계속 실행되면서 이름 있는 파이프에서 줄을 읽는 sender입니다. 메모리에는 배치가 8개 들어가고, 배치마다 레코드가 하나 들어갑니다.
  send()가 블로킹되는 한도는 1분에서 2초로, 배치를 포기하는 시간은 2분에서 5초로 줄입니다."
create payments 1
mkfifo A.in
exec 4<>A.in # held open here, so that a line for a sender that has died cannot block the lab
spawn A "exec ${SENDER[*]} --bootstrap-server $BOOTSTRAP --topic payments --record-size 600 $(printf -- '--command-property %s ' \
  batch.size=1000 buffer.memory=8000 max.block.ms=2000 request.timeout.ms=4000 delivery.timeout.ms=5000)<>A.in"
# deliver VALUE sends it until it is written. On a busy machine the short timeouts can fail a first try.
deliver() {
  local tries
  for tries in 1 2 3 4 5 6 7 8 9 10; do
    run "echo $1 >A.in"
    await "its callback is called" "콜백이 호출됨" logged A "^callback $1 " "$tries"
    if grep -q "^callback $1 .* written" A.log; then break; fi
  done
  news A '^(send|callback)'
  expect "it was written" "기록되었습니다" "$OUT" has ' written '
}
deliver before
predict "The broker stops, as in a long GC pause, and A sends nine records. What does send() do? What do the callbacks hear?" \
  "긴 GC 정지 때처럼 브로커가 멈춘 사이에 A가 레코드 9개를 보냅니다. send()는 어떻게 될까요? 콜백은 무엇을 받을까요?"
hurry
freeze 1
run "seq 1 9 >A.in"
await "all nine callbacks are called" "콜백 9개가 모두 호출됨" logged A '^callback [1-9] ' 9
await "the ninth send() has returned" "9번째 send()가 반환됨" logged A '^send 9 '
news A '^(send|callback)'
expect "no send() threw an exception" "예외를 던진 send()는 없습니다" "$(count '^send [1-9] .* returned$')" is 9
expect "the ninth blocked for max.block.ms" "9번째는 max.block.ms 동안 블로킹되었습니다" "$(took '^send 9 ')" at-least 1900
expect "and failed for want of memory" "그리고 메모리가 없어 실패했습니다" "$OUT" matches '^callback 9 .* BufferExhaustedException: Failed to allocate 1000 bytes'
expect "the other eight expired" "나머지 8개는 만료되었습니다" "$(count 'TimeoutException: Expiring 1 record\(s\) for payments-0')" is 8
expect "after delivery.timeout.ms" "delivery.timeout.ms가 지난 뒤였습니다" "$(took '^callback 1 ')" at-least 4900
why "A batch keeps its memory until it is answered or has expired. So a broker that is stuck makes send() block, and with it your own threads." \
  "배치는 응답을 받거나 만료될 때까지 메모리를 차지합니다. 그래서 브로커가 멈추면 send()가 블로킹되고, send()를 호출한 애플리케이션 스레드도 함께 멈춥니다." \
  client/sender.Producer.allocate client/sender.Producer.expireBatches

step "Thaw it" "브로커 깨우기"
predict "The application was told that all nine failed. How many of them will be in the log?" \
  "애플리케이션은 9개가 모두 실패했다고 통보받았습니다. 그중 몇 개가 로그에 있을까요?"
thaw 1
await "the broker has read its sockets" "브로커가 소켓에 쌓인 요청을 읽음" "LC_ALL=C grep -a -q '1 \{200\}' node-1/data/payments-0/00000000000000000000.log"
deliver after
stop A
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic payments --partition 0 --offset earliest --max-messages $(stored payments) | sed 's/ *\$//'"
expect "record 1 failed, and is in the log" "레코드 1은 실패했지만 로그에 있습니다" "$OUT" matches '^1$'
expect "record 8 failed with the same exception, and is not" "레코드 8은 같은 예외로 실패했고 로그에 없습니다" "$(count '^8$')" is 0
why "The first request was already in the broker's socket, and giving up does not call it back. A timeout means that nobody knows." \
  "첫 요청은 이미 브로커의 소켓에 도착해 있었고, 프로듀서가 포기해도 취소되지 않습니다. 타임아웃은 기록 여부를 알 수 없다는 뜻입니다." \
  client/sender.Producer.complete replication.Partition.Append

step "A record of 2 MB" "2MB짜리 레코드"
create photos 1
try "$(sending photos cat --record-size 2000000)"
expect "the producer refuses it by itself" "프로듀서가 스스로 거부합니다" \
  "$OUT" has "RecordTooLargeException: The message is 2000088 bytes when serialized which is larger than 1048576"
predict "The message names max.request.size. Is it enough to raise that?" "메시지에 max.request.size가 나옵니다. 이 값만 올리면 될까요?"
try "$(sending photos cat --record-size 2000000 --command-property max.request.size=3000000)"
expect "now the broker refuses it, with the same exception" "이번에는 브로커가 같은 예외로 거부합니다" "$OUT" has RecordTooLargeException
expect "but with another message" "메시지 내용은 다릅니다" "$OUT" lacks "when serialized"
run "kafka-configs.sh --bootstrap-server $BOOTSTRAP --describe --topic photos --all | grep ' max.message.bytes='"
expect "the topic's limit comes from the broker's message.max.bytes" "토픽의 한도는 브로커의 message.max.bytes에서 물려받은 값입니다" "$OUT" has message.max.bytes=1048588
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --topic photos --add-config max.message.bytes=3000000
await "the broker has the new limit" "브로커에 새 한도가 반영됨" \
  "glass configs --bootstrap-server $BOOTSTRAP --describe --topic photos | grep max.message.bytes=3000000"
run "$(sending photos cat --record-size 2000000 --command-property max.request.size=3000000)"
expect "with both raised, it is written" "둘 다 올리면 기록됩니다" "$OUT" has "written photos-0 offset=0"
why "The producer and the topic each have a limit, and neither knows the other's." "프로듀서와 토픽에 각각 한도가 있고, 서로 상대의 한도를 모릅니다." \
  client/sender.Producer.checkSize records.checkSize

step "One key, three partitions" "키 하나가 파티션 세 곳에"
say "librdkafka is the C library under many Python and .NET clients. It hashes a key with CRC-32, where Java uses murmur2.
  Crc32Partitioner makes our sender do the same." \
  "librdkafka는 많은 Python, .NET 클라이언트가 내부에서 쓰는 C 라이브러리입니다. Java는 키를 murmur2로, librdkafka는 CRC-32로 해시합니다.
  Crc32Partitioner를 지정하면 sender도 librdkafka처럼 동작합니다."
predict "Ann's orders are in partition 2 of 3. Where does a Python service put her next one? And Java, once there are 5 partitions?" \
  "ann의 주문은 파티션 3개 중 2번에 있습니다. Python 서비스는 다음 주문을 어디에 쓸까요? 파티션을 5개로 늘리면 Java는 어디에 쓸까요?"
run "$(sending orders ann:bread --command-property partitioner.class=Crc32Partitioner)"
expect "another hash, another partition" "해시가 다르면 파티션도 다릅니다" "$(placed)" is ann=0
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --alter --topic orders --partitions 5
await "the new partitions have a leader" "새 파티션의 리더가 정해짐" prints 1 leader_of orders 4
run "$(sending orders ann:eggs)"
expect "the same hash and another count, another partition again" "해시가 같아도 파티션 수가 바뀌면 또 다른 파티션으로 갑니다" "$(placed)" is ann=4
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic orders --from-beginning --max-messages 5 --formatter-property print.partition=true --formatter-property print.key=true | grep ann | sort"
expect "nothing was moved, so Ann's orders are in three partitions" "옮겨진 레코드는 없어서 ann의 주문은 파티션 세 곳에 흩어져 있습니다" \
  "$(echo "$OUT" | grep -o '^Partition:[0-9]*' | sort -u | grep -c .)" is 3
why "The producer computes hash % partitions, and names the result in its request. The broker never checks that a key belongs there." \
  "프로듀서가 해시 % 파티션 수를 계산해 요청에 적습니다. 브로커는 그 키가 그 파티션에 맞는지 검사하지 않습니다." \
  client/sender.Producer.choosePartition

finish
