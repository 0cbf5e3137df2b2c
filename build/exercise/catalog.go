package main

// text is one sentence in English and in Korean.
type text [2]string

// exercise is one function of the broker, and the lab that depends on it. Its small
// cases, and some answers to try them on, are in testdata, under its name.
type exercise struct {
	name    string
	symbol  string // as a lab's why names it
	chapter string
	task    text
	hints   []text
	contract
}

var catalog = []exercise{
	{"read-a-frame", "listeners.fill", "03-listeners", text{
		"Read from the socket until buffer is full. *filled says how much of it is there already.",
		"buffer가 가득 찰 때까지 소켓에서 읽으세요. *filled는 이미 채워진 바이트 수입니다.",
	}, []text{
		{"unix.Read(socket, into) returns how many bytes came, and that may be fewer than you have room for.",
			"unix.Read(socket, into)는 읽은 바이트 수를 돌려주는데, 남은 공간보다 적을 수 있습니다."},
		{"Return any error at once, EAGAIN too. You will be called again when there is more, so keep *filled up to date.",
			"오류는 EAGAIN을 포함해 바로 반환하세요. 데이터가 더 오면 다시 호출되므로 *filled를 계속 갱신해야 합니다."},
		{"Zero bytes with no error means that the client has hung up: return io.EOF.",
			"오류 없이 0바이트를 읽었다면 클라이언트가 연결을 끊은 것입니다. io.EOF를 반환하세요."},
	}, readAFrame},
	{"wait-without-a-thread", "threads.Purgatory.Park", "04-threads", text{
		"Complete a request now if it is ready. Otherwise leave it in the purgatory, and return without waiting.",
		"요청이 준비되었으면 바로 완료하고, 아니면 퍼거토리에 맡긴 뒤 기다리지 말고 반환하세요.",
	}, []text{
		{"Make an &operation[K]{...} with the keys, both functions and a deadline, and give it to p.watch. The function that you return calls p.expireNow on it.",
			"keys와 두 함수, 마감 시각을 담은 &operation[K]{...}를 만들어 p.watch에 넘기세요. 반환하는 함수는 그것으로 p.expireNow를 호출하면 됩니다."},
		{"With a timeout of zero or less, or when p.watch returns false, it has expired already. Once it is complete, return func() {}.",
			"timeout이 0 이하이거나 p.watch가 false를 반환하면 이미 만료된 것입니다. 완료한 뒤에는 func() {}를 반환하세요."},
		{"What if it becomes ready after you have asked and before it is watched? Look once more, with p.tryComplete.",
			"확인한 뒤 watch하기 전에 준비가 끝나면 어떻게 될까요? p.tryComplete로 한 번 더 확인하세요."},
	}, waitWithoutAThread},
	{"index-look-up", "logs.Index.floor", "05-logs", text{
		"The index is sparse. Find the entry to start reading from: the last whose key is at most the target, or -1.",
		"인덱스에는 일부 항목만 있습니다. 읽기를 시작할 항목, 곧 키가 target 이하인 마지막 항목을 찾으세요. 없으면 -1입니다.",
	}, []text{
		{"x.Len() is the number of entries, and x.Entry(i) returns a key and a value. The keys rise.",
			"x.Len()은 항목 수이고 x.Entry(i)는 키와 값을 돌려줍니다. 키는 오름차순입니다."},
		{"sort.Search(n, f) is a binary search for the first i at which f is true, and gives n if there is none.",
			"sort.Search(n, f)는 f가 참이 되는 첫 i를 이진 탐색으로 찾고, 없으면 n을 돌려줍니다."},
		{"Search for the first key that is too large. The answer stands just before it.",
			"target보다 큰 첫 키를 찾으세요. 답은 그 바로 앞입니다."},
	}, indexLookUp},
	{"session-timeout", "groups.member.sessionEnd", "07-groups", text{
		"Say when the coordinator should give up on a member that has gone quiet.",
		"조용해진 멤버를 코디네이터가 언제 포기해야 하는지 계산하세요.",
	}, []text{
		{"A member has lastHeartbeat and two timeouts. Which of them is about heartbeats? A time.Time has an Add method.",
			"member에는 lastHeartbeat와 타임아웃 두 개가 있습니다. 하트비트에 관한 것은 어느 쪽일까요? time.Time에는 Add 메서드가 있습니다."},
		{"A member whose JoinGroup or SyncGroup is waiting for its answer cannot send a heartbeat. Return never for it.",
			"JoinGroup이나 SyncGroup의 응답을 기다리는 멤버는 하트비트를 보낼 수 없습니다. 이때는 never를 반환하세요."},
		{"m.awaitingJoin and m.awaitingSync are nil unless such a request is waiting.",
			"그런 요청이 없으면 m.awaitingJoin과 m.awaitingSync는 nil입니다."},
	}, sessionTimeout},
	{"find-the-coordinator", "coordinator.PartitionFor", "09-commits", text{
		"Work out which partition of __consumer_offsets holds a group, exactly as Kafka does in Java.",
		"그룹이 __consumer_offsets의 어느 파티션에 저장되는지, Java로 된 카프카와 똑같이 계산하세요.",
	}, []text{
		{"String.hashCode starts at 0 and takes 31*hash + c for each char. Go's int32 overflows as Java's int does.",
			"String.hashCode는 0에서 시작해 char마다 31*hash + c를 계산합니다. Go의 int32도 Java의 int처럼 오버플로합니다."},
		{"A Go string is UTF-8 bytes, and a Java char is UTF-16: utf16.Encode([]rune(key)).",
			"Go의 문자열은 UTF-8 바이트이고 Java의 char는 UTF-16입니다. utf16.Encode([]rune(key))을 쓰세요."},
		{"Take the absolute value before the remainder. One int32 has none, and counts as 0.",
			"나머지를 구하기 전에 절댓값을 취합니다. 절댓값이 없는 int32가 하나 있는데, 그 값은 0으로 칩니다."},
	}, findTheCoordinator},
	{"high-watermark", "replication.replica.advanceHighWatermark", "12-replication", text{
		"Move the high watermark as far as is safe, and report whether it moved.",
		"하이 워터마크를 안전한 곳까지 올리고, 움직였는지를 반환하세요.",
	}, []text{
		{"Deal first with the two cases in which nothing moves: !r.isLeader() and r.underMinISR().",
			"움직이지 않는 두 경우, 곧 !r.isLeader()와 r.underMinISR()부터 처리하세요."},
		{"Start from r.endOffsetOf(r.brokerID), and take the min with r.endOffsetOf(id) for each id of r.maximalISR(now).",
			"r.endOffsetOf(r.brokerID)에서 시작해, r.maximalISR(now)의 id마다 r.endOffsetOf(id)와의 min을 구하세요."},
		{"Call r.log.SetHighWatermark, and return true, only if the result is above r.log.HighWatermark().",
			"결과가 r.log.HighWatermark()보다 클 때만 r.log.SetHighWatermark를 호출하고 true를 반환합니다."},
	}, highWatermark},
	{"choose-a-leader", "controller.chooseLeader", "12-replication", text{
		"Choose a partition's leader for each kind of election, or metadata.NoLeader.",
		"선출 종류에 맞게 파티션의 리더를 고르세요. 고를 수 없으면 metadata.NoLeader입니다.",
	}, []text{
		{"The candidates are those of state.Replicas, in that order, that are alive and in state.ISR.",
			"후보는 state.Replicas 중에서 살아 있고 state.ISR에 속한 브로커이며, 순서도 state.Replicas를 따릅니다."},
		{"A leader that is still a candidate stays, unless the election is Preferred and the first replica is a candidate too.",
			"지금의 리더가 여전히 후보라면 그대로 둡니다. 단, Preferred 선출이고 첫 번째 레플리카도 후보라면 그쪽이 우선입니다."},
		{"Only when state.ISR is empty, use state.ELR in its place. With no candidate there is no leader, even in an Unclean election: the caller compares logs.",
			"state.ISR이 비었을 때만 state.ELR을 대신 씁니다. 후보가 없으면 Unclean 선출이어도 리더는 없습니다. 로그 비교는 호출한 쪽이 합니다."},
	}, chooseALeader},
	{"end-of-an-epoch", "logs.Epochs.EndOf", "13-data-loss", text{
		"Tell a follower where the epoch of its last record ended in this log.",
		"팔로워의 마지막 레코드가 속한 에포크가 이 로그에서는 어디서 끝났는지 답하세요.",
	}, []text{
		{"An epoch ends where the next one in e begins. The latest ends at logEndOffset.",
			"한 에포크는 e에서 다음 에포크가 시작하는 곳에서 끝납니다. 마지막 에포크는 logEndOffset에서 끝납니다."},
		{"This log may have missed that epoch. Then answer for the latest one before it, and say which that is.",
			"이 로그가 그 에포크를 거치지 않았을 수도 있습니다. 그때는 그보다 앞선 가장 최근 에포크와 그 끝을 답합니다."},
		{"For an epoch older than all of e, return it with the first offset in e. For -1, or one newer than all, return -1, -1.",
			"e의 모든 에포크보다 오래되었다면 그 에포크와 e의 첫 오프셋을, -1이거나 모든 에포크보다 새롭다면 -1, -1을 반환합니다."},
	}, endOfAnEpoch},
	{"last-stable-offset", "logs.Log.LastStableOffset", "18-transactions", text{
		"Say where a read_committed consumer must stop: the first offset that it may not read yet.",
		"read_committed 컨슈머가 멈춰야 하는 곳, 곧 아직 읽으면 안 되는 첫 오프셋을 구하세요.",
	}, []text{
		{"l.transactions.firstUnstable.Load() is where the oldest undecided transaction begins, or the largest int64 if there is none.",
			"l.transactions.firstUnstable.Load()는 결과가 확정되지 않은 가장 오래된 트랜잭션의 첫 오프셋이고, 없으면 int64의 최댓값입니다."},
		{"No consumer may pass l.HighWatermark(), in a transaction or not. Go has min and max built in.",
			"트랜잭션과 상관없이 어떤 컨슈머도 l.HighWatermark()를 넘을 수 없습니다. Go에는 min과 max가 내장되어 있습니다."},
		{"An open transaction's first records may have been deleted. The answer is never below l.LogStartOffset().",
			"열린 트랜잭션의 앞부분이 이미 삭제되었을 수도 있습니다. 답은 l.LogStartOffset()보다 작을 수 없습니다."},
	}, lastStableOffset},
	{"fence-a-commit", "broker/groups/consumer.Group.ValidateCommit", "19-consumer-protocol", text{
		"Decide by its member epoch whether a commit may be stored.",
		"커밋에 담긴 멤버 에포크를 보고 저장해도 되는지 판단하세요.",
	}, []text{
		{"Begin with the outsider: a negative epoch while len(g.members) is 0. Then find the member, and return the error if there is one.",
			"멤버가 아닌 클라이언트부터 처리하세요. 에포크가 음수이고 len(g.members)가 0인 경우입니다. 그다음 멤버를 찾고, 에러가 있으면 반환합니다."},
		{"An epoch equal to m.epoch is good, and a greater one is wrong. Only a smaller one needs a look at the partitions.",
			"에포크가 m.epoch와 같으면 받아 주고 더 크면 거절합니다. 파티션을 살펴야 하는 것은 더 작을 때뿐입니다."},
		{"For each offset, get its owner. Refuse if the owner's member is not m, or if its since is above the commit's epoch.",
			"offset마다 담당 정보를 구하세요. member가 m이 아니거나 since가 커밋의 에포크보다 크면 거절합니다."},
	}, fenceACommit},
}
