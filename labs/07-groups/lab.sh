#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

title "A consumer dies. Who reads its partitions, and how soon?" \
  "컨슈머가 죽으면 그 파티션은 누가, 언제부터 읽을까요?"

# member NAME GROUP [NAME=VALUE]... starts a consumer of the topic orders.
member() {
  local name=$1 group=$2 setting settings=()
  shift 2
  for setting in "$@"; do settings+=(--command-property "$setting"); done
  spawn "$name" "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic orders --group "$group" --name "$name" "${settings[@]}"
}
# What a member said after its latest rebalance: its partitions, and the generation.
owns() { sed -n 's/.* owns=//p' "$1.log" | tail -n 1; }
generation() { sed -n 's/.* generation=\([0-9]*\).*/\1/p' "$1.log" | tail -n 1; }
# The values that some members have processed.
values() { for name in "$@"; do sed -n 's/.* processed .* value=//p' "$name.log"; done | sort -u | xargs; }
share() { for name in "$@"; do owns "$name"; done | sort | xargs; }

BOTH=orders-0,orders-1
QUICK=heartbeat.interval.ms=200
CHANGES='assigned|revoked|lost'

step "Two partitions, one member" "파티션 둘, 멤버 하나"
say "A worker is a consumer that prints what happens to it. To keep the lab short, the broker allows
  short sessions, and most workers send a heartbeat every 200 ms instead of every 3 s." \
  "워커는 자신에게 일어난 일을 출력하는 컨슈머입니다. 실습이 빨리 끝나도록 브로커는 짧은 세션을 허용하고,
  워커는 대부분 하트비트를 3초가 아니라 200 ms마다 보냅니다."
combined 1 group.min.session.timeout.ms=1000 offsets.topic.num.partitions=1
start 1
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic orders --partitions 2
member A billing "$QUICK" auto.offset.reset=earliest
await "A has both partitions" "A가 두 파티션을 모두 맡음" prints "$BOTH" owns A
news A "$CHANGES"

step "A second member, and a third" "두 번째 멤버, 그리고 세 번째 멤버"
predict "B joins, and needs one partition. How many does A give up?" \
  "B가 들어오면 파티션 하나를 넘겨받아야 합니다. A는 몇 개를 반납할까요?"
member B billing "$QUICK" auto.offset.reset=earliest
await "A and B have one each" "A와 B가 하나씩 맡음" prints "orders-0 orders-1" share A B
news A "$CHANGES"
expect "A gave up both, and got one back" "A는 둘 다 반납했다가 하나를 돌려받았습니다" "$OUT" has "revoked $BOTH"
news B "$CHANGES"
why "This is an eager rebalance, the Java client's default. Every member lets go of everything and joins again.
  The coordinator waits for all of them, and only then does one member deal the partitions out." \
  "Java 클라이언트의 기본 방식인 eager 리밸런싱입니다. 모든 멤버가 가진 것을 전부 반납하고 다시 참여합니다.
  코디네이터는 전원이 모일 때까지 기다리고, 그런 다음에야 멤버 하나가 파티션을 나눕니다." \
  groups.group.prepareRebalance groups.group.maybeCompleteJoin
predict "C joins too. Does the group read faster?" "C도 들어옵니다. 그룹이 더 빨리 읽게 될까요?"
member C billing "$QUICK" auto.offset.reset=earliest
await "C has joined" "C가 그룹에 참여함" logged C assigned
run kafka-consumer-groups.sh --bootstrap-server "$BOOTSTRAP" --describe --group billing --members
expect "three members hold 0, 1 and 1 partitions" "세 멤버가 맡은 파티션은 0개, 1개, 1개입니다" \
  "$(echo "$OUT" | awk '$1 == "billing" { print $NF }' | sort | xargs)" is "0 1 1"
event 1 members-idle
why "Within a group a partition has one reader, or its order would mean nothing. A member too many is a spare." \
  "한 그룹 안에서 파티션 하나는 한 멤버만 읽습니다. 그래야 순서가 지켜집니다. 남는 멤버는 대기할 뿐입니다." \
  groups.group.sync

