# shellcheck shell=bash
# The words that labs are written in. docs/en/writing.md explains each of them.
#
# This file runs commands and signals processes. Drawing, counting and asking the
# reader are done by the runner (internal/lab), which started the script.

if [ -z "${LAB_DIR:-}" ]; then
  echo "Run a lab with: glass lab N" >&2
  exit 2
fi
set -u

# _ask VERB ARGUMENT... hands one request to the runner and leaves its answer in
# $_answer. The status is 0 for yes and 1 for no.
_ask() {
  printf '%s\0' $# "$@" >&8
  IFS= read -r -d '' _answer <&9 || exit 1
  [ "$_answer" != no ]
}

# A misspelt word would otherwise be a check that silently never ran.
set -E
trap '[ $? -ne 127 ] || _ask unknown "$BASH_COMMAND"' ERR

# The shell that KEEP=1 opens has the lab's own variables.
_save_variables() {
  local name
  for name in $(set | sed -n 's/^\([A-Z][A-Z_0-9]*\)=.*/\1/p'); do printf '%s=%s\0' "$name" "${!name-}"; done
}
trap '_save_variables >"$LAB_DIR/.lab/variables"' EXIT

## Telling. Every text comes twice: in English, then in Korean.

title() { _ask title "$1" "$2"; }
step() { _ask step "$1" "$2"; }
say() { _ask say "$1" "$2"; }
predict() { _ask predict "$1" "$2"; }
belief() { _ask belief "$1" "$2"; }
why() { _ask why "$@"; }
show() { _ask output "$*"; }
finish() { _ask finish; }

# glass_only EN KO is true on this broker. On Apache Kafka it reports a skipped step.
glass_only() { _ask glass-only "$1" "$2"; }

## Running and checking.

