# shellcheck shell=bash
title "The same orders are processed again and again" "같은 주문이 계속 다시 처리됩니다"
draw BATCH 16 20
draw BEHIND 4 8
pick INTERVAL 2500 2800 3000

set_up() {
  combined 1 offsets.topic.num.partitions=1
  start 1
  create "$TOPIC" --partitions 1
  earlier $((BATCH + BEHIND))
  producer app.key=customer
  consumer 250 auto.offset.reset=earliest fetch.max.wait.ms=500 "max.poll.records=$BATCH" "max.poll.interval.ms=$INTERVAL" \
    session.timeout.ms=10000 heartbeat.interval.ms=500 request.timeout.ms=30000
  await "an order has come twice" "주문이 중복 처리됨" logged "$CONSUMER" ' processed .* offset=0 ' 2
}

report() {
  colleague "Since this morning's sale began, customers are getting the same mail from $CONSUMER over and over. Order $FIRST_ORDER is one of them.
    Later orders get none at all. Each is in $TOPIC only once, I looked, and $CONSUMER has not crashed. On quiet days this never happened." \
    "오늘 아침 할인 행사가 시작된 뒤로 $CONSUMER 서비스가 고객에게 같은 메일을 계속 보냅니다. ${FIRST_ORDER}번 주문도 그중 하나입니다.
    나중에 들어온 주문은 아예 처리되지 않습니다. $TOPIC 토픽에는 한 번만 들어 있고, 서비스가 죽은 적도 없습니다. 한가한 날에는 이런 일이 없었습니다."
  goal "$CONSUMER works off all the orders, and in the next rush processes each of them once." \
    "$CONSUMER 서비스가 밀린 주문을 모두 처리하고, 다음에 주문이 몰려도 한 번씩만 처리해야 합니다."
}

# A rush reaches the log as one batch, so that one fetch brings all of it.
rush() {
  orders "$BATCH" rush- >"$STATE/rush"
  glass console-producer --bootstrap-server "$BOOTSTRAP" --topic "$TOPIC" <"$STATE/rush" >/dev/null 2>&1
}

each_once() {
  local rush
  rush=$(ids <"$STATE/rush")
  processed | grep -x -F -e "$rush" | sort | uniq -d | none_of "$HARMED" "Processed more than once" "두 번 이상 처리된 주문" || return
  echo "$rush" | without processed | none_of "$NOT_YET" "Not processed" "처리되지 않은 주문" || return
  no_lag
}

judge() {
  verify_kept
  verify_none_skipped
  verify_no_lag
  verify_processed
  rush
  verify "In a rush of $BATCH orders, each is processed once" "주문 ${BATCH}건이 한꺼번에 들어와도 한 번씩만 처리됩니다" each_once
}

hints() {
  hint "Describe the group with kafka-consumer-groups.sh a few times. Does its offset move? Then find out in $CONSUMER.log what becomes of each commit." \
    "kafka-consumer-groups.sh로 그룹을 몇 번 조회해 보세요. 오프셋이 움직이나요? 그다음 $CONSUMER.log 파일에서 커밋이 어떻게 되는지 찾아보세요."
  hint "A commit fails when the consumer is no longer a member of its group. In the log, how long is it from a poll to its commit?" \
    "컨슈머가 그룹에서 빠진 뒤에는 커밋이 실패합니다. 로그에서 poll부터 커밋까지 얼마나 걸리는지 재 보세요."
  hint "An order takes 250 ms. Multiply by max.poll.records, and compare with max.poll.interval.ms." \
    "주문 한 건에 250ms가 걸립니다. 여기에 max.poll.records를 곱한 값을 max.poll.interval.ms와 비교하세요."
}

explanation() {
  cause "A full poll is $BATCH orders of 250 ms each: $((BATCH * 250)) ms. With max.poll.interval.ms=$INTERVAL the consumer leaves its group before it
    is done, so its commit is refused. It joins again, starts where it did before, and gets the same orders. On a quiet day no poll was full." \
    "poll 한 번에 주문이 최대 ${BATCH}건 오고 한 건에 250ms가 걸리므로 모두 $((BATCH * 250))ms입니다. max.poll.interval.ms가 ${INTERVAL}ms여서 컨슈머는 처리 도중에
    그룹을 떠나고, 커밋은 거부됩니다. 다시 참여하면 같은 위치에서 같은 주문을 받습니다. 한가한 날에는 poll 한 번에 몇 건밖에 오지 않았습니다."
  cure "Take fewer records at a time, or allow more time, with room to spare." "한 번에 가져오는 레코드를 줄이거나 허용 시간을 넉넉히 늘립니다."
  example "echo max.poll.records=4 >>$CONSUMER.properties"
  example "service $CONSUMER restart"
  beware "session.timeout.ms is about heartbeats, which another thread sends. Moving the offset to the end stops the mails, skips the orders
    that were waiting, and lasts until the next rush." \
    "session.timeout.ms는 별도 스레드가 보내는 하트비트에 관한 설정이어서 관계가 없습니다. 오프셋을 끝으로 옮기면 메일은 멈추지만,
    기다리던 주문이 누락되고 주문이 몰리면 같은 일이 다시 생깁니다."
  chapter 08-poll-loop
}
