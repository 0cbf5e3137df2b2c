#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

title "A consumer has processed a record. When does Kafka know?" \
  "컨슈머가 레코드를 처리했다는 것을 카프카는 언제 알게 될까요?"

burst() { run "seq $1 $2 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders"; }
describe() { run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group "$1"; }
# CURRENT-OFFSET, LOG-END-OFFSET and LAG: of the last table shown, and of a group right now.
columns() { echo "$OUT" | awk '$2 == "orders" { print $4, $5, $6 }'; }
progress() { OUT=$(glass consumer-groups --bootstrap-server "$BOOTSTRAP" --describe --group "$1") columns; }
# The offsets that a worker has processed.
offsets() { sed -n 's/.* processed .* offset=\([0-9]*\).*/\1/p' "$1.log"; }

step "Auto commit" "자동 커밋"
say "A worker is a consumer that prints what it does. This one commits by itself every 2 s, where the default is 5 s." \
  "워커는 자신이 하는 일을 출력하는 컨슈머입니다. 이번 워커는 기본값인 5초 대신 2초마다 자동으로 커밋합니다."
combined 1
start 1
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic orders --partitions 1
READER=("${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic orders --command-property auto.offset.reset=earliest)
spawn A "${READER[@]}" --group auto --name A --command-property auto.commit.interval.ms=2000
await "A is reading" "A가 읽기 시작함" logged A starts
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --list
expect "a group exists as soon as it has a member" "그룹은 멤버가 들어오는 순간 생깁니다" "$OUT" is auto
burst 1 10
await "A has processed ten records" "A가 레코드 열 개를 처리함" logged A processed 10
describe auto
await "the next commit" "다음 커밋" prints "10 10 0" progress auto
belief "LOG-END-OFFSET is the offset of the last record." "LOG-END-OFFSET은 마지막 레코드의 오프셋이다."
news A 'offset=9|committed orders-0=10'
describe auto
expect "the last record is at 9, and both columns say 10" "마지막 레코드의 오프셋은 9인데 두 열은 모두 10입니다" \
  "$(offsets A | tail -n 1): $(columns)" is "9: 10 10 0"
why "Both name the next record: the next to be read, and the next to be written. LAG is the one minus the other.
  It is measured from the commit, so it trails the work by up to auto.commit.interval.ms." \
  "둘 다 다음 레코드를 가리킵니다. 하나는 다음에 읽을 위치, 하나는 다음에 쓸 위치이고 LAG는 그 차이입니다.
  커밋을 기준으로 재기 때문에 실제 처리보다 최대 auto.commit.interval.ms만큼 늦게 줄어듭니다." \
  offsets.Partition.Commit
stop A

step "Who does the auto commit?" "자동 커밋은 누가 할까요?"
belief "Auto commit runs in the background." "자동 커밋은 백그라운드에서 돈다."
predict "B commits every 100 ms. It polls the ten records, spends 200 ms on each, and crashes after the fifth. What is committed?" \
  "B의 커밋 주기는 100 ms입니다. 레코드 열 개를 받아 하나에 200 ms씩 처리하다가 다섯 번째를 마치고 죽습니다. 어디까지 커밋됐을까요?"
hurry
try "${READER[@]}" --group busy --name B --command-property auto.commit.interval.ms=100 --work-ms 200 --crash-after 5
expect "B processed five records" "B는 레코드 다섯 개를 처리했습니다" "$(echo "$OUT" | grep -c processed)" is 5
describe busy
expect "ten intervals went by, and none of the five is committed" "커밋 주기가 열 번 지났는데도 다섯 개 중 커밋된 것은 없습니다" \
  "$(columns)" matches '^(- 10 -|0 10 10)$'
say "C is the opposite: its interval is an hour, and it closes properly." "C는 그 반대입니다. 커밋 주기는 한 시간이고, 정상적으로 종료합니다."
spawn C "${READER[@]}" --group brief --name C --command-property auto.commit.interval.ms=3600000 --max-records 10
finished C
news C 'committed|closed'
describe brief
expect "all ten are committed" "열 개가 모두 커밋됐습니다" "$(columns)" is "10 10 0"
why "There is no timer. poll() looks at the clock and commits what earlier polls returned, and close() commits once more.
  The broker cannot tell these commits from any other." \
  "타이머는 없습니다. poll()이 시계를 보고 앞선 poll()이 돌려준 데까지 커밋하고, close()가 한 번 더 커밋합니다.
  브로커에게는 이것도 여느 커밋과 똑같습니다." \
  offsets.Partition.Commit

step "Without auto commit" "자동 커밋을 끄면"
predict "D processes everything and never commits. What is its LAG: 0 or 10?" \
  "D는 모든 레코드를 처리하지만 커밋은 하지 않습니다. LAG는 0일까요, 10일까요?"
spawn D "${READER[@]}" --group my-group --name D --command-property enable.auto.commit=false
await "D has processed ten records" "D가 레코드 열 개를 처리함" logged D processed 10
describe my-group
expect "neither: with no commit there is nothing to subtract" "둘 다 아닙니다. 커밋이 없으면 뺄 값도 없습니다" "$(columns)" is "- 10 -"
stop D
say "E calls commitSync() once, and closes. F then carries on as D did." "E는 commitSync()를 한 번 호출하고 종료합니다. 그 뒤를 F가 D와 같은 방식으로 이어 갑니다."
spawn E "${READER[@]}" --group my-group --name E --commit sync --max-records 10
finished E
news E 'starts|committed'
expect "E did all of D's work again" "E는 D가 한 일을 처음부터 다시 했습니다" "$(offsets E | xargs)" is "$(offsets D | xargs)"
spawn F "${READER[@]}" --group my-group --name F --command-property enable.auto.commit=false
for total in 5 10; do
  burst $((total + 6)) $((total + 10))
  await "F has caught up" "F가 끝까지 따라잡음" logged F processed "$total"
  describe my-group
  expect "F has nothing left to do, and its LAG is $total" "F는 할 일이 없는데 LAG는 ${total}입니다" "$(columns)" is "10 $((10 + total)) $total"
done
stop F
event 1 group-resumes my-group
say "G calls commitAsync(), which does not wait for the answer." "G는 응답을 기다리지 않는 commitAsync()를 호출합니다."
spawn G "${READER[@]}" --group my-group --name G --commit async --max-records 10
finished G
news G 'starts|committed'
describe my-group
expect "one commit takes the LAG back to 0" "커밋 한 번으로 LAG는 0으로 돌아갑니다" "$(columns)" is "20 20 0"
why "The broker does not track what a consumer has fetched, let alone processed. It knows the commits, and nothing else." \
  "브로커는 컨슈머가 어디까지 가져갔는지도, 처리했는지도 추적하지 않습니다. 아는 것은 커밋뿐입니다." \
  groups.Coordinator.Committed

step "Crash between the work and the commit" "처리와 커밋 사이에서 죽으면"
say "Each worker polls five records at a time, and crashes after the eighth. Its successor has the same
  group.instance.id, so it need not wait for the session to end (lab 7)." \
  "워커는 레코드를 다섯 개씩 받아 처리하다가 여덟 번째를 마치고 죽습니다. 뒤를 잇는 워커는
  group.instance.id가 같아서 세션이 끝나기를 기다리지 않아도 됩니다(실습 7)."
FIVES=(--command-property max.poll.records=5 --command-property group.instance.id=pod-0)
# crash_and_resume GROUP COMMIT FIRST SECOND
crash_and_resume() {
  spawn "$3" "${READER[@]}" "${FIVES[@]}" --group "$1" --name "$3" --commit "$2" --crash-after 8
  finished "$3"
  news "$3" 'processed|committed|crashed'
  spawn "$4" "${READER[@]}" "${FIVES[@]}" --group "$1" --name "$4" --commit "$2"
  await "$4 has reached the end" "$4 워커가 끝까지 읽음" logged "$4" 'processed .* offset=19'
  stop "$4"
  news "$4" starts
}
predict "H commits after the work. Where does its successor start?" "H는 처리한 뒤에 커밋합니다. 다음 워커는 어디서부터 읽을까요?"
crash_and_resume work-first sync H I
expect "offsets 5, 6 and 7 were processed twice" "오프셋 5, 6, 7은 중복 처리됐습니다" "$({ offsets H; offsets I; } | sort -n | uniq -d | xargs)" is "5 6 7"
predict "J commits before the work. Is that better?" "J는 처리하기 전에 커밋합니다. 이쪽이 더 나을까요?"
crash_and_resume commit-first before J K
expect "offsets 8 and 9 were never processed" "오프셋 8, 9는 누락됐습니다" "$({ offsets J; offsets K; seq 0 19; } | sort -n | uniq -u | xargs)" is "8 9"
why "The work and the commit are two steps, and a crash can fall between them. One order is at least once, and the other
  at most once. Most applications choose the first, and make the work safe to repeat." \
  "처리와 커밋은 별개의 두 단계이고, 장애는 그 사이에서도 일어납니다. 순서에 따라 최소 한 번(at-least-once)이 되거나
  최대 한 번(at-most-once)이 됩니다. 대개는 앞쪽을 고르고, 처리를 반복해도 안전하게 만듭니다." \
  groups.Coordinator.Committed

step "Find the commit" "커밋을 직접 찾아보기"
say "__consumer_offsets has 50 partitions, and a group's name chooses one: Java's hashCode, modulo 50." \
  "__consumer_offsets의 파티션은 50개이고, 그룹 이름이 그중 하나를 정합니다. Java의 hashCode를 50으로 나눈 나머지입니다."
hash=0
for byte in $(printf my-group | od -A n -t u1); do hash=$(((31 * hash + byte) % 2 ** 32)); done
hash=$((hash < 2 ** 31 ? hash : hash - 2 ** 32))
partition=$((${hash#-} % 50))
show "\"my-group\".hashCode() = $hash, abs($hash) % 50 = $partition"
records=$(glass get-offsets --bootstrap-server "$BOOTSTRAP" --topic-partitions "__consumer_offsets:$partition" | cut -d : -f 3)
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic __consumer_offsets --partition $partition --offset earliest --max-messages $records --formatter org.apache.kafka.tools.consumer.OffsetsMessageFormatter 2>/dev/null | grep -o '{\"key\"[^}]*}}[^}]*}}'"
expect "both of my-group's commits are records in partition $partition" "my-group의 커밋 두 건이 ${partition}번 파티션에 레코드로 들어 있습니다" \
  "$(echo "$OUT" | sed -n 's/.*"group":"my-group".*"offset":\([0-9]*\).*/\1/p' | xargs)" is "10 20"
why "A commit is a record whose key is the group, the topic and the partition. The last one for a key counts,
  and compaction removes the others in time. The leader of this partition is the group's coordinator." \
  "커밋은 그룹, 토픽, 파티션을 키로 하는 레코드입니다. 같은 키에서는 마지막 것만 유효하고, 나머지는
  나중에 컴팩션이 지웁니다. 이 파티션의 리더가 곧 그 그룹의 코디네이터입니다." \
  coordinator.PartitionFor offsets.Table.Advance
belief "__consumer_offsets holds the topics' metadata." "__consumer_offsets에는 토픽의 메타데이터가 들어 있다."
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic never-read
run "LC_ALL=C grep -r -l never-read node-1/data/__consumer_offsets-*/*.log node-1/data/__cluster_metadata-0"
expect "a topic that no group reads is not in it" "어느 그룹도 읽지 않는 토픽은 여기에 나오지 않습니다" "$OUT" lacks __consumer_offsets
expect "the controller's own log has it" "그 토픽은 컨트롤러의 로그에 있습니다" "$OUT" has __cluster_metadata

finish
