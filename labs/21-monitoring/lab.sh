#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Something is wrong: which figure moves?" "장애가 나면 어떤 메트릭이 움직일까요?"

step "A cluster with its metrics on" "메트릭을 켠 클러스터"
say "Three brokers on racks a, b and c, and two controllers. A follower may lag for 5 s here, not the usual 30 s.
  Each node serves its figures at its metrics.address. Apache Kafka has no such setting: it keeps them in JMX, and
  the lab gives it a small exporter that serves them there." \
  "랙 a, b, c에 브로커가 하나씩 있고 컨트롤러는 둘입니다. 팔로워가 뒤처져도 되는 시간은 기본값 30초에서 5초로 줄였습니다.
  각 노드는 metrics.address에서 메트릭을 제공합니다. 아파치 카프카에는 이 설정이 없고 메트릭을 JMX로 제공하므로,
  실습이 작은 exporter를 붙여 같은 주소에서 읽을 수 있게 합니다."
controllers 100 101 broker.session.timeout.ms=10000
brokers 1 2 3 replica.lag.time.max.ms=5000 broker.heartbeat.interval.ms=500 num.io.threads=2 offsets.topic.num.partitions=1 \
  replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector
M1=127.0.0.1:$(free_port 9404) M2=127.0.0.1:$(free_port 9404) M3=127.0.0.1:$(free_port 9404)
M100=127.0.0.1:$(free_port 9404) M101=127.0.0.1:$(free_port 9404)
configure 1 "metrics.address=$M1" broker.rack=a
configure 2 "metrics.address=$M2" broker.rack=b
configure 3 "metrics.address=$M3" broker.rack=c
configure 100 "metrics.address=$M100"
configure 101 "metrics.address=$M101"
start 100 101 1 2 3
ONE=$(address 1)

# total adds up the samples on its input, as a whole number. figure ADDRESSES WORD... scrapes them first.
total() { awk '/kafka_/ { sum += $NF } END { printf "%.0f\n", sum }'; }
figure() { glass metrics "$@" | total; }
# shown NAME is the total of one metric in $OUT.
shown() { echo "$OUT" | grep -i "_$1[ {]" | total; }
# reaches NUMBER ADDRESSES WORD... is a condition.
reaches() { glass metrics "${@:2}" && [ "$(figure "${@:2}")" -ge "$1" ]; }

run kafka-topics.sh --bootstrap-server "$ONE" --create --topic orders --replica-assignment 1:2:3 --config min.insync.replicas=2
await "every broker knows the topic" "모든 브로커가 토픽을 알게 됨" prints 1 leader_of orders
run "seq -f order-%g 10 > input.txt"
spawn writer "tail -f input.txt | kafka-console-producer.sh --bootstrap-server $ONE --topic orders \
--command-property acks=all --command-property request.timeout.ms=30000"
await "the last replica has ten records" "마지막 레플리카까지 레코드 10개 저장됨" reaches 10 "$M3" LogEndOffset topic=orders
run glass metrics "$M1" MessagesIn_total LogEndOffset topic=orders
expect "the leader has counted ten records" "리더가 레코드 10개를 세었습니다" "$(shown MessagesIn_total)" is 10
run glass metrics "$M1,$M2,$M3" UnderReplicatedPartitions
expect "no partition lacks a replica" "레플리카가 모자란 파티션이 없습니다" "$(shown UnderReplicatedPartitions)" is 0

step "A slow follower" "느린 팔로워"
predict "Broker 3 stalls, and the next write takes seconds. Is that time spent in the queue, on a handler, or somewhere else?" \
  "브로커 3이 멈추면 다음 쓰기에 몇 초가 걸립니다. 그 시간은 큐, 핸들러, 그 밖의 곳 중 어디에서 흐를까요?"
