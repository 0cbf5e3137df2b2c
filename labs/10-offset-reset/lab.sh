#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

# read_five GROUP POLICY runs a worker that reads five records, commits and closes.
read_five() {
  try "${WORKER[*]} --bootstrap-server $BOOTSTRAP --topic events --group $1 --commit sync --max-records 5 \
--command-property max.poll.records=5 --command-property auto.offset.reset=$2 | grep -E ' (processed|committed|failed) '"
}
first_offset() { echo "$OUT" | sed -n 's/.* processed events-0 offset=\([0-9]*\) .*/\1/p' | head -n 1; }
described() { echo "$OUT" | awk -v column="$1" '$2 == "events" { print $column }'; }

title "Where does a consumer start, and when does auto.offset.reset decide that?" \
  "컨슈머는 어디서부터 읽고, auto.offset.reset은 언제 그것을 정할까요?"
combined 1 offsets.topic.num.partitions=1
start 1
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic events --partitions 1
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of events
run "seq 0 29 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic events"

step "A new group, with the default" "새 그룹을 기본값으로 시작하기"
predict "The topic has 30 records, and this group has never read any. How many will it get?" \
  "토픽에는 레코드가 30개 있고, 이 그룹은 아직 아무것도 읽은 적이 없습니다. 몇 개를 받을까요?"
spawn late "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic events --group late
await "the worker has found its position" "워커가 시작 위치를 정함" logged late " starts events-0"
stop late
news late " (starts|processed|closed)"
expect "latest, the default, starts at 30" "기본값인 latest는 30에서 시작합니다" "$OUT" matches "starts events-0 offset=30$"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group late
expect "it read nothing, and committed 30 all the same" "아무것도 읽지 않았는데 30을 커밋했습니다" "$(described 4)" is 30
predict "We start it again with auto.offset.reset=earliest. Does it get the 30 records now?" \
  "auto.offset.reset=earliest로 바꿔 다시 시작합니다. 이번에는 레코드 30개를 받을까요?"
spawn again "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic events --group late --command-property auto.offset.reset=earliest
await "the worker has found its position" "워커가 시작 위치를 정함" logged again " starts events-0"
run "echo 30 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic events"
await "the new record arrives" "새 레코드가 도착함" logged again " processed .* offset=30 "
news again " (starts|processed) "
expect "no: it gets only the record that is new" "아닙니다. 새로 쓴 레코드만 받습니다" "$(first_offset)" is 30
stop again
why "The first time the group had no commit, so the consumer asked the leader for the end of the log. Auto commit
  then saved that position. The second time there was a commit, and a commit beats the setting." \
  "처음에는 커밋된 오프셋이 없어서 컨슈머가 리더에게 로그의 끝을 물었고, 자동 커밋이 그 위치를 저장했습니다.
  두 번째에는 커밋된 오프셋이 있으므로 설정은 쓰이지 않습니다." \
  groups.Coordinator.Committed client/pollloop.Consumer.findPositions

step "none and earliest" "none과 earliest"
read_five strict none
expect "none refuses to guess" "none은 짐작하지 않고 실패합니다" "$OUT" has "failed NoOffsetForPartitionException"
read_five billing earliest
expect "earliest starts at 0" "earliest는 0에서 시작합니다" "$(first_offset)" is 0

step "The same group again" "같은 그룹으로 다시 읽기"
belief "auto.offset.reset=earliest, or --from-beginning, makes a consumer read from the beginning." \
  "auto.offset.reset=earliest나 --from-beginning을 주면 항상 처음부터 읽는다."
read_five billing earliest
expect "earliest goes on from the commit" "earliest여도 커밋한 곳부터 읽습니다" "$(first_offset)" is 5
event 1 group-resumes billing
read_five billing latest
expect "so does latest" "latest도 마찬가지입니다" "$(first_offset)" is 10
read_five billing none
expect "so does none" "none도 마찬가지입니다" "$(first_offset)" is 15
why "The consumer asks for the group's commit first. When there is one, it never looks at the setting." \
  "컨슈머는 그룹의 커밋부터 확인합니다. 커밋이 있으면 이 설정은 보지 않습니다." \
  client/pollloop.Consumer.findPositions

step "Delete the records under the commit" "커밋이 가리키는 레코드 지우기"
say "The group has committed 20. We delete everything before 23, as retention would while a consumer is down." \
  "그룹은 20까지 커밋했습니다. 컨슈머가 내려가 있는 동안 보존 기간이 지난 것처럼, 23 앞의 레코드를 모두 지웁니다."
