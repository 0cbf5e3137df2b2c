#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

title "Two writes must both count, or neither. How, when a log cannot take a record back?" \
  "두 번의 쓰기가 함께 반영되거나 함께 취소되어야 합니다. 쓴 레코드를 되돌릴 수 없는 로그에서 어떻게 가능할까요?"

# Held open here, so that a line for a producer that has died cannot block the lab.
mkfifo A.in B.in C.in
exec 4<>A.in 5<>B.in 6<>C.in
# teller NAME TIMEOUT starts a transactional producer that follows the lines written to NAME.in.
teller() {
  spawn "$1" "exec ${WORKER[*]} --bootstrap-server $BOOTSTRAP --name $1 --transactional-id teller --command-property transaction.timeout.ms=$2 <>$1.in"
  await "$1 has taken the transactional id" "$1 프로듀서가 트랜잭션 ID로 시작함" logged "$1" initialised
}
tell() { run "$(_line printf '%s\n' "${@:2}") >$1.in"; }
fee() { run "echo '$1' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic debits"; }
# The values in the last lines shown, and all that a reader has printed.
values() { echo "$OUT" | awk -F '\t' '/^Offset:/ { print $2 }' | LC_ALL=C sort | paste -s -d , -; }
all_of() { OUT=$(cat "$1.log") values; }

step "Commit one transfer, and abort another" "송금 하나는 커밋하고 하나는 중단하기"
say "A transfer is two records: one in debits, one in credits. The settings give each internal topic one partition, and
  have the broker look for transactions that have timed out twice a second, not every 10 s. The last two are for Apache Kafka,
  which otherwise wants three brokers before it allows a transaction." \
  "송금 한 건은 레코드 두 개입니다. 하나는 debits에, 하나는 credits에 씁니다. 내부 토픽의 파티션은 하나로 줄이고,
  타임아웃된 트랜잭션을 10초가 아닌 0.5초마다 찾게 합니다. 마지막 두 설정은 Apache Kafka용입니다. 이 설정이 없으면 브로커가 세 대 있어야 트랜잭션을 쓸 수 있습니다."
combined 1 offsets.topic.num.partitions=1 transaction.state.log.num.partitions=1 \
  transaction.abort.timed.out.transaction.cleanup.interval.ms=500 \
  transaction.state.log.replication.factor=1 transaction.state.log.min.isr=1
start 1
for topic in debits credits orders plain-copy exact-copy; do
  glass topics --bootstrap-server "$BOOTSTRAP" --create --topic "$topic" --partitions 1 >/dev/null
done
say "Two consumers read both topics. One has the default isolation.level, read_uncommitted." \
  "컨슈머 둘이 두 토픽을 모두 읽습니다. 하나는 isolation.level이 기본값인 read_uncommitted입니다."
READER=(kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --include 'debits|credits' --from-beginning --formatter-property print.offset=true)
spawn uncommitted "${READER[@]}" --group everything
spawn committed "${READER[@]}" --group ledger --isolation-level read_committed
say "A is a producer with a transactional.id. It reads lines from a named pipe, A.in: a topic and a value to write,
  or commit, or abort." \
  "A는 transactional.id가 있는 프로듀서입니다. 이름 있는 파이프 A.in에서 한 줄씩 읽어, 토픽과 값이면 레코드를 쓰고
  commit이나 abort이면 트랜잭션을 끝냅니다."
teller A 900000
predict "A commits a transfer of 10, aborts one of 500, and commits one of 3. Which consumer sees the 500?" \
  "A가 10을 송금하고 커밋, 500을 송금하고 중단, 3을 송금하고 커밋합니다. 500은 어느 컨슈머에게 보일까요?"
tell A 'debits ann -10' 'credits bob +10' commit
tell A 'debits ann -500' 'credits eve +500' abort
tell A 'debits bob -3' 'credits cho +3' commit
await "A has ended all three" "A가 트랜잭션 세 개를 모두 끝냄" logged A transaction- 3
news A 'wrote|transaction-'
await "one consumer has the last transfer" "한 컨슈머가 마지막 송금까지 읽음" logged uncommitted '[-+]3$' 2
await "so has the other" "다른 컨슈머도 읽음" logged committed '[-+]3$' 2
news uncommitted ^Offset
expect "the default consumer got the aborted transfer too" "기본 설정의 컨슈머는 중단된 송금도 받았습니다" \
  "$(values)" is "ann -10,ann -500,bob +10,bob -3,cho +3,eve +500"
news committed ^Offset
expect "read_committed got both halves of the other two, and nothing of it" "read_committed는 나머지 두 건만 출금과 입금 모두 받았습니다" \
  "$(values)" is "ann -10,bob +10,bob -3,cho +3"
