#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "The broker said yes. Can the record still be lost?" \
  "브로커가 받았다고 답한 레코드도 유실될 수 있을까요?"

step "Three brokers, four topics" "브로커 셋, 토픽 넷"
say "The controller is a process of its own, so it outlives the brokers that we kill. It gives up on a silent
  broker after the usual 9 s. Its one setting has Apache Kafka look for unclean elections every second, not every five minutes.
  The flush interval is Kafka's default: with it, this broker too leaves records in the page cache." \
  "브로커를 여러 대 종료해도 살아 있도록 컨트롤러는 별도 프로세스로 띄웁니다. 브로커 세션은 기본값인 9초입니다.
  컨트롤러에 준 설정은 카프카가 언클린 리더 선출이 필요한지 살피는 주기를 5분에서 1초로 줄입니다.
  플러시 간격은 카프카의 기본값입니다. 이 값을 지정하면 이 브로커도 카프카처럼 레코드를 페이지 캐시에만 쓰고 응답합니다."
controllers 100 unclean.leader.election.interval.ms=1000
brokers 1 2 3 broker.heartbeat.interval.ms=500 log.flush.interval.messages=9223372036854775807
start 100 1 2 3
ONE=$(address 1) TWO=$(address 2)
LOG=00000000000000000000.log
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic fast --replica-assignment 1:2:3
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic loose --replica-assignment 1:2:3
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic plain --replica-assignment 1:2:3
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic safe --replica-assignment 1:2:3 --config min.insync.replicas=2
await "every broker knows the topics" "모든 브로커가 토픽을 알게 됨" prints 1 leader_of safe
run "seq -f order-%g 1 5 > first.txt; seq -f order-%g 6 9 > second.txt"

each() { echo "$("$1" loose) $("$1" plain) $("$1" safe)"; }
describe() { run kafka-topics.sh --bootstrap-server "$1" --describe --under-replicated-partitions --topic "$2"; }
# column TOPIC NAME reads one column of the description in $OUT.
column() { echo "$OUT" | grep "Topic: $1" | tr '\t' '\n' | sed -n "s/^$2: //p"; }
stored() { LC_ALL=C grep -a -o 'order-[0-9]' "node-$1/data/$2-0/$LOG" | xargs; }
end_of() { glass get-offsets --bootstrap-server "$TWO" --topic "$1" | cut -d : -f 3; }

# read_all TOPIC leaves its records in $RECORDS, and those of our two files that it lacks in $MISSING.
read_all() {
  await "the leader serves consumers" "리더가 읽기 요청을 받기 시작함" "end_of $1 | grep '^[5-9]$'"
  run kafka-console-consumer.sh --bootstrap-server "$TWO" --topic "$1" --partition 0 --offset earliest --max-messages "$(end_of "$1")"
  RECORDS=$(echo "$OUT" | grep '^order-')
  MISSING=$(cat first.txt second.txt | grep -v -x -F "$RECORDS" | xargs)
}

step "acks=1: the leader alone says yes" "acks=1: 리더 혼자 답합니다"
say "The producer sends five records now, and four more when we write them into a named pipe.
  With --sync it waits for each answer, and exits with 0 only if all of them were yes." \
  "프로듀서는 지금 다섯 개를 보내고, 이름 있는 파이프에 나머지 네 개가 들어오면 마저 보냅니다.
  --sync를 주면 응답을 하나씩 기다리고, 모두 성공해야만 종료 코드 0으로 끝납니다."
run mkfifo later
spawn writer "cat first.txt later | kafka-console-producer.sh --bootstrap-server $ONE --topic fast --sync --command-property acks=1"
await "all three brokers have the first five" "브로커 셋 모두 처음 다섯 개를 저장함" prints 5 end_of fast
predict "Both followers stall for a moment. The leader takes four more records and dies, and the followers
  wake up, still in the ISR. How many of the nine records are left?" \
  "두 팔로워가 잠깐 멈춥니다. 그사이 리더는 레코드 네 개를 더 받고 죽습니다. 깨어난 팔로워들은 여전히 ISR에
  있습니다. 아홉 개 중 몇 개가 남을까요?"
hurry
freeze 2 3
run "cat second.txt > later"
finished writer
crash 1
thaw 2 3
expect "all nine were acknowledged" "아홉 개 모두 성공 응답을 받았습니다" "$STATUS" is 0
await "broker 2 is elected, from the ISR" "ISR 안에서 브로커 2가 선출됨" prints 2 leader_of fast
read_all fast
show "missing: $MISSING"
expect "acknowledged records are gone" "성공 응답을 받은 레코드가 사라졌습니다" "$MISSING" has order-9
expect "the five that had been copied are not" "이미 복제된 다섯 개는 남았습니다" "$RECORDS" has "$(cat first.txt)"
why "The election was clean: being in the ISR promises every committed record, not every acknowledged one.
  With acks=1 the answer comes before the commit. (order-6 may survive, in the answer to a fetch that was already waiting.)" \
  "선출은 정상이었습니다. ISR이 보장하는 것은 커밋된 레코드이지 응답이 나간 레코드가 아닌데, acks=1은 커밋 전에
  응답합니다. (order-6은 이미 대기 중이던 Fetch의 응답에 실려 살아남기도 합니다.)" \
  controller.chooseLeader

