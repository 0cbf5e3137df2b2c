#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "What is on the broker's disk, and when does it go?" \
  "브로커의 디스크에는 무엇이 있고, 언제 사라질까요?"

create() {
  run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic "$@"
  await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of "$1"
}
alter() { run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --entity-type topics --entity-name "$1" --add-config "$2"; }
offset_of() { glass get-offsets --bootstrap-server "$BOOTSTRAP" --topic "$1" --time "$2" | cut -d : -f 3; }
# field NAME prints the number after "NAME:" on each line of its input that has one.
field() { awk -v name="$1:" '{ for (i = 1; i < NF; i++) if ($i == name) print $(i + 1) }'; }

step "Start a broker" "브로커 시작하기"
say "Retention normally looks every five minutes and the cleaner every 15 seconds. We shorten both, and the broker's session." \
  "보존 검사는 원래 5분마다, 클리너는 15초마다 돕니다. 이 두 주기와 브로커 세션 시간을 짧게 줄였습니다."
combined 1 log.retention.check.interval.ms=300 log.initial.task.delay.ms=300 log.cleaner.backoff.ms=300 \
  broker.session.timeout.ms=4000 broker.heartbeat.interval.ms=500
start 1

step "A partition is a folder of segments" "파티션은 세그먼트가 든 폴더입니다"
create events --config segment.bytes=1048576
predict "We write 3,500 records of 1,000 bytes, and a segment may hold 1 MiB. What will the files be called?" \
  "1,000바이트짜리 레코드 3,500개를 씁니다. 세그먼트 하나는 1 MiB까지입니다. 파일 이름은 어떻게 붙을까요?"
run "seq 0 3499 | awk '{ printf \"%-1000s\\n\", \"event-\" \$1 }' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic events"
run "ls -l node-1/data/events-0"
segments=(node-1/data/events-0/*.log)
SECOND=${segments[1]%.log}
base=$((10#${SECOND##*/}))
expect "there are four segments" "세그먼트는 네 개입니다" "${#segments[@]}" is 4
run "kafka-dump-log.sh --files $SECOND.log > batches.txt && head -n 4 batches.txt"
expect "a segment is named after its first offset" "세그먼트의 이름은 첫 오프셋입니다" "$(field baseOffset <batches.txt | head -n 1)" is "$base"
event 1 segment-rolled events-0
why "The file holds batches just as the producer sent them. When the next would not fit, the log rolls: it starts a new file,
  and never writes to the old one again. The format is Kafka's, so with TOOLS=kafka it is Kafka's own tool that reads it." \
  "파일에는 프로듀서가 보낸 배치가 그대로 들어 있습니다. 다음 배치가 들어갈 자리가 없으면 새 파일로 넘어가고(롤링),
  이전 파일에는 더 쓰지 않습니다. 형식이 카프카와 같아서, TOOLS=kafka로 실행하면 카프카의 도구가 이 파일을 읽습니다." \
  logs.Log.rollIfDue

step "Find offset 1500" "오프셋 1500 찾기"
belief "The index has an entry for every record." "인덱스에는 레코드마다 항목이 하나씩 있다."
run "kafka-dump-log.sh --files $SECOND.index > index.txt && head -n 5 index.txt"
records=$(field count <batches.txt | awk '{ n += $1 } END { print n }')
expect "far fewer entries than the segment's $records records" "세그먼트의 레코드 ${records}개보다 항목이 훨씬 적습니다" \
  "$(grep -c '^offset' index.txt)" between 1 $((records / 3))
say "The file names choose the segment. Then take the last index entry that is not above 1500, and walk on from its position." \
  "파일 이름으로 세그먼트를 고릅니다. 그다음 1500을 넘지 않는 마지막 인덱스 항목을 찾고, 그 위치부터 앞으로 읽어 나갑니다."
run "awk '/^offset/ && \$2 <= 1500' index.txt | tail -n 1"
position=$(echo "$OUT" | field position)
run "grep -A 9 'position: $position ' batches.txt | awk '{ print \$1, \$2, \$3, \$4 } \$4 >= 1500 { exit }'"
walk=$(echo "$OUT" | tail -n 1)
expect "a short walk ends at the batch that holds 1500" "조금만 읽으면 1500이 든 배치가 나옵니다" \
  1500 between "$(echo "$walk" | field baseOffset)" "$(echo "$walk" | field lastOffset)"
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic events --partition 0 --offset 1500 --max-messages 1 | tr -d ' '"
expect "the broker finds the same record" "브로커도 같은 레코드를 찾아냅니다" "$OUT" has event-1500
why "The index is sparse: at most one entry for every index.interval.bytes (4 KB), and none inside a batch.
  It stays small enough for memory, and the walk that follows is a read or two." \
  "인덱스에는 일부 오프셋만 있습니다. index.interval.bytes(4 KB)마다 많아야 한 항목이고, 배치 안쪽은 가리키지 않습니다.
  그래서 메모리에 들어갈 만큼 작고, 나머지는 한두 번만 더 읽으면 됩니다." \
  logs.segment.find logs.Index.floor

