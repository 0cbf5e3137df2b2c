#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

title "One consumer is slow, and another joins. Who has to wait?" \
  "컨슈머 하나가 느린데 새 컨슈머가 들어옵니다. 누가 기다려야 할까요?"

# member NAME GROUP ARGUMENT... starts a consumer of the topic orders.
member() {
  local name=$1 group=$2
  shift 2
  spawn "$name" "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic orders --group "$group" --name "$name" "$@"
}
CLASSIC=(--command-property heartbeat.interval.ms=200)
CONSUMER=(--command-property group.protocol=consumer)
CHANGES='assigned|revoked|lost'

# What a member said that it owns after its latest change, and how many partitions each of some members has.
owns() { sed -n 's/.* owns=//p' "$1.log" | tail -n 1; }
counts() { for name in "$@"; do owns "$name" | grep -o orders- | wc -l; done | xargs; }
skip_news() { news "$1" '^$'; }
processed() { grep -c ' processed ' "$1.log"; }
has_gone_on() { [ "$(processed "$1")" -gt "$2" ]; }
# The longest time, in ms, between two records that a member processed from the partitions that it still has.
longest_pause() {
  awk -v kept=",$(owns "$1")," '$3 == "processed" && index(kept, "," $4 ",") {
    split($1, t, ":"); at = (t[1] * 3600 + t[2] * 60 + t[3]) * 1000
    if (seen++ && at - last > longest) longest = at - last
    last = at
  } END { printf "%d\n", longest }' "$1.log"
}
# from_end NAME N is a cell of the table in $OUT: in the row that has NAME, the Nth before the last.
from_end() { echo "$OUT" | awk -v name="$1" -v back="$2" '{ for (i = 1; i <= NF; i++) if ($i == name) print $(NF - back) }'; }
state_of() { glass consumer-groups --bootstrap-server "$BOOTSTRAP" --list --state | awk -v group="$1" '$1 == group { print $2 }'; }

step "A classic group with a slow member" "느린 멤버가 있는 클래식 그룹"
say "To keep the lab short, every member sends a heartbeat every 200 ms, and the broker allows short sessions." \
  "실습이 빨리 끝나도록 모든 멤버는 하트비트를 200 ms마다 보내고, 브로커는 짧은 세션을 허용합니다."
combined 1 offsets.topic.num.partitions=1 group.consumer.heartbeat.interval.ms=200 \
  group.consumer.min.heartbeat.interval.ms=200 group.consumer.min.session.timeout.ms=1000
start 1
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic orders --partitions 6
say "A and B will read in the group billing, and P and Q in the group shipping, which is for later.
  B and Q are the slow ones: they do not finish their first record until the lab creates a file." \
  "A와 B는 billing 그룹으로, P와 Q는 나중에 쓸 shipping 그룹으로 읽습니다.
  B와 Q는 느린 멤버입니다. 실습이 파일을 만들 때까지 첫 레코드의 처리를 끝내지 않습니다."
member A billing "${CLASSIC[@]}"
member B billing "${CLASSIC[@]}" --wait-for B.done
member P shipping "${CONSUMER[@]}"
member Q shipping "${CONSUMER[@]}" --wait-for Q.done
await "each has three partitions" "각자 파티션 세 개를 맡음" prints "3 3 3 3" counts A B P Q
spawn orders kafka-producer-perf-test.sh --bootstrap-server "$BOOTSTRAP" --topic orders --num-records 200000 --record-size 4 \
  --throughput 60 --command-property partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner
await "orders flow, and B is busy with one" "주문이 들어오고 B는 하나를 처리하는 중" logged B 'poll records'
await "so is Q" "Q도 처리하는 중" logged Q 'poll records'
await "A is reading" "A가 읽는 중" logged A processed 12
belief "Kafka 4 uses the new consumer protocol by default." "카프카 4는 기본적으로 새 컨슈머 프로토콜을 쓴다."
run kafka-groups.sh --bootstrap-server "$BOOTSTRAP" --list
expect "billing, whose members chose no protocol, is classic" "프로토콜을 지정하지 않은 billing은 클래식 그룹입니다" "$OUT" matches '^billing +Classic '
expect "shipping has it only because its members asked" "shipping은 멤버가 요청했기 때문에 새 프로토콜을 씁니다" "$OUT" matches '^shipping +Consumer '

predict "C joins billing, and B stays busy for three more seconds. A will keep two of its partitions. Does it read them meanwhile?" \
  "C가 billing에 들어오고, B는 3초 더 바쁩니다. A는 파티션 두 개를 계속 맡게 됩니다. 그동안 A는 그 파티션을 읽을까요?"