run "echo '{\"version\": 1, \"partitions\": [{\"topic\": \"events\", \"partition\": 0, \"offset\": 23}]}' > delete.json"
run kafka-delete-records.sh --bootstrap-server "$BOOTSTRAP" --offset-json-file delete.json
predict "Offsets 23 to 30 are still there, unread. What does each of the three values do now?" \
  "오프셋 23부터 30까지는 아직 읽지 않은 채 남아 있습니다. 세 가지 값은 이제 각각 어떻게 동작할까요?"
read_five billing none
expect "none fails, with another error" "none은 이번에는 다른 오류로 실패합니다" "$OUT" has "failed OffsetOutOfRangeException"
spawn skipping "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic events --group billing --command-property enable.auto.commit=false
await "the worker has moved its position" "워커가 위치를 옮김" logged skipping " starts events-0 offset=31"
stop skipping
news skipping " (starts|processed) "
expect "latest jumps to the end, past eight records that still exist" "latest는 남아 있는 레코드 8개까지 건너뛰고 끝으로 갑니다" \
  "$OUT" lacks processed
read_five billing earliest
expect "earliest starts at the oldest record that is left" "earliest는 남아 있는 가장 오래된 레코드부터 읽습니다" "$(first_offset)" is 23
why "The coordinator still answers 20, because it never looks at the log. The leader refuses that offset with
  OFFSET_OUT_OF_RANGE, and this is the second case in which the setting acts." \
  "코디네이터는 로그를 보지 않으므로 여전히 20이라고 답합니다. 리더가 그 오프셋을 OFFSET_OUT_OF_RANGE로 거절하는데,
  이 설정이 동작하는 두 번째 경우가 바로 이때입니다." \
  logs.Log.Read client/pollloop.Consumer.outOfRange

step "Rewind a group" "그룹의 오프셋 되돌리기"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --group billing --topic events --reset-offsets --to-offset 25 --execute
read_five billing latest
expect "it reads again from 25, whatever the setting" "설정과 관계없이 25부터 다시 읽습니다" "$(first_offset)" is 25
why "--reset-offsets is an ordinary commit, made on the group's behalf. It is accepted only while the group has no members." \
  "--reset-offsets는 그룹을 대신해서 보내는 평범한 커밋입니다. 그룹에 멤버가 없을 때만 받아들여집니다." \
  groups.group.validateCommit

step "Add a partition" "파티션 추가하기"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --alter --topic events --partitions 2
await "the new partition has a leader" "새 파티션의 리더가 정해짐" prints 1 leader_of events 1
say "Three records with the key d go to the new partition, events-1, before the group has noticed it." \
  "그룹이 새 파티션을 알기 전에, 키가 d인 레코드 세 개가 새 파티션 events-1에 쓰입니다."
run "printf 'd:%s\n' 1 2 3 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic events --reader-property parse.key=true --reader-property key.separator=:"
predict "The group billing is not new. Can latest still skip them?" "billing은 새 그룹이 아닙니다. 그래도 latest가 이 레코드를 건너뛸까요?"
# join_with NAME POLICY shows where a member starts in each partition, and commits nothing.
join_with() {
  spawn "$1" "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic events --group billing \
    --command-property enable.auto.commit=false --command-property "auto.offset.reset=$2"
  await "the worker has found its positions" "워커가 시작 위치를 정함" logged "$1" " starts events-" 2
  stop "$1"
  news "$1" " starts "
}
join_with end latest
expect "latest skips all three" "latest는 세 개를 모두 건너뜁니다" "$OUT" matches "starts events-1 offset=3$"
join_with hour by_duration:PT1H
expect "by_duration goes back an hour, and finds them" "by_duration은 한 시간 전부터 읽으므로 놓치지 않습니다" "$OUT" matches "starts events-1 offset=0$"
expect "the old partition goes on from its commit" "기존 파티션은 커밋된 오프셋부터 이어 읽습니다" "$OUT" matches "starts events-0 offset=30$"
why "The setting acts for each partition that has no commit, and a new partition has none.
  by_duration asks the leader for the first record of the last hour." \
  "이 설정은 커밋된 오프셋이 없는 파티션마다 적용되는데, 새 파티션이 바로 그런 경우입니다.
  by_duration은 최근 한 시간 안의 첫 레코드가 어디인지 리더에게 묻습니다." \
  client/pollloop.Consumer.reset

finish