# _line WORD... is the shell line that means these words. One word is a line already.
_line() {
  local word name line='' quote="'\\''"
  if [ $# -eq 1 ]; then
    printf '%s' "$1"
    return
  fi
  for word in "$@"; do
    case $word in
      '' | *[!A-Za-z0-9_./:=,@%+-]*)
        name=
        if [[ $word =~ ^[A-Z_0-9]+= ]]; then name=${word%%=*}= word=${word#*=}; fi
        word="$name'${word//\'/$quote}'"
        ;;
    esac
    line="$line $word"
  done
  printf '%s' "${line# }"
}

# try COMMAND shows a command, runs it, and shows what it printed: $OUT and $STATUS.
try() {
  local _command
  _command=$(_line "$@")
  _ask command "$_command"
  STATUS=0
  (eval "$_command") >"$LAB_DIR/.lab/out" 2>&1 </dev/null 8>&- 9<&- || STATUS=$?
  OUT=$(LC_ALL=C tr -d '\0' <"$LAB_DIR/.lab/out")
  _ask output "$OUT"
}

# run is try for a command that must succeed.
run() {
  try "$@"
  [ "$STATUS" -eq 0 ] || _ask failed "$STATUS"
}

# hurry keeps STEP=1 from pausing until the next step, for commands that race a timeout.
hurry() { _ask hurry; }

# expect EN KO ACTUAL RELATION EXPECTED... is one check.
expect() { _ask expect "$@"; }

# await EN KO CONDITION repeats a command until it succeeds, and leaves the
# milliseconds that took in $WAITED. The runner ends the lab if it never does.
await() {
  local _condition _seen
  _ask waiting "$1" "$2"
  shift 2
  _condition=$(_line "$@")
  until _seen=$(eval "$_condition" 2>&1 </dev/null); do
    _ask not-yet "$_condition" "$_seen"
  done
  _ask waited
  # shellcheck disable=SC2034 # read by the labs
  WAITED=$_answer
}

# prints TEXT COMMAND... is a condition: the command prints exactly this.
prints() {
  local _printed
  _printed=$(eval "$(_line "${@:2}")")
  printf '%s\n' "$_printed"
  [ "$_printed" = "$1" ]
}

# logged NAME PATTERN [COUNT] is a condition: so many lines of a process's output match.
logged() {
  tail -n 5 "$(log_of "$1")"
  [ "$(grep -c -E -e "$2" "$(log_of "$1")")" -ge "${3:-1}" ]
}

now() { _ask now && echo "$_answer"; }
free_port() { _ask port "${1:-9092}" && echo "$_answer"; }

## Nodes. Node N lives in node-N/: server.properties, address, pid, data/ and logs/.

BOOTSTRAP='' VOTERS=''

controllers() { _declare controller "$@"; }
brokers() { _declare broker "$@"; }
combined() { _declare broker,controller "$@"; }

_declare() {
  _ask declare "$@"
  # shellcheck disable=SC2034 # read by the labs
  BOOTSTRAP=${_answer% *} VOTERS=${_answer#* }
}

# configure ID NAME=VALUE... changes a node's file. A NAME alone removes that line.
configure() { _ask configure "$@"; }

address() { cat "$LAB_DIR/node-$1/address"; }
port() { cut -d : -f 2 "$LAB_DIR/node-$1/address"; }

# start ID... [VARIABLE=VALUE]... [--override NAME=VALUE]... starts nodes and waits for them.
start() {
  _launch "$@"
  # shellcheck disable=SC2086 # one word for each node
  ready $_launched
}

# start_fails is start for one node that should refuse to: $OUT has its output, unshown.
start_fails() {
  _launch "$@"
  finished "${_launched# }"
  OUT=$(cat "$LAB_DIR/node-${_launched# }/console.log")
}

_launch() {
  local id variables=() line
  _launched=
  while [ $# -gt 0 ] && [ "$1" != --override ]; do
    case $1 in
      *=*) variables+=("$1") ;;
      *) _launched="$_launched $1" ;;
    esac
    shift
  done
  for id in $_launched; do
    line=$(_line ${variables[@]+"${variables[@]}"} kafka-server-start.sh "node-$id/server.properties" "$@")
    _background "$id" "$line" "exec env $line" "node-$id/console.log"
  done
}

# ready ID... waits until these nodes answer, and every running broker lists the brokers among them.
ready() { _ask ready "$@"; }

# What every running broker says of a partition: TOPIC [PARTITION]. While they disagree it is "?".
leader_of() { _ask partition leader "$1" "${2:-0}" && echo "$_answer"; }
replicas_of() { _ask partition replicas "$1" "${2:-0}" && echo "$_answer"; }
isr_of() { _ask partition isr "$1" "${2:-0}" && echo "$_answer"; }

# event ID KIND [PATTERN] shows what this broker logged about a decision.
event() { _ask event "$1" "$2" "${3:-}"; }

## Processes. NAME is a node's id, or the name given to spawn.

# spawn NAME COMMAND runs a command in the background, with its output in NAME.log.
spawn() {
  local _command
  _command=$(_line "${@:2}")
  if [ $# -gt 2 ]; then
    _background "$1" "$_command" "exec env $_command" "$1.log"
  else
    _background "$1" "$_command" "$_command" "$1.log"
  fi
}

# The extra subshell collects the exit status, and keeps bash's "Killed" off the screen.
_background() {
  local _folder
  _folder=$(_folder_of "$1")
  _ask command "$2 &"
  mkdir -p "$_folder"
  rm -f "$_folder/pid" "$_folder/status" "$_folder/shown"
  : >"$LAB_DIR/$4"
  (
    trap - ERR
    eval "$3" >"$LAB_DIR/$4" 2>&1 &
    echo $! >"$_folder/pid"
    wait $!
    echo $? >"$_folder/status"
  ) </dev/null >/dev/null 2>&1 8>&- 9<&- &
  until [ -s "$_folder/pid" ]; do sleep 0.01; done
}

_folder_of() {
  case $1 in
    *[!0-9]*) echo "$LAB_DIR/.lab/spawned/$1" ;;
    *) echo "$LAB_DIR/node-$1" ;;
  esac
}

pid_of() { cat "$(_folder_of "$1")/pid"; }

# jstack_of NAME prints the command that dumps a process's threads: the JDK's for a JVM, or else ours.
jstack_of() {
  case $(ps -o comm= -p "$(pid_of "$1")") in
    *java) echo "jstack $(pid_of "$1")" ;;
    *) echo "glass jstack $(pid_of "$1")" ;;
  esac
}