expect "in each topic its offsets go from 0 to 4" "두 토픽 모두 오프셋이 0에서 4로 건너뜁니다" "$(echo "$OUT" | cut -f 1 | sort -u | xargs)" is "Offset:0 Offset:4"

step "What is in the gaps?" "건너뛴 오프셋에는 무엇이 있을까요?"
belief "An abort removes the records from the log." "트랜잭션을 중단하면 레코드가 로그에서 지워진다."
SEGMENT=node-1/data/debits-0/00000000000000000000
run "kafka-dump-log.sh --files $SEGMENT.log --print-data-log | sed -n 's/^| \(offset: [0-9]*\) .* headerKeys: \[\]/\1/p'"
expect "the aborted record is still at offset 2" "중단된 레코드는 오프셋 2에 그대로 있습니다" "$OUT" matches '^offset: 2 payload: ann -500$'
expect "offsets 1, 3 and 5 are markers" "오프셋 1, 3, 5는 마커입니다" \
  "$(echo "$OUT" | awk '$3 == "endTxnMarker:" { print $2, $4 }' | xargs)" is "1 COMMIT 3 ABORT 5 COMMIT"
run kafka-dump-log.sh --files "$SEGMENT.txnindex"
expect "a small index lists what was aborted" "중단된 범위는 작은 인덱스에 기록됩니다" "$OUT" has "firstOffset: 2 lastOffset: 3"
why "Records are appended before anyone knows how their transaction will end. The end is one more record in each partition, a marker,
  which takes an offset. The broker sends aborted records like any others, with a list of them, and a read_committed consumer drops them." \
  "레코드는 트랜잭션의 결과가 정해지기 전에 로그에 추가됩니다. 결과는 파티션마다 마커라는 레코드로 기록되고, 마커도 오프셋을 하나 차지합니다.
  브로커는 중단된 레코드도 그 목록과 함께 그대로 보내고, read_committed 컨슈머가 직접 걸러 냅니다." \
  logs.transactions.end logs.Log.AbortedIn

step "Leave a transaction open" "트랜잭션을 열어 두면"
predict "A writes half a transfer and waits. Then a producer that uses no transactions writes a fee. Does read_committed get the fee?" \
  "A가 출금만 쓰고 기다립니다. 그 뒤에 트랜잭션을 쓰지 않는 프로듀서가 수수료를 씁니다. read_committed 컨슈머는 수수료를 받을까요?"
tell A 'debits cho -7'
await "the debit is in the log" "출금이 로그에 기록됨" logged A 'wrote .* value=cho -7'
fee 'fee -1'
await "the default consumer has the fee" "기본 설정의 컨슈머가 수수료를 읽음" logged uncommitted 'fee -1'
news uncommitted ^Offset
run kafka-transactions.sh --bootstrap-server "$BOOTSTRAP" describe --transactional-id teller
expect "the coordinator has it as Ongoing, in debits-0" "코디네이터에는 debits-0에서 진행 중(Ongoing)으로 기록되어 있습니다" "$OUT" matches 'teller.*Ongoing.*debits-0'
say "The log ends at offset 8. A new read_committed consumer, L, asks where the end is." \
  "로그의 끝은 오프셋 8입니다. 새 read_committed 컨슈머 L이 끝이 어디인지 물어봅니다."
spawn L "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic debits --group late --name L --command-property isolation.level=read_committed
await "L has its answer" "L이 응답을 받음" logged L starts
stop L
news L starts
expect "it is told 6, where the open transaction begins" "열린 트랜잭션이 시작된 6이라는 답을 받습니다" "$OUT" matches 'debits-0 offset=6$'
expect "and the read_committed consumer has not got the fee" "read_committed 컨슈머는 수수료를 받지 못했습니다" "$(all_of committed)" lacks fee
tell A 'credits ann +7' commit
await "the commit lets three records through" "커밋되자 레코드 세 개가 전달됨" logged committed '[-+]7$|fee -1' 3
news committed ^Offset
expect "the fee comes after the debit, in the log's order" "수수료는 로그의 순서대로 출금 뒤에 옵니다" \
  "$(echo "$OUT" | grep -e ' -' | cut -f 2 | paste -s -d , -)" is "cho -7,fee -1"
