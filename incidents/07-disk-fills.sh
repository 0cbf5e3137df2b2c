# shellcheck shell=bash
title "The disk fills, although retention is set" "보존 기간을 설정했는데도 디스크가 가득 찹니다"
pick COMPACTED clicks page-views searches impressions
pick OVERRIDDEN app-logs deliveries notifications sensor-data
pick TABLE customers products addresses
draw DAYS 2 5
draw OLD 8000 11000
RECENT=200

# fill TOPIC HOURS_AGO FIRST COUNT BYTES writes records whose keys all differ.
fill() {
  awk -v first="$3" -v count="$4" -v bytes="$5" 'BEGIN {
    while (length(body) < bytes) body = body "."
    for (n = first; n < first + count; n++) printf "id-%d id=%d,body=%s\n", n, n, body
  }' >"$STATE/fill"
  _ask backdate "$BOOTSTRAP" "$1" "$2" "$STATE/fill"
  rm "$STATE/fill"
}

set_up() {
  combined 1 offsets.topic.num.partitions=1 "log.retention.hours=$((DAYS * 24))" log.segment.bytes=1048576 \
    log.retention.check.interval.ms=1000 log.initial.task.delay.ms=1000 log.segment.delete.delay.ms=1000
  start 1
  create "$COMPACTED" --partitions 1 --config cleanup.policy=compact --config "retention.ms=$((DAYS * 86400000))"
  create "$OVERRIDDEN" --partitions 1 --config "retention.ms=$((365 * 86400000))"
  create "$TABLE" --partitions 1 --config cleanup.policy=compact
  fill "$TABLE" 2000 0 $RECENT 20
  for topic in "$COMPACTED" "$OVERRIDDEN"; do
    fill "$topic" 720 0 "$OLD" 1000
    fill "$topic" $((DAYS * 24 - 12)) "$OLD" $RECENT 1000
  done
}

report() {
  colleague "The broker's disk alarm keeps going off. We set retention to $DAYS days weeks ago, and restarted, but node-1/data only ever grows.
    There are records from last month in there." \
    "브로커의 디스크 경보가 계속 울립니다. 몇 주 전에 보존 기간을 ${DAYS}일로 설정하고 재시작까지 했는데 node-1/data 폴더는 커지기만 합니다.
    지난달 레코드도 그대로 남아 있습니다."
  goal "Events are kept for $DAYS days, and then go by themselves. The topic $TABLE is not events: it is the only copy of a table, and must stay whole." \
    "이벤트는 ${DAYS}일 동안 보존된 뒤 저절로 삭제되어야 합니다. $TABLE 토픽은 이벤트가 아니라 다른 곳에 사본이 없는 테이블이므로 온전히 남아야 합니다."
}

# has TOPIC FIRST: the topic has all the $RECENT records from that id on.
has() {
  local left
  read_topic "$1" || return
  left=$(awk -F '[=,]' -v first="$2" -v count=$RECENT '$2 >= first && $2 < first + count && !seen[$2]++ { n++ } END { print n + 0 }' "$RECORDS")
  [ "$left" -ne $RECENT ] || return 0
  words "$1 has $left of the $RECENT records that it should." "$1 토픽에 있어야 할 레코드 ${RECENT}건 중 ${left}건만 남았습니다."
  return "$HARMED"
}

nothing_lost() { has "$TABLE" 0 && has "$COMPACTED" "$OLD" && has "$OVERRIDDEN" "$OLD"; }

old_gone() {
  local topic old=0
  for topic in "$COMPACTED" "$OVERRIDDEN"; do
    read_topic "$topic" || return
    old=$((old + $(awk -F '[=,]' -v old="$OLD" '/ id=/ && $2 < old { n++ } END { print n + 0 }' "$RECORDS")))
  done
  [ $old -gt 0 ] || return 0
  words "$old events from last month are still there." "지난달 이벤트 ${old}건이 아직 남아 있습니다."
  return "$NOT_YET"
}

