#!/usr/bin/env bash
# shellcheck source=labs/lib.sh
. "$(dirname "$0")/../lib.sh"
use_worker

# elapsed NAME FROM TO is the milliseconds between two of a worker's lines, by its own clock.
elapsed() {
  awk -v from="$2" -v to="$3" '
    $3 == from || $3 == to { split($1, t, ":"); if (!($3 in at)) at[$3] = (t[1] * 3600 + t[2] * 60 + t[3]) * 1000 }
    END { printf "%d\n", (at[to] - at[from] + 86400000) % 86400000 }' "$(log_of "$1")"
}
poll_sizes() { echo "$OUT" | sed -n 's/.* poll records=//p' | xargs; }

title "How slow may a consumer be before it loses its partitions?" \
  "컨슈머는 얼마나 느려지면 파티션을 빼앗길까요?"
say "The worker is a small consumer application: it polls, works on each record for as long as we tell it to,
  and prints what happens. Its timeouts are shortened here from minutes to seconds." \
  "워커(worker)는 작은 컨슈머 애플리케이션입니다. poll을 호출하고, 레코드마다 정해 준 시간만큼 일한 뒤,
  일어난 일을 출력합니다. 분 단위인 타임아웃은 초 단위로 줄였습니다."
combined 1 group.min.session.timeout.ms=1000 offsets.topic.num.partitions=1
start 1
run kafka-topics.sh --bootstrap-server "$BOOTSTRAP" --create --topic jobs --partitions 1
await "the topic has a leader" "토픽의 리더가 정해짐" prints 1 leader_of jobs
run "seq 11 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic jobs"
jobs=(--bootstrap-server "$BOOTSTRAP" --topic jobs --command-property auto.offset.reset=earliest)

step "How much does one poll return?" "poll 한 번은 몇 개를 돌려줄까요?"
predict "Eleven records are waiting. With max.poll.records=2, how many times does the consumer fetch records from the broker?" \
  "레코드 11개가 기다리고 있습니다. max.poll.records=2이면 컨슈머는 브로커에서 레코드를 몇 번 가져올까요?"
run "${WORKER[*]} ${jobs[*]} --group twos --max-records 11 --command-property max.poll.records=2 | grep -E ' (poll|totals) '"
expect "the polls hold at most 2 records" "poll마다 최대 2개씩 나옵니다" "$(poll_sizes)" is "2 2 2 2 2 1"
expect "one fetch brought all of them" "fetch 한 번으로 전부 가져왔습니다" "$OUT" matches "polls=6 fetches=1$"
run "${WORKER[*]} ${jobs[*]} --group fives --max-records 11 --command-property max.poll.records=5 | grep -E ' (poll|totals) '"
expect "the polls hold at most 5 records" "poll마다 최대 5개씩 나옵니다" "$(poll_sizes)" is "5 5 1"
expect "again, one fetch brought all of them" "이번에도 fetch는 한 번입니다" "$OUT" matches "polls=3 fetches=1$"
why "A fetch is sized in bytes, and the broker never hears of max.poll.records.
  The consumer keeps what it fetched, and each poll takes a slice of that." \
  "fetch의 크기는 바이트로 정해지고, max.poll.records는 브로커에 전달되지 않습니다.
  컨슈머가 가져온 레코드를 쌓아 두었다가 poll마다 조금씩 꺼내 줄 뿐입니다." \
  client/pollloop.Consumer.take

step "Work for longer than the session timeout" "세션 타임아웃보다 오래 일하기"
belief "poll() sends the heartbeats, so a consumer must call it within session.timeout.ms." \
  "하트비트는 poll()이 보내므로 session.timeout.ms 안에 poll()을 다시 호출해야 한다."
spawn patient "${WORKER[@]}" "${jobs[@]}" --group patient --name P --work-ms 4000 --commit sync --max-records 1 \
  --command-property max.poll.records=1 \
  --command-property session.timeout.ms=3000 --command-property heartbeat.interval.ms=300
finished patient
news patient " (assigned|poll|processed|commit[a-z-]*|lost) "
expect "it went without a poll for longer than the session, in ms" "세션 시간보다 오래 poll을 하지 않았습니다(ms)" \
  "$(elapsed patient poll processed)" above 3000
expect "its commit was accepted all the same" "그런데도 커밋은 받아들여졌습니다" "$OUT" has "committed jobs-0=1"
why "Since Kafka 0.10.1 another thread sends the heartbeats (KIP-62).
  The session says that the process is alive, and nothing about its progress." \
  "카프카 0.10.1부터는 별도의 스레드가 하트비트를 보냅니다(KIP-62).
  세션은 프로세스가 살아 있다는 뜻일 뿐, 일이 진행되고 있다는 뜻은 아닙니다." \
  client/pollloop.Consumer.heartbeatLoop groups.group.heartbeat