step "A second group" "두 번째 그룹"
member X audit "$QUICK" auto.offset.reset=earliest
predict "X reads the same topic in the group audit. Of six records, how many does it get?" \
  "X는 audit 그룹으로 같은 토픽을 읽습니다. 레코드 여섯 개 중 몇 개를 받을까요?"
run "printf '%s\n' a:1 b:2 c:3 d:4 e:5 f:6 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders --reader-property parse.key=true --reader-property key.separator=:"
await "billing has read all six" "billing 그룹이 여섯 개를 모두 읽음" prints "1 2 3 4 5 6" values A B C
await "audit has read all six" "audit 그룹이 여섯 개를 모두 읽음" prints "1 2 3 4 5 6" values X
for name in A B C X; do show "$name: $(values "$name")"; done
expect "A and B split the six between them" "A와 B는 여섯 개를 나눠 읽었습니다" \
  "$(values A | wc -w | xargs)" between 1 5
expect "no record went to two members of billing" "billing 그룹에서 두 멤버가 함께 받은 레코드는 없습니다" \
  "$(cat A.log B.log C.log | grep -c processed)" is 6
expect "X got all six by itself" "X는 혼자서 여섯 개를 모두 받았습니다" "$(grep -c processed X.log)" is 6

step "A member closes" "멤버가 정상 종료하면"
belief "The session timeout is 10 seconds." "세션 타임아웃은 10초다."
say "These workers did not set it, and the coordinator has written down what A asked for." \
  "워커에는 이 값을 설정하지 않았습니다. A가 어떤 값을 요청했는지는 코디네이터가 기록해 두었습니다."
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic __consumer_offsets --partition 0 --offset earliest --max-messages 2 --formatter org.apache.kafka.tools.consumer.GroupMetadataMessageFormatter 2>/dev/null | grep -o '\"sessionTimeout\":[0-9]*'"
expect "the default is 45 s, as it has been since Kafka 3.0" "기본값은 45초입니다(카프카 3.0부터)" "$OUT" is '"sessionTimeout":45000'
predict "B closes. Does C wait 45 s for its partition?" "B가 종료합니다. C는 그 파티션을 받으려고 45초를 기다릴까요?"
hurry
began=$(now)
stop B
await "the spare takes over" "예비 멤버가 이어받음" prints "orders-0 orders-1" share A C
took=$(($(now) - began))
event 1 member-left
expect "C took over after $took ms, long before the session's end" "C는 세션이 끝나기 훨씬 전인 $took ms 만에 이어받았습니다" "$took" below 30000
why "close() sends LeaveGroup. All that remains is for the others to hear of it, at their next heartbeat." \
  "close()가 LeaveGroup을 보내기 때문입니다. 나머지 멤버가 다음 하트비트에서 통보받기만 하면 됩니다." \
  groups.group.leave
stop C

step "One member freezes, and another is killed" "멤버가 멈추거나 강제 종료되면"
say "D joins A with a session of 3 s, and Y joins X with one of 6 s. Each sends three heartbeats in a session." \
  "D는 세션 3초로 A의 그룹에, Y는 세션 6초로 X의 그룹에 들어갑니다. 둘 다 한 세션에 하트비트를 세 번 보냅니다."
member Y audit session.timeout.ms=6000 heartbeat.interval.ms=2000
await "X and Y have one each" "X와 Y가 하나씩 맡음" prints "orders-0 orders-1" share X Y
member D billing session.timeout.ms=3000 heartbeat.interval.ms=1000
await "A and D have one each" "A와 D가 하나씩 맡음" prints "orders-0 orders-1" share A D
predict "D's connection stays open, while Y's closes at once. Which partition gets a new reader first?" \
  "D의 연결은 열린 채로 남고 Y의 연결은 곧바로 닫힙니다. 어느 쪽 파티션이 먼저 다른 컨슈머에게 넘어갈까요?"
hurry
began=$(now)
freeze D
crash Y
await "A takes over from D" "A가 D의 파티션을 이어받음" prints "$BOTH" owns A
frozen=$(($(now) - began))
await "X takes over from Y" "X가 Y의 파티션을 이어받음" prints "$BOTH" owns X
killed=$(($(now) - began))
event 1 member-timed-out billing
event 1 member-timed-out audit
# A session counts from the last heartbeat, which was up to a third of it earlier.
expect "session 3000 ms: the frozen member was replaced after $frozen ms" "세션 3000 ms: 멈춘 멤버는 $frozen ms 뒤에 교체됐습니다" \
  "$frozen" between 1000 30000