hurry
skip_news A
revoked=$(grep -c revoked A.log)
member C billing "${CLASSIC[@]}"
await "A has heard of the rebalance" "A가 리밸런싱을 통보받음" logged A revoked $((revoked + 1))
before=$(processed A)
run sleep 3
meanwhile=$(($(processed A) - before))
run touch B.done
await "each has two partitions" "각자 파티션 두 개를 맡음" prints "2 2 2" counts A B C
await "A reads again" "A가 다시 읽음" has_gone_on A $((before + 12))
news A "$CHANGES"
expect "A processed $meanwhile records in those three seconds" "A가 그 3초 동안 처리한 레코드는 ${meanwhile}개입니다" "$meanwhile" is 0
classic_pause=$(longest_pause A)
expect "the partitions that A kept stood still for $classic_pause ms" "A가 계속 맡은 파티션은 $classic_pause ms 동안 멈췄습니다" \
  "$classic_pause" at-least 3000
why "A gave up everything and joined at once. But a classic rebalance is a barrier, and B can join only when it next polls." \
  "A는 전부 반납하고 곧바로 참여했습니다. 하지만 클래식 리밸런싱은 전원이 모여야 하는 배리어이고, B는 다음 poll에서야 참여할 수 있습니다." \
  groups.group.maybeCompleteJoin
stop B C

step "The same story with group.protocol=consumer" "group.protocol=consumer로 같은 상황 만들기"
predict "R joins shipping while Q is busy. Does P go on reading? Does R get anything?" \
  "Q가 바쁜 동안 R이 shipping에 들어옵니다. P는 계속 읽을까요? R은 파티션을 받을까요?"
skip_news P
member R shipping "${CONSUMER[@]}"
await "R has a partition" "R이 파티션을 받음" prints "2 3 1" counts P Q R
before=$(processed P)
run sleep 3
meanwhile=$(($(processed P) - before))
news P "$CHANGES"
expect "P gave up only the partition that R now reads" "P는 지금 R이 읽는 파티션 하나만 반납했습니다" \
  "$(echo "$OUT" | sed -n 's/.* revoked //p')" is "$(owns R)"
expect "P processed $meanwhile records in three seconds, with Q still busy" "Q가 여전히 바쁜 3초 동안 P는 레코드 ${meanwhile}개를 처리했습니다" \
  "$meanwhile" above 0
pause=$(longest_pause P)
show "group.protocol=classic   A  $classic_pause ms
group.protocol=consumer  P  $pause ms"
say "Those are the longest pauses of the partitions that each kept." "각자 계속 맡은 파티션이 가장 오래 멈춘 시간입니다."
why "There is no barrier. The coordinator works out who should have what, and moves each member there by itself,
  in the responses to that member's heartbeats." \
  "배리어가 없기 때문입니다. 코디네이터가 누가 무엇을 맡을지 직접 계산하고, 하트비트 응답으로 멤버를 하나씩 따로 그 할당에 맞춥니다." \
  broker/groups/consumer.Group.Heartbeat

step "One partition on its way" "넘어가는 중인 파티션 하나"
predict "R should have two partitions, and has one. Who has the other, and which epoch is that member in?" \
  "R은 파티션 두 개를 맡아야 하는데 하나뿐입니다. 나머지 하나는 누가 갖고 있고, 그 멤버의 에포크는 얼마일까요?"
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group shipping --members --verbose
epoch=$(from_end R 1)
expect "P and R have reached the epoch of the target, $epoch" "P와 R은 목표 할당의 에포크($epoch)에 도달했습니다" \
  "$(from_end P 3) $(from_end R 3)" is "$epoch $epoch"
expect "Q is an epoch behind" "Q는 에포크가 하나 뒤처져 있습니다" "$(from_end Q 3)" is $((epoch - 1))
expect "Q has three partitions, and its target has two" "Q는 파티션이 세 개인데 목표 할당은 두 개입니다" \
  "$(from_end Q 2) $(from_end Q 0)" matches '^orders:\d,\d,\d orders:\d,\d$'
