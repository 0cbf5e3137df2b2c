#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"

title "How can a dozen threads serve a thousand clients?" \
  "스레드 열두 개로 어떻게 클라이언트 천 개를 상대할까요?"

# census shows the request path's threads, and leaves their numbers in $COUNTS.
census() {
  local kind
  run "$(jstack_of 1) | grep -o '^\"data-plane-kafka[^\"]*\"' | sort"
  COUNTS=$(for kind in socket-acceptor network-thread request-handler; do echo "$OUT" | grep -c "$kind"; done | xargs)
}

# cpu_of KIND adds up the cpu= of those threads in dump.txt, in microseconds.
cpu_of() { sed -n "s/^\"data-plane-kafka-$1.* cpu=\([0-9]*\)[.,]\([0-9]*\)ms.*/\1\20/p" dump.txt | awk '{ sum += $1 } END { print sum + 0 }'; }

# load TOPIC sends the file, and leaves the CPU time that it cost in $NETWORK and $HANDLERS.
load() {
  eval "$(jstack_of 1)" >dump.txt
  NETWORK=$(cpu_of network-thread) HANDLERS=$(cpu_of request-handler)
  run "kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic $1 --command-property batch.size=500000 --request-timeout-ms 30000 <records.txt"
  eval "$(jstack_of 1)" >dump.txt
  NETWORK=$(($(cpu_of network-thread) - NETWORK)) HANDLERS=$(($(cpu_of request-handler) - HANDLERS))
  STORED=$(($(cat node-1/data/"$1"-0/*.log | wc -c)))
  if grep -q ' cpu=' dump.txt; then
    show "network threads +$((NETWORK / 1000)) ms, handlers +$((HANDLERS / 1000)) ms, on disk $((STORED / 1000)) kB"
  fi
}

# A copy in the lab's folder, so that the command works in any shell there.
cp "$LAB_SOURCE/bin/hold-connections" .

step "Count the threads" "스레드 세어 보기"
say "The controller gets a process of its own, because it has a set of threads with the same names." \
  "컨트롤러도 같은 이름의 스레드를 한 벌 가지고 있어서 별도 프로세스로 띄웁니다."
controllers 100
brokers 1
start 100 1
census
expect "one acceptor, three network threads, eight handlers" "억셉터 1개, 네트워크 스레드 3개, 핸들러 8개입니다" "$COUNTS" is "1 3 8"
run "$(jstack_of 1) | grep -A 7 'network-thread.*-0\"'"
why "The acceptor takes new connections, network threads read and write them, and handlers do what the
  requests ask. This one is asleep in the kernel, until any of its sockets is ready." \
  "억셉터는 새 연결을 받고, 네트워크 스레드는 그 연결을 읽고 쓰며, 핸들러는 요청을 실제로 처리합니다.
  위 스레드는 맡은 소켓 중 하나라도 준비될 때까지 커널 안에서 대기합니다." \
  listeners.Listener.Serve threads.StartHandlers

step "Open twelve connections" "연결 열두 개 맺기"
predict "Twelve clients connect. How many threads are there now, and which of them get the clients?" \
  "클라이언트 12개가 접속합니다. 스레드는 몇 개가 되고, 연결은 어느 스레드가 맡을까요?"
say "hold-connections is a short script in the lab's folder, which opens connections and keeps them open." \
  "hold-connections는 실습 폴더에 있는 짧은 스크립트로, 연결을 맺은 채 유지합니다."
spawn clients ./hold-connections "$BOOTSTRAP" 12
await "they are connected" "접속 완료" logged clients 'connections are open'
if [ -d "/proc/$(pid_of 1)/fdinfo" ]; then
  say "Linux shows how much each epoll in the process is watching. A network thread's has its connections and one
    descriptor that wakes it. The others are for the acceptor, and for talking to the controller." \
    "리눅스에서는 프로세스의 epoll마다 몇 개를 지켜보는지 볼 수 있습니다. 네트워크 스레드의 것은 맡은 연결에
    스레드를 깨우는 디스크립터 하나를 더한 수입니다. 나머지는 억셉터용과 컨트롤러 통신용입니다."
  WATCHED="grep -s -c '^tfd:' /proc/$(pid_of 1)/fdinfo/* | grep -v ':0$'"
  await "all twelve are watched" "열두 개 모두 등록됨" "$WATCHED | awk -F : '{ print } \$2 == 5 { full++ } END { exit full < 3 }'"
  run "$WATCHED"
  expect "each of three threads has four connections" "스레드 셋이 연결을 네 개씩 맡았습니다" "$(echo "$OUT" | grep -c ':5$')" at-least 3
elif glass_only "Which thread has which connection" "연결마다 담당 스레드 확인하기"; then
  DEALT="glass sockets $(pid_of 1) | grep -o 'data-plane-kafka-network-thread[^ ]*'"
  await "all twelve are accepted" "열두 개 모두 받아들임" prints 12 "$DEALT | grep -c ."
  run "$DEALT | sort | uniq -c"
  expect "each of three threads has four connections" "스레드 셋이 연결을 네 개씩 맡았습니다" "$(echo "$OUT" | awk '{ print $1 }' | xargs)" is "4 4 4"
fi
run "$(jstack_of 1) | grep -c '^\"data-plane-kafka'"
expect "there are still twelve threads" "스레드는 여전히 열두 개입니다" "$OUT" is 12
why "The acceptor deals connections out in turn, and one network thread watches many of them at once." \
  "억셉터는 연결을 차례대로 돌아가며 나눠 주고, 네트워크 스레드 하나가 여러 연결을 한꺼번에 지켜봅니다." \
  listeners.acceptor.deal listeners.networkThread.run
stop clients

step "Put them to work" "부하 주기"
belief "The I/O threads, which are the handlers, only write to disk." "I/O 스레드, 즉 핸들러는 디스크에 쓰는 일만 합니다."
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic plain
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic zipped --config compression.type=gzip
await "the topics have a leader" "토픽의 리더가 정해짐" prints 1 leader_of zipped
run "seq 3000000 | tr '\n' ' ' | fold -w 1000 >records.txt"
load plain
PLAIN_NETWORK=$NETWORK PLAIN_HANDLERS=$HANDLERS PLAIN_STORED=$STORED
if grep -q ' cpu=' dump.txt; then
  expect "reading the requests cost the network threads some CPU time" "네트워크 스레드는 요청을 읽느라 CPU를 조금 썼습니다" "$NETWORK" above 1000
fi
predict "The same records go to a topic that the broker compresses, so there is less to write. Do the handlers work less?" \
  "같은 레코드를 이번에는 브로커가 압축하는 토픽에 보냅니다. 디스크에 쓸 양이 줄어드니 핸들러의 일도 줄어들까요?"
load zipped
expect "less than half as much was written" "디스크에 쓴 양은 절반도 안 됩니다" "$STORED" between 1 $((PLAIN_STORED / 2))
if grep -q ' cpu=' dump.txt; then
  expect "the handlers worked harder for the smaller file" "파일은 작아졌는데 핸들러는 CPU를 더 썼습니다" "$HANDLERS" above "$PLAIN_HANDLERS"
  expect "the extra work fell on them, and not on the network threads" "늘어난 일은 네트워크 스레드가 아니라 핸들러가 했습니다" \
    $((HANDLERS - PLAIN_HANDLERS)) above $((2 * (NETWORK - PLAIN_NETWORK)))
else
  say "On this system the dump has no CPU times. The profile below shows the same thing." \
    "이 시스템에서는 덤프에 CPU 시간이 나오지 않습니다. 아래 프로파일에서 같은 내용을 볼 수 있습니다."
fi
if glass_only "A profile of each kind of thread" "스레드 종류별 프로파일"; then
  spawn load glass producer-perf-test --bootstrap-server "$BOOTSTRAP" --topic zipped --num-records 1000000 \
    --payload-file records.txt --throughput -1 --command-property acks=1 batch.size=500000
  await "the load has begun" "부하가 시작됨" "[ \$(cat node-1/data/zipped-0/*.log | wc -c) -gt $STORED ]"
  run glass profile "$(pid_of 1)" --seconds 2 --top 3
  expect "the handlers were compressing" "핸들러는 압축을 하고 있었습니다" "$OUT" matches 'request-handler: .*(\n.+)*[cC]ompress'
  crash load
fi
why "A handler does all the work of every request: it decodes, checks, compresses, appends and builds the answer.
  The write itself is the cheap part, since it goes only as far as the page cache." \
  "핸들러는 모든 요청의 처리를 도맡습니다. 해석하고, 검증하고, 압축하고, 로그에 추가하고, 응답을 만듭니다.
  쓰기 자체는 페이지 캐시까지만 가기 때문에 오히려 가벼운 편입니다." \
  threads.StartHandlers records.Validate

step "Change the numbers" "스레드 수 바꾸기"
predict "Two listeners, num.network.threads=2 and num.io.threads=1. How many threads of each kind?" \
  "리스너 두 개에 num.network.threads=2, num.io.threads=1입니다. 종류별로 스레드가 몇 개일까요?"
stop 1
configure 1 num.network.threads=2 num.io.threads=1 "listeners=PLAINTEXT://$(address 1),SECOND://127.0.0.1:$(free_port 9093)" \
  listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECOND:PLAINTEXT,CONTROLLER:PLAINTEXT
start 1
census
expect "two acceptors, four network threads, one handler" "억셉터 2개, 네트워크 스레드 4개, 핸들러 1개입니다" "$COUNTS" is "2 4 1"
why "num.network.threads counts for each listener. The handlers are shared, behind one request queue." \
  "num.network.threads는 리스너마다 적용됩니다. 핸들러는 요청 큐 하나를 사이에 두고 모든 리스너가 함께 씁니다." \
  listeners.Listener.Serve threads.RequestQueue.Put

step "Fifty fetches wait, and there is one handler" "핸들러는 하나, 기다리는 Fetch는 50개"
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic quiet
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of quiet
predict "Fifty consumers ask an empty topic for records, each willing to wait five minutes. Does the broker answer anybody else?" \
  "컨슈머 50개가 빈 토픽에 레코드를 요청하고 저마다 5분까지 기다립니다. 그동안 브로커는 다른 요청에 응답할까요?"
spawn fetches ./hold-connections "$BOOTSTRAP" 50 quiet
await "the fetches are sent" "Fetch 전송 완료" logged fetches '50 fetches sent'
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --list
expect "the broker answers" "브로커가 응답합니다" "$OUT" has quiet
news fetches
expect "while the fetches still wait" "Fetch는 여전히 기다리는 중입니다" "$OUT" is "50 fetches sent"
run "echo hello | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic quiet"
finished fetches
run "grep answer fetches.log | uniq -c"
expect "one record completes all fifty" "레코드 하나로 50개가 모두 완료됩니다" "$OUT" matches '^ *50 answer: hello$'
if glass_only "Where one request's time went" "요청 하나가 시간을 쓴 곳"; then
  run glass requests "$(pid_of 1)" --api Fetch --last 3
  expect "a fetch spent longer in the purgatory than in the handler" "Fetch는 핸들러보다 퍼거토리에 더 오래 있었습니다" \
    "$(echo "$OUT" | awk '$2 == "Fetch" && $5 > $4' | grep -c .)" at-least 1
fi
why "A request that must wait is parked in a purgatory, and the handler moves on. The produce that brings
  the record completes the fetches; if none comes, a reaper thread does at the deadline." \
  "기다려야 하는 요청은 퍼거토리에 맡겨 두고 핸들러는 다음 요청으로 넘어갑니다. 레코드를 가져온 Produce 요청이
  Fetch를 완료시키고, 끝내 오지 않으면 제한 시간에 리퍼 스레드가 완료시킵니다." \
  threads.Purgatory.Park threads.Purgatory.Check

finish