# expires_after TOPIC prints the whole days after which the broker deletes a record, or never.
expires_after() {
  local ms
  ms=$(effective "$1" retention.ms)
  if effective "$1" cleanup.policy | grep -q delete && [ "${ms:--1}" -ge 0 ]; then echo $((ms / 86400000)); else echo never; fi
}

stays_so() {
  local topic
  for topic in "$COMPACTED" "$OVERRIDDEN"; do
    if [ "$(expires_after "$topic")" != "$DAYS" ]; then
      words "That is not what will happen in $topic." "$topic 토픽은 그렇게 동작하지 않습니다."
      return "$NOT_SO"
    fi
  done
  [ "$(expires_after "$TABLE")" != never ] || return 0
  words "Rows of $TABLE will be deleted too." "$TABLE 토픽의 데이터도 삭제될 예정입니다."
  return "$NOT_SO"
}

judge() {
  verify "Nothing that must be kept has been lost" "보존해야 할 데이터가 유실되지 않았습니다" nothing_lost
  verify "The old events are gone" "오래된 이벤트가 삭제되었습니다" old_gone
  verify "Events will go after $DAYS days, and nothing else will" "앞으로도 이벤트만 ${DAYS}일 뒤에 삭제됩니다" stays_so
  verify "The table and the recent events are still whole" "테이블과 최근 이벤트가 여전히 온전합니다" nothing_lost
}

hints() {
  hint "Find out which topics take the space: du -sk node-1/data/*, or kafka-log-dirs.sh. There may be more than one cause." \
    "어느 토픽이 공간을 차지하는지 찾아보세요: du -sk node-1/data/* 또는 kafka-log-dirs.sh. 원인이 하나가 아닐 수도 있습니다."
  hint "server.properties holds only the defaults. kafka-topics.sh --describe shows what each topic has set for itself." \
    "server.properties의 값은 기본값일 뿐입니다. 토픽마다 따로 지정한 설정은 kafka-topics.sh --describe로 볼 수 있습니다."
  hint "A topic's own retention.ms beats the broker's, and counts only if its cleanup.policy includes delete. kafka-configs.sh --alter changes both." \
    "토픽의 retention.ms는 브로커 설정보다 우선하고, cleanup.policy에 delete가 있을 때만 적용됩니다. 둘 다 kafka-configs.sh --alter로 바꿉니다."
}

explanation() {
  cause "There were two. $OVERRIDDEN had a retention.ms of its own, a year, and a topic's setting beats the broker's. $COMPACTED had the right
    retention.ms, but cleanup.policy=compact, which ignores it. Compaction keeps the last record of each key, and every event had a new key." \
    "원인은 두 가지입니다. $OVERRIDDEN 토픽에는 retention.ms가 1년으로 따로 지정되어 있었고, 토픽 설정은 브로커 설정보다 우선합니다. $COMPACTED 토픽은
    retention.ms는 맞았지만 cleanup.policy=compact여서 적용되지 않았습니다. 컴팩션은 키마다 마지막 레코드를 남기는데, 이벤트의 키가 모두 달랐습니다."
  cure "Take away the one topic's own retention, and let the other delete. No restart is needed." \
    "한 토픽은 따로 지정한 보존 기간을 지우고, 다른 토픽은 정책을 delete로 바꿉니다. 재시작은 필요 없습니다."
  example "kafka-configs.sh --bootstrap-server \$BOOTSTRAP --alter --topic $OVERRIDDEN --delete-config retention.ms"
  example "kafka-configs.sh --bootstrap-server \$BOOTSTRAP --alter --topic $COMPACTED --add-config cleanup.policy=delete"
  beware "$TABLE is compacted for good reason, and delete would empty it. kafka-delete-records.sh frees the disk only once.
    This broker looks for old segments every second; the default is every five minutes." \
    "$TABLE 토픽은 컴팩션이 맞는 토픽이어서 delete로 바꾸면 데이터가 사라집니다. kafka-delete-records.sh는 공간을 한 번 비워 줄 뿐입니다.
    이 브로커는 오래된 세그먼트를 1초마다 찾지만 기본값은 5분입니다."
  chapter 05-logs
}