hurry
PRODUCES=$(figure "$M1" TotalTimeMs_count request=Produce)
freeze 3
run "echo order-11 >> input.txt"
await "the leader stops waiting for broker 3" "리더가 브로커 3을 그만 기다림" reaches 1 "$M1" UnderReplicatedPartitions
await "the write is acknowledged" "쓰기가 응답을 받음" reaches $((PRODUCES + 1)) "$M1" TotalTimeMs_count request=Produce
run glass metrics "$M1" TotalTimeMs RequestQueueTimeMs LocalTimeMs RemoteTimeMs request=Produce quantile=0.999
expect "the slowest Produce was parked for over a second" "가장 느린 Produce는 퍼거토리에서 1초 넘게 기다렸습니다" "$(shown RemoteTimeMs)" above 1000
expect "that is more than half of its time" "전체 시간의 절반이 넘습니다" $((2 * $(shown RemoteTimeMs))) above "$(shown TotalTimeMs)"
why "RemoteTimeMs is the wait for others. With acks=all, a Produce is parked until every member of the ISR has its batch.
  The figure is the leader's, and the fault is the follower's." \
  "RemoteTimeMs는 다른 곳을 기다린 시간입니다. acks=all인 Produce는 ISR의 모든 멤버가 배치를 받을 때까지 퍼거토리에서
  기다립니다. 값이 커진 곳은 리더지만 원인은 팔로워에 있습니다." \
  threads.RequestQueue.Sent replication.Manager.AwaitAcks

step "One replica short, then two" "레플리카가 하나, 그리고 둘 빠지면"
HEALTH=(UnderReplicatedPartitions UnderMinIsrPartitionCount)
run glass metrics "$M1,$M2" "${HEALTH[@]}"
expect "the leader counts one under-replicated partition, and the follower none" "리더는 복제가 부족한 파티션 1개를 보고하고, 팔로워는 0개입니다" \
  "$(figure "$M1" UnderReplicatedPartitions) $(figure "$M2" UnderReplicatedPartitions)" is "1 0"
expect "two in sync are still enough" "ISR에 둘이 있으면 아직 충분합니다" "$(shown UnderMinIsrPartitionCount)" is 0
predict "Now broker 2 stops too. Does UnderReplicatedPartitions go to 2?" "이제 브로커 2도 종료합니다. UnderReplicatedPartitions는 2가 될까요?"
stop 2
await "the leader is alone in the ISR" "ISR에 리더만 남음" reaches 1 "$M1" UnderMinIsrPartitionCount
run "echo order-12 >> input.txt"
await "the write is refused" "쓰기가 거부됨" reaches 1 "$M1" Errors_total error=NOT_ENOUGH_REPLICAS
run glass metrics "$M1" "${HEALTH[@]}"
expect "it stays at 1, and the other figure has moved" "그대로 1이고, 다른 메트릭이 움직였습니다" \
  "$(shown UnderReplicatedPartitions) $(shown UnderMinIsrPartitionCount)" is "1 1"
run glass metrics "$M1" Errors_total request=Produce
why "Both count partitions, and only the leader counts. Under-replicated means that a spare copy is gone.
  Under the minimum ISR means that producers with acks=all are being refused." \
  "둘 다 파티션의 수이고, 리더만 셉니다. UnderReplicated는 여분의 복제본이 줄었다는 뜻이고, UnderMinIsr는
  acks=all인 프로듀서의 쓰기가 거부되고 있다는 뜻입니다." \
  replication.Partition.health

step "No leader at all" "리더가 없어지면"
predict "The leader stops, and broker 3 wakes up, too far behind to lead. What does UnderReplicatedPartitions say now?" \
  "리더가 종료되고 브로커 3이 깨어납니다. 3은 뒤처져 있어 리더가 될 수 없습니다. 이제 UnderReplicatedPartitions는 얼마일까요?"
