package main

import "strings"

// contract is all that a learner must know to pass. It is the comment of their function.
type contract struct {
	rules   []text
	helpers []helper
	given   string // Go that ends the learner's file: helpers that hide what is particular to this broker
}

// helper is something that the function may use, as it is typed, and what it is.
type helper struct {
	code    string
	meaning text
}

func (c contract) describe(language int) string {
	lines := []string{text{"What it must do:", "지켜야 할 규칙:"}[language]}
	for _, rule := range c.rules {
		lines = append(lines, "  - "+strings.ReplaceAll(rule[language], "\n", "\n    "))
	}
	lines = append(lines, "", text{"What you can use:", "쓸 수 있는 것:"}[language], "")
	for _, each := range c.helpers {
		lines = append(lines, "\t"+each.code, "\t    "+each.meaning[language])
	}
	return strings.Join(lines, "\n")
}

var readAFrame = contract{
	rules: []text{
		{"Return nil when buffer is full, and only then. It may be full already.", "buffer가 가득 찼을 때만 nil을 반환합니다. 처음부터 가득 차 있을 수도 있습니다."},
		{"The socket is non-blocking. When nothing more has come, a read fails with EAGAIN.\nReturn that, or any other error, at once: this thread has other connections to serve.",
			"소켓은 논블로킹입니다. 더 도착한 것이 없으면 읽기가 EAGAIN으로 실패합니다.\n이 스레드는 다른 연결도 처리해야 하므로, EAGAIN이든 다른 오류든 바로 반환합니다."},
		{"You are called again, with the same arguments, when more has come. So go on from\n*filled, and add to it what you read.",
			"데이터가 더 오면 같은 인자로 다시 호출됩니다. 그러므로 *filled부터 이어서 채우고,\n읽은 만큼 *filled에 더합니다."},
		{"A read of 0 bytes with no error means that the client has hung up. Return io.EOF.", "오류 없이 0바이트를 읽었다면 클라이언트가 연결을 끊은 것입니다. io.EOF를 반환합니다."},
	},
	helpers: []helper{
		{"n, err := unix.Read(socket, into)", text{"Reads at most len(into) bytes. With an error, n is -1.", "최대 len(into)바이트를 읽습니다. 오류가 나면 n은 -1입니다."}},
		{"buffer[i:]", text{"The part of buffer from i on. It is a view, and no copy.", "buffer의 i번째부터 끝까지입니다. 복사본이 아니라 같은 메모리를 가리킵니다."}},
		{"*filled", text{"The caller's count, to read or to assign to.", "호출한 쪽의 바이트 수이며, 읽을 수도 대입할 수도 있습니다."}},
	},
}

var waitWithoutAThread = contract{
	rules: []text{
		{"complete is called exactly once. Never wait here, and start no goroutine.", "complete는 정확히 한 번 호출됩니다. 여기서 기다리거나 고루틴을 만들면 안 됩니다."},
		{"If ready() is true now, call complete(false).", "지금 ready()가 참이면 complete(false)를 호출합니다."},
		{"If not, and the timeout is 0 or less or the purgatory will not watch it, call complete(true).",
			"그렇지 않은데 timeout이 0 이하이거나 퍼거토리가 맡아 주지 않으면 complete(true)를 호출합니다."},
		{"Otherwise the purgatory completes it: at a Check of one of its keys, or at its deadline.\nBut if it became ready just before it was watched, no Check is coming, and it must not wait.",
			"그 밖에는 퍼거토리가 키의 Check 때나 deadline에 완료합니다.\n다만 watch 직전에 준비가 끝났다면 Check가 오지 않으므로, 그 요청을 기다리게 두면 안 됩니다."},
		{"Return a function that expires it early, or func() {} if you have called complete. Never nil.",
			"요청을 일찍 만료시키는 함수를 반환합니다. complete를 직접 호출했다면 func() {}를 반환하고, nil은 안 됩니다."},
	},
	helpers: []helper{
		{"waiting := &operation[K]{keys: keys, ready: ready, complete: complete, deadline: time.Now().Add(timeout)}",
			text{"The note that a waiting request leaves.", "기다리는 요청이 남기는 기록입니다."}},
		{"p.watch(waiting)", text{"Hands it to the purgatory. It returns false if that has stopped.", "퍼거토리에 맡깁니다. 퍼거토리가 종료되었으면 false를 반환합니다."}},
		{"p.tryComplete(waiting, false)", text{"Completes a watched operation if it is ready, and no other thread has. false says that it has not expired.", "맡긴 요청이 준비되었고 다른 스레드가 완료하지 않았으면 완료합니다. false는 만료되지 않았다는 뜻입니다."}},
		{"p.expireNow(waiting)", text{"Brings a watched operation's deadline forward to now.", "맡긴 요청의 deadline을 지금으로 앞당깁니다."}},
	},
}

