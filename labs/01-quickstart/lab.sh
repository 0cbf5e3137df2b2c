#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Where does a message go, and what does it take to lose it?" \
  "메시지는 어디로 가고, 어떻게 해야 사라질까요?"
say "This is Kafka's quickstart, with a closer look at each step. Every command is really run." \
  "카프카 퀵스타트를 한 단계씩 들여다봅니다. 화면에 나오는 명령은 모두 실제로 실행됩니다."

step "Start a broker" "브로커 시작하기"
say "One process plays both roles: the broker keeps records, and the controller keeps track of topics.
  The two settings shorten a timeout, so that it comes back quickly after we kill it." \
  "프로세스 하나가 두 역할을 맡습니다. 브로커는 레코드를 보관하고, 컨트롤러는 토픽 정보를 관리합니다.
  뒤에서 강제 종료한 뒤 빨리 다시 뜨도록 설정 두 개로 타임아웃을 줄였습니다."
combined 1 broker.session.timeout.ms=4000 broker.heartbeat.interval.ms=500
run kafka-server-start.sh -daemon node-1/server.properties
ready 1

step "Create a topic" "토픽 만들기"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic test --partitions 1 --replication-factor 1
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of test
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --list
expect "test is the only topic" "토픽은 test 하나뿐입니다" "$OUT" is test

step "Write two lines, and read them" "두 줄을 쓰고 읽기"
run "printf 'This is a message\nThis is another message\n' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test --from-beginning --max-messages 2
expect "both lines came back, in order" "두 줄 모두 보낸 순서대로 돌아왔습니다" \
  "$OUT" has $'This is a message\nThis is another message'

step "Count the topics again" "토픽을 다시 세어 보기"
predict "We have created one topic. How many are there now?" \
  "우리가 만든 토픽은 하나입니다. 지금은 몇 개일까요?"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --list
expect "__consumer_offsets has appeared by itself" "__consumer_offsets 토픽이 저절로 생겼습니다" \
  "$OUT" is $'__consumer_offsets\ntest'
why "Consumers can save their place at the broker, under a name that is called a consumer group. The broker keeps
  those places in a topic, which it creates when a consumer first asks about a group." \
  "컨슈머는 어디까지 읽었는지를 컨슈머 그룹이라는 이름 아래 브로커에 저장할 수 있습니다. 브로커는 이 위치를
  토픽에 보관하며, 컨슈머가 처음으로 그룹에 대해 물어볼 때 그 토픽을 만듭니다." \
  apis.Handlers.coordinatorOf apis.Handlers.autoCreate

step "A name that draws a warning" "경고가 나오는 이름"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic test_topic
expect "an underscore draws a warning" "밑줄이 들어가면 경고가 나옵니다" "$OUT" has "could collide"
try kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic test.topic
expect "the same name with a period is refused" "밑줄만 마침표로 바꾼 이름은 거부됩니다" "$OUT" has "collides with"
why "Kafka's metric names turn periods into underscores, so these two topics would share their metrics.
  Choose one of the two characters and keep to it." \
  "카프카는 메트릭 이름에서 마침표를 밑줄로 바꾸기 때문에 두 토픽의 메트릭을 구분할 수 없게 됩니다.
  둘 중 한 가지만 정해서 쓰면 됩니다." \
  controller.Decision.checkNewName

step "See the bytes on the wire" "네트워크를 오가는 바이트 보기"
predict "A producer sends the five letters of hello. Who chooses the record's offset, the producer or the broker?" \
  "프로듀서가 hello 다섯 글자를 보냅니다. 이 레코드의 오프셋은 프로듀서와 브로커 중 누가 정할까요?"
run glass wire --bootstrap-server "$BOOTSTRAP" --topic test --value hello
expect "the five letters travel as they are" "다섯 글자는 그대로 실려 갑니다" "$OUT" has "68 65 6c 6c 6f"
expect "the request says offset 0, and the response says 2" "요청에 적힌 오프셋은 0, 응답에 적힌 오프셋은 2입니다" \
  "$(echo "$OUT" | awk '/base_offset/ { print $NF }' | xargs)" is "0 2"