say "Bring broker 1 back, and let it lead again." "브로커 1을 다시 띄우고 리더 자리를 돌려줍니다."
start 1
for TOPIC in fast loose plain safe; do
  await "broker 1 is in the ISR of $TOPIC" "브로커 1이 $TOPIC 토픽의 ISR에 돌아옴" "isr_of $TOPIC | grep 1"
done
run kafka-leader-election.sh --bootstrap-server "$ONE" --election-type preferred --all-topic-partitions
await "broker 1 leads" "브로커 1이 리더가 됨" prints "1 1 1" each leader_of

step "acks=all: all of whom?" "acks=all: 누구까지가 all일까요?"
for TOPIC in loose plain safe; do
  run "kafka-console-producer.sh --bootstrap-server $ONE --topic $TOPIC --sync --command-property acks=all < first.txt"
done
stop 2
stop 3
await "broker 1 is alone in the ISR" "ISR에 브로커 1만 남음" prints "1 1 1" each isr_of
belief "With acks=all, an acknowledged record is on every replica." "acks=all이면 응답을 받은 레코드는 모든 레플리카에 있다."
predict "Two of the three replicas are down. Which of loose and safe takes a write with acks=all?" \
  "레플리카 셋 중 둘이 내려갔습니다. loose와 safe 중 어느 쪽이 acks=all 쓰기를 받아 줄까요?"
try "kafka-console-producer.sh --bootstrap-server $ONE --topic loose --sync --command-property acks=all < second.txt"
expect "loose says yes, with a single copy" "loose는 복제본이 하나뿐인데도 받아 줍니다" "$STATUS" is 0
try "kafka-console-producer.sh --bootstrap-server $ONE --topic safe --sync --command-property acks=all < second.txt 2>&1 | grep -m 1 NotEnoughReplicasException"
expect "safe refuses" "safe는 거부합니다" "$OUT" has NotEnoughReplicasException
expect "and has stored none of it" "거부한 레코드는 저장하지도 않았습니다" "$(LC_ALL=C grep -c order-6 node-1/data/safe-0/$LOG)" is 0
why "All means all of the ISR, and that may be the leader alone. min.insync.replicas sets a floor under it:
  the producer gets an error that it can act on, in place of a promise that rests on one disk." \
  "all은 ISR 전체라는 뜻이고, ISR에는 리더 하나만 남을 수도 있습니다. min.insync.replicas가 그 하한을 정합니다.
  프로듀서는 브로커 한 대에만 저장된 채 성공 응답을 받는 대신, 대처할 수 있는 오류를 받습니다." \
  replication.replica.admitProduce
predict "A topic has one replica, and min.insync.replicas=2. Does it take a write with acks=all?" \
  "레플리카가 하나뿐인 토픽에 min.insync.replicas=2를 설정합니다. acks=all 쓰기를 받아 줄까요?"
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic single --replica-assignment 1 --config min.insync.replicas=2
try "echo alone | kafka-console-producer.sh --bootstrap-server $ONE --topic single --sync --command-property acks=all"
expect "single says yes: the minimum is capped at the number of replicas" "single은 받아 줍니다. 최소 크기는 레플리카 수를 넘지 못합니다" "$STATUS" is 0

step "Who else could lead?" "또 누가 리더가 될 수 있을까요?"
predict "Broker 2 stopped first, and then broker 3. Can the controller be sure that one of them has every committed record?" \
  "브로커 2가 먼저, 브로커 3이 그다음에 멈췄습니다. 둘 중 누군가는 커밋된 레코드를 모두 갖고 있다고 컨트롤러가 확신할 수 있을까요?"
describe "$ONE" 'loose|safe'
expect "broker 3 is an Eligible Leader Replica of safe" "브로커 3은 safe의 ELR(Eligible Leader Replicas)에 있습니다" "$(column safe Elr)" is 3
expect "loose has none" "loose의 ELR은 비어 있습니다" "$(column loose Isr)/$(column loose Elr)" is 1/
why "When broker 3 left, the ISR of safe fell below its minimum, and from then on nothing was committed. So broker 3 has missed
  nothing, and the Elr column remembers that. After broker 2 left, safe could still commit, and loose can even now." \
  "브로커 3이 빠지면서 safe의 ISR은 최소 크기보다 작아졌고, 그 뒤로는 아무것도 커밋되지 않았습니다. 따라서 브로커 3은 놓친 것이
  없고, Elr 열이 이를 기억합니다. 브로커 2가 빠진 뒤에는 safe도 커밋할 수 있었고, loose는 지금도 커밋할 수 있습니다." \
  controller.eligibleLeaders

