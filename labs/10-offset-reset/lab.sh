#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

# read_five GROUP POLICY runs a worker that reads five records, commits and closes.
read_five() {
  try "worker --bootstrap-server $BOOTSTRAP --topic events --group $1 --commit sync --max-records 5 \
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
spawn late worker --bootstrap-server "$BOOTSTRAP" --topic events --group late --command-property enable.auto.commit=false
await "the worker has found its position" "워커가 시작 위치를 정함" logged late " starts events-0"
news late " (assigned|starts|processed) "
expect "latest, the default, starts at 30" "기본값인 latest는 30에서 시작합니다" "$OUT" matches "starts events-0 offset=30$"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group late
expect "the member is alive, and CURRENT-OFFSET is -" "멤버는 살아 있지만 CURRENT-OFFSET은 -입니다" \
  "$(described 4) $(described 9)" is "- worker"
run "echo 30 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic events"
await "the new record arrives" "새 레코드가 도착함" logged late " processed "
news late " processed "
expect "it gets only what was written after it came" "그룹이 생긴 뒤에 쓰인 레코드만 받습니다" "$(first_offset)" is 30
stop late
why "The coordinator has no commit for this group, and answers -1. The consumer then asks the leader for the end of the log.
  CURRENT-OFFSET shows commits; the position is known only to the consumer." \
  "이 그룹의 커밋이 없으므로 코디네이터는 -1을 돌려주고, 컨슈머는 리더에게 로그의 끝을 묻습니다.
  CURRENT-OFFSET에는 커밋만 나타납니다. 지금 읽는 위치는 컨슈머만 압니다." \
  groups.Coordinator.Committed internal/pollloop.Consumer.findPositions

step "The other two values" "나머지 두 값"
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
  "컨슈머는 그룹의 커밋부터 확인합니다. 커밋이 있으면 이 설정은 쳐다보지도 않습니다." \
  internal/pollloop.Consumer.findPositions

step "Delete the records under the commit" "커밋이 가리키는 레코드 지우기"
say "The group has committed 20. We delete everything before 23, as retention would while a consumer is down." \
  "그룹은 20까지 커밋했습니다. 컨슈머가 내려가 있는 동안 보존 기간이 지난 것처럼, 23 앞의 레코드를 모두 지웁니다."
run "echo '{\"version\": 1, \"partitions\": [{\"topic\": \"events\", \"partition\": 0, \"offset\": 23}]}' > delete.json"
run kafka-delete-records.sh --bootstrap-server "$BOOTSTRAP" --offset-json-file delete.json
predict "Offsets 23 to 30 are still there, unread. What does each of the three values do now?" \
  "오프셋 23부터 30까지는 아직 읽지 않은 채 남아 있습니다. 세 가지 값은 이제 각각 어떻게 동작할까요?"
read_five billing none
expect "none fails, with another error" "none은 이번에는 다른 오류로 실패합니다" "$OUT" has "failed OffsetOutOfRangeException"
spawn skipping worker --bootstrap-server "$BOOTSTRAP" --topic events --group billing --command-property enable.auto.commit=false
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
  logs.Log.Read internal/pollloop.Consumer.outOfRange

step "Rewind a group" "그룹 되감기"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --group billing --topic events --reset-offsets --to-offset 25 --execute
read_five billing latest
expect "it reads again from 25, whatever the setting" "설정과 관계없이 25부터 다시 읽습니다" "$(first_offset)" is 25
why "--reset-offsets is an ordinary commit, made on the group's behalf. It is accepted only while the group has no members." \
  "--reset-offsets는 그룹을 대신해서 보내는 평범한 커밋입니다. 그룹에 멤버가 없을 때만 받아들여집니다." \
  groups.group.validateCommit

finish
