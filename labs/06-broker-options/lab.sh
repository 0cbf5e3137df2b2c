#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "What does a broker setting really change, and where does the broker say what went wrong?" \
  "브로커 설정은 실제로 무엇을 바꾸고, 문제가 생기면 어디에서 확인할까요?"

step "Start a broker" "브로커 시작하기"
say "The first setting is copied from a blog, and promises to hold consumers to 1 KB a second. The second
  makes the broker measure byte rates over two seconds instead of eleven. We will come back to both." \
  "첫 번째 설정은 블로그에서 가져온 것으로, 컨슈머의 속도를 초당 1KB로 제한해 준다고 합니다. 두 번째는
  전송 속도를 11초가 아니라 2초 동안 재게 하는 설정입니다. 둘 다 뒤에서 다시 살펴봅니다."
combined 1 confluent.balancer.consumer.out.max.bytes.per.second=1024 quota.window.num=2
start 1

step "auto.create.topics.enable: a slip of the fingers" "auto.create.topics.enable: 오타 하나"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic orders
predict "A producer sends to ordres instead of orders. What error does it get?" \
  "프로듀서가 orders 대신 ordres로 보냅니다. 어떤 오류가 날까요?"
run "echo 'order 1' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic ordres"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --list
expect "the slip has become a topic" "오타가 그대로 토픽이 되었습니다" "$OUT" is $'orders\nordres'
why "A producer first asks who leads the topic, and by default that question creates it.
  The order is safely stored where no consumer will ever look." \
  "프로듀서는 먼저 토픽의 리더가 누구인지 묻는데, 기본 설정에서는 그 질문만으로 토픽이 만들어집니다.
  주문은 어떤 컨슈머도 읽지 않을 곳에 안전하게 저장되었습니다." \
  apis.Handlers.autoCreate

step "compression.type: who chooses the codec?" "compression.type: 코덱은 누가 정할까"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic forced --config compression.type=zstd
predict "The same gzip batch goes to orders, which has the default, and to forced. What is on the disk?" \
  "같은 gzip 배치를 기본 설정인 orders와, zstd로 지정한 forced에 보냅니다. 디스크에는 무엇이 남을까요?"
codecs=
for topic in orders forced; do
  run "seq 1000 | xargs | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic $topic --compression-codec gzip"
  run "kafka-dump-log.sh --files node-1/data/$topic-0/00000000000000000000.log | grep -o 'compresscodec: [a-z0-9]*'"
  codecs="$codecs ${OUT##* }"
done
expect "orders kept gzip, and forced has zstd" "orders에는 gzip 그대로, forced에는 zstd로 저장되었습니다" "$codecs" is " gzip zstd"
why "The default, producer, stores a batch as it came. Any other value makes the broker compress again
  every batch that arrives in another codec, and the broker's CPU pays for it." \
  "기본값 producer는 배치를 받은 그대로 저장합니다. 다른 값을 지정하면 코덱이 다른 배치가 올 때마다
  브로커가 다시 압축하고, 그만큼 브로커의 CPU를 씁니다." \
  records.Validate

step "Where a value comes from" "값의 출처 확인하기"
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --broker-defaults --add-config compression.type=lz4
await "the broker has heard of it" "브로커에 변경이 반영됨" "glass topics --bootstrap-server $BOOTSTRAP --describe --topic orders | grep lz4"
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --describe --topic forced
expect "the topic's value wins over the brokers' and the default" "토픽의 값이 브로커의 값과 기본값보다 우선합니다" "$OUT" has \
  "{DYNAMIC_TOPIC_CONFIG:compression.type=zstd, DYNAMIC_DEFAULT_BROKER_CONFIG:compression.type=lz4, DEFAULT_CONFIG:compression.type=producer}"
try "kafka-configs.sh --bootstrap-server $BOOTSTRAP --alter --broker 1 --add-config auto.create.topics.enable=false 2>&1 | grep -o -m 1 'Cannot update.*'"
expect "a read-only setting is refused" "읽기 전용 설정은 바꿀 수 없습니다" "$OUT" has "Cannot update these configs dynamically"
why "A setting can have a value at five levels, and synonyms lists them with the winner first.
  Only some settings can change while the broker runs. The rest need the file and a restart." \
  "설정 하나는 다섯 단계에서 값을 가질 수 있고, synonyms는 우선하는 것부터 차례로 보여 줍니다.
  실행 중에 바꿀 수 있는 설정은 일부뿐이며, 나머지는 파일을 고치고 다시 시작해야 합니다." \
  config.Broker.Describe config.Check