step "Work for longer than max.poll.interval.ms" "max.poll.interval.ms보다 오래 일하기"
predict "A polls 5 records and takes a second for each, with max.poll.interval.ms=3000. B is in the same group.
  How many times is each record processed?" \
  "A는 레코드 5개를 받아 하나에 1초씩 처리하고, max.poll.interval.ms는 3000입니다. 같은 그룹에 B도 있습니다.
  각 레코드는 몇 번 처리될까요?"
slow=(--work-ms 1000 --commit sync --command-property max.poll.interval.ms=3000)
hurry
spawn A "${WORKER[@]}" "${jobs[@]}" --group billing --name A "${slow[@]}" --max-records 5 --command-property max.poll.records=5
await "A has its records" "A가 레코드를 받음" logged A " poll records="
spawn B "${WORKER[@]}" "${jobs[@]}" --group billing --name B --commit sync --max-records 5 --command-property max.poll.records=5
finished A
finished B
run "sort -s -k 1,1 A.log B.log | grep -E '^[0-9].* (assigned|poll|processed|commit[a-z-]*|lost) '"
expect "A's commit failed" "A의 커밋은 실패했습니다" "$OUT" has "A commit-failed CommitFailedException"
expect "B was given the partition" "파티션은 B에게 넘어갔습니다" "$OUT" has "B assigned jobs-0"
expect "these offsets were processed twice" "이 오프셋들은 두 번 처리되었습니다" \
  "$(echo "$OUT" | awk '$3 == "processed" { sub(/offset=/, "", $5); print $5 }' | sort | uniq -d | xargs)" is "0 1 2 3 4"
event 1 member-left "poll timeout"
why "After 3 seconds without a poll, A's heartbeat thread left the group. Nothing interrupts the work itself,
  so A finished it and found out only when it committed. B started from the last commit, and there was none." \
  "poll 없이 3초가 지나자 A의 하트비트 스레드가 그룹을 떠났습니다. 하던 일이 중단되지는 않으므로 A는 끝까지
  처리한 뒤 커밋할 때에야 그 사실을 압니다. B는 마지막 커밋부터 시작하는데, 커밋된 것이 없었습니다." \
  client/pollloop.Consumer.heartbeatLoop groups.group.leave groups.group.validateCommit

step "Mend it" "고치기"
say "Keep max.poll.records x the time for a record below max.poll.interval.ms. Here, 1 x 1000 ms < 3000 ms." \
  "max.poll.records x 레코드 하나의 처리 시간이 max.poll.interval.ms보다 작아야 합니다. 여기서는 1 x 1000 ms < 3000 ms입니다."
spawn mended "${WORKER[@]}" "${jobs[@]}" --group mended --name A "${slow[@]}" --max-records 4 --command-property max.poll.records=1
finished mended
news mended " (assigned|processed|commit[a-z-]*|lost) "
expect "the same slow work is now committed, record by record" "똑같이 느린데도 이제는 레코드마다 커밋됩니다" \
  "$(echo "$OUT" | sed -n 's/.* committed jobs-0=//p' | xargs)" is "1 2 3 4"

step "Freeze the broker" "브로커 멈춰 세우기"
predict "A frozen broker keeps its sockets open and answers nothing. Which timeout notices?" \
  "멈춘 브로커는 소켓을 열어 둔 채 아무 응답도 하지 않습니다. 이것은 어느 타임아웃이 알아챌까요?"
spawn waiting "${WORKER[@]}" --bootstrap-server "$BOOTSTRAP" --topic jobs --group waiting --name W --command-property request.timeout.ms=2000
await "W is waiting for records" "W가 레코드를 기다림" logged waiting " starts jobs-0"
hurry
earlier=$(grep -c "due to request timeout" waiting.log)
frozen_at=$(now)
freeze 1
await "W gives up on a request" "W가 요청을 포기함" logged waiting "due to request timeout" $((earlier + 1))
noticed=$(($(now) - frozen_at))
thaw 1
news waiting "due to request timeout"
expect "it noticed after about request.timeout.ms, well before the default of 30000 ms" \
  "기본값 30000 ms보다 훨씬 일찍, request.timeout.ms쯤 지나 알아챘습니다" "$noticed" between 1000 25000
run "echo 12 | kafka-console-producer.sh --bootstrap-server $BOOTSTRAP --topic jobs"
await "W reads again" "W가 다시 읽음" logged waiting " processed jobs-0 offset=11 "
news waiting " (processed|failed) "
expect "it went on by itself, and the application saw no error" "스스로 이어서 읽었고 애플리케이션에는 오류가 전달되지 않았습니다" \
  "$OUT" lacks failed
stop waiting
why "request.timeout.ms is the client's patience with the broker. The other two are the group's patience with the client.
  When it runs out, the client drops the connection, dials again and repeats the request." \
  "request.timeout.ms는 클라이언트가 브로커를 기다려 주는 시간이고, 앞의 두 가지는 그룹이 클라이언트를 기다려 주는 시간입니다.
  이 시간이 지나면 클라이언트는 연결을 끊고 다시 접속해 요청을 되풀이합니다." \
  client/pollloop.Consumer.Poll

finish
