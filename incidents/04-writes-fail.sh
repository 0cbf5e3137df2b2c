# shellcheck shell=bash
title "Two of three brokers are up, and writes fail" "브로커 세 대 중 두 대가 살아 있는데 쓰기가 실패합니다"
draw DEAD 1 3
draw EARLIER 30 70
ALIVE=$((DEAD % 3 + 1)),$(((DEAD + 1) % 3 + 1))

set_up() {
  controllers 100
  brokers 1 2 3 offsets.topic.replication.factor=2 offsets.topic.num.partitions=1
  start 100 1 2 3
  create "$TOPIC" --replica-assignment 1:2,2:3,3:1 --config min.insync.replicas=2
  earlier "$EARLIER"
  stop "$DEAD"
  rm -r "node-$DEAD"
  await "the brokers know" "ISR 축소됨" prints $((DEAD % 3 + 1)) isr_of "$TOPIC" $((DEAD - 1))
  for _ in $(seq 24); do place 1; done # one for each customer, so every partition gets some
  producer app.key=customer retries=1
  await "a send has failed" "전송 실패" logged "$PRODUCER" ' failed '
}

report() {
  colleague "The machine of broker $DEAD died last night, and its replacement comes next week. We run three brokers so that this would not matter.
    But most orders from $PRODUCER to $TOPIC now fail, while a few go through." \
    "어젯밤에 ${DEAD}번 브로커의 장비가 고장 났고, 새 장비는 다음 주에 옵니다. 이럴 때를 대비해 브로커를 세 대 운영해 왔습니다.
    그런데 $PRODUCER 서비스가 $TOPIC 토픽에 보내는 주문이 대부분 실패하고 일부만 성공합니다."
  goal "Every order gets through, and none is lost. The rule stays: no order is acknowledged until two brokers have it." \
    "모든 주문이 저장되고 유실은 없어야 합니다. 브로커 두 대에 저장된 주문에만 성공으로 응답한다는 원칙도 지켜야 합니다."
}

rule_stands() {
  local minimum
  minimum=$(effective "$TOPIC" min.insync.replicas)
  if [ -z "$minimum" ]; then
    words "The topic $TOPIC cannot be described." "$TOPIC 토픽을 조회할 수 없습니다."
    return "$NOT_YET"
  fi
  case $(setting "$PRODUCER" acks) in
    '' | all | -1) [ "$minimum" -lt 2 ] || return 0 ;;
  esac
  words "As things are, one broker alone can acknowledge an order." "지금 설정으로는 브로커 한 대에만 저장된 주문도 성공으로 처리될 수 있습니다."
  return "$NOT_SO"
}

two_copies() {
  local rows short
  rows=$(glass topics --bootstrap-server "$BOOTSTRAP" --describe --topic "$TOPIC" | sed -n 's/.*Partition: \([0-9]*\).*Isr: \([0-9,]*\).*/\1 \2/p')
  short=$(echo "$rows" | awk '$2 !~ /,/ { print $1 }' | xargs)
  if [ -n "$rows" ] && [ -z "$short" ]; then return 0; fi
  words "Partitions with fewer copies: $short" "복제본이 부족한 파티션: $short"
  return "$NOT_YET"
}

judge() {
  verify "An order is acknowledged only when two brokers have it" "브로커 두 대에 저장된 주문에만 성공으로 응답합니다" rule_stands
  place 1 test-
  verify_sent
  verify "Every partition is on two running brokers" "모든 파티션이 실행 중인 브로커 두 대에 있습니다" two_copies
  verify_kept
}

hints() {
  hint "Read the exception in $PRODUCER.log, then describe $TOPIC with kafka-topics.sh. How do the partitions differ?" \
    "$PRODUCER.log 파일의 예외를 읽고 kafka-topics.sh로 $TOPIC 토픽을 조회해 보세요. 파티션마다 무엇이 다른가요?"
  hint "min.insync.replicas counts the replicas of one partition, and not the brokers of the cluster. Kafka never moves a replica by itself." \
    "min.insync.replicas는 클러스터의 브로커 수가 아니라 파티션 하나의 레플리카 수를 봅니다. 카프카는 레플리카를 스스로 옮기지 않습니다."
  hint "Move the replicas of broker $DEAD with kafka-reassign-partitions.sh --execute --reassignment-json-file FILE. The file looks like
    {\"version\":1,\"partitions\":[{\"topic\":\"$TOPIC\",\"partition\":0,\"replicas\":[$ALIVE]}]}" \
    "kafka-reassign-partitions.sh --execute --reassignment-json-file 파일 명령으로 ${DEAD}번 브로커의 레플리카를 옮기세요. 파일의 형식:
    {\"version\":1,\"partitions\":[{\"topic\":\"$TOPIC\",\"partition\":0,\"replicas\":[$ALIVE]}]}"
}

explanation() {
  cause "The cluster has three brokers, but each partition of $TOPIC had only two replicas, and min.insync.replicas=2 needs both.
    Two of the three partitions had one on broker $DEAD, so they refused acks=all with NOT_ENOUGH_REPLICAS. The key decided which orders went there." \
    "브로커는 세 대지만 $TOPIC 토픽의 파티션에는 레플리카가 2개뿐이었고, min.insync.replicas=2이면 둘 다 살아 있어야 합니다.
    파티션 3개 중 2개의 레플리카가 ${DEAD}번 브로커에 있어서, 이 파티션들이 acks=all 쓰기를 NOT_ENOUGH_REPLICAS로 거부했습니다. 어느 주문이 실패할지는 키가 정했습니다."
  cure "Reassign the partitions to the brokers that are up. Each new replica copies the log, and joins the ISR." \
    "파티션을 살아 있는 브로커로 재할당합니다. 새 레플리카가 로그를 복제한 뒤 ISR에 들어갑니다."
  example "echo '{\"version\":1,\"topics\":[{\"topic\":\"$TOPIC\"}]}' >topics.json"
  example "kafka-reassign-partitions.sh --bootstrap-server \$BOOTSTRAP --generate --topics-to-move-json-file topics.json --broker-list $ALIVE | grep '^{' | tail -n 1 >plan.json"
  example "kafka-reassign-partitions.sh --bootstrap-server \$BOOTSTRAP --execute --reassignment-json-file plan.json"
  beware "min.insync.replicas=1 or acks=1 ends the errors by giving up the second copy. With three brokers again, use three replicas
    and a minimum of two: then one broker can fail unnoticed." \
    "min.insync.replicas=1이나 acks=1은 두 번째 복제본을 포기해서 오류만 없애는 방법입니다. 브로커가 다시 세 대가 되면 복제 팩터 3에
    최소 ISR 2로 운영하세요. 그래야 한 대가 죽어도 쓰기가 계속됩니다."
  chapter 12-replication
}