stop 1
thaw 3
await "a controller sees the partition offline" "컨트롤러가 오프라인 파티션을 확인함" reaches 1 "$M100,$M101" OfflinePartitionsCount
run glass metrics "$M3" "${HEALTH[@]}"
expect "the one broker that is up reports nothing wrong" "하나 남은 브로커는 아무 이상도 보고하지 않습니다" "$(echo "$OUT" | total)" is 0
await "one controller is active" "액티브 컨트롤러가 하나임" prints 1 figure "$M100,$M101" ActiveControllerCount
ACTIVE=$M100 STANDBY=101
if [ "$(figure "$M101" ActiveControllerCount)" = 1 ]; then ACTIVE=$M101 STANDBY=100; fi
run glass metrics "$ACTIVE" ActiveControllerCount OfflinePartitionsCount
expect "the controller knows" "컨트롤러는 알고 있습니다" "$(shown OfflinePartitionsCount)" is 1
why "A partition with no leader has nobody to count it as under-replicated. Only a controller's figure shows it,
  so scrape the controllers too." \
  "리더가 없는 파티션은 복제가 부족하다고 세어 줄 브로커도 없습니다. 컨트롤러의 메트릭에만 나타나므로 컨트롤러도
  스크레이프해야 합니다." \
  controller.Controller.Metrics

step "No quorum" "쿼럼이 깨지면"
predict "The standby controller dies, and the active one keeps running. Is it still active?" \
  "스탠바이 컨트롤러가 죽고, 액티브 컨트롤러는 계속 실행 중입니다. 여전히 액티브일까요?"
crash "$STANDBY"
await "it notices that it is alone" "혼자 남은 것을 알아차림" "glass metrics $ACTIVE ActiveControllerCount | grep ' 0$'"
run glass metrics "$ACTIVE" ActiveControllerCount
expect "its process answers, and it is not active" "프로세스는 응답하지만 액티브가 아닙니다" "$OUT" matches 'activecontrollercount 0$'
why "A controller needs a majority, and of two voters that is both. Over all controllers this figure must add up to 1.
  At 0, no leader is elected and no topic is created." \
  "컨트롤러에는 과반수가 필요하고, 투표자가 둘이면 둘 다 있어야 과반수입니다. 이 메트릭은 모든 컨트롤러의 합이 1이어야 합니다.
  0이면 리더 선출도 토픽 생성도 되지 않습니다." \
  controller.Controller.serve
start "$STANDBY" 1 2
await "all three are in sync again" "셋 모두 ISR에 돌아옴" "isr_of orders | grep '.,.,.'"

step "Too few handlers" "핸들러가 모자라면"
say "The handlers' idle time is a counter, in nanoseconds. Two readings and the time between them give the share." \
  "핸들러의 유휴 시간은 나노초 단위의 카운터입니다. 두 번 읽은 값의 차이를 그 사이의 시간으로 나누면 유휴 비율이 됩니다."
idle_percent() {
  local idle began
  idle=$(figure "$M2" BrokerRequestHandlerAvgIdlePercent_count) began=$(now)
  sleep 2 # the time that is measured
  idle=$((($(figure "$M2" BrokerRequestHandlerAvgIdlePercent_count) - idle) / 10000 / ($(now) - began)))
  echo $((idle > 100 ? 100 : idle))
}
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic zipped --replica-assignment 2 --config compression.type=gzip \
  --config compression.gzip.level=9
run kafka-configs.sh --bootstrap-server "$ONE" --alter --entity-type brokers --entity-name 2 --add-config num.io.threads=1
AT_REST=$(idle_percent)
show "idle: $AT_REST%"
predict "Three producers now keep broker 2's one handler compressing. Which part of a Produce's time grows most?" \
  "프로듀서 셋이 브로커 2의 하나뿐인 핸들러에 계속 압축할 일을 보냅니다. Produce의 시간 중 어느 부분이 가장 많이 늘까요?"
