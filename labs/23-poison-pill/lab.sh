#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "A Spring listener cannot handle one record. What becomes of it, and of those behind it?" \
  "Spring 리스너가 레코드 하나를 처리하지 못합니다. 그 레코드와 뒤따르는 레코드는 어떻게 될까요?"

# shop ARGUMENT... starts the application. The flag for Java makes it start sooner.
shop() {
  spawn shop java -XX:TieredStopAtLevel=1 -jar examples/poison-pill/target/shop.jar "--spring.kafka.bootstrap-servers=$BOOTSTRAP" "$@"
}
# order KEY:VALUE... writes records as another service would.
order() {
  run "$(_line printf '%s\n' "$@") | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic orders \
--reader-property parse.key=true --reader-property key.separator=:"
}
describe() { run "kafka-consumer-groups.sh --bootstrap-server $BOOTSTRAP --describe --group shipping | awk '/orders|LAG/ { print \$2, \$3, \$4, \$5, \$6 }'"; }
lag() { glass consumer-groups --bootstrap-server "$BOOTSTRAP" --describe --group shipping | awk '$2 == "orders" { lag += $6 } END { print lag }'; }
caught_up() { await "the group has committed every order" "그룹이 모든 주문의 오프셋을 커밋함" prints 0 lag; }
count() { echo "$OUT" | grep -c -E -e "$1"; }
shipped() { echo "$OUT" | awk '$3 == "shipped" { print $4 }' | xargs; }
# dump PARTITION prints the records in a partition's file.
dump() { echo "kafka-dump-log.sh --files node-1/data/$1/00000000000000000000.log --print-data-log"; }

step "An object becomes bytes" "객체가 바이트가 되기까지"
say "This lab runs a Spring Boot application, examples/poison-pill. It needs Java 17 or later. The first time, it also needs
  Maven and a network, to build it." \
  "이 실습은 Spring Boot 애플리케이션 examples/poison-pill을 실행하므로 Java 17 이상이 필요합니다. 처음 한 번은 빌드를 위해 Maven과 네트워크도 필요합니다."
use_examples poison-pill
combined 1 offsets.topic.num.partitions=1
start 1
say "The shop sends an Order for each argument. Its listener reads the topic and ships them. Ann's go to partition 0, and Cho's to 1." \
  "shop은 인자마다 Order를 하나 보내고, 리스너가 그 토픽을 읽어 배송합니다. ann의 주문은 파티션 0으로, cho의 주문은 파티션 1로 갑니다."
shop ann:tea cho:jam
await "both orders are shipped" "주문 두 건이 배송됨" logged shop shipped 2
news shop shipped
caught_up
run "$(dump orders-0) | grep -o 'headerKeys.*'"
expect "the broker has JSON, and a header for the class" "브로커에는 JSON과, 클래스 이름을 담은 헤더가 있습니다" \
  "$OUT" has 'headerKeys: [__TypeId__] key: ann payload: {"item":"tea"}'

step "A poison pill" "포이즌 필"
predict "Another service writes a record that is not JSON, and then a good one, for Ann. Does the broker refuse the first? Is the second shipped?" \
  "다른 서비스가 ann의 키로 JSON이 아닌 레코드를 쓰고, 이어서 정상 레코드를 씁니다. 브로커는 첫 번째를 거부할까요? 두 번째는 배송될까요?"