step "A cap on consumers' bytes a second" "컨슈머의 초당 바이트 수 제한하기"
belief "confluent.balancer.consumer.out.max.bytes.per.second limits how fast consumers read." \
  "confluent.balancer.consumer.out.max.bytes.per.second 설정으로 컨슈머가 읽는 속도를 제한할 수 있다."
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic bulk --config compression.type=producer
run "seq -f '%01000g' 500 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic bulk"
predict "That is 500 KB, so at 1 KB a second it takes eight minutes to read. How long will it take?" \
  "모두 500KB이니 초당 1KB라면 읽는 데 8분이 걸립니다. 실제로는 얼마나 걸릴까요?"
read_bulk() {
  local began
  began=$(now)
  run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic bulk --partition 0 --offset earliest --max-messages 500 --command-property client.id=reader 2>&1 | tail -n 1"
  took=$(($(now) - began))
  show "$took ms"
  expect "all 500 records came" "레코드 500개를 모두 받았습니다" "$OUT" has "total of 500 messages"
}
read_bulk
expect "the setting did nothing" "이 설정은 아무 효과가 없었습니다" "$took" below 120000
event 1 setting-of-confluent
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --client reader --add-config consumer_byte_rate=100000
await "the broker has heard of it" "브로커에 변경이 반영됨" "glass configs --bootstrap-server $BOOTSTRAP --describe --client reader | grep 100000"
read_bulk
expect "a quota of 100 KB a second makes it take seconds" "초당 100KB 쿼터를 걸자 몇 초가 걸립니다" "$took" at-least 2500
event 1 client-throttled
why "That name belongs to Confluent's commercial balancer, and Kafka starts happily with any name that it
  does not know. Kafka's own cap is a quota: no error, only a pause before the client's next request is read." \
  "그 이름은 Confluent 상용 제품의 밸런서 설정이고, 카프카는 모르는 이름이 있어도 그냥 시작합니다. 카프카에서
  속도를 제한하는 방법은 쿼터(quota)입니다. 오류를 내지 않고, 그 클라이언트의 다음 요청을 잠시 늦게 읽을 뿐입니다." \
  config.loader.explainUnused quotas.Manager.throttle

step "A quota on a producer" "프로듀서에 쿼터 걸기"
belief "A quota only slows a client down, so no record is lost." "쿼터는 속도만 늦출 뿐이므로 레코드는 유실되지 않는다."
run kafka-configs.sh --bootstrap-server "$BOOTSTRAP" --alter --client writer --add-config producer_byte_rate=20000
await "the broker has heard of it" "브로커에 변경이 반영됨" "glass configs --bootstrap-server $BOOTSTRAP --describe --client writer | grep 20000"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic capped --config compression.type=producer
say "At 20 KB a second, 500 KB need 25 seconds. This producer gives a record 2 seconds, where the default is two minutes." \
  "초당 20KB로 500KB를 보내려면 25초가 걸립니다. 이 프로듀서는 레코드 하나를 기본값인 2분이 아니라 2초만 기다립니다."
try "seq -f '%01000g' 500 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic capped --command-property client.id=writer --command-property delivery.timeout.ms=2000 --command-property request.timeout.ms=1500 --command-property linger.ms=0 2>&1 | grep -o TimeoutException | sort -u"
expect "the producer gives up on records" "프로듀서가 레코드 전송을 포기합니다" "$OUT" is TimeoutException
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic capped
expect "not all 500 are in the log" "500개가 모두 기록되지는 않았습니다" "${OUT##*:}" below 500
why "The broker refused nothing. The records waited in the producer until delivery.timeout.ms had passed, and it dropped them." \
  "브로커는 아무것도 거절하지 않았습니다. 레코드가 프로듀서 안에서 기다리다가 delivery.timeout.ms가 지나 버려진 것입니다." \
  quotas.Manager.throttle

