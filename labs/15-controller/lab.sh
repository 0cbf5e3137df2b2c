#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Who decides for the cluster, and what stops when nobody can?" \
  "클러스터의 결정은 누가 내리고, 결정할 노드가 없으면 무엇이 멈출까요?"

printf 'request.timeout.ms=2000\ndefault.api.timeout.ms=3000\n' >impatient.properties

# active prints the id of the active controller, and fails while there is none.
active() {
  glass metadata-quorum --bootstrap-server "$BOOTSTRAP" --command-config impatient.properties describe --status |
    grep '^LeaderId:' | grep -o '[0-9]*$'
}
# find_active [ID] waits for an active controller other than ID, and leaves it in $ACTIVE.
find_active() {
  await "a controller is active" "액티브 컨트롤러가 정해짐" "active >active.txt && ! grep -qx '${1:-none}' active.txt"
  ACTIVE=$(cat active.txt)
}
# without ID... prints the words of its input but for these.
without() { tr ' ' '\n' | grep -vx "$(printf '%s\n' "$@")" | xargs; }
field() { echo "$OUT" | awk -v name="$1:" '$1 == name { print $2 }'; }
in_sync() { isr_of orders | grep -x '.,.,.'; }

step "Three nodes, one controller" "노드는 셋, 컨트롤러는 하나"
say "Each node is a broker and also a voter, one of those that may become the controller.
  The settings shorten a broker's session and the check for preferred leaders." \
  "각 노드는 브로커이면서, 컨트롤러가 될 수 있는 투표자(voter)이기도 합니다.
  브로커 세션 시간과 선호 리더 검사 주기는 짧게 줄였습니다."
combined 1 2 3 broker.session.timeout.ms=4000 broker.heartbeat.interval.ms=500 leader.imbalance.check.interval.seconds=1
start 1 2 3
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic orders --replica-assignment 1:2:3 --config min.insync.replicas=2
run kafka-metadata-quorum.sh --bootstrap-server "$BOOTSTRAP" describe --replication --human-readable
expect "one voter leads and two follow" "투표자 하나는 리더, 둘은 팔로워입니다" \
  "$(echo "$OUT" | awk '$NF ~ /^(Leader|Follower)$/ { print $NF }' | xargs)" is "Leader Follower Follower"
say "The tool can also ask a controller itself, on its controller listener, with no broker in between." \
  "브로커를 거치지 않고 컨트롤러 리스너로 컨트롤러에 직접 물어볼 수도 있습니다."
find_active
run kafka-metadata-quorum.sh --bootstrap-controller "$(echo "$VOTERS" | tr , '\n' | sed -n "s/^$ACTIVE@//p")" describe --status
expect "the controller names the same leader" "컨트롤러도 같은 리더를 알려 줍니다" "$(field LeaderId)" is "$ACTIVE"
if glass_only "The metadata log, as a voter stores it" "투표자가 저장한 메타데이터 로그"; then
  run "glass metadata-log node-$ACTIVE/data | grep -e leaderChange -e orders"
  expect "the new topic is a few records in a log" "새 토픽은 로그에 적힌 레코드 몇 개입니다" "$OUT" has '"replicas":[1,2,3]'
fi
why "The leader of the quorum is the active controller. Each of its decisions is an entry in a log, and counts once a majority has it." \
  "쿼럼의 리더가 곧 액티브 컨트롤러입니다. 컨트롤러의 결정은 하나하나 로그에 적히고, 과반수가 받아 적어야 효력이 생깁니다." \
  quorum.Store.Lead

step "Restart every node under load" "부하를 건 채 모든 노드 재시작하기"
predict "We restart the nodes one at a time, twice: with the controller first, and with it last. How often does the controller change?" \
  "노드를 하나씩 재시작합니다. 한 번은 컨트롤러부터, 한 번은 컨트롤러를 맨 나중에 합니다. 컨트롤러는 각각 몇 번 바뀔까요?"
spawn producer "for n in \$(seq 20000); do [ -e enough ] && break; echo \$n; sleep 0.05; done | tee sent.txt |
  kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders --message-send-max-retries 1000"
await "records are arriving" "레코드가 들어오기 시작함" "glass get-offsets --bootstrap-server $BOOTSTRAP --topic orders | grep -v ':0$'"

# roll ID... restarts the nodes in this order, and counts in $ELECTIONS.
roll() {
  local id before
  ELECTIONS=0
  for id in "$@"; do
    before=$ACTIVE
    stop "$id"
    find_active "$id"
    start "$id"
    await "all three replicas are in sync" "레플리카 셋이 모두 ISR에 돌아옴" in_sync
    if [ "$ACTIVE" != "$before" ]; then
      ELECTIONS=$((ELECTIONS + 1))
      show "LeaderId: $before -> $ACTIVE"
    fi
  done
}
find_active
# shellcheck disable=SC2046 # one word for each node
roll "$ACTIVE" $(echo 1 2 3 | without "$ACTIVE")
expect "with the controller first, $ELECTIONS elections" "컨트롤러부터 재시작하면 선출 ${ELECTIONS}번" "$ELECTIONS" at-least 2
# shellcheck disable=SC2046 # one word for each node
roll $(echo 1 2 3 | without "$ACTIVE") "$ACTIVE"
expect "with the controller last, one" "컨트롤러를 맨 나중에 재시작하면 1번" "$ELECTIONS" is 1
touch enough
finished producer
sent=$(($(wc -l <sent.txt)))
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic orders --partition 0 --offset earliest --max-messages $sent --timeout-ms 30000 >received.txt"
expect "all $sent records are there, once each and in order" "레코드 ${sent}개가 모두 한 번씩, 순서대로 들어 있습니다" \
  "$(diff sent.txt received.txt)" is ""
