# shellcheck shell=bash
title "One consumer stands still while the log grows" "로그는 늘어나는데 컨슈머 하나만 멈춰 있습니다"
pick JOB import backfill migration replay
draw NUMBER 11 40
draw EARLIER 15 40

# job ID runs a transactional producer on the lines of its input.
job() { exec glass worker --bootstrap-server "$BOOTSTRAP" --transactional-id "$1" --command-property transaction.timeout.ms=86400000; }

finished_job() { { orders 2 | tee -a "$STATE/acknowledged" | sed "s/^/$TOPIC /" && echo commit; } | job "$1"; }

set_up() {
  combined 1 offsets.topic.num.partitions=1 transaction.state.log.num.partitions=1 transaction.state.log.replication.factor=1 \
    transaction.state.log.min.isr=1 transaction.max.timeout.ms=86400000
  start 1
  create "$TOPIC" --partitions 1
  run finished_job "$JOB-$((NUMBER - 3))"
  earlier "$EARLIER"
  run finished_job "$JOB-$((NUMBER + 4))"

  # The job that dies half-way. Its input stays open until it is killed.
  mkfifo .lab/job
  exec 5<>.lab/job
  spawn job "job $JOB-$NUMBER <.lab/job"
  orders 2 draft- | sed "s/^/$TOPIC /" >&5
  await "the job has written" "작업이 레코드를 씀" logged job ' wrote ' 2
  crash job
  exec 5<&-
  rm -r .lab/job .lab/spawned/job/pid job.log

  producer app.key=customer
  consumer 0 auto.offset.reset=earliest isolation.level=read_committed max.poll.records=100 session.timeout.ms=10000
  feed 1
  await "the consumer has come to the gap" "컨슈머가 멈춤" logged "$CONSUMER" " committed $TOPIC-0="
}

report() {
  colleague "$CONSUMER stopped in the middle of $TOPIC, and has processed nothing since. No error, and a restart did not help. $PRODUCER keeps
    writing, and I can see the new orders with kafka-console-consumer.sh. A few other jobs write to that topic now and then." \
    "$CONSUMER 서비스가 $TOPIC 토픽을 읽다가 멈춘 뒤로 아무것도 처리하지 않습니다. 오류도 없고 재시작해도 그대로입니다. $PRODUCER 서비스는
    계속 쓰고 있고, kafka-console-consumer.sh로는 새 주문이 보입니다. 이 토픽에는 다른 배치 작업도 가끔 주문을 씁니다."
  goal "$CONSUMER catches up. It skips no real order, and processes none that its writer never confirmed." \
    "$CONSUMER 서비스가 밀린 주문을 따라잡아야 합니다. 정상 주문을 건너뛰어서도, 쓴 쪽이 확정하지 않은 주문을 처리해서도 안 됩니다."
}

# More orders keep coming, so catching up means reaching those that were there when the check began.
caught_up() {
  is_running "$CONSUMER" || return
  echo "$1" | without processed | none_of "$NOT_YET" "Orders that $CONSUMER has not processed" "$CONSUMER 서비스가 처리하지 않은 주문"
}

no_drafts() {
  processed | grep '^draft-' | sort -u | none_of "$HARMED" "Processed, and never confirmed" "확정되지 않았는데 처리된 주문" || return
  [ "$(setting "$CONSUMER" isolation.level)" != read_committed ] || return 0
  words "With its present settings $CONSUMER would process the next one." "지금 설정으로는 $CONSUMER 서비스가 다음번에 그런 주문을 처리하게 됩니다."
  return "$NOT_SO"
}

judge() {
  verify_kept
  verify_none_skipped
  verify "$CONSUMER has caught up" "$CONSUMER 서비스가 밀린 주문을 따라잡았습니다" caught_up "$(ids <"$STATE/acknowledged")"
  verify "No unconfirmed order is processed" "확정되지 않은 주문은 처리하지 않습니다" no_drafts
}

hints() {
  hint "The console consumer gets past the place, and $CONSUMER does not. Give it the settings in $CONSUMER.properties, one at a time." \
    "콘솔 컨슈머는 그 지점을 지나가는데 $CONSUMER 서비스는 지나가지 못합니다. $CONSUMER.properties 파일의 설정을 콘솔 컨슈머에 하나씩 적용해 보세요."
  hint "A read_committed consumer cannot pass the first record of a transaction that is still open. Ask kafka-transactions.sh --bootstrap-server \$BOOTSTRAP list." \
    "read_committed 컨슈머는 아직 열려 있는 트랜잭션의 첫 레코드를 지나갈 수 없습니다. 확인해 보세요: kafka-transactions.sh --bootstrap-server \$BOOTSTRAP list"
  hint "Describe the transaction that is Ongoing, and look at its timeout. Its producer is gone. The tool's forceTerminateTransaction ends it." \
    "Ongoing 상태인 트랜잭션을 describe로 조회해 타임아웃을 보세요. 그 프로듀서는 이미 죽었습니다. 같은 도구의 forceTerminateTransaction으로 끝낼 수 있습니다."
}

explanation() {
  cause "The job $JOB-$NUMBER wrote two records in a transaction, and died. An open transaction holds the partition's last stable offset, and
    read_committed reads only up to there, whoever wrote what comes after. The coordinator aborts it at its timeout, but the job had asked for a day." \
    "$JOB-$NUMBER 작업이 트랜잭션 안에서 레코드 2건을 쓰고 죽었습니다. 열린 트랜잭션이 있으면 파티션의 LSO(last stable offset)가 멈추고,
    read_committed 컨슈머는 그 뒤의 레코드를 누가 썼든 읽지 못합니다. 타임아웃이 지나면 코디네이터가 중단하지만, 이 작업은 타임아웃을 하루로 지정했습니다."
  cure "Have the coordinator abort it. Starting a producer with the same transactional.id does that too." \
    "코디네이터가 트랜잭션을 중단하게 합니다. 같은 transactional.id로 프로듀서를 새로 시작해도 됩니다."
  example "kafka-transactions.sh --bootstrap-server \$BOOTSTRAP forceTerminateTransaction --transactionalId $JOB-$NUMBER"
  beware "read_uncommitted gets the consumer moving by handing it the unfinished orders. Keep the broker's transaction.max.timeout.ms short,
    since that is how long any producer may stop these readers. Its default is 15 minutes." \
    "read_uncommitted로 바꾸면 컨슈머는 움직이지만 확정되지 않은 주문까지 처리합니다. 브로커의 transaction.max.timeout.ms는 프로듀서 하나가
    컨슈머를 멈춰 둘 수 있는 최대 시간이므로 짧게 유지하세요. 기본값은 15분입니다."
  chapter 18-transactions
}