event 1 partitions-revoking "$(from_end Q 7)"
run touch Q.done
await "R has its second partition" "R이 두 번째 파티션을 받음" prints "2 2 2" counts P Q R
event 1 partitions-released "$(sed -n 's/.* revoked //p' Q.log | tail -n 1)"
await "the group is stable" "그룹이 안정됨" prints Stable state_of shipping
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group shipping --members --verbose
expect "Q has let go, and is in epoch $epoch too" "Q도 반납을 마치고 에포크 ${epoch}에 도달했습니다" "$(from_end Q 3)" is "$epoch"
why "A partition changes hands only when its owner says that it has let go. Q could say so only after its next poll.
  So a slow member still holds things up, but only the partitions that it has to give away." \
  "파티션은 담당 멤버가 반납했다고 알려야만 넘어갑니다. Q는 다음 poll을 호출한 뒤에야 알릴 수 있었습니다.
  느린 멤버는 여전히 남을 기다리게 하지만, 그 영향은 자신이 넘겨줘야 하는 파티션에 그칩니다." \
  broker/groups/consumer.Group.reconcile
stop P Q R

step "The session timeout is the broker's now" "세션 타임아웃은 이제 브로커의 설정"
predict "Your application sets session.timeout.ms, and you add group.protocol=consumer. What happens?" \
  "session.timeout.ms를 설정한 애플리케이션에 group.protocol=consumer를 추가하면 어떻게 될까요?"
try "${WORKER[*]} --bootstrap-server $BOOTSTRAP --topic orders --group audit ${CONSUMER[*]} --command-property session.timeout.ms=3000 2>&1 | grep ConfigException"
expect "it does not start" "시작하지 못합니다" "$OUT" has "session.timeout.ms cannot be set when group.protocol=CONSUMER"
say "The default is still 45 s. A group that needs another is given it on the broker, even before it exists." \
  "기본값은 여전히 45초입니다. 다른 값이 필요한 그룹은 브로커에서 설정하며, 그룹이 생기기 전에도 설정할 수 있습니다."
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --entity-type groups --entity-name audit \
  --add-config consumer.session.timeout.ms=2000
member X audit "${CONSUMER[@]}"
await "X has every partition" "X가 파티션을 모두 맡음" prints 6 counts X
hurry
began=$(now)
crash X
await "X is removed" "X가 그룹에서 제외됨" prints Empty state_of audit
took=$(($(now) - began))
event 1 consumer-timed-out audit
expect "the killed member was removed after $took ms, and not 45 s" "강제 종료된 멤버는 45초가 아니라 $took ms 뒤에 제외됐습니다" "$took" below 30000
why "The coordinator takes the timeout from the group's settings, and tells the members how often to send a heartbeat." \
  "코디네이터는 타임아웃을 그룹의 설정에서 가져오고, 하트비트 주기도 멤버에게 알려 줍니다." \
  broker/groups/consumer.Group.renewSession

step "A running group changes protocol" "실행 중인 그룹의 프로토콜 바꾸기"
await "A, a classic member, has billing to itself" "클래식 멤버인 A가 billing을 혼자 맡음" prints 6 counts A
predict "A rolling restart begins: D joins billing with group.protocol=consumer. Is it refused? Is A thrown out?" \
  "롤링 재시작이 시작되어 D가 group.protocol=consumer로 billing에 들어옵니다. 거절될까요? A가 쫓겨날까요?"
member D billing "${CONSUMER[@]}"
await "A and D have three each" "A와 D가 세 개씩 맡음" prints "3 3" counts A D
event 1 group-upgraded
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group billing --members --verbose
expect "neither: they share the group, and only D is upgraded" "둘 다 아닙니다. 한 그룹에서 함께 읽으며 D만 새 프로토콜입니다" \
  "$(from_end A 0) $(from_end D 0)" is "false true"
predict "The release is rolled back, so D closes. What kind of group is billing then?" \
  "배포를 롤백해 D가 종료합니다. 그러면 billing은 어떤 종류의 그룹일까요?"
stop D
await "A has every partition again" "A가 다시 파티션을 모두 맡음" prints 6 counts A
event 1 group-downgraded
run kafka-groups.sh --bootstrap-server "$BOOTSTRAP" --list
expect "classic again" "다시 클래식 그룹입니다" "$OUT" matches '^billing +Classic '
expect "A was a member throughout, and never lost a partition" "A는 내내 멤버였고 파티션을 빼앗긴 적이 없습니다" "$(grep -c ' lost ' A.log)" is 0
why "A group has the new protocol while any member does. The coordinator plays along with the classic members,
  and to them each step looks like a rebalance." \
  "새 프로토콜을 쓰는 멤버가 하나라도 있으면 그룹도 새 프로토콜입니다. 코디네이터는 클래식 멤버에게 클래식 방식으로 응답하므로,
  그 멤버에게는 각 단계가 리밸런싱으로 보입니다." \
  groups.machine.makeConsumerGroup groups.machine.downgrade
stop A orders

finish
