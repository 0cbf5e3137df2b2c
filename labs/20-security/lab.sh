#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "Who can read what crosses the network, and who may use a topic?" \
  "네트워크를 지나는 데이터는 누가 읽을 수 있고, 토픽은 누가 쓸 수 있을까요?"

PLAIN_LOGIN=org.apache.kafka.common.security.plain.PlainLoginModule
SCRAM_LOGIN=org.apache.kafka.common.security.scram.ScramLoginModule

# save FILE LINE... writes a client's properties, and shows them.
save() {
  printf '%s\n' "${@:2}" >"$1"
  run cat "$1"
}
# pay CARD ADDRESS [OPTION]... writes one record.
pay() { try "echo card=$1 | kafka-console-producer.sh --topic payments --sync --bootstrap-server ${*:2}"; }
# Each way of failing ends with one of Java's exceptions, and Java's tools add a long stack trace.
EXCEPTION="2>&1 | grep -o -m 1 'errors\.[A-Za-z]*Exception: .*'"

step "Listen to a plaintext connection" "평문 연결 들여다보기"
say "The broker has a listener for each of three protocols. Each advertises the port of a relay, which passes every byte on
  and prints the text among them. The relay stands for a switch, a proxy or a colleague's tcpdump. The fourth listener, ADMIN, is
  the lab's own way in. The certificate is for a later step." \
  "브로커에 프로토콜 세 가지의 리스너를 하나씩 둡니다. 각 리스너는 릴레이의 포트를 클라이언트에 알리고, 릴레이는 모든 바이트를 그대로 전달하면서
  그 안의 글자를 출력합니다. 스위치나 프록시, 동료의 tcpdump를 대신하는 역할입니다. 네 번째 리스너인 ADMIN은 실습이 관리용으로 씁니다.
  인증서는 뒤의 단계에서 씁니다."
run glass certs broker=localhost
combined 1 offsets.topic.num.partitions=1
ADMIN=$(address 1)
open=$(free_port) sasl=$(free_port) tls=$(free_port)
open_behind=$(free_port 9292) sasl_behind=$(free_port 9292) tls_behind=$(free_port 9292)
OPEN=127.0.0.1:$open SASL=127.0.0.1:$sasl TLS=localhost:$tls
configure 1 \
  "listeners=PLAINTEXT://127.0.0.1:$open_behind,SASL_PLAINTEXT://127.0.0.1:$sasl_behind,SASL_SSL://127.0.0.1:$tls_behind,ADMIN://$ADMIN,CONTROLLER://${VOTERS#*@}" \
  "advertised.listeners=PLAINTEXT://$OPEN,SASL_PLAINTEXT://$SASL,SASL_SSL://127.0.0.1:$tls,ADMIN://$ADMIN" \
  listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,ADMIN:PLAINTEXT,CONTROLLER:PLAINTEXT \
  inter.broker.listener.name=ADMIN \
  listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512 \
  "listener.name.sasl_plaintext.plain.sasl.jaas.config=$PLAIN_LOGIN required user_bob=\"bob-secret\";" \
  "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config=$SCRAM_LOGIN required;" \
  listener.name.sasl_ssl.sasl.enabled.mechanisms=SCRAM-SHA-512 \
  "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=$SCRAM_LOGIN required;" \
  ssl.keystore.type=PEM ssl.keystore.location=certs/broker.pem
spawn open-relay glass relay "$open" "$open_behind"
spawn sasl-relay glass relay "$sasl" "$sasl_behind"
spawn tls-relay glass relay "$tls" "$tls_behind"
start 1
for relay in open sasl tls; do
  await "$relay-relay listens" "$relay-relay 시작됨" logged $relay-relay relaying
done
glass topics --bootstrap-server "$ADMIN" --create --topic payments --partitions 1 >/dev/null
pay 1111-1111 "$OPEN"
news open-relay 'card='
expect "the relay read the record" "릴레이가 레코드를 읽었습니다" "$OUT" has card=1111-1111

step "Add a password" "비밀번호를 붙이면"
belief "SASL encrypts the connection." "SASL을 켜면 연결이 암호화된다."
save bob.properties security.protocol=SASL_PLAINTEXT sasl.mechanism=PLAIN \
  "sasl.jaas.config=$PLAIN_LOGIN required username=\"bob\" password=\"bob-secret\";"
predict "bob logs in with the mechanism PLAIN, and writes a record. What does the relay see now?" \
  "bob이 PLAIN 메커니즘으로 로그인하고 레코드를 씁니다. 이제 릴레이에는 무엇이 보일까요?"