expect "session 6000 ms: the killed member was replaced after $killed ms" "세션 6000 ms: 강제 종료된 멤버는 $killed ms 뒤에 교체됐습니다" \
  "$killed" between 3000 30000
why "The coordinator takes no notice of connections, since a live client may reconnect. It counts only the time
  since the last heartbeat, and until that is up nobody reads the partition." \
  "살아 있는 클라이언트도 연결을 다시 맺을 수 있으므로 코디네이터는 연결 상태를 보지 않습니다. 마지막 하트비트
  이후의 시간만 재며, 그 시간이 다 될 때까지 그 파티션은 아무도 읽지 않습니다." \
  groups.group.expireSessions
thaw D
await "D finds out" "D가 사실을 알게 됨" logged D lost
news D lost
expect "D woke up to find its partition gone" "깨어난 D는 파티션을 이미 잃은 뒤였습니다" "$OUT" matches 'lost orders-[01]$'
stop D A

step "Cooperative rebalancing" "협력적(cooperative) 리밸런싱"
COOPERATIVE=partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor
member P shipping "$QUICK" "$COOPERATIVE"
await "P has both partitions" "P가 두 파티션을 모두 맡음" prints "$BOTH" owns P
before=$(generation P)
predict "Q joins P as B joined A. How many partitions does P give up?" \
  "B가 A의 그룹에 들어갔듯이 Q가 P의 그룹에 들어갑니다. P는 몇 개를 반납할까요?"
member Q shipping "$QUICK" "$COOPERATIVE"
await "P and Q have one each" "P와 Q가 하나씩 맡음" prints "orders-0 orders-1" share P Q
news P "$CHANGES"
expect "P gave up only the one that moved" "P는 옮겨 갈 파티션 하나만 반납했습니다" \
  "$(echo "$OUT" | sed -n 's/.* revoked //p')" is "$(owns Q)"
news Q "$CHANGES"
expect "that took two generations" "그 대신 세대(generation)를 두 번 거쳤습니다" "$(generation Q)" is $((before + 2))
why "The first round only takes the partition from P, and the second gives it to Q. P reads the other one all along.
  The coordinator does the same as before: the difference is all in the clients." \
  "첫 번째 리밸런싱은 P에게서 파티션을 거두기만 하고, 두 번째가 그것을 Q에게 줍니다. 그동안 P는 남은 파티션을 계속 읽습니다.
  코디네이터가 하는 일은 전과 같고, 달라진 것은 클라이언트뿐입니다." \
  groups.group.rejoin
stop P Q

step "A static member restarts" "정적(static) 멤버 재시작하기"
member S audit "$QUICK" group.instance.id=pod-0
await "X and S have one each" "X와 S가 하나씩 맡음" prints "orders-0 orders-1" share X S
before=$(generation S) had=$(owns S)
news S "$CHANGES"
predict "S closes, and starts again as T with the same group.instance.id. How many rebalances does X go through?" \
  "S가 종료했다가 같은 group.instance.id를 가진 T로 다시 시작합니다. X는 리밸런싱을 몇 번 겪을까요?"
hurry
stop S
member T audit "$QUICK" group.instance.id=pod-0
await "T has joined" "T가 그룹에 참여함" logged T assigned
news T "$CHANGES"
expect "T has the partition that S had" "T는 S가 맡았던 파티션을 그대로 받았습니다" "$(owns T)" is "$had"
expect "none: both are still in generation $before" "한 번도 없습니다. 둘 다 여전히 세대 ${before}입니다" "$(generation X) $(generation T)" is "$before $before"
event 1 static-member-replaced
why "A static member does not leave when it closes, and its seat is kept for one session. The price is that
  nobody reads its partitions until it is back." \
  "정적 멤버는 종료할 때 그룹을 떠나지 않고, 할당은 세션 타임아웃 동안 유지됩니다. 그 대신 돌아올 때까지
  그 파티션은 아무도 읽지 않습니다." \
  groups.group.joinStatic
stop T X

finish