hurry # the application writes its log as fast as it can
order 'ann:oops' 'ann:{"item":"milk"}'
await "the listener has failed 100 times" "리스너가 100번 실패함" logged shop 'Error deserializing' 100
run "grep -m 1 'Error deserializing' shop.log"
expect "it fails at offset 1 of orders-0" "orders-0의 오프셋 1에서 실패합니다" "$OUT" has 'partition orders-0 at offset 1'
order 'cho:{"item":"rice"}'
FAILURES=$(grep -c 'Error deserializing' shop.log)
await "it has failed 1000 times more" "1000번 더 실패함" logged shop 'Error deserializing' $((FAILURES + 1000))
run "kafka-consumer-groups.sh --bootstrap-server $BOOTSTRAP --describe --group shipping --state"
expect "to the broker, the group is healthy" "브로커가 보기에 그룹은 정상입니다" "$OUT" has Stable
stop shop
describe
expect "the commit stands before the bad record" "커밋된 오프셋은 문제의 레코드 앞에 멈춰 있습니다" "$OUT" matches '^orders 0 1 3 2$'
expect "this consumer's other partition has stopped too" "이 컨슈머가 맡은 다른 파티션도 멈췄습니다" "$OUT" matches '^orders 1 1 2 1$'
expect "nothing more was shipped" "그 뒤로 배송된 주문은 없습니다" "$(grep -c shipped shop.log)" is 2
why "The broker checks a batch's form, and never what a value means. The deserializer throws inside poll(), before the position
  moves, so the next poll() begins with the same record." \
  "브로커는 배치의 형식만 검사하고 값의 의미는 보지 않습니다. 디시리얼라이저는 읽기 위치가 넘어가기 전에 poll() 안에서 예외를 던지므로,
  다음 poll()도 같은 레코드에서 시작합니다." records.checkRecords

step "A listener that throws" "리스너가 예외를 던지면"
say "The profile skip wraps the deserializer in an ErrorHandlingDeserializer, so that poll() succeeds and Spring's error handler gets the failure." \
  "skip 프로파일은 디시리얼라이저를 ErrorHandlingDeserializer로 감쌉니다. 그러면 poll()은 성공하고, 실패는 Spring의 에러 핸들러로 넘어갑니다."
shop --spring.profiles.active=skip
await "the two waiting orders are shipped" "밀려 있던 주문 두 건이 배송됨" logged shop shipped 2
news shop 'shipped|exhausted'
expect "the pill was given up, and both partitions move again" "포이즌 필은 포기했고 두 파티션 모두 다시 진행됩니다" "$OUT" matches 'exhausted for orders-0@1$'
belief "If my listener throws, the record comes again until it works." "리스너가 예외를 던지면 성공할 때까지 그 레코드를 다시 받는다."
predict "There is no piano in stock, so the listener throws. How often is it called, and what is the group's lag afterwards?" \
  "piano는 재고가 없어서 리스너가 예외를 던집니다. 리스너는 몇 번 호출될까요? 그 뒤 그룹의 LAG는 얼마일까요?"
order 'ann:{"item":"piano"}' 'ann:{"item":"stool"}'
await "the stool is shipped" "stool이 배송됨" logged shop 'shipped stool'
news shop 'piano for|shipped|exhausted'
expect "the piano was tried ten times" "piano는 10번 시도했습니다" "$(count 'no piano')" is 10
expect "and never shipped" "그리고 배송되지 않았습니다" "$(shipped)" is stool
caught_up
describe
expect "the commit has passed it, and the lag is 0" "커밋된 오프셋은 그 레코드를 지나갔고 LAG는 0입니다" "$OUT" matches '^orders 0 5 5 0$'
why "A commit is one number for a partition. It cannot say that offset 3 failed, so the broker takes 5 to mean that all before it is done." \
  "커밋은 파티션마다 숫자 하나입니다. 오프셋 3이 실패했다고 적을 방법이 없으므로, 5를 커밋하면 그 앞은 모두 처리한 것이 됩니다." offsets.Partition.Commit

step "The JSON changes" "JSON이 바뀌면"
predict "The other service adds a field, gift. Then it renames item to product. Which of the two makes the listener fail?" \
  "다른 서비스가 gift 필드를 추가합니다. 그다음에는 item을 product로 바꿉니다. 어느 쪽에서 리스너가 실패할까요?"
order 'cho:{"item":"soap","gift":true}' 'cho:{"product":"salt"}'
await "both are shipped" "두 건 모두 배송됨" logged shop 'shipped .* to cho' 3
news shop 'shipped|exhausted'
expect "neither: the new field is ignored, and the renamed one is null" "둘 다 실패하지 않습니다. 새 필드는 무시되고 이름이 바뀐 필드는 null이 됩니다" \
  "$(shipped)" is "soap null"
caught_up
stop shop
why "To a reader, a renamed field is one that was added and one that is missing. The broker knows no schema, so it cannot object." \
  "읽는 쪽에서 보면 이름 변경은 필드 하나가 추가되고 하나가 빠진 것입니다. 브로커는 스키마를 모르므로 막을 수 없습니다." records.checkRecords

