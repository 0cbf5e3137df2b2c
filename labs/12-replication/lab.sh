#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Three copies: who keeps up, and who takes over?" \
  "복제본이 셋일 때, 동기화는 어떻게 되고 리더는 누가 이어받을까요?"

step "Four brokers and a controller" "브로커 넷과 컨트롤러 하나"
say "A follower may lag for 5 s here, not the usual 30 s. That is shorter than the broker's session
  with the controller, so we can watch the two limits act one at a time." \
  "팔로워가 뒤처져도 되는 시간을 기본값 30초에서 5초로 줄였습니다. 브로커와 컨트롤러 사이의 세션보다
  짧으므로, 두 제한이 작동하는 모습을 하나씩 볼 수 있습니다."
controllers 100 broker.session.timeout.ms=10000
brokers 1 2 3 4 replica.lag.time.max.ms=5000 broker.heartbeat.interval.ms=500
start 100 1 2 3 4
ONE=$(address 1)
LOG=data/orders-0/00000000000000000000.log

# column NAME reads one column of the description in $OUT.
column() { echo "$OUT" | sed -n "s/.*Partition: 0.*$1: \([0-9,]*\).*/\1/p"; }
copies_of() { LC_ALL=C grep -l "$1" node-?/"$LOG" | cut -c 6 | paste -s -d , -; }

step "One partition on three brokers" "브로커 셋에 놓인 파티션 하나"
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic orders --replica-assignment 3:2:1
await "every broker knows the topic" "모든 브로커가 토픽을 알게 됨" prints 3 leader_of orders
run kafka-topics.sh --bootstrap-server "$ONE" --describe --topic orders
expect "the first replica leads, and all three are in sync" "첫 번째 레플리카가 리더이고, 셋 모두 ISR에 있습니다" \
  "$(column Leader) $(column Isr)" is "3 3,2,1"

step "Followers fetch" "복제는 팔로워의 Fetch로 이루어집니다"
say "A producer and a consumer stay connected for the rest of the lab, as if in two other terminals." \
  "프로듀서와 컨슈머는 다른 터미널에 띄워 둔 것처럼 실습이 끝날 때까지 연결해 둡니다."
run "seq -f order-%g 3 > input.txt"
spawn writer "tail -f input.txt | kafka-console-producer.sh --bootstrap-server $ONE --topic orders --command-property acks=1"
spawn reader kafka-console-consumer.sh --bootstrap-server "$ONE" --topic orders --partition 0 --offset earliest
await "the consumer has three records" "컨슈머가 레코드 세 개를 받음" logged reader '^order-' 3
news reader '^order-'
predict "The producer wrote to broker 3 only. Does the leader push records to the followers, or do they come for them?" \
  "프로듀서는 브로커 3에만 썼습니다. 리더가 팔로워에게 보내 줄까요, 팔로워가 가지러 올까요?"
say "Among the threads of broker 2, which glass jstack lists (or jstack, for Apache Kafka), is this one:" \
  "브로커 2의 스레드 목록에는 다음 스레드가 있습니다. 목록은 glass jstack으로, 아파치 카프카라면 jstack으로 봅니다."
FETCHERS=$(eval "$(jstack_of 2)" | grep -o '^"ReplicaFetcherThread[^"]*"')
show "$FETCHERS"
expect "broker 2 has one thread that fetches from broker 3" "브로커 2에는 브로커 3에서 가져오는 스레드가 하나 있습니다" \
  "$FETCHERS" is '"ReplicaFetcherThread-0-3"'
run "cksum node-?/$LOG"
expect "three logs hold the same bytes" "세 로그의 바이트가 똑같습니다" \
  "$(echo "$OUT" | cut -d ' ' -f 1,2 | uniq -c | awk '{ print $1 }')" is 3
why "A follower sends the same Fetch as a consumer, on num.replica.fetchers threads for each leader, and
  stores the batches unchanged. The offset that it asks for tells the leader how much it already has." \
  "팔로워는 리더마다 num.replica.fetchers개의 스레드로 컨슈머와 똑같은 Fetch를 보내고, 받은 배치를 그대로
  저장합니다. 리더는 팔로워가 요청한 오프셋을 보고 어디까지 복제되었는지 압니다." \
  replication.fetcher.fetchOnce logs.Log.AppendAsFollower

step "Freeze a follower" "팔로워 멈춰 세우기"
predict "Broker 2 stops, as in a long GC pause. The leader and broker 1 both get the next record. May the consumer read it?" \
  "긴 GC에 걸린 것처럼 브로커 2가 멈춥니다. 다음 레코드는 리더와 브로커 1에 저장됩니다. 컨슈머는 이 레코드를 읽을 수 있을까요?"
