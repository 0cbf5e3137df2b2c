#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "The port is open, so why can the client not produce?" \
  "포트는 열려 있는데 왜 메시지를 보내지 못할까요?"

# sockets [PORT] is the command that lists the broker's sockets: lsof, where it is installed.
sockets() {
  if command -v lsof >/dev/null; then
    echo "lsof -w -nP -a -p $(pid_of 1) -i${1:+ :$1}"
  else
    echo "glass sockets $(pid_of 1) | grep -E ':${1:-[0-9]+}[ -]'"
  fi
}
count() { echo "$OUT" | grep -c -e "$1"; }
listening_ports() { echo "$OUT" | sed -n 's/.*:\([0-9]*\)  *(LISTEN).*/\1/p' | sort -n | xargs; }
in_order() { printf '%s\n' "$@" | sort -n | xargs; }

# A copy in the lab's folder, so that the command works in any shell there.
cp "$LAB_SOURCE/bin/hold-connections" .

step "One listener, one socket" "리스너 하나에 소켓 하나"
say "The controller gets a process of its own, so that everything we see in node 1 belongs to the broker." \
  "1번 노드에서 브로커의 것만 보이도록 컨트롤러는 별도 프로세스로 띄웁니다."
controllers 100
brokers 1
start 100 1
FIRST=$(port 1)
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic test
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of test
await "the tool has hung up" "도구의 연결이 끊김" prints 0 "$(sockets "$FIRST") | grep -c -e '->'"
run "$(sockets "$FIRST")"
expect "one socket listens" "LISTEN 소켓이 하나 있습니다" "$(count '(LISTEN)')" is 1

predict "Three clients connect. How many sockets does the broker have on this port then?" \
  "클라이언트 셋이 접속합니다. 이 포트에서 브로커가 가진 소켓은 몇 개가 될까요?"
say "hold-connections is a short script in the lab's folder, which opens connections and keeps them open." \
  "hold-connections는 실습 폴더에 있는 짧은 스크립트로, 연결을 맺은 채 유지합니다."
spawn clients ./hold-connections "$BOOTSTRAP" 3
await "the broker has accepted them" "브로커가 연결을 받아들임" prints 3 "$(sockets "$FIRST") | grep -c ESTABLISHED"
run "$(sockets "$FIRST")"
expect "one still listens, and each client has one of its own" "LISTEN 소켓은 그대로이고 클라이언트마다 소켓이 하나씩 생겼습니다" \
  "$(count '(LISTEN)') $(count '(ESTABLISHED)')" is "1 3"
why "The listening socket carries no data. Each accept makes a new socket on the same port,
  and the client's address and port tell them apart." \
  "LISTEN 소켓으로는 데이터가 오가지 않습니다. accept할 때마다 같은 포트에 새 소켓이 생기고,
  이 소켓들은 클라이언트 쪽 주소와 포트로 구분됩니다." \
  listeners.Bind listeners.acceptor.acceptAll
stop clients

step "Three listeners" "리스너 세 개"
say "A broker on three networks has a listener for each. Here three ports stand in for the networks,
  and the settings come from variables, as they do in Docker." \
  "네트워크 세 곳에 연결된 브로커는 네트워크마다 리스너를 둡니다. 여기서는 포트 세 개로 네트워크를 대신하고,
  설정은 Docker에서처럼 환경 변수로 줍니다."
SECOND=$(free_port 9093) THIRD=$(free_port 9093) CLOSED=$(free_port 9093)
TWO=PLAINTEXT://127.0.0.1:$FIRST,PLAINTEXT_NET2://127.0.0.1:$SECOND
MAP=PLAINTEXT:PLAINTEXT,PLAINTEXT_NET2:PLAINTEXT,PLAINTEXT_NET3:PLAINTEXT,CONTROLLER:PLAINTEXT
stop 1
start 1 "KAFKA_LISTENERS=$TWO,PLAINTEXT_NET3://127.0.0.1:$THIRD" "KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=$MAP"
run "$(sockets) | grep LISTEN"
expect "three sockets listen" "LISTEN 소켓이 세 개입니다" "$(listening_ports)" is "$(in_order "$FIRST" "$SECOND" "$THIRD")"
run "$(jstack_of 1) | grep -o 'data-plane-kafka-socket-acceptor[^\"]*'"
expect "each has an acceptor thread" "소켓마다 억셉터 스레드가 하나씩 있습니다" "$(count acceptor)" is 3

predict "The broker has three addresses now. Which does it give to a client that asks where broker 1 is?" \
  "이제 브로커의 주소는 세 개입니다. 클라이언트가 1번 브로커의 위치를 물으면 어느 주소를 알려 줄까요?"
for through in "$FIRST" "$SECOND" "$THIRD"; do
  run "glass doctor --bootstrap-server 127.0.0.1:$through | grep advertises"
  expect "it is told port $through" "$through 포트를 안내받습니다" "$OUT" is "Broker 1 advertises 127.0.0.1:$through"