why "A consumer gets a partition in order, so it cannot pass a record whose fate is unknown. It stops at the last stable offset (LSO):
  the first record of the oldest open transaction. Whatever lies behind that waits too, whoever wrote it." \
  "컨슈머는 파티션을 순서대로 읽으므로 결과가 정해지지 않은 레코드를 건너뛸 수 없습니다. 가장 오래된 열린 트랜잭션의 첫 레코드,
  곧 마지막 안정 오프셋(LSO)에서 멈춥니다. 그 뒤의 레코드는 누가 썼든 함께 기다립니다." \
  logs.Log.LastStableOffset

step "Two processes, one transactional id" "트랜잭션 ID 하나에 프로세스 둘"
predict "A stalls in the middle of a transfer, so B is started in its place and does that transfer. Then A goes on, and commits. Is ann charged twice?" \
  "A가 송금 도중에 멈춰서 B를 대신 띄우고 같은 송금을 처리합니다. 그 뒤 A가 다시 움직여 커밋합니다. ann의 돈은 두 번 빠져나갈까요?"
tell A 'debits ann -20' 'credits bob +20'
await "A has written both halves" "A가 출금과 입금을 모두 씀" logged A 'value=bob \+20'
teller B 900000
event 1 transaction-fenced teller
tell B 'debits ann -20' 'credits bob +20' commit
await "B's transfer has been read" "B의 송금이 전달됨" logged committed '[-+]20$' 2
tell A commit
finished A
news A failed
expect "A is fenced" "A는 펜싱됐습니다" "$OUT" has ProducerFencedException
stop B
news committed ^Offset
expect "the transfer counts once" "송금은 한 번만 반영됐습니다" "$(values)" is "ann -20,bob +20"
why "Each process that takes a transactional id gets a higher epoch. The coordinator first aborts what the last one left open,
  and from then on refuses its epoch." \
  "같은 트랜잭션 ID로 시작하는 프로세스는 매번 더 높은 에포크를 받습니다. 코디네이터는 이전 프로세스가 열어 둔 트랜잭션을 먼저 중단하고,
  그 뒤로는 이전 에포크의 요청을 거부합니다." \
  transactions.transaction.initProducer

step "A producer dies, and nobody takes its place" "프로듀서가 죽고 대신할 프로세스도 없으면"
predict "C is killed in the middle of a transfer. Its transaction.timeout.ms is 3 s, where the default is 60. When does the next fee get through?" \
  "C가 송금 도중에 강제 종료됩니다. transaction.timeout.ms는 기본값인 60초 대신 3초입니다. 다음 수수료는 언제 전달될까요?"
teller C 3000
hurry
began=$(now)
tell C 'debits eve -9'
await "the debit is in the log" "출금이 로그에 기록됨" logged C wrote
crash C
fee 'fee -2'
await "the read_committed consumer gets the fee" "read_committed 컨슈머가 수수료를 받음" logged committed 'fee -2'
expect "it had to wait for the timeout" "타임아웃이 지난 뒤에야 전달됐습니다" $(($(now) - began)) at-least 3000
event 1 transaction-timed-out teller
news committed ^Offset
expect "C's half of a transfer never arrives" "C가 쓴 반쪽짜리 송금은 전달되지 않습니다" "$(values)" is "fee -2"
stop uncommitted committed
why "A closed connection ends no transaction, since the producer may connect again. Only the timeout does, and until then
  every read_committed consumer of that partition stands still." \
  "프로듀서는 다시 접속할 수 있으므로 연결이 끊겨도 트랜잭션은 끝나지 않습니다. 타임아웃이 지나야 중단되고,
  그때까지 그 파티션의 read_committed 컨슈머는 모두 멈춰 있습니다." \
  transactions.transaction.timeOut

step "Find the decisions" "트랜잭션의 결정을 직접 찾아보기"
records=$(glass get-offsets --bootstrap-server "$BOOTSTRAP" --topic __transaction_state | cut -d : -f 3)
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic __transaction_state --partition 0 --offset earliest --max-messages $records --formatter org.apache.kafka.tools.consumer.TransactionLogMessageFormatter >states.json"
run "tr , '\\n' <states.json | grep -e producerEpoch -e transactionStatus | paste - - | uniq | head -n 7"
expect "A's start, its commit and its abort are records in a topic" "A의 시작, 커밋, 중단이 토픽에 레코드로 남아 있습니다" \
  "$(echo "$OUT" | cut -d '"' -f 6 | xargs)" is "Empty Ongoing PrepareCommit CompleteCommit Ongoing PrepareAbort CompleteAbort"
why "The decision is one record, PrepareCommit or PrepareAbort. The markers only carry it to the partitions, and if the coordinator
  dies on the way, the next one reads this topic and sends them." \
  "결정은 PrepareCommit이나 PrepareAbort 레코드 하나입니다. 마커는 그 결정을 각 파티션에 전달할 뿐이고,
  도중에 코디네이터가 죽으면 다음 코디네이터가 이 토픽을 읽어 마커를 마저 보냅니다." \
  transactions.transaction.prepare transactions.transaction.complete

