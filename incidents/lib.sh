# shellcheck shell=bash
# The words that incidents are written in, besides those of a lab. docs/en/writing.md explains them.
#
# The runner puts this file before an incident's script, and calls _main. It does so once to set
# up, and that shell stays to own the services. It does so again for each command of the
# learner, such as check. The shells share only the seed and the files under .lab/.

# shellcheck source=labs/lib.sh
. "$LAB_SOURCE/lib.sh"
trap - EXIT # the variables would tell too much
STATE=$LAB_DIR/.lab
BOOTSTRAP=$(cat "$STATE/bootstrap" 2>/dev/null)

title() { :; } # the runner reads it from the text
words() { if [ "$GLASS_LANG" = ko ]; then printf '%s\n' "$2"; else printf '%s\n' "$1"; fi; }
entry() { _ask entry "$1" "$(words "$2" "$3")"; }
example() { _ask example "$1"; }
colleague() { _ask labelled "$(words Report 제보)" "$(words "$1" "$2")"; }
goal() { _ask labelled "$(words 'Goal  ' 목표)" "$(words "$1" "$2")"; }
cause() { _ask labelled "$(words Cause 원인)" "$(words "$1" "$2")"; }
cure() { _ask labelled "$(words 'Cure ' 조치)" "$(words "$1" "$2")"; }
beware() { _ask labelled "$(words 'Mind ' 주의)" "$(words "$1" "$2")"; }
chapter() { _ask labelled "$(words 'Read ' 참고)" "chapters/$1/$GLASS_LANG.md · glass book · glass lab $((10#${1%%-*}))"; }

## What varies. The seed decides, so every shell of one run draws the same.

_drawn=$LAB_SEED
# draw VARIABLE LOWEST HIGHEST
draw() {
  _drawn=$(((_drawn * 1103515245 + 12345) % 2147483648))
  printf -v "$1" %d $(($2 + _drawn / 65536 % ($3 - $2 + 1)))
}

# pick VARIABLE WORD...
pick() {
  local _place
  draw _place 2 $#
  printf -v "$1" %s "${!_place}"
}

pick TOPIC orders purchases sales shop-orders web-orders orders-v2
pick PRODUCER checkout storefront kiosk order-api
pick CONSUMER billing shipping invoicing loyalty receipts
draw FIRST_ORDER 1000 8000
BUSY_STORE=''

## Orders. One is a line such as order=4711,store=busan,customer=c07.

# orders COUNT [PREFIX] prints new ones. Each prefix is counted apart, for one shell at a time.
orders() {
  local counter=$STATE/count-${2:-} next=$FIRST_ORDER
  if [ -s "$counter" ]; then read -r next <"$counter"; fi
  echo $((next + $1)) >"$counter"
  awk -v first="$next" -v count="$1" -v prefix="${2:-}" -v busy="$BUSY_STORE" 'BEGIN {
    split("seoul busan daegu incheon jeju", stores)
    for (n = first; n < first + count; n++) {
      customer = n * 7 % 24 + 1
      store = (busy != "" && customer % 8 != 0) ? busy : stores[customer % 5 + 1]
      printf "order=%s%d,store=%s,customer=c%02d\n", prefix, n, store, customer
    }
  }'
}

# place COUNT [PREFIX] gives the producer orders to send together. It tries until the broker takes them.
place() {
  local batch=$STATE/placing-${2:-}
  orders "$@" >"$batch"
  mv "$batch" "$STATE/outbox/${2:-}$(cat "$STATE/count-${2:-}")"
}

# earlier COUNT [FIELD] writes the orders from before the incident, keyed by customer unless a field is named.
earlier() {
  orders "$1" | tee -a "$STATE/acknowledged" | _keyed "${2:-customer}" >"$STATE/earlier"
  run "glass console-producer --bootstrap-server $BOOTSTRAP --topic $TOPIC --sync --timeout 0 \
    --command-property retries=1000 --command-property request.timeout.ms=30000 --reader-property parse.key=true <.lab/earlier"
  rm "$STATE/earlier"
}

# feed COUNT places so many orders each second, for two hours.
feed() {
  local second
  for ((second = 0; second < 7200; second++)); do
    place "$1"
    sleep 1
  done >/dev/null 2>&1 8>&- 9<&- &
}