step "The last replica standing loses power" "마지막 레플리카의 전원이 나가면"
say "kill -9 spares the page cache, and a power cut does not. So we do the rest by hand: say that the kernel had written
  loose to the disk, and had not yet come to plain and safe." \
  "kill -9로는 페이지 캐시가 사라지지 않지만 정전이 나면 사라집니다. 그래서 나머지는 직접 흉내 냅니다. 커널이 loose는
  디스크에 썼고 plain과 safe는 아직 쓰지 못했다고 합시다."
crash 1
run ": > node-1/data/plain-0/$LOG; : > node-1/data/safe-0/$LOG"
predict "Broker 2 comes back. Does it take over?" "브로커 2가 돌아옵니다. 리더를 이어받을까요?"
start 2
await "the session of broker 1 ends" "브로커 1의 세션이 만료됨" prints "none none none" each leader_of
describe "$TWO" 'loose|plain|safe'
expect "all three are offline, though a replica is alive" "살아 있는 레플리카가 있어도 세 토픽 모두 오프라인입니다" \
  "$(echo "$OUT" | grep -c 'Leader: none')" is 3
expect "their ISR is empty, and broker 1 has moved to the ELR" "ISR은 비었고 브로커 1은 ELR로 옮겨졌습니다" \
  "$(column safe Isr)/$(column safe Elr)" is /1,3
event 100 partition-offline loose-0
why "Outside the ISR and the ELR a replica may lack committed records, and the controller cannot tell which. It would rather wait than lose them." \
  "ISR에도 ELR에도 없는 레플리카에는 커밋된 레코드가 빠져 있을 수 있고, 컨트롤러는 무엇이 빠졌는지 알 수 없습니다. 그래서 유실을 감수하지 않고 기다립니다." \
  controller.chooseLeader

step "An unclean election" "언클린 리더 선출"
say "Suppose that loose cannot wait." "loose 토픽은 기다릴 수 없는 상황이라고 해 봅시다."
run kafka-configs.sh --bootstrap-server "$TWO" --alter --topic loose --add-config unclean.leader.election.enable=true
await "loose has a leader again" "loose에 다시 리더가 생김" prints 2 leader_of loose
event 100 unclean-leader-elected loose-0
read_all loose
show "missing: $MISSING"
expect "four records written with acks=all are gone" "acks=all로 쓴 레코드 네 개가 사라졌습니다" "$MISSING" is "$(xargs <second.txt)"
run "seq -f new-%g 4 | kafka-console-producer.sh --bootstrap-server $TWO --topic loose --sync"

step "The old leader returns" "예전 리더가 돌아오면"
run "LC_ALL=C grep -a -o -E '(order|new)-[0-9]' node-1/data/loose-0/$LOG | xargs"
expect "the lost records are still on its disk" "사라진 레코드가 그 디스크에는 아직 있습니다" "$OUT" has order-9
predict "Both logs end at offset 9, with different records from offset 5 on. What does broker 1 do with its own?" \
  "두 로그 모두 오프셋 9에서 끝나지만 오프셋 5부터는 내용이 다릅니다. 브로커 1은 자기 레코드를 어떻게 할까요?"
start 1
await "broker 1 is in the ISR of loose" "브로커 1이 loose 토픽의 ISR에 돌아옴" "isr_of loose | grep 1"
run "LC_ALL=C grep -a -o -E '(order|new)-[0-9]' node-1/data/loose-0/$LOG | xargs"
expect "it has cut them off, and copied the new leader's" "자기 레코드를 잘라내고 새 리더의 레코드를 복제했습니다" \
  "$OUT" is "$(xargs <first.txt) new-1 new-2 new-3 new-4"
run tail -n +3 node-2/data/loose-0/leader-epoch-checkpoint
expect "the new leader's epoch began at offset 5" "새 리더의 에포크는 오프셋 5에서 시작했습니다" "$(echo "$OUT" | tail -n 1)" matches ' 5$'
event 1 log-truncated loose-0
why "Lengths cannot show where two logs part, but epochs can. Each line above is a leader epoch and its first
  offset. The leader tells a follower where the follower's last epoch ended, and the follower truncates there." \
  "길이로는 두 로그가 갈라진 곳을 알 수 없지만 에포크로는 알 수 있습니다. 위의 각 줄은 리더 에포크와 그 시작
  오프셋입니다. 리더는 팔로워의 마지막 에포크가 어디서 끝났는지 알려 주고, 팔로워는 거기까지 잘라냅니다." \
  logs.Epochs.EndOf replication.replica.truncate