why "A request is a size, a header and a body, and api_key 0 means Produce. The producer cannot know
  where the log ends, so the broker writes the offset into the batch as it appends it." \
  "요청은 크기, 헤더, 본문으로 이루어지고 api_key 0은 Produce를 뜻합니다. 프로듀서는 로그의 끝이
  어디인지 모르므로, 브로커가 배치를 추가하면서 오프셋을 적어 넣습니다." \
  wire.ReadHeader logs.Log.AppendAsLeader

step "Kill the broker" "브로커 강제 종료하기"
predict "The two lines have been read once, and the broker gets no chance to save anything. What is left afterwards?" \
  "두 줄은 이미 한 번 읽었고, 브로커에는 무언가를 저장할 틈도 주지 않습니다. 다시 시작하면 무엇이 남아 있을까요?"
crash 1
run "LC_ALL=C grep -a -o 'This is [a-z]* message' node-1/data/test-0/00000000000000000000.log"
expect "the lines are in a plain file" "두 줄은 평범한 파일 안에 들어 있습니다" "$OUT" has "This is another message"
run kafka-server-start.sh -daemon node-1/server.properties
ready 1
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test --from-beginning --max-messages 3
expect "all three records are still there" "레코드 세 개가 모두 남아 있습니다" \
  "$OUT" has $'This is a message\nThis is another message\nhello'
why "A topic is a log, not a queue: reading removes nothing. Each record was written to the file before it
  was acknowledged, and a broker that starts again reads its files back." \
  "토픽은 큐가 아니라 로그여서 읽어도 지워지지 않습니다. 레코드는 응답을 보내기 전에 이미 파일에 쓰였고,
  다시 시작한 브로커는 그 파일을 읽어 상태를 복구합니다." \
  logs.Log.recover

step "Lose the only copy" "하나뿐인 복제본 잃기"
say "The topic has one replica, so the three records are in one folder of one disk. We remove that folder, as a failed disk would." \
  "이 토픽은 레플리카가 하나여서 레코드 세 개가 디스크 하나의 폴더 하나에만 있습니다. 디스크 고장을 흉내 내어 그 폴더를 지웁니다."
predict "The broker acknowledged all three records. Does it refuse to start without them? Does a client get an error?" \
  "브로커는 세 레코드 모두에 성공 응답을 보냈습니다. 레코드가 없어지면 시작을 거부할까요? 클라이언트는 오류를 받을까요?"
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic test
expect "the log ends at offset 3" "로그 끝 오프셋은 3입니다" "$OUT" is test:0:3
stop 1
run rm -r node-1/data/test-0
run kafka-server-start.sh -daemon node-1/server.properties
ready 1
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of test
run kafka-get-offsets.sh --bootstrap-server "$BOOTSTRAP" --topic test
expect "the topic is still there, and its three records are lost" "토픽은 그대로인데 레코드 세 개는 유실되었습니다" "$OUT" is test:0:0
run "echo 'A new message' | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic test"
run kafka-console-consumer.sh --bootstrap-server "$BOOTSTRAP" --topic test --from-beginning --max-messages 1 \
  --formatter-property print.offset=true
expect "offset 0 now names another record" "이제 오프셋 0은 다른 레코드를 가리킵니다" "$OUT" matches '^Offset:0\sA new message$'
why "The controller remembers that the topic exists, but only the partition's files knew what was in it. So the broker
  begins an empty log. It takes a replica on another broker to survive this, which is lab 12." \
  "컨트롤러는 토픽이 있다는 것만 기억하고, 내용은 파티션의 파일에만 있었습니다. 그래서 브로커는 빈 로그로 다시 시작합니다.
  이런 장애를 견디려면 다른 브로커에 레플리카가 있어야 합니다. 실습 12에서 다룹니다." \
  logs.Log.recover

finish