step "Find a moment in time" "시각으로 찾기"
glass dump-log --files "${segments[0]},$SECOND.log" --deep-iteration | grep '^|' >records.txt
moment=$(grep '^| offset: 1500 ' records.txt | field CreateTime)
predict "Record 1500 was made at $moment ms. If we ask for that moment, do we get 1500?" \
  "1500번 레코드의 타임스탬프는 ${moment}입니다. 이 시각으로 물으면 1500이 나올까요?"
run "kafka-dump-log.sh --files ${segments[0]%.log}.timeindex,$SECOND.timeindex | awk '/^timestamp/ && \$2 <= $moment' | tail -n 3"
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic events --time "$moment"
expect "we get the first record made at or after it" "그 시각 이후에 만들어진 첫 레코드가 나옵니다" \
  "$OUT" is "events:0:$(awk -v t="$moment" '$5 >= t { print $3; exit }' records.txt)"
why "Many records share a millisecond. The time index gives an offset to start from, the offset index turns that into
  a position, and the broker reads on until a record is late enough." \
  "같은 밀리초에 만들어진 레코드가 여럿일 수 있습니다. 타임 인덱스가 출발할 오프셋을, 오프셋 인덱스가 그 위치를 알려 주면,
  브로커는 그 시각에 이른 레코드가 나올 때까지 읽습니다." \
  logs.Log.OffsetForTime

step "Retention" "보존"
predict "The log has about 3.5 MB, and we set retention.bytes to 2 MiB. How much is left?" \
  "로그는 약 3.5 MB입니다. retention.bytes를 2 MiB로 줄이면 얼마나 남을까요?"
alter events retention.bytes=2097152
await "the first segment is deleted" "첫 세그먼트가 삭제됨" "[ ! -e ${segments[0]} ] && prints $base offset_of events earliest"
run "ls -l node-1/data/events-0/*.log"
expect "more than 2 MiB is left" "2 MiB보다 많이 남았습니다" "$(($(cat node-1/data/events-0/*.log | wc -c)))" above 2097152
event 1 segment-deleted retention.bytes
alter events retention.ms=1000
await "every record has expired" "모든 레코드가 만료됨" \
  "[ ! -e ${segments[3]} ] && prints 3500 offset_of events earliest"
run "ls -l node-1/data/events-0/*.log"
expect "one empty segment remembers that 3500 comes next" "빈 세그먼트 하나가 다음 오프셋이 3500임을 기억합니다" \
  "$(basename node-1/data/events-0/*.log)" is 00000000000000003500.log
why "Retention deletes whole files, oldest first: by size while enough would be left, and by age down to the last.
  It does not ask whether anyone has read them: of these 3,500 records we read one." \
  "보존 정책은 오래된 것부터 파일을 통째로 지웁니다. 크기 기준은 설정값만큼 남는 동안만, 시간 기준은 마지막 파일까지 지웁니다.
  누가 읽었는지는 따지지 않습니다. 3,500개 가운데 우리가 읽은 것은 하나뿐입니다." \
  logs.Log.expired

step "Compaction" "컴팩션"
create prices --config cleanup.policy=compact --config min.cleanable.dirty.ratio=0.01
WRITE="--bootstrap-server $BOOTSTRAP --topic prices --reader-property parse.key=true --reader-property key.separator=: --reader-property null.marker=NULL"
READ="--bootstrap-server $BOOTSTRAP --topic prices --partition 0 --offset earliest --formatter-property print.offset=true --formatter-property print.key=true"
TICK_AND_READ="echo tick:tock | glass console-producer $WRITE && glass console-consumer $READ --max-messages 3"
run "printf 'apple:100\npear:200\nplum:300\napple:110\npear:NULL\napple:120\n' | kafka-console-producer.sh $WRITE"
run "kafka-console-consumer.sh $READ --max-messages 6"
expect "in the active segment all three prices of apple stay" "액티브 세그먼트에 있는 동안에는 apple의 세 값이 모두 남습니다" "$(echo "$OUT" | grep -c apple)" is 3
predict "pear's null value is a tombstone. We shorten segment.ms, and write ticks until the segment has rolled and been compacted.
  Which records are left, and at which offsets?" \
  "pear의 null 값은 툼스톤입니다. segment.ms를 줄이고, 세그먼트가 넘어가 컴팩션될 때까지 tick 레코드를 씁니다.
  어떤 레코드가 어느 오프셋에 남을까요?"