step "background.threads, and a restart" "background.threads, 그리고 재시작"
run "$(jstack_of 1) | grep -c '^\"kafka-scheduler-'"
expect "ten threads wait for scheduled work" "주기 작업을 기다리는 스레드가 10개입니다" "$OUT" is 10
stop 1
start 1 KAFKA_BACKGROUND_THREADS=2 --override auto.create.topics.enable=false
run "$(jstack_of 1) | grep -o '^\"kafka-scheduler-[0-9]*\"'"
expect "now there are two" "이제 2개입니다" "$(echo "$OUT" | grep -c kafka-scheduler)" is 2
try "echo 'order 2' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic odrers --max-block-ms 1500 2>&1 | grep -o -m 1 'Topic odrers not present.*'"
expect "and a slip is now an error" "오타도 이제는 오류가 됩니다" "$OUT" has "not present in metadata"
expect "no topic was created" "토픽은 만들어지지 않았습니다" "$(glass topics --bootstrap-server "$BOOTSTRAP" --list)" lacks odrers
why "A variable wins over the file, and --override wins over both. These threads run retention and
  checkpoints and never serve a request, so more of them would not make the broker faster." \
  "환경 변수는 파일보다, --override는 그 둘보다 우선합니다. 이 스레드들은 보존 검사와 체크포인트를 맡을 뿐
  요청은 처리하지 않으므로, 늘린다고 브로커가 빨라지지는 않습니다." \
  config.Load threads.NewScheduler

step "node.id, and the two things called log" "node.id, 그리고 '로그'라고 불리는 두 가지"
stop 1
predict "We give the node another id and keep its data folder. Does it start? If not, where does it say why?" \
  "데이터 폴더는 그대로 두고 노드 ID만 바꿉니다. 시작될까요? 안 된다면 그 이유는 어디에 남을까요?"
configure 1 node.id=2 "controller.quorum.voters=2@${VOTERS#*@}"
seoul_hour() { TZ=KST-9 date '+%Y-%m-%d %H'; }
before=$(seoul_hour)
start_fails 1 LOG_DIR=app-logs TZ=Asia/Seoul
expect "the start fails" "시작에 실패합니다" "$STATUS" is 1
run "ls -d node-1/data/[a-z]* app-logs/server.log"
expect "server.log is in LOG_DIR, and nowhere in log.dirs" "server.log는 log.dirs가 아니라 LOG_DIR에 있습니다" \
  "$(find app-logs node-1/data -name server.log)" is app-logs/server.log
run "grep -E 'ERROR|Stored node' app-logs/server.log"
expect "server.log names the file that disagrees" "어느 파일과 맞지 않는지 server.log에 나옵니다" "$OUT" has "meta.properties"
expect "its times are Seoul's" "시각은 서울 기준입니다" "$OUT" matches "^\[($before|$(seoul_hour)):"
run grep node.id node-1/data/meta.properties
expect "the folder remembers its node" "폴더가 자기 노드를 기억하고 있습니다" "$OUT" is node.id=1
why "The cluster knows these replicas as node 1's, so no other id may use them (broker.id is the deprecated name).
  log.dirs is for records. The broker's own words go to server.log, in the folder that LOG_DIR names." \
  "클러스터는 이 레플리카들을 1번 노드의 것으로 알고 있으므로 다른 ID로는 쓸 수 없습니다(broker.id는 폐기 예정인 옛 이름).
  log.dirs는 레코드를 두는 곳이고, 브로커가 남기는 기록은 LOG_DIR 폴더의 server.log에 쌓입니다." \
  datadir.Open

if glass_only "Rotation at 10 MB: Kafka rotates by the hour" "10MB마다 교체: 카프카는 한 시간마다 교체합니다"; then
  run "seq -f '%01023g' 10240 >>app-logs/server.log"
  start_fails 1 LOG_DIR=app-logs TZ=Asia/Seoul
  run ls app-logs
  expect "a full server.log is put aside" "가득 찬 server.log는 다른 이름으로 보관됩니다" "$OUT" matches '^server-.*\.log$'
fi

finish