why "A controller that stops hands over to a node that is still waiting for its own restart, unless it goes last.
  Either way a stopping broker has its partitions moved first, so the producer only has to retry." \
  "컨트롤러를 먼저 내리면 아직 재시작하지 않은 노드가 자리를 이어받고, 그 노드 차례에 또 선출이 일어납니다.
  순서와 상관없이 브로커는 파티션 리더를 넘긴 뒤에 내려가므로, 프로듀서는 재시도만 하면 됩니다." \
  quorum.Store.Close controller.Decision.Heartbeat

step "Leadership goes home" "리더는 제자리로 돌아갑니다"
stop 1
await "another broker leads orders" "다른 브로커가 orders의 리더가 됨" "leader_of orders | grep -x '[23]'"
predict "Node 1 is about to return, and orders has a healthy leader. Will that leader keep the job?" \
  "곧 1번 노드가 돌아옵니다. orders에는 이미 멀쩡한 리더가 있습니다. 그 리더가 계속 자리를 지킬까요?"
start 1
await "the leader changes again" "리더가 다시 바뀜" prints 1 leader_of orders
await "all three replicas are in sync" "레플리카 셋이 모두 ISR에 돌아옴" in_sync
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --describe --topic orders
expect "the first replica leads again" "첫 번째 레플리카가 다시 리더입니다" "$OUT" matches 'Leader: 1\s+Replicas: 1,2,3'
why "With auto.leader.rebalance.enable the controller gives each partition back to its first replica, once that is in sync.
  Without it, the node that was restarted last would lead nothing." \
  "auto.leader.rebalance.enable 설정이 켜져 있으면, 컨트롤러는 첫 번째 레플리카가 ISR에 돌아온 뒤 리더를 돌려줍니다.
  그러지 않으면 마지막에 재시작한 노드는 어느 파티션의 리더도 맡지 못합니다." \
  controller.Decision.RebalanceLeaders

step "Kill the controller" "컨트롤러 강제 종료하기"
find_active
first=$ACTIVE
read -r second survivor <<<"$(echo 1 2 3 | without "$first")"
last=$(address "$survivor")
run kafka-topics.sh --bootstrap-server "$last" --create --topic clicks --replica-assignment "$survivor"
run kafka-metadata-quorum.sh --bootstrap-server "$last" describe --status
epoch=$(field LeaderEpoch)
crash "$first"
find_active "$first"
run kafka-metadata-quorum.sh --bootstrap-server "$last" describe --status
expect "another voter leads, in a later epoch" "다른 투표자가 더 높은 에포크에서 리더가 되었습니다" "$(field LeaderEpoch)" above "$epoch"
event "$survivor" quorum-leader-elected "Voter $ACTIVE "
run kafka-topics.sh --bootstrap-server "$last" --create --topic two-of-three --replica-assignment "$survivor"
expect "two voters of three can still make a topic" "셋 중 둘만 있어도 토픽을 만들 수 있습니다" "$OUT" has "Created topic"

step "Kill a second voter" "두 번째 투표자 강제 종료하기"
predict "Node $survivor is left alone. Can it make a topic? Can it take records for clicks, which it leads?" \
  "이제 ${survivor}번 노드만 남습니다. 토픽을 만들 수 있을까요? 자신이 리더인 clicks 토픽에 레코드를 받을 수는 있을까요?"
crash "$second"
try kafka-topics.sh --bootstrap-server "$last" --command-config impatient.properties --create --topic one-of-three --replica-assignment "$survivor"
expect "one voter of three cannot" "셋 중 하나로는 만들 수 없습니다" "$OUT" matches '(Timeout|NotController)Exception'
run "echo still-here | kafka-console-producer.sh --bootstrap-server $last --topic clicks --request-required-acks 1"
run kafka-console-consumer.sh --bootstrap-server "$last" --topic clicks --partition 0 --offset earliest --max-messages 1 --timeout-ms 30000
expect "but records still come and go" "그래도 레코드는 쓰고 읽을 수 있습니다" "$OUT" has still-here
why "One voter cannot tell whether the others are dead or have elected someone without it, so it decides nothing.
  Records never pass through the controller: a partition's leader needs it only when something must change." \
  "혼자 남은 투표자는 나머지가 죽었는지, 자기만 빼고 리더를 뽑았는지 알 수 없으므로 아무것도 결정하지 않습니다.
  레코드는 컨트롤러를 거치지 않습니다. 파티션 리더는 무언가를 바꿔야 할 때만 컨트롤러를 찾습니다." \
  quorum.term.Commit
crash "$survivor"

step "Five voters" "투표자가 다섯이라면"
predict "Now the controllers are five processes of their own. How many of them can we kill?" \
  "이번에는 컨트롤러 전용 프로세스 다섯 개를 띄웁니다. 몇 개까지 죽여도 될까요?"
controllers 101 102 103 104 105
brokers 4
start 101 102 103 104 105
start 4
find_active
first=$ACTIVE
read -r second third _ <<<"$(echo 101 102 103 104 105 | without "$first")"
crash "$first" "$second"
find_active "$first"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic three-of-five
expect "five voters survive the loss of two" "다섯이면 둘을 잃어도 됩니다" "$OUT" has "Created topic"
crash "$third"
try kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --command-config impatient.properties --create --topic two-of-five
expect "but not of three" "셋을 잃으면 안 됩니다" "$OUT" matches '(Timeout|NotController)Exception'
why "A majority of five is three. A majority of four is three as well, so a fourth voter buys nothing: keep the number odd." \
  "다섯의 과반수는 셋입니다. 넷의 과반수도 셋이므로 네 번째 투표자는 아무 도움이 되지 않습니다. 그래서 투표자는 홀수로 둡니다." \
  quorum.Store.propose

finish