_keyed() { awk -F '[=,]' -v field="$1" '{ for (i = 1; i < NF; i += 2) if ($i == field) printf "%s\t", $(i + 1); print }'; }

create() { run glass topics --bootstrap-server "$BOOTSTRAP" --create --topic "$@"; }

## Services. NAME.properties is read at each start, and NAME.log is the output.

# producer [LINE]... and consumer WORK_MS [LINE]... write a service's file, and start it.
producer() {
  _install "$PRODUCER" producer "# $(words "$PRODUCER writes orders to the topic $TOPIC." "$PRODUCER: $TOPIC 토픽에 주문을 씁니다.")" \
    "bootstrap.servers=$BOOTSTRAP" acks=all linger.ms=0 request.timeout.ms=3000 delivery.timeout.ms=4000 max.block.ms=4000 "$@"
}

consumer() {
  _install "$CONSUMER" "consumer $1" "# $(words "$CONSUMER processes the orders in the topic $TOPIC." "$CONSUMER: $TOPIC 토픽의 주문을 처리합니다.")" \
    "bootstrap.servers=$BOOTSTRAP" "group.id=$CONSUMER" "${@:2}"
}

_install() {
  mkdir -p "$STATE/services/$1"
  echo "$2" >"$STATE/services/$1/kind"
  printf '%s\n' "${@:3}" >"$1.properties"
  : >"$1.log"
  _start_service "$1"
}

# setting SERVICE NAME prints the value that the service was last started with.
setting() { awk -v name="$2=" 'index($0, name) == 1 { value = substr($0, length(name) + 1) } END { print value }' "$STATE/services/$1/settings"; }

# _start_service runs only in the first shell, whose process group the runner ends.
_start_service() {
  local folder=$STATE/services/$1 kind work instances i pids=''
  if [ ! -d "$folder" ]; then
    kafka-server-start.sh "$1/server.properties" >"$1/console.log" 2>&1 4<&- 8>&- 9<&- &
    echo $! >"$STATE/started-$1"
    return
  fi
  read -r kind work <"$folder/kind"
  tr -d '\r' <"$1.properties" | sed -E -e 's/^[[:space:]]+//' -e 's/[[:space:]]+$//' -e 's/[[:space:]]*[=:][[:space:]]*/=/' -e '/^([#!]|$)/d' >"$folder/settings"
  grep -v -e '^app\.' -e '^bootstrap\.servers=' "$folder/settings" >"$folder/client.properties"
  instances=$(setting "$1" app.instances)
  case $kind/${instances:=1} in
    producer/1 | consumer/[1-8]) ;;
    *)
      echo "ERROR app.instances=$instances: a consumer has 1 to 8, and a producer 1" >>"$1.log"
      instances=0
      ;;
  esac
  for ((i = 1; i <= instances; i++)); do
    "_run_$kind" "$1" "$i" "$work" 4<&- 8>&- 9<&- &
    pids="$pids $!"
  done
  echo "$pids" >"$folder/pids"
  echo "$pids" >"$STATE/started-$1"
}

_run_producer() {
  local stopping='' batch printed outcome field keyed=false
  trap - ERR
  trap 'stopping=yes' TERM
  field=$(setting "$1" app.key)
  case $field in
    '') ;;
    order | store | customer) keyed=true ;;
    *)
      echo "ERROR app.key=$field: an order has the fields order, store and customer" >>"$1.log"
      return
      ;;
  esac
  while [ -z "$stopping" ]; do
    for batch in "$STATE"/outbox/*; do
      if [ ! -f "$batch" ] || [ -n "$stopping" ]; then break; fi
      outcome=failed
      if printed=$(_keyed "$field" <"$batch" | glass console-producer --bootstrap-server "$(setting "$1" bootstrap.servers)" --topic "$TOPIC" \
        --sync --command-config "$STATE/services/$1/client.properties" --reader-property "parse.key=$keyed" 2>&1); then
        outcome=sent
        cat "$batch" >>"$STATE/acknowledged"
      fi
      {
        # Our tool names the cause of a failed connection. Java's client, which this stands for, does not.
        [ -z "$printed" ] || printf '%s\n' "$printed" | sed 's/\(Node may not be available\.\).*/\1/'
        sed "s/^/$(date +%T) $1 $outcome /" "$batch"
      } >>"$1.log"
      if [ $outcome = sent ]; then rm "$batch"; else sleep 1; fi
    done
    sleep 0.3
  done
}

