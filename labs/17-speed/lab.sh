#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Why is Kafka fast, and what makes it slow?" \
  "카프카는 왜 빠르고, 무엇 때문에 느려질까요?"

# topics REPLICAS NAME... makes topics of one partition, which broker 1 leads.
topics() {
  local name
  for name in "${@:2}"; do glass topics --bootstrap-server "$BOOTSTRAP" --create --topic "$name" --replica-assignment "$1" >/dev/null; done
  await "the topics have a leader" "토픽의 리더가 정해짐" prints 1 leader_of "$name"
}

# measure TOPIC RECORDS RATE PROPERTY... sends lines of orders.json, and reads from the log
# what they became: $BATCHES and $BYTES. The first property names the line of the chart.
measure() {
  local figures
  run kafka-producer-perf-test.sh --bootstrap-server "$(address 1)" --topic "$1" --num-records "$2" --throughput "$3" \
    --payload-file orders.json --command-property "${@:4}"
  figures=$(echo "$OUT" | awk '/ 50th/ { gsub(/,/, "."); printf "%d %.1f", $4, $8 }')
  await "all $2 are in the log" "$2개 모두 로그에 있음" prints "$1:0:$2" glass get-offsets --bootstrap-server "$(address 1)" --topic "$1"
  BATCHES=$(glass dump-log --files node-1/data/"$1"-0/*.log | grep -c '^baseOffset')
  BYTES=$(($(cat node-1/data/"$1"-0/*.log | wc -c)))
  echo "$4 $figures $BATCHES $((BYTES / 1000))" >>chart.txt
}

# chart COLUMN... draws what has been measured since the last one.
chart() {
  show "$(awk -v wanted="$*" '
    BEGIN { split("- records/s ms-latency batches kB-on-disk", names); count = split(wanted, columns) }
    { for (i = 1; i <= NF; i++) { cell[NR, names[i]] = $i; if ($i + 0 > most[names[i]]) most[names[i]] = $i + 0 } }
    END {
      for (c = 1; c <= count; c++) {
        name = heading = columns[c]
        gsub(/-/, " ", heading)
        print heading
        for (row = 1; row <= NR; row++) {
          bar = "▏"
          if (most[name] > 0) for (i = 1; i <= 32 * cell[row, name] / most[name]; i++) bar = (i == 1 ? "" : bar) "█"
          printf "  %-22s %8s %s\n", cell[row, "-"], cell[row, name], bar
        }
      }
    }' chart.txt)"
  rm chart.txt
}

step "The same records, in fewer batches" "같은 레코드를 더 적은 배치로"
say "The speeds in this lab are your machine's, and differ from run to run. The checks count batches and bytes." \
  "이 실습의 속도는 컴퓨터마다, 실행할 때마다 다릅니다. 검증은 배치 수와 바이트 수로만 합니다."
combined 1 2 3
start 1 2 3
topics 1 alone usual large
awk 'BEGIN { for (i = 0; i < 20000; i++) {
  printf "{\"order\":%d,\"customer\":%d,\"status\":\"paid\",\"items\":[", 100000 + i, 1000 + int(rand() * 9000)
  for (j = 0; j < 8; j++) printf "%s{\"product\":%d,\"quantity\":%d,\"currency\":\"KRW\",\"price\":%d00}", j ? "," : "",
    100 + int(rand() * 900), 1 + int(rand() * 9), 10 + int(rand() * 90)
  print "]}"
} }' >orders.json
run "head -n 1 orders.json | cut -c 1-80"
predict "5,000 orders of 530 bytes go one to a batch, and then hundreds to a batch. The bytes are the same. Is the time?" \
  "530바이트짜리 주문 5,000건을 배치마다 하나씩 보내고, 다음에는 수백 건씩 보냅니다. 바이트는 같습니다. 걸리는 시간도 같을까요?"
measure alone 5000 -1 batch.size=0 linger.ms=0 acks=1
expect "every record was a batch, and a request, of its own" "레코드마다 배치와 요청이 하나씩이었습니다" "$BATCHES" is 5000
measure usual 5000 -1 batch.size=16384 linger.ms=60000 acks=1
expect "the default size took about 30 records to a batch" "기본 크기에서는 배치 하나에 레코드가 30개쯤 들어갑니다" "$BATCHES" between 160 200
measure large 5000 -1 batch.size=262144 linger.ms=60000 acks=1
expect "256 KiB took over 400" "256 KiB에는 400개 넘게 들어갑니다" "$BATCHES" between 10 13
chart batches records/s
why "A request costs a trip through three threads, a lock and a write, however little it carries. A batch pays that once
  for all of its records. And a full batch leaves at once, whatever linger.ms says." \
  "요청은 내용이 아무리 작아도 스레드 사이를 오가고, 락을 잡고, 쓰기를 한 번 해야 합니다. 배치는 그 비용을 모든 레코드가
  나눠 냅니다. 그리고 가득 찬 배치는 linger.ms와 상관없이 바로 출발합니다." \
  logs.Log.AppendAsLeader logs.segment.append

step "Wait for company" "함께 갈 레코드 기다리기"
topics 1 busy eager patient sleepy
belief "With linger.ms=0 nothing is batched." "linger.ms=0이면 배치로 묶이지 않습니다."
measure busy 5000 -1 linger.ms=0 acks=1
rm chart.txt
show "5000 records, $BATCHES batches"
expect "records that queued behind a request went together" "앞선 요청을 기다리던 레코드는 함께 갔습니다" "$BATCHES" below 5000
predict "Now only 200 records come each second, for a second. What does linger.ms buy, and what does it cost?" \
  "이번에는 1초 동안 레코드 200개만 보냅니다. linger.ms로 무엇을 얻고 무엇을 잃을까요?"
measure eager 200 200 linger.ms=0 batch.size=262144 acks=1
measure patient 200 200 linger.ms=100 batch.size=262144 acks=1
measure sleepy 200 200 linger.ms=60000 batch.size=262144 acks=1
expect "a batch that neither filled nor timed out left when the producer closed" \
  "가득 차지도, 시간이 다 되지도 않은 배치는 프로듀서가 닫힐 때 출발했습니다" "$BATCHES" is 1
chart batches ms-latency
why "A batch leaves when it is full, or when it has lingered and the connection is free. A busy producer batches by
  itself. A quiet one can have batches only by making records wait." \
  "배치는 가득 찼을 때, 또는 linger.ms가 지났고 연결이 비었을 때 출발합니다. 바쁜 프로듀서는 저절로 배치가 생기고,
  한가한 프로듀서는 레코드를 기다리게 해야만 배치가 생깁니다." \
  listeners.networkThread.receive

step "Compress" "압축하기"
topics 1 plain lz4 zstd zstd-alone
FULL=(batch.size=262144 linger.ms=60000 acks=1)
measure plain 5000 -1 compression.type=none "${FULL[@]}"
PLAIN=$BYTES
measure lz4 5000 -1 compression.type=lz4 "${FULL[@]}"
expect "lz4 stored less than half" "lz4는 절반도 안 되게 저장했습니다" "$BYTES" below $((PLAIN / 2))
measure zstd 5000 -1 compression.type=zstd "${FULL[@]}"
expect "zstd stored less than a fifth" "zstd는 5분의 1도 안 되게 저장했습니다" "$BYTES" below $((PLAIN / 5))
TOGETHER=$BYTES
predict "zstd again, with one record to a batch. Is the log as small?" "다시 zstd인데 배치마다 레코드가 하나입니다. 로그는 여전히 작을까요?"
measure zstd-alone 5000 -1 batch.size=0 compression.type=zstd linger.ms=0 acks=1
expect "it is more than twice as large" "두 배 넘게 커졌습니다" "$BYTES" above $((2 * TOGETHER))
chart kB-on-disk records/s
why "The producer compresses a whole batch, and what repeats from record to record is what goes. The broker opens the
  batch to check it, and stores the bytes that it was sent." \
  "프로듀서는 배치를 통째로 압축하고, 레코드마다 되풀이되는 부분이 줄어듭니다. 브로커는 검증하려고 배치를 풀어 볼 뿐,
  저장은 받은 바이트 그대로 합니다." \
  records.Validate

step "Wait for the replicas" "레플리카 기다리기"
topics 1:2:3 acks-0 acks-1 acks-all
predict "Each topic has three replicas. With acks=1, is less copied than with acks=all?" \
  "토픽마다 레플리카가 셋입니다. acks=1이면 acks=all보다 복제하는 양이 적을까요?"
for ACKS in 0 1 all; do
  measure "acks-$ACKS" 20000 -1 "acks=$ACKS" linger.ms=60000
  expect "both followers have every byte" "두 팔로워 모두 모든 바이트를 가지고 있습니다" \
    "$(cat node-[23]/data/"acks-$ACKS"-0/*.log | wc -c | xargs)" is $((2 * BYTES))
done
chart records/s ms-latency
why "acks changes when the producer is answered, and nothing about what is copied. With acks=all each request waits for
  the followers' next two fetches, and the connection's next request waits behind it." \
  "acks는 프로듀서가 응답을 받는 시점만 바꾸고, 복제되는 내용은 바꾸지 않습니다. acks=all이면 요청마다 팔로워의 Fetch 두 번을
  기다리고, 같은 연결의 다음 요청은 그 뒤에서 기다립니다." \
  replication.Manager.AwaitAcks

step "Where the time goes" "시간은 어디에 쓰일까"
if glass_only "A profile of the broker" "브로커의 프로파일"; then
  topics 1 profiled
  predict "A producer sends compressed batches. Does the broker spend more on writing them, or on checking them?" \
    "프로듀서가 압축한 배치를 보냅니다. 브로커는 쓰는 데와 검증하는 데 중 어디에 시간을 더 쓸까요?"
  hurry
  spawn load glass producer-perf-test --bootstrap-server "$(address 1)" --topic profiled --num-records 5000000 --throughput 200000 \
    --payload-file orders.json --command-property compression.type=zstd batch.size=262144 acks=1
  SEGMENT=node-1/data/profiled-0/00000000000000000000.log
  await "the load has begun" "부하가 시작됨" test -s $SEGMENT
  run glass profile "$(pid_of 1)" --seconds 2 --top 4
  crash load
  expect "the batches are stored as they came, compressed" "배치는 받은 그대로, 압축된 채 저장되었습니다" \
    "$(glass dump-log --files $SEGMENT | grep -c 'compresscodec: zstd')" at-least 1
fi
why "The write goes to the end of one file, and only as far as the page cache. A consumer is served from there by
  sendfile. What is left for the broker's own code is to check each batch, once." \
  "쓰기는 파일 하나의 끝에, 그것도 페이지 캐시까지만 합니다. 컨슈머에게는 거기서 sendfile로 보냅니다.
  브로커의 코드가 직접 할 일은 배치를 한 번 검증하는 것뿐입니다." \
  records.checkRecords listeners.outgoing.writeRegion

finish