hurry
for NAME in load-a load-b load-c; do
  spawn $NAME glass producer-perf-test --bootstrap-server "$ONE" --topic zipped --num-records 200000 --record-size 1000 \
    --throughput -1 --command-property acks=1 batch.size=900000
done
await "all three are writing" "셋 모두 쓰기 시작함" reaches 15 "$M2" TotalTimeMs_count request=Produce
LOADED=$(idle_percent)
crash load-a load-b load-c
show "idle: $LOADED%"
run glass metrics "$M2" RequestQueueTimeMs LocalTimeMs RemoteTimeMs request=Produce quantile=0.75
expect "the idle share has fallen" "유휴 비율이 떨어졌습니다" "$LOADED" below "$AT_REST"
expect "this time they waited in the queue, and not for others" "이번에는 다른 곳이 아니라 큐에서 기다렸습니다" \
  "$(shown RequestQueueTimeMs)" above "$(shown RemoteTimeMs)"
why "Each request waits for those ahead of it, so the queue time grows with the number of clients. If the machine has CPU
  to spare, raise num.io.threads, which needs no restart." \
  "요청은 앞선 요청이 끝나기를 기다리므로 클라이언트가 많을수록 큐 대기 시간이 늘어납니다. CPU에 여유가 있다면
  num.io.threads를 늘리세요. 재시작은 필요 없습니다." \
  threads.Idleness threads.RequestQueue.Put

step "A stuck consumer" "멈춘 컨슈머"
belief "The broker reports consumer lag." "컨슈머 랙은 브로커가 알려 준다."
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic invoices --replica-assignment 1:2:3
await "every broker knows the topic" "모든 브로커가 토픽을 알게 됨" prints 1 leader_of invoices
run "seq 10 | kafka-console-producer.sh --bootstrap-server $ONE --topic invoices"
use_worker
spawn billing "${WORKER[@]}" --bootstrap-server "$ONE" --topic invoices --group billing --commit sync \
  --command-property auto.offset.reset=earliest
await "the group has committed offset 10" "그룹이 오프셋 10을 커밋함" \
  "glass consumer-groups --bootstrap-server $ONE --describe --group billing | grep -E 'invoices +0 +10 '"
hurry
freeze billing
run "seq 11 50 | kafka-console-producer.sh --bootstrap-server $ONE --topic invoices"
run kafka-consumer-groups.sh --bootstrap-server "$ONE" --describe --group billing
expect "the group is 40 records behind" "그룹이 레코드 40개만큼 뒤처졌습니다" "$OUT" matches 'invoices +0 +10 +50 +40 '
predict "Every broker has a metric called MaxLag. Does one of them say 40?" "브로커마다 MaxLag라는 메트릭이 있습니다. 그중 하나는 40일까요?"
run glass metrics "$M1,$M2,$M3" MaxLag clientId=Replica
expect "it is 0 everywhere: that is the followers' lag" "모두 0입니다. 이 값은 팔로워가 뒤처진 정도입니다" "$(shown MaxLag)" is 0
expect "none of Kafka's metrics so much as names the group" "카프카의 메트릭에는 그룹 이름조차 나오지 않습니다" \
  "$(glass metrics "$M1,$M2,$M3" | grep -v kafka_consumergroup_ | grep -c billing)" is 0
if glass_only "Lag under kafka_exporter's name" "kafka_exporter의 이름으로 제공하는 컨슈머 랙"; then
  run glass metrics "$M1,$M2,$M3" kafka_consumergroup_lag
  expect "this broker does the subtraction for you" "이 브로커는 뺄셈을 대신 해 줍니다" "$(shown consumergroup_lag)" is 40
fi
crash billing
why "The commit is with the group's coordinator, and the end of the log with the partition's leader. Someone has to ask
  both and subtract. Beside Apache Kafka, people run a program for that, such as kafka_exporter." \
  "커밋된 오프셋은 그룹 코디네이터에, 로그의 끝은 파티션 리더에 있습니다. 누군가 양쪽에 물어 뺄셈을 해야 합니다.
  아파치 카프카에서는 kafka_exporter 같은 프로그램을 따로 실행합니다." \
  groups.Coordinator.Committed