step "Copy a topic, and crash on the way" "토픽을 복사하다가 죽으면"
belief "An idempotent producer gives exactly-once." "멱등 프로듀서를 쓰면 정확히 한 번 처리된다."
say "Ten orders are written in one transaction. A copier polls five, writes them with an idempotent producer, and commits its offset.
  It crashes after the eighth, and a successor finishes the job." \
  "주문 열 건을 트랜잭션 하나로 씁니다. 복사 워커는 다섯 건씩 읽어 멱등 프로듀서로 쓴 다음 오프셋을 커밋합니다.
  여덟 번째를 쓰고 죽으면 다음 워커가 나머지를 처리합니다."
run "{ seq 10 | sed 's/^/orders /'; echo commit; } | ${WORKER[*]} --bootstrap-server $BOOTSTRAP --transactional-id shop | tail -n 3"
COPIER=("${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic orders --command-property auto.offset.reset=earliest
  --command-property max.poll.records=5 --command-property group.instance.id=pod-0)
# copy_with_a_crash TOPIC FIRST SECOND COUNT [FLAG...] leaves the first COUNT committed copies in $OUT.
copy_with_a_crash() {
  spawn "$2" "${COPIER[@]}" --group "$1" --copy-to "$1" --name "$2" "${@:5}" --crash-after 8
  finished "$2"
  news "$2" 'offset=[4-7] |committed|crashed'
  spawn "$3" "${COPIER[@]}" --group "$1" --copy-to "$1" --name "$3" "${@:5}" --max-records 5
  finished "$3"
  news "$3" 'starts|committed|failed'
  run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic $1 --partition 0 --offset earliest --isolation-level read_committed --max-messages $4 --timeout-ms 60000 2>/dev/null | xargs"
}
copy_with_a_crash plain-copy D E 13
expect "6, 7 and 8 were copied twice" "6, 7, 8은 두 번 복사됐습니다" "$OUT" is "1 2 3 4 5 6 7 8 6 7 8 9 10"
predict "F and G put the copies and the offset commit in one transaction. Where does G start, and what becomes of F's 6, 7 and 8?" \
  "F와 G는 복사한 레코드와 오프셋 커밋을 한 트랜잭션에 넣습니다. G는 어디서부터 읽고, F가 쓴 6, 7, 8은 어떻게 될까요?"
copy_with_a_crash exact-copy F G 10 --transactional-id copier-0
expect "each order was copied once" "모든 주문이 한 번씩만 복사됐습니다" "$OUT" is "1 2 3 4 5 6 7 8 9 10"
expect "and yet 6, 7 and 8 were processed twice" "그래도 6, 7, 8을 처리하는 코드는 두 번 실행됐습니다" \
  "$(sed -n 's/.* processed .* value=//p' F.log G.log | sort -n | uniq -d | xargs)" is "6 7 8"
why "Idempotence knows a batch that one producer sends again. The successor is another producer, sending new batches.
  In a transaction the copies and the commit count together or not at all. The work is still repeated, and only its first result
  is thrown away: an email or a database row made on the way would be there twice." \
  "멱등성은 한 프로듀서가 재전송한 배치만 알아봅니다. 다음 워커는 새 배치를 보내는 다른 프로듀서입니다.
  트랜잭션에서는 복사한 레코드와 오프셋 커밋이 함께 반영되거나 함께 취소됩니다. 처리는 여전히 반복되고 첫 번째 결과만 버려지므로,
  그 사이에 보낸 메일이나 데이터베이스에 넣은 행은 두 번 남습니다." \
  offsets.pending.release

step "A lag that never reaches 0" "0이 되지 않는 LAG"
predict "G has copied every order. What is its LAG?" "G는 주문을 모두 복사했습니다. LAG는 얼마일까요?"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group exact-copy
expect "1, with nothing left to read" "읽을 것이 없는데도 1입니다" "$(echo "$OUT" | awk '$2 == "orders" { print $4, $5, $6 }')" is "10 11 1"
why "G commits the offset of its last record plus one, which is 10. That is where the marker of the orders' transaction lies,
  and no application is ever handed a marker." \
  "G는 마지막 레코드의 오프셋에 1을 더한 10을 커밋합니다. 오프셋 10에는 주문 트랜잭션의 마커가 있고, 마커는 애플리케이션에 전달되지 않습니다." \
  logs.transactions.end

finish