hurry
freeze 2
run "echo order-4 >> input.txt"
await "brokers 1 and 3 have order-4" "브로커 1과 3에 order-4 저장됨" prints 1,3 copies_of order-4
expect "the consumer has not been given it" "컨슈머는 아직 받지 못했습니다" "$(cat reader.log)" lacks order-4
expect "broker 2 is still in the ISR" "브로커 2는 아직 ISR에 있습니다" "$(isr_of orders)" has 2
await "the consumer gets order-4" "컨슈머가 order-4를 받음" logged reader '^order-4'
news reader '^order-'
await "every broker knows the new ISR" "모든 브로커가 새 ISR을 알게 됨" "isr_of orders | grep -E '^(3,1|1,3)$'"
show "Isr: $(isr_of orders)"
expect "it came only once broker 2 had left the ISR" "브로커 2가 ISR에서 빠진 뒤에야 도착했습니다" "$(isr_of orders)" lacks 2
event 3 isr-shrinking
why "Consumers read only below the high watermark, the offset that every member of the ISR has reached.
  One slow member holds it back until replica.lag.time.max.ms is over and the leader has it removed." \
  "컨슈머는 ISR의 모든 멤버가 도달한 오프셋, 곧 하이 워터마크 아래만 읽습니다. 느린 멤버가 하나라도 있으면
  replica.lag.time.max.ms가 지나 리더가 그 멤버를 빼낼 때까지 하이 워터마크도 멈춰 있습니다." \
  replication.replica.advanceHighWatermark replication.replica.maybeShrinkISR

step "Thaw it" "다시 움직이게 하기"
thaw 2
await "broker 2 is back in the ISR" "브로커 2가 ISR에 돌아옴" "isr_of orders | grep 2"
run kafka-topics.sh --bootstrap-server "$ONE" --describe --topic orders
expect "it has caught up" "밀린 레코드를 따라잡았습니다" "$(copies_of order-4)" is 1,2,3
expect "the ISR has three members again" "ISR의 멤버가 다시 셋입니다" "$(column Isr | tr , '\n' | sort | xargs)" is "1 2 3"

step "Kill the leader" "리더 강제 종료하기"
belief "The first entry of the ISR is the leader." "ISR의 첫 번째 항목이 리더이다."
predict "Replicas is 3,2,1 and the ISR is $(column Isr). When 3 dies, who leads?" \
  "Replicas는 3,2,1이고 ISR은 $(column Isr)입니다. 3이 죽으면 누가 리더가 될까요?"
crash 3
await "its session ends, and there is a new leader" "세션이 만료되고 새 리더가 선출됨" "leader_of orders | grep '[12]'"
run kafka-topics.sh --bootstrap-server "$ONE" --describe --topic orders
expect "broker 2 leads, though the ISR begins with 1" "ISR은 1로 시작하지만 리더는 브로커 2입니다" \
  "$(column Leader) $(column Isr)" is "2 1,2"
event 100 leader-elected orders-0
run "echo order-5 >> input.txt"
await "both clients find the new leader" "두 클라이언트가 새 리더를 찾아감" logged reader '^order-5'
run kafka-console-consumer.sh --bootstrap-server "$ONE" --topic orders --partition 0 --offset earliest --max-messages 5
expect "nothing was lost" "유실된 레코드가 없습니다" "$(echo "$OUT" | grep '^order-')" is "$(seq -f order-%g 5)"
why "Every member of the ISR has every committed record, so any of them will do. The controller takes
  the first one in the order of Replicas. The ISR is a set, and its order means nothing." \
  "ISR의 멤버는 커밋된 레코드를 모두 갖고 있으므로 누가 리더가 되어도 됩니다. 컨트롤러는 그중 Replicas
  순서에서 가장 앞선 것을 고릅니다. ISR은 집합일 뿐이고 순서에는 의미가 없습니다." \
  controller.chooseLeader

step "The idle broker" "놀고 있는 브로커"
predict "Only two copies are left, and broker 4 has nothing to do. Does Kafka make a third copy there?" \
  "복제본은 둘만 남았고 브로커 4는 할 일이 없습니다. 카프카가 거기에 세 번째 복제본을 만들어 줄까요?"
run kafka-topics.sh --bootstrap-server "$ONE" --describe --under-replicated-partitions
expect "the partition still waits for broker 3" "파티션은 여전히 브로커 3을 기다립니다" "$(column Replicas)" is 3,2,1
expect "broker 4 has no copy" "브로커 4에는 복제본이 없습니다" "$(ls node-4/data)" lacks orders
why "Kafka never moves a replica by itself: most brokers come back, and copying a disk is expensive.
  Somebody has to ask for it." \
  "카프카는 레플리카를 스스로 옮기지 않습니다. 멈춘 브로커는 대개 돌아오고, 디스크를 통째로 복사하는 비용은
  크기 때문입니다. 옮기려면 누군가 재할당을 요청해야 합니다." \
  controller.Decision.Reassign
run "echo '{\"version\":1,\"partitions\":[{\"topic\":\"orders\",\"partition\":0,\"replicas\":[2,1,4]}]}' > plan.json"
run kafka-reassign-partitions.sh --bootstrap-server "$ONE" --execute --reassignment-json-file plan.json
await "broker 4 has caught up and taken the place of 3" "브로커 4가 따라잡아 3의 자리를 대신함" prints 2,1,4 replicas_of orders
run kafka-topics.sh --bootstrap-server "$ONE" --describe --under-replicated-partitions
expect "nothing is under-replicated" "복제본이 모자란 파티션이 없습니다" "$OUT" lacks orders
expect "there are three copies again" "복제본이 다시 셋이 되었습니다" "$(copies_of order-5)" is 1,2,4

finish