step "A dead-letter topic" "데드 레터 토픽"
say "The profile dead-letter tries three times, a second apart, and then writes the record to orders-dlt. A cake is ready on the third try." \
  "dead-letter 프로파일은 1초 간격으로 세 번 시도한 뒤 레코드를 orders-dlt에 씁니다. cake는 세 번째 시도에 준비됩니다."
predict "Ann sends a pill, and orders a piano, a cake and candles. What is shipped, and in what order?" \
  "ann이 포이즌 필을 보내고 piano, cake, candles를 주문합니다. 무엇이 어떤 순서로 배송될까요?"
order 'ann:oops' 'ann:{"item":"piano"}' 'ann:{"item":"cake"}' 'ann:{"item":"candles"}'
shop --spring.profiles.active=dead-letter
await "the cake and the candles are shipped" "cake와 candles가 배송됨" logged shop shipped 2
news shop 'INFO'
expect "the candles waited for the cake" "candles는 cake가 끝날 때까지 기다렸습니다" "$(shipped)" is "cake candles"
caught_up
stop shop
run "$(dump orders-dlt-0) | grep -o 'key: .*'"
expect "both failures are kept, the pill byte for byte" "실패한 두 건이 보관되었고, 포이즌 필도 원래 바이트 그대로입니다" \
  "$OUT" is $'key: ann payload: oops\nkey: ann payload: {"item":"piano"}'
run "kafka-console-consumer.sh --bootstrap-server $BOOTSTRAP --topic orders-dlt --partition 0 --offset 1 --max-messages 1 \
--formatter-property print.headers=true | LC_ALL=C grep -a -o -E 'kafka_dlt-(exception-cause-fqcn|original-topic):[A-Za-z.]*'"
expect "headers say where the piano came from" "헤더에 piano가 어느 토픽에서 왔는지 적혀 있습니다" "$OUT" has kafka_dlt-original-topic:orders
expect "and why it failed" "실패한 이유도 적혀 있습니다" "$OUT" has java.lang.IllegalStateException
why "To the broker this is an ordinary topic. The application wrote the record there, and only then committed past it." \
  "브로커에게는 평범한 토픽입니다. 애플리케이션이 레코드를 그 토픽에 쓴 다음에 오프셋을 커밋했습니다." \
  replication.Partition.Append offsets.Partition.Commit

step "Retry topics" "재시도 토픽"
say "While the cake was being retried, everything behind it waited. With @RetryableTopic, a failed record waits in another topic." \
  "cake를 재시도하는 동안 뒤의 레코드는 모두 기다렸습니다. @RetryableTopic을 쓰면 실패한 레코드가 다른 토픽에서 기다립니다."
predict "Ann again orders a cake and then candles, under one key. Which is shipped first?" \
  "ann이 다시 같은 키로 cake, candles 순으로 주문합니다. 어느 것이 먼저 배송될까요?"
order 'ann:{"item":"cake"}' 'ann:{"item":"candles"}'
shop --spring.profiles.active=retry-topics
await "both are shipped" "두 건 모두 배송됨" logged shop shipped 2
news shop 'INFO'
expect "the candles overtook the cake" "candles가 cake를 앞질렀습니다" "$(shipped)" is "candles cake"
expect "which came from another topic" "cake는 다른 토픽에서 왔습니다" "$OUT" matches 'shipped cake to ann \(orders-retry'
event 1 topic-created orders-retry
run "kafka-consumer-groups.sh --bootstrap-server $BOOTSTRAP --list | sort"
expect "that topic has a group of its own" "그 토픽은 별도의 그룹이 읽습니다" "$OUT" matches '^shipping-retry'
why "Order holds within one partition, and the cake left its partition. Retry topics keep the rest moving, and give up a key's order." \
  "순서는 파티션 안에서만 보장되는데 cake는 그 파티션을 벗어났습니다. 재시도 토픽은 나머지 레코드를 계속 처리하는 대신 키의 순서를 포기합니다." \
  logs.Log.AppendAsLeader

finish
