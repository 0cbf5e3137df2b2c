#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "The broker said yes. Can the record still be lost?" \
  "브로커가 받았다고 답한 레코드도 유실될 수 있을까요?"

step "Three brokers, three topics" "브로커 셋, 토픽 셋"
say "The controller is a process of its own, so it outlives the brokers that we kill. It gives up on a silent
  broker after the usual 9 s. Its one setting has Apache Kafka look for unclean elections every second, not every five minutes." \
  "브로커를 여러 대 종료해도 살아 있도록 컨트롤러는 별도 프로세스로 띄웁니다. 브로커 세션은 기본값인 9초입니다.
  컨트롤러에 준 설정은 Apache Kafka가 언클린 리더 선출이 필요한지 살피는 주기를 5분에서 1초로 줄입니다."
controllers 100 unclean.leader.election.interval.ms=1000
brokers 1 2 3 broker.heartbeat.interval.ms=500
start 100 1 2 3
ONE=$(address 1) TWO=$(address 2)
LOG=00000000000000000000.log
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic fast --replica-assignment 1:2:3
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic loose --replica-assignment 1:2:3
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic safe --replica-assignment 1:2:3 --config min.insync.replicas=2
await "every broker knows the topics" "모든 브로커가 토픽을 알게 됨" prints 1 leader_of safe
run "seq -f order-%g 1 5 > first.txt; seq -f order-%g 6 9 > second.txt"

both() { echo "$("$1" loose) $("$1" safe)"; }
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
for TOPIC in fast loose safe; do
  await "broker 1 is in the ISR of $TOPIC" "브로커 1이 $TOPIC 토픽의 ISR에 돌아옴" "isr_of $TOPIC | grep 1"
done
run kafka-leader-election.sh --bootstrap-server "$ONE" --election-type preferred --all-topic-partitions
await "broker 1 leads" "브로커 1이 리더가 됨" prints "1 1" both leader_of

step "acks=all: all of whom?" "acks=all: 누구까지가 all일까요?"
run "kafka-console-producer.sh --bootstrap-server $ONE --topic loose --sync --command-property acks=all < first.txt"
run "kafka-console-producer.sh --bootstrap-server $ONE --topic safe --sync --command-property acks=all < first.txt"
stop 2 3
await "broker 1 is alone in the ISR" "ISR에 브로커 1만 남음" prints "1 1" both isr_of
belief "With acks=all, an acknowledged record is on every replica." "acks=all이면 응답을 받은 레코드는 모든 레플리카에 있다."
predict "Two of the three replicas are down. Which of the two topics takes a write with acks=all?" \
  "레플리카 셋 중 둘이 내려갔습니다. 두 토픽 중 어느 쪽이 acks=all 쓰기를 받아 줄까요?"
try "kafka-console-producer.sh --bootstrap-server $ONE --topic loose --sync --command-property acks=all < second.txt"
expect "loose says yes, with a single copy" "loose는 복사본이 하나뿐인데도 받아 줍니다" "$STATUS" is 0
try "kafka-console-producer.sh --bootstrap-server $ONE --topic safe --sync --command-property acks=all < second.txt 2>&1 | grep -m 1 NotEnoughReplicasException"
expect "safe refuses" "safe는 거부합니다" "$OUT" has NotEnoughReplicasException
expect "and has stored none of it" "거부한 레코드는 저장하지도 않았습니다" "$(grep -c order-6 node-1/data/safe-0/$LOG)" is 0
why "All means all of the ISR, and that may be the leader alone. min.insync.replicas sets a floor under it:
  the producer gets an error that it can act on, in place of a promise that rests on one disk." \
  "all은 ISR 전체라는 뜻이고, ISR에는 리더 하나만 남을 수도 있습니다. min.insync.replicas가 그 하한을 정합니다.
  프로듀서는 디스크 하나에 달린 약속 대신, 대처할 수 있는 오류를 받습니다." \
  replication.replica.admitWrite

step "The whole ISR is gone" "ISR이 모두 사라지면"
predict "Broker 1 dies, and brokers 2 and 3 come back. Does one of them take over?" \
  "브로커 1이 죽고 브로커 2와 3이 돌아옵니다. 둘 중 하나가 리더를 이어받을까요?"
crash 1
start 2 3
await "the session of broker 1 ends" "브로커 1의 세션이 만료됨" "leader_of loose | grep -v '[1?]'"
run kafka-topics.sh --bootstrap-server "$TWO" --describe --unavailable-partitions
expect "all three topics are offline, with two live replicas each" "살아 있는 레플리카가 둘씩 있어도 세 토픽 모두 오프라인입니다" \
  "$(echo "$OUT" | grep -c 'Leader: none')" is 3
event 100 partition-offline loose-0
why "Outside the ISR a replica may lack committed records, and the controller cannot tell which. It would rather wait than lose them." \
  "ISR 밖의 레플리카에는 커밋된 레코드가 빠져 있을 수 있고, 컨트롤러는 무엇이 빠졌는지 알 수 없습니다. 그래서 잃느니 기다립니다." \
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
run "grep -a -o -E '(order|new)-[0-9]' node-1/data/loose-0/$LOG | xargs"
expect "the lost records are still on its disk" "사라진 레코드가 그 디스크에는 아직 있습니다" "$OUT" has order-9
predict "Both logs end at offset 9, with different records from offset 5 on. What does broker 1 do with its own?" \
  "두 로그 모두 오프셋 9에서 끝나지만 오프셋 5부터는 내용이 다릅니다. 브로커 1은 자기 레코드를 어떻게 할까요?"
start 1
await "broker 1 is in the ISR of loose" "브로커 1이 loose 토픽의 ISR에 돌아옴" "isr_of loose | grep 1"
run "grep -a -o -E '(order|new)-[0-9]' node-1/data/loose-0/$LOG | xargs"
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

step "And the topic that waited?" "기다린 토픽은 어떻게 되었을까요?"
await "safe has its leader back" "safe에 리더가 돌아옴" prints 1 leader_of safe
read_all safe
expect "every record that safe acknowledged is there" "safe가 성공으로 답한 레코드는 모두 남아 있습니다" "$RECORDS" is "$(cat first.txt)"
say "Three replicas, min.insync.replicas=2, acks=all and no unclean elections: the price was a refused write and a wait." \
  "레플리카 셋, min.insync.replicas=2, acks=all, 언클린 리더 선출 끄기. 그 대가는 거부된 쓰기와 기다린 시간이었습니다."

finish
