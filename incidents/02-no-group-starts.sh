# shellcheck shell=bash
title "One broker, and no consumer ever gets a record" "브로커는 한 대, 어떤 컨슈머도 레코드를 받지 못합니다"
draw EARLIER 20 60

set_up() {
  combined 1 offsets.topic.num.partitions=3 num.partitions=1
  configure 1 offsets.topic.replication.factor
  start 1
  create "$TOPIC" --partitions 2
  earlier "$EARLIER"
  producer app.key=customer
  consumer 0 auto.offset.reset=earliest
  await "the broker has refused" "브로커가 거부함" logged 1 __consumer_offsets
}

report() {
  colleague "I set up a broker for our new shop. $PRODUCER has written $EARLIER orders to $TOPIC without any trouble, but $CONSUMER has not
    processed one. It just sits there. So does kafka-console-consumer.sh, even with --from-beginning." \
    "새 쇼핑몰에 쓸 브로커를 한 대 설치했습니다. $PRODUCER 서비스는 $TOPIC 토픽에 주문 ${EARLIER}건을 문제없이 썼는데, $CONSUMER 서비스는
    한 건도 처리하지 않고 가만히 있습니다. kafka-console-consumer.sh에 --from-beginning을 붙여 봐도 마찬가지입니다."
  goal "$CONSUMER processes every order, and Kafka remembers how far it got." \
    "$CONSUMER 서비스가 모든 주문을 처리하고, 어디까지 처리했는지가 카프카에 남아야 합니다."
}

# Someone who creates the topic by hand gets the default policy, which deletes commits after a week.
commits_last() {
  local policy
  policy=$(effective __consumer_offsets cleanup.policy)
  [ "$policy" != compact ] || return 0
  words "__consumer_offsets has cleanup.policy=$policy." "__consumer_offsets 토픽의 설정: cleanup.policy=$policy"
  return "$NOT_SO"
}

judge() {
  verify_kept
  verify_processed
  verify_no_lag
  verify "The commits will not expire with their segment" "커밋된 오프셋이 세그먼트와 함께 삭제되지 않습니다" commits_last
}

hints() {
  hint "Try kafka-console-consumer.sh with --partition 0 --offset earliest. What does a consumer need without those flags that it does not need with them?" \
    "kafka-console-consumer.sh에 --partition 0 --offset earliest를 붙여 보세요. 이 옵션이 없을 때만 필요한 것은 무엇일까요?"
  hint "A group needs a coordinator, which is the leader of a partition of an internal topic. List the topics, and read node-1/logs/server.log." \
    "그룹에는 코디네이터가 필요하고, 코디네이터는 내부 토픽 파티션의 리더입니다. 토픽 목록과 node-1/logs/server.log 파일을 확인하세요."
  hint "The broker cannot create __consumer_offsets. What is offsets.topic.replication.factor when server.properties does not set it?" \
    "브로커가 __consumer_offsets 토픽을 만들지 못하고 있습니다. server.properties에 없을 때 offsets.topic.replication.factor의 기본값은 얼마일까요?"
}

explanation() {
  cause "A group's coordinator is the leader of a partition of __consumer_offsets, and the broker creates that topic for the first group.
    offsets.topic.replication.factor is 3 by default, so with one broker it never can. Consumers get COORDINATOR_NOT_AVAILABLE,
    and quietly try again for ever. Producers need no coordinator." \
    "그룹 코디네이터는 __consumer_offsets 파티션의 리더이고, 브로커는 첫 그룹이 들어올 때 이 토픽을 만듭니다.
    offsets.topic.replication.factor의 기본값이 3이어서 브로커 한 대로는 만들 수 없습니다. 컨슈머는 COORDINATOR_NOT_AVAILABLE을 받고
    조용히 재시도만 반복합니다. 프로듀서는 코디네이터가 필요 없어서 정상이었습니다."
  cure "Set it to 1, and restart the broker." "값을 1로 지정하고 브로커를 재시작합니다."
  example "echo offsets.topic.replication.factor=1 >>node-1/server.properties"
  example "service node-1 restart"
  beware "The setting counts only when the topic is created. If the cluster grows, reassign the topic's partitions to give them more replicas." \
    "이 설정은 토픽을 만들 때만 적용됩니다. 나중에 브로커를 늘리면 파티션을 재할당해서 레플리카도 직접 늘려야 합니다."
  chapter 09-commits
}