var indexLookUp = contract{
	rules: []text{
		{"Return the number, from 0, of the last entry whose key is at most target. The keys rise.", "키가 target 이하인 마지막 항목의 번호(0부터)를 반환합니다. 키는 오름차순입니다."},
		{"Return -1 if there is none. The index may be empty.", "그런 항목이 없으면 -1을 반환합니다. 인덱스는 비어 있을 수도 있습니다."},
		{"Every fetch comes this way, so a binary search is best.", "모든 fetch가 이 함수를 거치므로 이진 탐색이 좋습니다."},
	},
	helpers: []helper{
		{"x.Len()", text{"The number of entries.", "항목의 수입니다."}},
		{"key, _ := x.Entry(i)", text{"The key of entry i, an int64. The _ drops its value.", "i번 항목의 키(int64)입니다. _는 함께 반환되는 값을 버립니다."}},
		{"sort.Search(n, func(i int) bool { ... })", text{"A binary search for the first i below n at which the function is true, or else n.", "함수가 참이 되는 첫 i(n 미만)를 이진 탐색으로 찾고, 없으면 n을 돌려줍니다."}},
	},
}

var sessionTimeout = contract{
	rules: []text{
		{"Return the time at which the member will have sent no heartbeat for too long.", "멤버의 하트비트가 너무 오래 끊긴 것으로 판단할 시각을 반환합니다."},
		{"A member cannot send one while its JoinGroup or SyncGroup waits for an answer.\nIts session then has no end.",
			"JoinGroup이나 SyncGroup의 응답을 기다리는 멤버는 하트비트를 보낼 수 없습니다.\n그동안에는 세션이 만료되지 않습니다."},
	},
	helpers: []helper{
		{"m.lastHeartbeat", text{"A time.Time. Its Add(duration) gives a later one.", "time.Time이며, Add(duration)으로 그 뒤의 시각을 구합니다."}},
		{"m.sessionTimeout, m.rebalanceTimeout", text{"The client's session.timeout.ms and max.poll.interval.ms, as durations.", "클라이언트의 session.timeout.ms와 max.poll.interval.ms입니다(duration)."}},
		{"m.awaitingJoin, m.awaitingSync", text{"Each is nil unless such a request is waiting.", "해당 요청이 기다리는 중이 아니면 nil입니다."}},
		{"never", text{"The time.Time that stands for no end.", "만료되지 않음을 뜻하는 time.Time입니다."}},
	},
}

var findTheCoordinator = contract{
	rules: []text{
		{"Return Kafka's Utils.abs(key.hashCode()) % partitions.", "카프카의 Utils.abs(key.hashCode()) % partitions와 같은 값을 반환합니다."},
		{"hashCode starts at 0, and takes 31*hash + c for each UTF-16 unit c. It overflows at 32 bits.",
			"hashCode는 0에서 시작해 UTF-16 단위 c마다 31*hash + c를 계산하며, 32비트에서 오버플로합니다."},
		{"Utils.abs is the absolute value, but 0 for -2147483648, which has none in 32 bits.", "Utils.abs는 절댓값입니다. 다만 32비트로 절댓값을 나타낼 수 없는 -2147483648은 0이 됩니다."},
	},
	helpers: []helper{
		{"for _, c := range utf16.Encode([]rune(key)) { ... }", text{"The key's UTF-16 units, each a uint16. A Go string itself is UTF-8.", "키의 UTF-16 단위(uint16)를 차례로 줍니다. Go의 문자열 자체는 UTF-8입니다."}},
		{"var hash int32, int32(x)", text{"An int32 overflows as Java's int does. Go converts no number unless told to.", "int32는 Java의 int처럼 오버플로합니다. Go는 숫자 타입을 자동으로 변환하지 않습니다."}},
	},
}