# What was processed is kept a second time, since the learner may well empty the log.
_run_consumer() {
  local line properties=()
  while IFS= read -r line; do properties+=(--command-property "$line"); done <"$STATE/services/$1/client.properties"
  exec worker --bootstrap-server "$(setting "$1" bootstrap.servers)" --topic "$TOPIC" --group "$(setting "$1" group.id)" \
    --name "$1-$2" --work-ms "$3" --commit sync ${properties[@]+"${properties[@]}"} > >(tee -a "$1.log" >>"$STATE/journal") 2>&1
}

_services() {
  local path
  for path in node-*/server.properties "$STATE"/services/*/kind; do
    if [ -f "$path" ]; then basename "${path%/*}"; fi
  done
}

# A node is looked for by its file, since the learner may have started it by hand.
_pids() {
  local pid
  if [ -d "$STATE/services/$1" ]; then
    for pid in $(<"$STATE/services/$1/pids"); do
      if kill -0 "$pid" 2>/dev/null; then echo "$pid"; fi
    done
  else
    ps -A -ww -o pid=,args= | folder=/${LAB_DIR##*/}/$1/ awk '/ (server-start|kafka\.Kafka) / && index($0, ENVIRON["folder"]) { print $1 }'
  fi
}

_service_status() {
  local pids
  pids=$(_pids "$1" | xargs)
  if [ -n "$pids" ]; then entry "$1" "running, pid $pids" "실행 중, pid $pids"; else entry "$1" stopped 중지됨; fi
}

_service_stop() {
  local deadline=$((SECONDS + 30)) signal=TERM pids
  _ask busy "$(words "stopping $1" "$1 중지 중")"
  pids=$(_pids "$1")
  while [ -n "$pids" ]; do
    # shellcheck disable=SC2086 # one word for each pid
    [ -z "$signal" ] || kill "-$signal" $pids 2>/dev/null
    signal=''
    [ $SECONDS -lt $deadline ] || signal=KILL
    sleep 0.2
    pids=$(_pids "$1")
  done
}

_service_start() {
  local deadline=$((SECONDS + 120)) log=$1.log
  [ -z "$(_pids "$1")" ] || return 0
  _ask busy "$(words "starting $1" "$1 시작 중")"
  rm -f "$STATE/started-$1"
  echo "$1" 1<>"$STATE/to-start"
  until [ -s "$STATE/started-$1" ] || [ $SECONDS -ge $deadline ]; do sleep 0.05; done
  if [ -d "$STATE/services/$1" ]; then
    sleep 0.5 # long enough for most refusals of a setting. A later one is in the log
  else
    log=$1/console.log
    until (: <>"/dev/tcp/127.0.0.1/$(port "${1#node-}")") 2>/dev/null; do
      if [ $SECONDS -ge $deadline ] || ! kill -0 "$(<"$STATE/started-$1")" 2>/dev/null; then break; fi
      sleep 0.2
    done
  fi
  if [ -z "$(_pids "$1")" ]; then
    _ask does-not-hold "$(words "$1 did not start" "$1 시작 실패")" "$(words "The end of $log:" "$log 파일의 끝부분:")"
    show "$(tail -n 8 "$log")"
  fi
}

_service() {
  local name
  if [ $# -eq 0 ]; then
    for name in $(_services); do _service_status "$name"; done
    return
  fi
  if ! _services | grep -q -x -F -e "$1"; then
    _ask does-not-hold "$(words "There is no service $1." "없는 서비스입니다: $1")" "$(_services | xargs)"
    return
  fi
  case $#/${2:-status} in
    [12]/status) ;;
    2/start) _service_start "$1" ;;
    2/stop) _service_stop "$1" ;;
    2/restart)
      _service_stop "$1"
      _service_start "$1"
      ;;
    *)
      _ask does-not-hold "$(words "A service cannot do that: ${*:2}" "지원하지 않는 동작입니다: ${*:2}")" "service $1 start|stop|restart|status"
      return
      ;;
  esac
  _service_status "$1"
}

## Judging. A condition that does not hold prints what it saw, and never why. It returns one of these.

NOT_YET=1 # waiting may help
NOT_SO=2  # the learner has to change something
HARMED=3  # harm has been done, perhaps for good

