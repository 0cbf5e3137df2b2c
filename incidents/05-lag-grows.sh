# shellcheck shell=bash
title "Lag grows, and more consumers do not help" "LAG이 계속 늘어나고, 컨슈머를 늘려도 소용없습니다"
pick BUSY_STORE online app outlet mall gangnam
draw EARLIER 150 250
# Each customer has two orders among any 48 in a row.
SAMPLE=48

set_up() {
  combined 1 offsets.topic.num.partitions=1
  start 1
  create "$TOPIC" --partitions 3
  earlier "$EARLIER" store
  producer "# $(words "The field of an order that is the record's key." "레코드의 키로 쓸 주문의 필드입니다.")" app.key=store
  consumer 350 auto.offset.reset=earliest max.poll.records=3 heartbeat.interval.ms=500 metadata.max.age.ms=5000 \
    "# $(words "How many processes run." "실행할 프로세스의 수입니다.")" app.instances=3
  await "the group is at work" "그룹이 처리를 시작함" all_at_work
  feed 5
}

report() {
  colleague "$CONSUMER falls further behind on $TOPIC every minute. Five orders come in each second, and one instance manages nearly three,
    so two should be enough. We added a third, and it made no difference at all." \
    "$CONSUMER 서비스가 $TOPIC 토픽을 따라가지 못하고 점점 뒤처집니다. 주문은 초당 5건 들어오고 인스턴스 하나가 초당 3건 가까이 처리하니
    두 개면 충분해야 합니다. 세 개로 늘렸는데도 전혀 나아지지 않았습니다."
  goal "No instance gets new orders faster than it can process them, and none is skipped. One customer's new orders are processed in the order they were placed." \
    "어느 인스턴스에도 처리할 수 있는 양보다 많은 새 주문이 가지 않아야 하고, 누락도 없어야 합니다. 한 고객의 새 주문은 들어온 순서대로 처리되어야 합니다."
}

all_at_work() {
  is_running "$CONSUMER" || return
  group_rows >"$STATE/members"
  if [ -s "$STATE/members" ] && awk '$4 == "-" { idle = 1 } $2 != "-" { committed = 1 } END { exit idle || !committed }' "$STATE/members"; then return 0; fi
  words "The group is not reading and committing every partition." "그룹이 아직 모든 파티션을 읽고 커밋하는 상태가 아닙니다."
  return "$NOT_YET"
}

# sample prints the partition and the customer of the orders that this check has placed.
sample() { grep ' order=test-' "$RECORDS" | sed 's/^\([0-9]*\) .*order=test-\([0-9]*\),.*customer=/\2 \1 /' | sort -n | tail -n $SAMPLE | cut -d ' ' -f 2,3; }

# An instance manages 57 of every 100 orders. It is asked to take 55, so that a backlog shrinks.
within_capacity() {
  local most
  all_at_work || return
  read_topic "$TOPIC" || return
  most=$(sample | awk 'NR == FNR { owner[$1] = $4; next } ++got[owner[$1]] > most { most = got[owner[$1]] } END { print most + 0 }' "$STATE/members" -)
  if [ "$most" -gt 0 ] && [ $((most * 100)) -le $((SAMPLE * 55)) ]; then return 0; fi
  words "One instance gets $most of $SAMPLE new orders." "새 주문 ${SAMPLE}건 중 ${most}건이 인스턴스 하나에 몰립니다."
  return "$NOT_SO"
}

# Without a key, orders that are sent together may share a partition by chance.
in_order() {
  local split
  split=$(sample | sort -u | cut -d ' ' -f 2 | sort | uniq -d | sed -n 1,3p | xargs)
  if [ -z "$split" ] && [ -n "$(setting "$PRODUCER" app.key)" ]; then return 0; fi
  words "One customer's orders can go to different partitions, and overtake each other. $split" \
    "한 고객의 주문이 서로 다른 파티션에 들어가 순서가 바뀔 수 있습니다. $split"
  return "$NOT_SO"
}

judge() {
  verify_kept
  verify "$CONSUMER is at work" "$CONSUMER 서비스가 주문을 처리하고 있습니다" all_at_work
  verify_none_skipped
  place $SAMPLE test-
  verify_sent test-
  read_topic "$TOPIC" >/dev/null
  verify "One customer's orders stay in order" "한 고객의 주문 순서가 유지됩니다" in_order
  verify "No instance gets more than it can process" "처리할 수 있는 양보다 많이 받는 인스턴스가 없습니다" within_capacity
}

hints() {
  hint "Describe the group with kafka-consumer-groups.sh. Is the lag the same on every partition?" \
    "kafka-consumer-groups.sh로 그룹을 조회해 보세요. LAG이 모든 파티션에 고르게 있나요?"
  hint "Only one member of a group reads a partition. Read the long one with kafka-console-consumer.sh --partition N --offset earliest
    --max-messages 20 --formatter-property print.key=true." \
    "파티션 하나는 그룹의 멤버 하나만 읽습니다. 밀린 파티션을 읽어 보세요: kafka-console-consumer.sh --partition N --offset earliest
    --max-messages 20 --formatter-property print.key=true"
  hint "The key chooses the partition, and $PRODUCER chooses the key. Which field has many values, and still keeps together what must stay in order?" \
    "파티션은 키가 정하고, 키는 $PRODUCER 서비스가 정합니다. 값이 다양하면서도 순서를 지켜야 하는 주문을 한데 묶어 주는 필드는 무엇일까요?"
}

explanation() {
  cause "The key was the store, and seven orders in eight come from one store, $BUSY_STORE. One key always goes to one partition, and one partition
    is read by one member. That member got over four orders a second and managed under three, while the others had almost nothing to do." \
    "키가 매장(store)이었는데 주문 8건 중 7건이 $BUSY_STORE 매장에서 들어옵니다. 같은 키는 항상 같은 파티션으로 가고, 파티션 하나는 멤버 하나만 읽습니다.
    그 멤버는 초당 4건 넘게 받으면서 3건도 처리하지 못했고, 나머지 멤버는 거의 놀고 있었습니다."
  cure "Use the customer as the key. New orders spread out, and the backlog shrinks." "고객을 키로 씁니다. 새 주문이 고르게 나뉘고 밀린 주문은 차츰 줄어듭니다."
  example "echo app.key=customer >>$PRODUCER.properties"
  example "service $PRODUCER restart"
  beware "More partitions do not split one key. And until the backlog is gone, a customer's new order can overtake an old one in another partition.
    Where that matters, stop the producer and let the consumers catch up before you change the key." \
    "파티션을 늘려도 키 하나는 나뉘지 않습니다. 또 밀린 주문이 남아 있는 동안에는 한 고객의 새 주문이 다른 파티션의 예전 주문보다 먼저 처리될 수 있습니다.
    이것이 문제라면 프로듀서를 멈추고 LAG이 0이 된 뒤에 키를 바꾸세요."
  chapter 02-ordering
}