step "Read from the nearest copy" "가까운 레플리카에서 읽기"
predict "Broker 1, on rack a, leads invoices. A consumer says that it is on rack c. Whose BytesOut grows?" \
  "invoices의 리더는 랙 a의 브로커 1입니다. 컨슈머가 자신은 랙 c에 있다고 알립니다. 어느 브로커의 BytesOut이 늘어날까요?"
SENT=(BytesOut_total topic=invoices)
BEFORE=$(figure "$M1" "${SENT[@]}")
run "kafka-console-consumer.sh --bootstrap-server $ONE --topic invoices --partition 0 --offset earliest --max-messages 50 \
--command-property client.rack=c > /dev/null"
run glass metrics "$M3" "${SENT[@]}"
expect "the follower on rack c sent the records" "랙 c의 팔로워가 레코드를 보냈습니다" "$(shown BytesOut_total)" above 0
expect "the leader sent none" "리더는 보내지 않았습니다" "$(figure "$M1" "${SENT[@]}")" is "$BEFORE"
event 1 read-replica-selected
why "With replica.selector.class set, the leader answers the first Fetch with no records, and names an in-sync replica
  on the consumer's rack." \
  "replica.selector.class를 설정하면 리더는 첫 Fetch에 레코드 없이 응답하면서, 컨슈머와 같은 랙에 있는 ISR 멤버를 알려 줍니다." \
  replication.replica.selectReplica

step "Move a partition, gently" "파티션을 천천히 옮기기"
run kafka-topics.sh --bootstrap-server "$ONE" --create --topic archive --replica-assignment 1
run kafka-producer-perf-test.sh --bootstrap-server "$ONE" --topic archive --num-records 8000 --record-size 1000 --throughput -1
run "echo '{\"version\":1,\"partitions\":[{\"topic\":\"archive\",\"partition\":0,\"replicas\":[3]}]}' > plan.json"
MOVE=(kafka-reassign-partitions.sh --bootstrap-server "$ONE" --reassignment-json-file plan.json)
predict "These 8 MB move to broker 3 at 10 kB a second. Is the partition under-replicated meanwhile?" \
  "이 8MB를 초당 10kB로 브로커 3에 옮깁니다. 그동안 이 파티션은 복제가 부족한 것으로 집계될까요?"
run "${MOVE[@]}" --execute --throttle 10000
await "broker 3 has begun to copy" "브로커 3이 복제를 시작함" reaches 1 "$M3" log_Size topic=archive
run glass metrics "$M1" ReassigningPartitions UnderReplicatedPartitions
expect "it is being moved, and lacks no replica" "재할당 중이지만 모자란 레플리카는 없습니다" \
  "$(shown ReassigningPartitions) $(shown UnderReplicatedPartitions)" is "1 0"
run glass metrics "$M1,$M3" log_Size topic=archive
expect "the copy is held back" "복제 속도가 제한되고 있습니다" "$(figure "$M3" log_Size topic=archive)" below 8000000
run "${MOVE[@]}" --execute --additional --throttle 100000000
await "with a higher rate, the move ends" "한도를 올리자 재할당이 끝남" prints 3 replicas_of archive
run "${MOVE[@]}" --verify
expect "--verify also takes the throttle off" "--verify는 스로틀도 해제합니다" "$OUT" has "Clearing broker-level throttles"
why "A throttle holds back only replicas outside the ISR, so producers keep their speed. It stays until --verify removes it." \
  "스로틀은 ISR 밖의 레플리카에만 적용되므로 프로듀서는 느려지지 않습니다. 그리고 --verify로 해제할 때까지 남아 있습니다." \
  replication.replica.leaderThrottles

finish