done
why "Every request carries the name of the listener that it came through, and Metadata answers with what
  each broker advertises under that name." \
  "요청에는 어느 리스너로 들어왔는지가 함께 기록됩니다. Metadata 응답에는 각 브로커가 그 리스너 이름으로
  알려 둔 주소가 담깁니다." \
  listeners.networkThread.receive metadata.Broker.Endpoint

step "Advertise an address where nothing listens" "열려 있지 않은 주소를 알리기"
belief "The broker makes its sockets from advertised.listeners." \
  "브로커는 advertised.listeners에 적힌 주소로 소켓을 엽니다."
say "The third listener stays on port $THIRD, but advertises port $CLOSED. To a client this is just like
  a container's name, or a cloud machine's private address: a place that it cannot reach." \
  "세 번째 리스너는 $THIRD 포트에 그대로 두고 클라이언트에는 $CLOSED 포트를 알립니다. 클라이언트 입장에서는
  컨테이너 이름이나 클라우드의 사설 주소를 받은 것과 같습니다. 닿을 수 없는 곳입니다."
stop 1
start 1 "KAFKA_LISTENERS=$TWO,PLAINTEXT_NET3://127.0.0.1:$THIRD" "KAFKA_LISTENER_SECURITY_PROTOCOL_MAP=$MAP" \
  "KAFKA_ADVERTISED_LISTENERS=$TWO,PLAINTEXT_NET3://127.0.0.1:$CLOSED"
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of test
run "$(sockets) | grep LISTEN"
expect "the same three ports listen, and $CLOSED does not" "같은 포트 세 개만 열려 있고 $CLOSED 포트는 없습니다" \
  "$(listening_ports)" is "$(in_order "$FIRST" "$SECOND" "$THIRD")"
why "Sockets come from listeners. advertised.listeners is only text in the broker's answers, and nobody checks it." \
  "소켓은 listeners로 만듭니다. advertised.listeners는 브로커의 응답에 실리는 문자열일 뿐이고 아무도 검증하지 않습니다." \
  listeners.Bind

predict "Port $THIRD is open, and the broker behind it is healthy. Can a producer that is given this port send a record?" \
  "$THIRD 포트는 열려 있고 브로커도 정상입니다. 이 포트를 받은 프로듀서는 레코드를 보낼 수 있을까요?"
say "The producer would keep trying for two minutes. delivery.timeout.ms makes that three seconds." \
  "프로듀서는 원래 2분 동안 재시도합니다. delivery.timeout.ms로 3초까지 줄였습니다."
try "echo lost | kafka-console-producer.sh --bootstrap-server 127.0.0.1:$THIRD --topic test --command-property delivery.timeout.ms=3000 2>&1 | uniq -f 2"
expect "the send times out" "전송이 시간 초과로 실패합니다" "$OUT" has TimeoutException
try glass doctor --bootstrap-server "127.0.0.1:$THIRD"
expect "bootstrap works" "부트스트랩은 성공합니다" "$OUT" matches '^  ok +metadata'
expect "the advertised address does not" "안내받은 주소로는 접속하지 못합니다" "$OUT" matches "^  FAIL +connect .*:$CLOSED"
why "A client uses the bootstrap address only to ask where the brokers are. Records go over a second
  connection, to the address in the answer." \
  "클라이언트는 부트스트랩 주소를 브로커의 위치를 묻는 데만 씁니다. 레코드는 응답에 적힌 주소로
  새로 맺은 연결을 통해 보냅니다." \
  metadata.Broker.Endpoint

step "The same broker, through another listener" "같은 브로커에 다른 리스너로 접속하기"
run "echo arrived | kafka-console-producer.sh --bootstrap-server 127.0.0.1:$SECOND --topic test"
spawn consumer kafka-console-consumer.sh --bootstrap-server "127.0.0.1:$FIRST" --topic test --partition 0 --offset earliest \
  --command-property client.id=my-consumer
await "the consumer has read a record" "컨슈머가 레코드를 읽음" logged consumer '^(lost|arrived)$'
news consumer '^(lost|arrived)$'
expect "written through one listener, read through another" "한 리스너로 쓴 레코드를 다른 리스너로 읽었습니다" "$OUT" is arrived
if glass_only "Whose socket is which" "소켓마다 접속한 클라이언트 확인하기"; then
  run glass sockets "$(pid_of 1)"
  expect "the consumer's socket has a listener and a network thread" "컨슈머의 소켓에 리스너와 네트워크 스레드가 정해져 있습니다" \
    "$OUT" matches 'ESTABLISHED\) +PLAINTEXT +data-plane-kafka-network-thread-1-\S+ +my-consumer$'
  say "A socket with no listener is one that the broker dialled itself: here, to the controller." \
    "리스너가 없는 소켓은 브로커가 직접 맺은 연결입니다. 여기서는 컨트롤러로 가는 연결입니다."
fi

finish