# verify EN KO CONDITION... is one finding of check. The first that does not hold ends the check.
verify() {
  local what seen status deadline=$((SECONDS + 12))
  case "$BROKER $TOOLS" in *kafka*) deadline=$((SECONDS + 30)) ;; esac
  what=$(words "$1" "$2")
  _ask busy "$what"
  while :; do
    status=0
    seen=$("${@:3}" 2>/dev/null) || status=$?
    if [ $status -ne $NOT_YET ] || [ $SECONDS -ge $deadline ]; then break; fi
    sleep 0.5
  done
  if [ $status -eq 0 ]; then
    _ask holds "$what"
    return
  fi
  _ask does-not-hold "$what" "$seen"
  if [ $status -ne $HARMED ]; then
    say "Not solved yet. If a change is still taking effect, check again." "아직 해결되지 않았습니다. 방금 바꾼 내용이 반영되는 중이라면 check를 다시 실행하세요."
  else
    say "Not solved. If this cannot be undone, type exit and start the incident again." "해결되지 않았습니다. 되돌릴 수 없는 상태라면 exit를 입력하고 처음부터 다시 시작하세요."
  fi
  finish
  exit
}

# read_topic TOPIC leaves PARTITION OFFSET VALUE lines in $RECORDS.
RECORDS=$STATE/records
read_topic() {
  _ask records "$BOOTSTRAP" "$1" "$RECORDS" && return
  words "The topic $1 cannot be read." "$1 토픽을 읽을 수 없습니다."
  return $NOT_YET
}

# effective TOPIC NAME prints the value of a setting, from whichever level it comes.
effective() { glass configs --bootstrap-server "$BOOTSTRAP" --describe --all --topic "$1" | awk -v name="$2=" 'index($1, name) == 1 { print substr($1, length(name) + 1) }'; }

# group_rows prints PARTITION COMMIT LAG MEMBER for the consumer's group, with - for what it lacks.
group_rows() {
  glass consumer-groups --bootstrap-server "$BOOTSTRAP" --describe --group "$(setting "$CONSUMER" group.id)" --timeout 3000 |
    awk -v topic="$TOPIC" '$2 == topic { print $3, $4, $6, $7 }'
}

# processed prints an order's id for each time that the consumer has processed it.
processed() { awk '$3 == "processed"' "$STATE/journal" | ids; }
ids() { sed -n 's/.*order=\([^,]*\),.*/\1/p'; }

# none_of STATUS EN KO is a condition on the ids in its input: there are none.
none_of() {
  local found count
  found=$(cat)
  [ -n "$found" ] || return 0
  count=$(($(echo "$found" | wc -l)))
  found=$(echo "$found" | sed -n 1,3p | paste -s -d , -)
  words "$2: $count, such as order $found." "$3: ${count}건 (예: 주문 $found)"
  return "$1"
}

# without COMMAND... prints the lines of its input that the command does not print.
without() { { "$@" </dev/null | sed 's/^/- /'; sed 's/^/+ /'; } | awk '$1 == "-" { seen[$2] } $1 == "+" && !($2 in seen) { print $2 }'; }

is_running() {
  [ -z "$(_pids "$1")" ] || return 0
  words "$1 is not running." "$1 서비스가 실행 중이 아닙니다."
  return $NOT_SO
}

all_sent() {
  is_running "$PRODUCER" || return
  cat "$STATE"/outbox/"${1:-}"* 2>/dev/null | ids | none_of $NOT_YET "Orders that $PRODUCER could not send" "$PRODUCER 서비스가 보내지 못한 주문"
}

_ids_in_topic() { ids <"$RECORDS"; }
all_kept() {
  local acknowledged
  acknowledged=$(ids <"$STATE/acknowledged") # before the topic, to which more may be coming
  read_topic "$TOPIC" || return
  echo "$acknowledged" | without _ids_in_topic | none_of $HARMED "Acknowledged, and no longer in $TOPIC" "저장되었다고 응답했지만 $TOPIC 토픽에 없는 주문"
}

all_processed() {
  is_running "$CONSUMER" || return
  ids <"$STATE/acknowledged" | without processed | none_of $NOT_YET "Orders that $CONSUMER has not processed" "$CONSUMER 서비스가 처리하지 않은 주문"
}