var highWatermark = contract{
	rules: []text{
		{"Only the leader moves it, and not while the ISR is smaller than min.insync.replicas.", "리더만 움직일 수 있고, ISR이 min.insync.replicas보다 작은 동안에는 움직이지 않습니다."},
		{"It goes to the lowest end offset among the replicas that could become leader: the maximal ISR.",
			"리더가 될 수 있는 레플리카들, 곧 최대 ISR(maximal ISR)의 끝 오프셋 중 가장 작은 값까지 올립니다."},
		{"It never goes back. Return true only if it has gone forward.", "절대 뒤로 가지 않습니다. 앞으로 움직였을 때만 true를 반환합니다."},
	},
	helpers: []helper{
		{"r.isLeader(), r.underMinISR()", text{"Both are true or false. maximalISR and endOffsetOf are for a leader only.", "둘 다 참 또는 거짓입니다. maximalISR과 endOffsetOf는 리더에서만 쓸 수 있습니다."}},
		{"for _, id := range r.maximalISR(now) { ... }", text{"The brokers in the ISR or about to join it. The leader, r.brokerID, is one.", "ISR에 있거나 곧 들어올 브로커들입니다. 리더인 r.brokerID도 포함됩니다."}},
		{"r.endOffsetOf(id)", text{"How much of the log that broker safely has, as an int64.", "그 브로커가 로그를 어디까지 안전하게 가졌는지 나타내는 int64입니다."}},
		{"r.log.HighWatermark(), r.log.SetHighWatermark(offset)", text{"Read it and set it.", "하이 워터마크를 읽고 설정합니다."}},
		{"min(a, b)", text{"Built into Go.", "Go의 내장 함수입니다."}},
	},
	given: `
func (r *replica) isLeader() bool { return r.leading != nil }

func (r *replica) maximalISR(now time.Time) (ids []int32) {
	for _, id := range r.state.Replicas {
		if id == r.brokerID || r.inMaximalISR(id, now) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r *replica) endOffsetOf(id int32) int64 {
	switch {
	case id != r.brokerID:
		return r.leading.followerState(id).logEndOffset
	case r.needsFlush():
		return r.log.RecoveryPoint()
	}
	return r.log.LogEndOffset()
}
`,
}

var chooseALeader = contract{
	rules: []text{
		{"A candidate is a replica that is alive and in the ISR. Only if the ISR is empty, the ELR takes its place.",
			"후보는 살아 있고 ISR에 속한 레플리카입니다. ISR이 비었을 때만 ELR이 그 자리를 대신합니다."},
		{"A Preferred election chooses the first of state.Replicas, if that is a candidate.", "Preferred 선출은 state.Replicas의 첫 번째가 후보이면 그것을 고릅니다."},
		{"In every other case, a leader that is still a candidate stays.", "그 밖에는 지금의 리더가 여전히 후보이면 그대로 둡니다."},
		{"Otherwise choose the first candidate, in the order of state.Replicas.", "그것도 아니면 state.Replicas 순서로 첫 번째 후보를 고릅니다."},
		{"With no candidate, return metadata.NoLeader, even for Unclean: the caller goes on from there.",
			"후보가 없으면 Unclean 선출이어도 metadata.NoLeader를 반환합니다. 그다음은 호출한 쪽이 처리합니다."},
	},
	helpers: []helper{
		{"state.Replicas, state.ISR, state.ELR", text{"Lists of broker ids, each a []int32. Replicas is never empty.", "브로커 id의 목록([]int32)입니다. Replicas는 비어 있지 않습니다."}},
		{"state.Leader", text{"The leader until now, or metadata.NoLeader.", "지금까지의 리더이며, 없으면 metadata.NoLeader입니다."}},
		{"election", text{"Clean, Preferred or Unclean.", "Clean, Preferred, Unclean 중 하나입니다."}},
		{"alive(id), slices.Contains(list, id), len(list)", text{"Whether a broker is up, whether it is in a list, and a list's length.", "브로커가 살아 있는지, 목록에 있는지, 그리고 목록의 길이입니다."}},
	},
}

