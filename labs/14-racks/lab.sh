#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "A whole rack loses power. Which partitions survive?" \
  "랙 하나의 전원이 통째로 나가면 어떤 파티션이 살아남을까요?"

step "Six brokers on three racks" "랙 셋에 놓인 브로커 여섯"
say "A rack is whatever fails together: a power strip, a switch, an availability zone. Kafka knows only the
  label that each broker gives itself. The controller gives up on a broker after 6 s here, not 9 s." \
  "랙(rack)은 함께 고장 나는 단위입니다. 전원일 수도, 스위치나 가용 영역일 수도 있습니다. 카프카가 아는 것은 각
  브로커가 스스로 붙인 이름표뿐입니다. 브로커 세션은 9초에서 6초로 줄였습니다."
controllers 100 broker.session.timeout.ms=6000
brokers 1 2 broker.rack=a broker.heartbeat.interval.ms=500
brokers 3 4 broker.rack=b broker.heartbeat.interval.ms=500
brokers 5 6 broker.rack=c broker.heartbeat.interval.ms=500
start 100 1 2 3 4 5 6
SIX=$(address 6)

# racks turns the Replicas of the description in $OUT into their racks' names.
racks() { echo "$OUT" | sed -n 's/.*Replicas: \([0-9,]*\).*/\1/p' | sed y/123456/aabbcc/; }
leaders() { for PARTITION in 0 1 2 3 4 5; do leader_of spread $PARTITION; done | sort | xargs; }

step "Let the controller place a topic" "컨트롤러에 배치 맡기기"
predict "Six partitions get three replicas each. Chosen at random, 6 in 10 would have two replicas on one rack. How many will?" \
  "파티션 여섯 개에 레플리카를 셋씩 둡니다. 무작위로 고르면 열에 여섯은 한 랙에 레플리카 둘이 놓입니다. 실제로는 몇 개가 그럴까요?"
run kafka-topics.sh --bootstrap-server "$SIX" --create --topic spread --partitions 6 --replication-factor 3 --config min.insync.replicas=2
await "every broker knows the topic" "모든 브로커가 토픽을 알게 됨" "leader_of spread 5 | grep '[1-6]'"
run kafka-topics.sh --bootstrap-server "$SIX" --describe --topic spread
show "$(racks | awk '{ print "Partition: " NR - 1 "  Racks: " $0 }')"
expect "each of the six has a replica on every rack" "여섯 파티션 모두 랙마다 레플리카가 하나씩 있습니다" \
  "$(racks | grep a | grep b | grep -c c)" is 6
expect "and each broker leads one" "리더도 브로커마다 하나씩입니다" "$(leaders)" is "1 2 3 4 5 6"
why "The controller deals leaders round the brokers, and takes each further replica from a rack that has the fewest so far." \
  "컨트롤러는 리더를 브로커마다 돌아가며 맡기고, 나머지 레플리카는 그때까지 복제본이 가장 적은 랙에서 고릅니다." \
  controller.Place controller.addAcrossRacks

step "Place one by hand" "직접 배치해 보기"
predict "Brokers 1 and 2 are both on rack a. Does Kafka object to a partition that is on those two alone?" \
  "브로커 1과 2는 둘 다 랙 a에 있습니다. 이 둘에만 파티션을 두면 카프카가 말려 줄까요?"
run kafka-topics.sh --bootstrap-server "$SIX" --create --topic by-hand --replica-assignment 1:2
expect "there is not even a warning" "경고조차 없습니다" "$OUT" is "Created topic by-hand."
why "Racks count only when the controller chooses. An assignment that you give, here or in a reassignment, is taken as it is." \
  "랙은 컨트롤러가 직접 고를 때만 고려됩니다. 토픽 생성이든 재할당이든 사람이 지정한 배치는 그대로 받아들입니다." \
  controller.Decision.checkAssignment
await "every broker knows the topic" "모든 브로커가 토픽을 알게 됨" prints 1 leader_of by-hand
run "seq -f key-%g:before 30 | kafka-console-producer.sh --bootstrap-server $SIX --topic spread --sync --reader-property parse.key=true --reader-property key.separator=:"

step "Rack a goes dark" "랙 a의 전원이 나가면"
predict "Two brokers die at once. Which of the seven partitions can still be read and written?" \
  "브로커 둘이 한꺼번에 죽습니다. 파티션 일곱 개 중 계속 읽고 쓸 수 있는 것은 어느 것일까요?"
crash 1 2
await "both sessions end" "두 브로커의 세션이 만료됨" prints none leader_of by-hand
run kafka-topics.sh --bootstrap-server "$SIX" --describe --topic spread
expect "all of spread is led from racks b and c" "spread의 리더는 모두 랙 b와 c에 있습니다" "$(leaders)" matches '^[3-6]( [3-6]){5}$'
try "seq -f key-%g:after 30 | kafka-console-producer.sh --bootstrap-server $SIX --topic spread --sync --reader-property parse.key=true --reader-property key.separator=:"
expect "two replicas are enough for acks=all" "레플리카가 둘 남았으므로 acks=all 쓰기도 됩니다" "$STATUS" is 0
run "kafka-console-consumer.sh --bootstrap-server $SIX --topic spread --from-beginning --max-messages 60 2>/dev/null | sort | uniq -c"
expect "every record is there, from before and after" "장애 전후의 레코드가 모두 있습니다" "$(echo "$OUT" | xargs)" is "30 after 30 before"
run kafka-topics.sh --bootstrap-server "$SIX" --describe --unavailable-partitions
expect "only the partition placed by hand is offline" "직접 배치한 파티션만 오프라인입니다" \
  "$(echo "$OUT" | awk '/Leader: none/ { print $2 }')" is by-hand
event 100 partition-offline by-hand-0
why "Replicas protect against failures that they do not share. One on each of three racks leaves two
  when a rack goes, which is just what min.insync.replicas=2 asks for." \
  "복제는 레플리카들이 함께 겪지 않는 장애만 막아 줍니다. 랙 셋에 하나씩 두면 랙 하나를 잃어도 둘이 남고,
  이는 min.insync.replicas=2가 요구하는 수와 정확히 같습니다." \
  controller.chooseLeader

finish