pay 2222-2222 "$SASL" --command-config bob.properties
news sasl-relay 'bob|card='
expect "the record, as before" "레코드가 여전히 보입니다" "$OUT" has card=2222-2222
expect "and bob's password too" "bob의 비밀번호까지 보입니다" "$OUT" has bob-secret
why "SASL only proves who the client is, at the start of a connection. After that the bytes are the same as without it.
  The mechanism PLAIN proves it by sending the password." \
  "SASL은 연결을 시작할 때 클라이언트가 누구인지 확인할 뿐이고, 그 뒤의 바이트는 SASL이 없을 때와 같습니다.
  PLAIN 메커니즘은 비밀번호를 그대로 보내서 신원을 증명합니다." \
  security.plain.step

step "A password that is never sent" "비밀번호를 보내지 않는 로그인"
belief "SASL_PLAINTEXT means the mechanism PLAIN." "SASL_PLAINTEXT는 PLAIN 메커니즘이라는 뜻이다."
run kafka-configs.sh --bootstrap-server "$ADMIN" --alter --user alice --add-config 'SCRAM-SHA-512=[password=alice-secret]'
save alice.properties security.protocol=SASL_PLAINTEXT sasl.mechanism=SCRAM-SHA-512 \
  "sasl.jaas.config=$SCRAM_LOGIN required username=\"alice\" password=\"alice-secret\";"
await "the broker knows alice" "브로커에 alice가 반영됨" glass doctor --bootstrap-server "$SASL" --command-config alice.properties
predict "alice uses the same SASL_PLAINTEXT listener, with the mechanism SCRAM. Her password, her record: which does the relay see?" \
  "alice는 같은 SASL_PLAINTEXT 리스너에 SCRAM 메커니즘으로 접속합니다. 비밀번호와 레코드 중 릴레이에 보이는 것은 무엇일까요?"
pay 3333-3333 "$SASL" --command-config alice.properties
run "grep -E 'n=alice|r=.*,[sp]=' sasl-relay.log | tail -n 3; grep card=3333 sasl-relay.log"
expect "her name and her record" "이름과 레코드는 보입니다" "$OUT" matches '(?s)n=alice.*card=3333-3333'
expect "but not her password" "비밀번호는 보이지 않습니다" "$(cat sasl-relay.log)" lacks alice-secret
run "sed s/alice-secret/a-guess/ alice.properties >wrong.properties"
try "kafka-topics.sh --bootstrap-server $SASL --command-config wrong.properties --list $EXCEPTION"
expect "a wrong password is refused all the same" "그래도 틀린 비밀번호는 거부됩니다" "$OUT" has SaslAuthenticationException
why "The protocol's name has two halves: SASL says that clients log in, and PLAINTEXT that nothing is encrypted. The mechanism is another
  setting. With SCRAM the client sends a proof, made from the password and this connection's random numbers." \
  "프로토콜 이름은 두 부분입니다. SASL은 로그인을 한다는 뜻이고 PLAINTEXT는 암호화하지 않는다는 뜻입니다. 메커니즘은 별도의 설정입니다.
  SCRAM에서는 비밀번호 대신, 비밀번호와 이 연결의 난수로 계산한 증명 값을 보냅니다." \
  security.scramConversation.step security.NewCredential

step "Add TLS" "TLS를 붙이면"
run "sed s/SASL_PLAINTEXT/SASL_SSL/ alice.properties >tls.properties"
try glass doctor --bootstrap-server "$TLS" --command-config tls.properties
expect "the client does not trust the lab's authority" "클라이언트가 실습의 인증 기관을 신뢰하지 않습니다" "$OUT" has "does not trust the authority"
run "printf '%s\n' ssl.truststore.type=PEM ssl.truststore.location=certs/ca.pem >>tls.properties"
predict "Now it does. The certificate is for localhost, and alice bootstraps from $TLS. The listener advertises 127.0.0.1:$tls,
  which is the same place. Can she ask the broker where the topic ends?" \
  "이제 신뢰합니다. 인증서는 localhost용이고 alice의 부트스트랩 주소는 ${TLS}입니다. 리스너가 알리는 주소는 같은 곳을 가리키는
  127.0.0.1:${tls}입니다. 토픽의 끝 오프셋을 조회할 수 있을까요?"
try "kafka-get-offsets.sh --bootstrap-server $TLS --command-config tls.properties --topic payments $EXCEPTION"
expect "the client hangs up" "클라이언트가 연결을 끊습니다" "$OUT" has SslAuthenticationException
try glass doctor --bootstrap-server "$TLS" --command-config tls.properties
expect "the bootstrap passes, and the advertised address fails" "부트스트랩은 통과하고, 브로커가 알린 주소에서 실패합니다" \
  "$OUT" matches '(?s)ok +metadata.*advertises.*FAIL +tls.*is for localhost, and the client dialled 127.0.0.1'
say "A client compares the certificate with the name that it dialled, and after the bootstrap it dials what the broker advertises.
  So the broker gets a certificate with both names." \
  "클라이언트는 자신이 접속한 이름을 인증서와 비교하는데, 부트스트랩 뒤에는 브로커가 알려 준 주소로 접속합니다.
  그래서 두 이름이 모두 들어 있는 인증서로 바꿉니다."