var endOfAnEpoch = contract{
	rules: []text{
		{"Find the latest epoch in e that is at most the one asked for. Return it, and where it ended.", "e에서 요청받은 에포크 이하인 가장 최근 에포크를 찾아, 그 에포크와 그것이 끝난 곳을 반환합니다."},
		{"An epoch ends where the next in e begins. The last one ends at logEndOffset.", "에포크는 e의 다음 에포크가 시작하는 곳에서 끝납니다. 마지막 에포크는 logEndOffset에서 끝납니다."},
		{"For an epoch older than all of e, return that epoch itself, and the first offset in e.", "e의 모든 에포크보다 오래된 에포크라면 그 에포크 자체와 e의 첫 오프셋을 반환합니다."},
		{"But for epoch -1, for one newer than all of e, or if e is empty, return -1, -1.", "다만 에포크가 -1이거나, e의 모든 에포크보다 새롭거나, e가 비었으면 -1, -1을 반환합니다."},
	},
	helpers: []helper{
		{"len(e), e[i].Epoch, e[i].Offset", text{"Each epoch that this log knows, and its first offset. Both rise, and epochs may be missing.", "이 로그가 아는 에포크와 그 첫 오프셋입니다. 둘 다 오름차순이며, 빠진 에포크가 있을 수 있습니다."}},
		{"e.Latest()", text{"The last epoch, or -1 if e is empty.", "마지막 에포크이며, e가 비었으면 -1입니다."}},
	},
}

var lastStableOffset = contract{
	rules: []text{
		{"A read_committed consumer stops at the first record of the oldest undecided transaction.", "read_committed 컨슈머는 결과가 확정되지 않은 가장 오래된 트랜잭션의 첫 레코드에서 멈춥니다."},
		{"Like any consumer, it never passes the high watermark.", "다른 컨슈머와 마찬가지로 하이 워터마크를 넘을 수 없습니다."},
		{"That first record may have been deleted. The answer is never below the log's start.", "그 첫 레코드는 이미 삭제되었을 수도 있습니다. 답은 로그 시작 오프셋보다 작을 수 없습니다."},
	},
	helpers: []helper{
		{"l.HighWatermark()", text{"An int64, like the next two. Read it first, or it may pass a transaction that another thread has just begun.", "아래 둘과 마찬가지로 int64입니다. 가장 먼저 읽어야 합니다. 나중에 읽으면 다른 스레드가 막 시작한 트랜잭션을 지나칠 수 있습니다."}},
		{"l.transactions.firstUnstable.Load()", text{"That first record's offset, or the largest int64 if every transaction is decided.", "그 첫 레코드의 오프셋이며, 모든 트랜잭션이 확정되었으면 int64의 최댓값입니다."}},
		{"l.LogStartOffset()", text{"The first offset that has not been deleted.", "삭제되지 않은 첫 오프셋입니다."}},
		{"min(a, b), max(a, b)", text{"Built into Go.", "Go의 내장 함수입니다."}},
	},
}

var fenceACommit = contract{
	rules: []text{
		{"Return nil to accept. While the group has no members, accept any commit whose epoch is negative: it is a tool's.",
			"받아 주려면 nil을 반환합니다. 그룹에 멤버가 없는 동안에는 에포크가 음수인 커밋을 모두 받아 줍니다. 도구가 보낸 커밋입니다."},
		{"Otherwise it must be from a member. If there is none of that id, return the error of g.find.",
			"그 밖에는 멤버가 보낸 커밋이어야 합니다. 그 ID의 멤버가 없으면 g.find의 에러를 반환합니다."},
		{"Accept the member's present epoch, whatever the partitions. Refuse a greater one.",
			"멤버의 현재 에포크는 파티션과 상관없이 받아 줍니다. 그보다 큰 에포크는 거절합니다."},
		{"Accept a smaller one only if the member owns every partition of the commit, and has owned each since that epoch or before.",
			"더 작은 에포크는 커밋의 모든 파티션을 그 멤버가 담당하고 있고, 각각을 그 에포크나 그 이전에 받았을 때만 받아 줍니다."},
	},
	helpers: []helper{
		{"len(g.members)", text{"How many members the group has.", "그룹의 멤버 수입니다."}},
		{"m, err := g.find(memberID, nil)", text{"The member, whose epoch is m.epoch, or else an error. nil stands for no group.instance.id.", "멤버(에포크는 m.epoch)를 돌려주며, 없으면 에러를 돌려줍니다. nil은 group.instance.id가 없다는 뜻입니다."}},
		{"m.wrongEpoch(epoch)", text{"The error with which to refuse.", "거절할 때 반환할 에러입니다."}},
		{"for _, offset := range committed", text{"Goes through the commit's partitions.", "커밋에 담긴 파티션을 하나씩 돕니다."}},
		{"current := g.owners[g.partitionNamed(offset.Partition)]", text{
			"current.member is its owner or nil, and current.since the epoch in which the owner got it.",
			"current.member는 담당 멤버(없으면 nil)이고, current.since는 그 멤버가 파티션을 받은 에포크입니다."}},
	},
}
