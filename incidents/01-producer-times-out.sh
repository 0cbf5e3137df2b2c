# shellcheck shell=bash
title "The port is open, and the producer times out" "포트는 열려 있는데 프로듀서가 타임아웃됩니다"
draw EARLIER 20 60

set_up() {
  combined 1 offsets.topic.num.partitions=1
  start 1
  create "$TOPIC" --partitions 2
  earlier "$EARLIER"
  stop 1
  configure 1 "advertised.listeners=PLAINTEXT://127.0.0.1:$(free_port 19092)" num.network.threads=3 log.retention.hours=168
  start 1
  place 3
  producer app.key=customer
  await "a send has failed" "전송 실패" logged "$PRODUCER" ' failed '
}

report() {
  colleague "Last night we moved the broker out of its container, with its data. Since then $PRODUCER has not got one order into $TOPIC:
    every send times out. It can't be the network. The broker is up, and I can connect to port $(port 1)." \
    "어젯밤에 브로커를 데이터와 함께 컨테이너 밖으로 옮겼습니다. 그 뒤로 $PRODUCER 서비스가 $TOPIC 토픽에 주문을 한 건도 쓰지 못하고,
    보낼 때마다 타임아웃이 납니다. 네트워크 문제는 아닌 것 같습니다. 브로커는 떠 있고 $(port 1) 포트에 접속도 됩니다."
  goal "$PRODUCER can send again, and the $EARLIER orders from before the move are still there." \
    "$PRODUCER 서비스가 다시 주문을 보낼 수 있어야 하고, 옮기기 전의 주문 ${EARLIER}건도 그대로 있어야 합니다."
}

judge() {
  place 1 test-
  verify_sent
  verify_kept
}

hints() {
  hint "Read $PRODUCER.log. Is the address that it cannot reach the one in $PRODUCER.properties?" \
    "$PRODUCER.log 파일을 읽어 보세요. 접속하지 못하는 주소가 $PRODUCER.properties 파일에 적힌 주소와 같은가요?"
  hint "A client uses bootstrap.servers only to ask where the brokers are. See what it is told: glass doctor --bootstrap-server \$BOOTSTRAP" \
    "클라이언트는 bootstrap.servers 주소로는 브로커가 어디 있는지만 묻습니다. 어떤 답을 받는지 보세요: glass doctor --bootstrap-server \$BOOTSTRAP"
  hint "Compare listeners with advertised.listeners in node-1/server.properties. A broker reads that file only when it starts." \
    "node-1/server.properties 파일의 listeners와 advertised.listeners를 비교하세요. 브로커는 이 파일을 시작할 때만 읽습니다."
}

explanation() {
  cause "A client connects twice. It asks the bootstrap address where the brokers are, and then sends to the address in the answer.
    That one comes from advertised.listeners, which still had the port that the container used to publish. Nothing listens there now." \
    "클라이언트는 두 번 접속합니다. 먼저 부트스트랩 주소에 브로커의 위치를 묻고, 응답에 담긴 주소로 레코드를 보냅니다.
    이 주소는 advertised.listeners에서 오는데, 컨테이너 시절에 외부로 열어 두었던 포트가 그대로 남아 있었습니다. 지금 그 포트에는 아무것도 없습니다."
  cure "In node-1/server.properties set advertised.listeners=PLAINTEXT://$(address 1), and restart the broker." \
    "node-1/server.properties 파일에 advertised.listeners=PLAINTEXT://$(address 1) 설정을 넣고 브로커를 재시작합니다."
  example "service node-1 restart"
  beware "An open port proves only the first connection. Longer timeouts change nothing, and an empty data folder costs the orders." \
    "포트가 열려 있다는 것은 첫 번째 접속만 확인해 줍니다. 타임아웃을 늘려도 소용없고, 데이터 폴더를 비우면 주문만 유실됩니다."
  chapter 03-listeners
}