if glass_only "What was cut off is kept" "잘라낸 레코드의 보관"; then
  run "cp node-1/data/loose-0/*.truncated 00000000000000000005.log"
  run "kafka-dump-log.sh --files 00000000000000000005.log --print-data-log 2>/dev/null | grep -o 'order-[0-9]' | xargs"
  expect "this broker has kept the four in a file, which Kafka does not" "카프카와 달리 이 브로커는 네 개를 파일에 보관해 두었습니다" \
    "$OUT" is "$(xargs <second.txt)"
fi

step "And the topic that waited?" "기다린 토픽은 어떻게 되었을까요?"
belief "The last member of the ISR has every committed record." "ISR에 마지막까지 남은 레플리카에는 커밋된 레코드가 모두 있다."
predict "Broker 1 was the last leader of safe, and it is back, with an empty log. Does it lead again?" \
  "safe의 마지막 리더였던 브로커 1이 로그가 빈 채로 재시작되어 있습니다. 다시 리더가 될까요?"
describe "$TWO" safe
expect "safe still has no leader" "safe에는 여전히 리더가 없습니다" "$(column safe Leader)" is none
expect "broker 1 has been struck from the ELR" "브로커 1은 ELR에서 빠졌습니다" "$(column safe Elr)" is 3
event 100 broker-unclean
start 3
await "broker 3 leads safe" "브로커 3이 safe의 리더가 됨" prints 3 leader_of safe
event 100 eligible-leader-elected safe-0
read_all safe
expect "every record that safe acknowledged is there" "safe가 성공으로 답한 레코드는 모두 남아 있습니다" "$RECORDS" is "$(cat first.txt)"
await "broker 1 is in the ISR of safe" "브로커 1이 safe 토픽의 ISR에 돌아옴" "isr_of safe | grep 1"
expect "and broker 1 has copied them back" "브로커 1도 다시 복제해 왔습니다" "$(stored 1 safe)" is "$(xargs <first.txt)"
why "A broker that did not shut down cleanly may have lost its page cache, so the controller stops vouching for it. Before
  Eligible Leader Replicas it would have been elected, and the two good copies would have been cut to match its empty log." \
  "정상 종료하지 않은 브로커는 페이지 캐시를 잃었을 수 있으므로 컨트롤러는 그 로그를 더는 믿지 않습니다. ELR이 없던 때에는
  이 브로커가 리더가 되었고, 온전한 복제본 둘이 그 빈 로그에 맞춰 잘려 나갔습니다." \
  controller.Decision.distrust controller.chooseLeader

step "When nobody is eligible" "자격을 갖춘 레플리카가 없으면"
predict "With a minimum of 1, broker 1 was the whole ELR of plain. Brokers 2 and 3 had its five records, and broker 1 has lost them.
  How many are there now?" \
  "최소 크기가 1인 plain의 ELR에는 브로커 1뿐이었습니다. 레코드 다섯 개는 브로커 2와 3에도 있었고, 브로커 1은 모두 잃었습니다.
  지금은 몇 개가 남아 있을까요?"
await "all three replicas of plain are in sync" "plain의 레플리카 셋이 모두 ISR에 돌아옴" "isr_of plain | grep -x .,.,."
LEADER=$(leader_of plain)
show "$(for ID in 1 2 3; do echo "node-$ID: [$(stored $ID plain)]"; done; echo "Leader: $LEADER")"
expect "whoever was elected, its log is now everybody's" "누가 선출되었든 모든 레플리카가 그 로그를 따릅니다" \
  "$(for ID in 1 2 3; do stored $ID plain; done | uniq)" is "$(stored "$LEADER" plain)"
if glass_only "The best log is elected" "가장 앞선 로그의 선출"; then
  event 100 best-log-elected plain-0
  expect "all five are there" "다섯 개가 모두 남아 있습니다" "$(stored 1 plain)" is "$(xargs <first.txt)"
fi
why "Here the two brokers differ. Apache Kafka falls back on the last leader, whatever it has left, and all five are lost.
  This broker waits for every replica, asks each where its log ends, and elects the best." \
  "여기서 두 브로커의 동작이 갈립니다. 카프카는 로그에 무엇이 남았든 마지막 리더를 다시 뽑으므로 다섯 개를 모두 잃습니다.
  이 브로커는 모든 레플리카를 기다려 각자의 로그가 어디서 끝나는지 묻고, 가장 앞선 것을 뽑습니다." \
  controller.Decision.electByLogs
say "What keeps a record on both: three replicas, min.insync.replicas=2, acks=all and no unclean elections.
  The price was a refused write and a wait." \
  "어느 브로커에서든 레코드를 지키는 조합은 레플리카 셋, min.insync.replicas=2, acks=all, 언클린 리더 선출 끄기입니다.
  그 대가는 거부된 쓰기와 기다린 시간이었습니다."

finish