# An order of the prefix draft- was never committed by its writer, and is rightly passed over.
none_skipped() {
  local commits
  commits=$(group_rows | awk '$2 != "-" { printf "%s %s ", $1, $2 }')
  read_topic "$TOPIC" || return
  awk -v commits="$commits" 'BEGIN { n = split(commits, c, " "); for (i = 1; i < n; i += 2) commit[c[i]] = c[i + 1] } $2 < commit[$1] + 0' "$RECORDS" |
    ids | grep -v '^draft-' | without processed | none_of $HARMED "Behind the group's commit, and never processed" "처리되지 않았는데 커밋된 오프셋이 이미 지나간 주문"
}

no_lag() {
  local lag
  is_running "$CONSUMER" || return
  lag=$(group_rows | awk '$3 != "-" { lag += $3; known = 1 } END { if (known) print lag }')
  [ "$lag" != 0 ] || return 0
  if [ -z "$lag" ]; then words "The group has committed nothing." "그룹에 커밋된 오프셋이 없습니다."; else words "The lag is $lag." "LAG: $lag"; fi
  return $NOT_YET
}

verify_sent() { verify "$PRODUCER gets its orders into Kafka" "$PRODUCER 서비스의 주문이 카프카에 저장됩니다" all_sent "$@"; }
verify_kept() { verify "No order has been lost" "유실된 주문이 없습니다" all_kept; }
verify_none_skipped() { verify "No order has been skipped" "건너뛴 주문이 없습니다" none_skipped; }
verify_processed() { verify "$CONSUMER has processed every order" "$CONSUMER 서비스가 모든 주문을 처리했습니다" all_processed; }
verify_no_lag() { verify "$CONSUMER has committed all its work" "$CONSUMER 서비스가 끝까지 처리하고 커밋했습니다" no_lag; }

## The learner's commands.

_report() {
  local name
  report
  for name in $(_services); do
    case $name in
      node-*) entry "$name/" "server.properties, logs/server.log, data/" "server.properties, logs/server.log, data/" ;;
      *) entry "$name.properties" "read when $name starts; its output is in $name.log" "$name 서비스가 시작할 때 읽는 설정. 출력은 $name.log" ;;
    esac
  done
  entry "\$BOOTSTRAP" "$BOOTSTRAP, for kafka-topics.sh and the other tools" "$BOOTSTRAP (kafka-topics.sh 등의 도구에 지정할 주소)"
  _ask gap
  entry service "what is running; service NAME start, stop or restart" "실행 상태 보기. service 이름 start, stop, restart"
  entry check "is it mended?" "해결되었는지 확인"
  entry "hint, explain" "three hints, one at a time; the answer" "힌트 3개를 하나씩 보기, 정답과 해설 보기"
  entry "report, exit" "this text again; stop everything" "이 안내 다시 보기, 모두 종료"
  _ask gap
}

# hint EN KO is shown if the learner has asked often enough.
hint() {
  _hint=$((_hint + 1))
  [ $_hint -gt "$_asked" ] || _ask labelled "$(words Hint 힌트) $_hint/3" "$(words "$1" "$2")"
}

_hints() {
  echo >>"$STATE/hints"
  _hint=0 _asked=$(($(wc -l <"$STATE/hints")))
  hints
  [ $_asked -lt $_hint ] || say "That was the last hint. explain gives the answer." "마지막 힌트입니다. 정답은 explain 명령으로 볼 수 있습니다."
}

_set_up() {
  local name
  mkdir "$STATE/outbox"
  : >"$STATE/acknowledged"
  : >"$STATE/journal"
  mkfifo "$STATE/to-start"
  set_up
  echo "$BOOTSTRAP" >"$STATE/bootstrap"
  rm -f "$STATE/out"
  exec 4<>"$STATE/to-start"
  trap - ERR # the runner answers nothing after this
  _ask open
  while :; do
    if read -r name <&4; then _start_service "$name"; fi
  done
}

_main() {
  case $1 in
    set-up) _set_up ;;
    report) _report ;;
    service) _service "${@:2}" ;;
    hint) _hints ;;
    explain) explanation ;;
    check)
      judge
      _ask solved
      say "Solved. Type exit when you have looked around enough." "해결했습니다. 충분히 살펴본 뒤 exit를 입력하세요."
      explanation
      ;;
  esac
  finish
}