alter prices segment.ms=100
await "the cleaner has run" "클리너가 정리를 마침" "$TICK_AND_READ | grep 120"
run "kafka-console-consumer.sh $READ --max-messages 3"
expect "each key's last record is left, at its old offset" "키마다 마지막 레코드가 원래 오프셋에 남았습니다" \
  "$(echo "$OUT" | grep '^Offset' | xargs)" is "Offset:2 plum 300 Offset:4 pear null Offset:5 apple 120"
say "The tombstone stays for delete.retention.ms, a day by default, so that slow readers learn of the deletion. We delete plum with a shorter one." \
  "툼스톤은 느린 컨슈머도 삭제 사실을 알 수 있도록 delete.retention.ms(기본 하루) 동안 남습니다. 이 값을 줄이고 plum을 지워 봅니다."
alter prices delete.retention.ms=100
await "the broker has the new setting" "브로커에 새 설정이 반영됨" "glass topics --bootstrap-server $BOOTSTRAP --describe --topic prices | grep delete.retention.ms=100"
run "printf 'plum:NULL\nfig:400\n' | kafka-console-producer.sh $WRITE"
await "the cleaner has run twice more" "클리너가 두 번 더 정리를 마침" "$TICK_AND_READ | grep fig"
run "kafka-console-consumer.sh $READ --max-messages 3"
expect "plum is gone, tombstone and all, while pear's still has its day" "plum은 툼스톤까지 사라졌고, pear의 툼스톤은 처음 정해진 대로 하루 동안 남습니다" \
  "$(echo "$OUT" | awk '/^Offset/ { print $2 }' | xargs)" is "pear apple fig"
why "The cleaner notes each key's last offset, and copies the closed segments without the earlier records.
  The first time that it keeps a tombstone, it writes into the batch when that may go." \
  "클리너는 키마다 마지막 오프셋을 적어 두고, 닫힌 세그먼트를 그보다 앞선 레코드만 빼고 다시 씁니다.
  툼스톤을 처음 남길 때는 언제 지워도 되는지를 배치에 적어 둡니다." \
  logs.compaction.keeps

step "A crash in the middle of a write" "쓰는 도중의 장애"
create orders
ORDERS=node-1/data/orders-0/00000000000000000000.log
run "printf 'first\nsecond\nthird\n' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders --sync --command-property acks=1"
crash 1
last=$(glass dump-log --files $ORDERS | tail -n 1)
whole=$(echo "$last" | field position)
predict "We cut the last batch in half, as a power cut might. Does the broker start, and which offset does the next record get?" \
  "정전이 난 것처럼 마지막 배치를 반으로 자릅니다. 브로커는 시작될까요? 다음 레코드는 몇 번 오프셋을 받을까요?"
run "dd if=/dev/null of=$ORDERS bs=1 seek=$((whole + $(echo "$last" | field size) / 2)) 2>/dev/null"
run kafka-dump-log.sh --files $ORDERS
expect "the tool sees the torn batch" "도구가 잘린 배치를 알아봅니다" "$OUT" matches 'Found \d+ invalid bytes'
start 1
event 1 torn-tail-cut
expect "the file now ends with the last whole batch" "이제 파일은 마지막 온전한 배치에서 끝납니다" "$(($(wc -c <$ORDERS)))" is "$whole"
await "the partition is served again" "파티션이 다시 서비스됨" prints 2 offset_of orders latest
run "echo fourth | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic orders --partition 0 --offset 0 --max-messages 3 --formatter-property print.offset=true
expect "third is gone, and fourth has its offset" "third는 사라졌고, 그 오프셋을 fourth가 받았습니다" \
  "$(echo "$OUT" | grep '^Offset' | xargs)" is "Offset:0 first Offset:1 second Offset:2 fourth"
why "After a crash the broker checks the length and checksum of each batch that may not have reached the disk,
  and ends the log before the first that is not whole. Only another replica could bring third back." \
  "비정상 종료 뒤에 브로커는 디스크에 기록되지 않았을 수 있는 배치의 길이와 체크섬을 검사하고,
  온전하지 않은 첫 배치 앞에서 로그를 끝냅니다. third를 되살릴 수 있는 것은 다른 레플리카뿐입니다." \
  logs.Log.recover logs.Log.endAtDamage

finish
