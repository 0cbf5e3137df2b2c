# shellcheck shell=bash
title "A new service misses yesterday's orders" "새 서비스가 어제의 주문을 처리하지 않습니다"
draw EARLIER 40 90
draw PARTITIONS 2 4

set_up() {
  combined 1 offsets.topic.num.partitions=1
  start 1
  create "$TOPIC" --partitions "$PARTITIONS"
  earlier "$EARLIER"
  # The commit that a first start leaves, without waiting for one.
  run glass consumer-groups --bootstrap-server "$BOOTSTRAP" --group "$CONSUMER" --topic "$TOPIC" --reset-offsets --to-latest --execute
  producer app.key=customer
  consumer 0 max.poll.records=100 session.timeout.ms=10000
  place 6
  await "today's orders are done" "오늘의 주문이 처리됨" logged "$CONSUMER" ' processed ' 6
  await "and committed" "커밋됨" no_lag
}

report() {
  colleague "$CONSUMER went live this morning. It handles today's orders well, and its lag is 0. But it was meant to do yesterday's too,
    orders $FIRST_ORDER to $((FIRST_ORDER + EARLIER - 1)), and it has not touched one of them. Has Kafka lost them?" \
    "오늘 아침에 $CONSUMER 서비스를 새로 배포했습니다. 오늘 들어온 주문은 잘 처리하고 LAG도 0입니다. 그런데 어제 들어온
    ${FIRST_ORDER}번부터 $((FIRST_ORDER + EARLIER - 1))번까지의 주문도 처리해야 하는데 한 건도 처리하지 않았습니다. 카프카에서 유실된 걸까요?"
  goal "$CONSUMER processes every order in $TOPIC. It may see one twice. Other teams read that topic too, and must not." \
    "$CONSUMER 서비스가 $TOPIC 토픽의 모든 주문을 처리해야 합니다. 이 서비스는 중복 처리를 해도 괜찮지만, 같은 토픽을 읽는 다른 팀에는 중복이 생기면 안 됩니다."
}

written_once() {
  read_topic "$TOPIC" || return
  ids <"$RECORDS" | sort | uniq -d | none_of "$HARMED" "In $TOPIC more than once" "$TOPIC 토픽에 두 번 이상 들어 있는 주문"
}

judge() {
  verify_kept
  verify "Other readers get each order once" "다른 컨슈머는 주문을 한 번씩만 받습니다" written_once
  verify_processed
  verify_no_lag
}

hints() {
  hint "Are the orders still there? Ask kafka-get-offsets.sh --time earliest. Then see in $CONSUMER.log where the service started." \
    "주문이 아직 남아 있나요? kafka-get-offsets.sh --time earliest로 확인하고, $CONSUMER.log 파일에서 서비스가 어디부터 읽기 시작했는지 보세요."
  hint "auto.offset.reset says where to start when a group has no commit. Does this group have one?" \
    "auto.offset.reset은 그룹에 커밋된 오프셋이 없을 때 어디서 시작할지를 정합니다. 이 그룹에는 커밋된 오프셋이 있나요?"
  hint "kafka-consumer-groups.sh --reset-offsets moves a commit, but only while the group has no members, and only with --execute." \
    "kafka-consumer-groups.sh --reset-offsets로 커밋된 오프셋을 옮길 수 있습니다. 그룹에 멤버가 없어야 하고 --execute를 붙여야 합니다."
}

explanation() {
  cause "At its first start the group had no commit, so auto.offset.reset decided, and its default is latest: the end of the log.
    Then the service committed that position. From there on the commit decides, so setting earliest afterwards changes nothing." \
    "처음 시작할 때는 커밋된 오프셋이 없어서 auto.offset.reset이 적용되었고, 기본값인 latest는 로그의 끝을 뜻합니다.
    서비스는 그 위치를 커밋했습니다. 그 뒤로는 커밋된 오프셋이 우선하므로, 뒤늦게 earliest로 바꿔도 달라지지 않습니다."
  cure "Stop the service, move the commit back, and start it. A new group.id with auto.offset.reset=earliest works too." \
    "서비스를 멈추고 오프셋을 되돌린 뒤 다시 시작합니다. 새 group.id에 auto.offset.reset=earliest를 함께 써도 됩니다."
  example "service $CONSUMER stop"
  example "kafka-consumer-groups.sh --bootstrap-server \$BOOTSTRAP --group $CONSUMER --topic $TOPIC --reset-offsets --to-earliest --execute"
  example "service $CONSUMER start"
  beware "A lag of 0 says where the commit is, and not what was processed. Writing the old orders to the topic again would give them to every other group twice." \
    "LAG 0은 커밋된 오프셋의 위치를 말할 뿐, 모두 처리했다는 뜻이 아닙니다. 예전 주문을 토픽에 다시 쓰면 다른 모든 그룹이 그 주문을 두 번 받습니다."
  chapter 10-offset-reset
}