# use_worker puts the command of the labs' consumer application in ${WORKER[@]}. That is
# glass worker, or with Kafka's tools a script in the lab's folder that runs its Java twin.
# shellcheck disable=SC2034 # read by the labs
use_worker() {
  WORKER=(glass worker)
  if _java_twin worker; then WORKER=(./worker); fi
}

# use_sender does the same for the producer application, in ${SENDER[@]}.
# shellcheck disable=SC2034 # read by the labs
use_sender() {
  SENDER=(glass sender)
  if _java_twin sender; then SENDER=(./sender); fi
}

_java_twin() {
  [ "$TOOLS" = kafka ] || return 1
  printf '#!/usr/bin/env bash\nTOOLS=kafka LAB_DIR=%q LAB_KAFKA=%q LAB_SOURCE=%q exec %q "$@"\n' \
    "$LAB_DIR" "$LAB_KAFKA" "$LAB_SOURCE" "$LAB_SOURCE/bin/$1" >"$LAB_DIR/$1"
  chmod +x "$LAB_DIR/$1"
}

# use_examples NAME... builds programs of examples/ unless they are built, and links them in under the
# paths that they have in a checkout. Maven's first downloads may take longer than the runner gives a
# command, so this keeps talking to it.
use_examples() {
  local name folder status=0
  _ask command "glass examples-install $*"
  glass examples-install "$@" >"$LAB_DIR/.lab/out" 2>&1 </dev/null 8>&- 9<&- &
  while kill -0 $! 2>/dev/null; do
    _ask now
    sleep 0.1
  done
  wait $! || status=$?
  _ask output "$(cat "$LAB_DIR/.lab/out")"
  [ "$status" -eq 0 ] || _ask failed "$status"
  mkdir -p "$LAB_DIR/examples"
  for name in "$@"; do
    folder=$(sed -n "s/^$name is in //p" "$LAB_DIR/.lab/out")
    ln -s "$folder" "$LAB_DIR/examples/$name"
  done
  if [ -n "${JAVA_HOME:-}" ]; then PATH=$JAVA_HOME/bin:$PATH; fi
}

log_of() {
  case $1 in
    *[!0-9]*) echo "$LAB_DIR/$1.log" ;;
    *) echo "$LAB_DIR/node-$1/logs/server.log" ;;
  esac
}

# news NAME [PATTERN] shows the lines that a process has printed since the last news: $OUT.
news() {
  local shown=0 total marker
  marker=$(_folder_of "$1")/shown
  if [ -f "$marker" ]; then shown=$(cat "$marker"); fi
  total=$(($(wc -l <"$(log_of "$1")")))
  echo "$total" >"$marker"
  OUT=$(awk "NR > $shown && NR <= $total" "$(log_of "$1")" | grep -E -e "${2:-^}")
  _ask news "$1" "$OUT"
}

# finished NAME waits for a process to end by itself: $STATUS.
finished() {
  _ask finished "$1" "$(_folder_of "$1")/status"
  STATUS=$_answer
}

stop() { _signal TERM "$@"; }
crash() { _signal KILL "$@"; }
freeze() { _signal STOP "$@"; }
thaw() { _signal CONT "$@"; }

_signal() {
  local signal=$1 name targets=()
  shift
  for name in "$@"; do targets+=("$name" "$(pid_of "$name")"); done
  _ask signal "$signal" "${targets[@]}"
}

# _end_everything does what the runner would have: it kills the daemons, which have left
# the lab's process group, and then the group. The SIGTERM keeps any more from being started.
_end_everything() {
  local _ pids
  trap '' TERM
  kill -TERM 0
  for _ in 1 2 3 4 5; do
    pids=$(ps -A -ww -o pid=,args= | folder=/${LAB_DIR##*/}/ awk '
      / (server-start|kafka\.Kafka) |\.QuorumPeerMain / && index($0, ENVIRON["folder"]) { print $1 }')
    [ -n "$pids" ] || break
    # shellcheck disable=SC2086 # one word for each pid
    kill -KILL $pids
  done
  kill -KILL 0
}

# Should the runner itself be killed, its pipe closes.
(read -r <&7 || _end_everything) >/dev/null 2>&1 8>&- 9<&- &
exec 7<&-