run glass certs renewed=localhost,127.0.0.1
stop 1
configure 1 ssl.keystore.location=certs/renewed.pem
start 1
pay 4444-4444 "$TLS" --command-config tls.properties
expect "the record is written" "레코드가 기록됐습니다" "$STATUS" is 0
run "grep -E '[0-9]{3} bytes' tls-relay.log | tail -n 4 | cut -c 1-100"
expect "it went through the relay" "릴레이를 거쳐 갔습니다" "$OUT" matches '^(client|broker) +\d+ bytes'
expect "which saw no record, topic, user or password" "릴레이에는 레코드도 토픽도 사용자도 비밀번호도 보이지 않습니다" \
  "$(grep -c -E 'card=|payments|alice' tls-relay.log)" is 0
run "LC_ALL=C grep -a -o 'card=4444-4444' node-1/data/payments-0/00000000000000000000.log"
expect "on the broker's disk it is plain text again" "브로커의 디스크에는 다시 평문으로 저장됩니다" "$OUT" is card=4444-4444
why "TLS encrypts the connection, SASL's messages included, and ends at the broker. What is stored is not encrypted." \
  "TLS는 SASL 메시지를 포함한 연결 전체를 암호화하고 브로커에서 끝납니다. 저장되는 데이터는 암호화되지 않습니다." \
  listeners.tlsConnection.handshake listeners.copyRegion

step "Turn the authorizer on" "권한 검사 켜기"
say "So far anyone who got in could do anything. With an authorizer, what no ACL allows is denied. A client of a plaintext listener is
  User:ANONYMOUS. The lab makes that a super user, to keep ADMIN and CONTROLLER working. Never do that on a real cluster." \
  "지금까지는 접속만 하면 무엇이든 할 수 있었습니다. 권한 검사기(authorizer)를 켜면 ACL이 허용하지 않은 일은 모두 거부됩니다. 평문 리스너의 클라이언트는
  User:ANONYMOUS입니다. 실습에서는 ADMIN과 CONTROLLER를 계속 쓰려고 이 사용자를 슈퍼 유저로 둡니다. 실제 클러스터에서는 절대 이렇게 하지 마세요."
stop 1 open-relay sasl-relay
configure 1 authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer super.users=User:ANONYMOUS
start 1
ALICE="--bootstrap-server $TLS --command-config tls.properties"
CONSUME="kafka-console-consumer.sh $ALICE --topic payments --group billing --from-beginning --max-messages 4"
# allow RESOURCE... lets alice read it. The controller answers before the broker has heard.
allow() {
  run kafka-acls.sh --bootstrap-server "$ADMIN" --add --allow-principal User:alice --operation Read "$@"
  await "the broker has the ACL" "브로커에 ACL이 반영됨" "glass acls --bootstrap-server $ADMIN --list $* | grep alice"
}
predict "alice has her password, and no ACL. What happens when she lists the topics?" \
  "alice에게 비밀번호는 있고 ACL은 없습니다. 토픽 목록을 조회하면 어떻게 될까요?"
run "kafka-topics.sh $ALICE --list"
expect "no error, and no topics" "오류도 없고 토픽도 없습니다" "$OUT" is ""
try "$CONSUME $EXCEPTION"
expect "her consumer is denied the topic" "컨슈머는 토픽에서 거부됩니다" "$OUT" has "TopicAuthorizationException: Not authorized to access topics: [payments]"
allow --topic payments
predict "She may read the topic now. Does the consumer work?" "이제 토픽을 읽을 권한이 있습니다. 컨슈머가 동작할까요?"
try "$CONSUME $EXCEPTION"
expect "it is denied the group" "이번에는 그룹에서 거부됩니다" "$OUT" has "GroupAuthorizationException: Not authorized to access group: billing"
event 1 authorization-failed billing
say "Its first step, finding the group's coordinator, takes Describe. Joining takes Read, which implies Describe." \
  "첫 단계인 그룹 코디네이터 찾기에는 Describe 권한이, 그룹 참여에는 Read 권한이 필요합니다. Read는 Describe를 포함합니다."
allow --group billing
run "$CONSUME"
expect "with both ACLs it reads all four records" "ACL 두 개가 모두 있으면 레코드 네 개를 다 읽습니다" "$(echo "$OUT" | grep -c ^card=)" is 4
why "A group is a resource of its own, since a member takes partitions from the others and moves their offsets.
  Each request is checked for each resource that it names." \
  "그룹 멤버는 다른 멤버의 파티션을 가져가고 오프셋도 바꿀 수 있으므로 그룹은 토픽과 별개의 리소스입니다.
  브로커는 요청마다 그 요청에 담긴 리소스를 하나씩 검사합니다." \
  security.Session.Authorize security.authorizer.decide security.covers

finish
