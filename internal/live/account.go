package live

import (
	"strings"

	"glassbroker/broker/events"
	"glassbroker/internal/inspect"
)

// Account is an exchange in words.
type Account struct {
	Says    Text     `json:"says"`
	Refusal *Refusal `json:"refusal,omitempty"`
	Parts   []Part   `json:"parts,omitempty"`
	Cut     bool     `json:"cut"` // there were more parts
}

// Part is one partition of an Account, or one topic.
type Part struct {
	Name    string   `json:"name"`
	Says    Text     `json:"says"`
	Refusal *Refusal `json:"refusal,omitempty"`
}

func accountOf(e inspect.Exchange, first bool) Account {
	account := Account{Says: question(e), Refusal: RefusalNamed(e.Error), Cut: e.Cut}
	if first {
		account.Says = Text{"Bootstrap.", "부트스트랩."}.And(account.Says)
	}
	if e.Error == "" && !e.Ended.IsZero() {
		account.Says = account.Says.And(answer(e))
	}
	for _, p := range e.Parts {
		part := Part{Name: events.Text(p.TopicPartition), Says: partOf(e, p), Refusal: RefusalNamed(p.Error)}
		if p.Partition < 0 {
			part.Name = events.Text(p.Topic)
		}
		account.Parts = append(account.Parts, part)
	}
	return account
}

func question(e inspect.Exchange) Text {
	group, topics := events.Text(e.Group), events.Text(strings.Join(e.Topics, ", "))
	switch e.API {
	case "ApiVersions":
		return Text{"Opens a connection.", "연결을 엽니다."}
	case "Metadata":
		return Text{"Asks for the brokers and the leaders.", "브로커와 리더를 조회합니다."}
	case "FindCoordinator":
		if e.TransactionID != "" {
			return Textf("Asks who coordinates transactional.id %s.", "transactional.id %s의 코디네이터를 조회합니다.", events.Text(e.TransactionID))
		}
		return Textf("Asks who coordinates group %s.", "%s 그룹의 코디네이터를 조회합니다.", group)
	case "JoinGroup":
		return Textf("Asks to join group %s with topics [%s].", "%s 그룹에 참여를 요청합니다. 구독 토픽: [%s].", group, topics)
	case "SyncGroup":
		return Textf("Asks for its assignment in generation %d.", "세대 %d의 할당을 요청합니다.", e.Generation)
	case "Heartbeat":
		return Textf("Keeps its session in generation %d.", "세대 %d에서 세션을 유지합니다.", e.Generation)
	case "LeaveGroup":
		return Textf("Leaves group %s.", "%s 그룹에서 탈퇴합니다.", group)
	case "ConsumerGroupHeartbeat":
		return heartbeatQuestion(e, group, topics)
	case "OffsetFetch":
		return Textf("Asks for the commits of group %s.", "%s 그룹의 커밋된 오프셋을 조회합니다.", group)
	case "OffsetCommit", "TxnOffsetCommit":
		return Textf("Commits for group %s.", "%s 그룹의 오프셋을 커밋합니다.", group)
	case "Produce":
		return Textf("acks=%s", "acks=%s", strings.Replace(events.Text(e.Acks), "-1", "all", 1))
	case "InitProducerID":
		return Text{"Asks for a producer id.", "프로듀서 ID를 요청합니다."}
	case "EndTxn":
		if e.Commit {
			return Text{"Commits its transaction.", "트랜잭션을 커밋합니다."}
		}
		return Text{"Aborts its transaction.", "트랜잭션을 중단합니다."}
	}
	return Text{}
}

func heartbeatQuestion(e inspect.Exchange, group, topics string) Text {
	switch {
	case e.Generation < 0:
		return Textf("Leaves group %s.", "%s 그룹에서 탈퇴합니다.", group)
	case topics != "":
		return Textf("Subscribes to [%s] in group %s.", "%[2]s 그룹에서 [%[1]s] 토픽을 구독합니다.", topics, group)
	}
	return Textf("Keeps its session in group %s.", "%s 그룹에서 세션을 유지합니다.", group)
}

func answer(e inspect.Exchange) Text {
	addresses := events.Text(strings.Join(e.Addresses, ", "))
	switch {
	case e.API == "Metadata":
		return Textf("It is told to dial %s.", "접속할 주소는 %s입니다.", addresses)
	case e.API == "FindCoordinator":
		return Textf("It is broker %d, at %s.", "%d번 브로커(%s)입니다.", e.Coordinator, addresses)
	case e.API == "JoinGroup" && e.Leader:
		return Textf("It leads generation %d, and computes the assignment with %s.", "세대 %d의 그룹 리더가 되어 %s 전략으로 할당을 계산합니다.",
			e.Generation, events.Text(e.Assignor))
	case e.API == "JoinGroup":
		return Textf("It is a member of generation %d.", "세대 %d의 멤버가 되었습니다.", e.Generation)
	case e.API == "ConsumerGroupHeartbeat" && e.Generation > 0:
		return Textf("Its epoch is %d.", "멤버 에포크는 %d입니다.", e.Generation).And(noPartitions(e))
	case e.API == "InitProducerID" && len(e.Producers) > 0:
		return Textf("It is producer %d.", "프로듀서 ID는 %d입니다.", e.Producers[len(e.Producers)-1])
	case e.API == "Fetch" && len(e.Parts) == 0:
		return Text{"Nothing new.", "새 레코드가 없습니다."}
	}
	return noPartitions(e)
}

func noPartitions(e inspect.Exchange) Text {
	if e.Assigned && len(e.Parts) == 0 {
		return Text{"It gets no partition.", "할당받은 파티션이 없습니다."}
	}
	return Text{}
}

func partOf(e inspect.Exchange, p inspect.Part) Text {
	good := p.Error == "" && e.Error == "" && !e.Ended.IsZero()
	switch {
	case e.Assigned:
		return Text{"assigned", "할당됨"}
	case e.API == "Produce":
		return producedPart(e, p, good)
	case e.API == "Fetch":
		return fetchedPart(p, good)
	case e.API == "ListOffsets" && good:
		return Textf("%s is offset %d", "%s: 오프셋 %d", placeOf(p.Asked), p.Offset)
	case e.API == "ListOffsets":
		return placeOf(p.Asked)
	case e.API == "OffsetCommit" || e.API == "TxnOffsetCommit":
		return Textf("offset %d", "오프셋 %d", p.Offset)
	case !good:
		return Text{}
	case e.API == "OffsetFetch" && p.Offset < 0:
		return Text{"no commit", "커밋된 오프셋 없음"}
	case e.API == "OffsetFetch":
		return Textf("commit at offset %d", "커밋된 오프셋 %d", p.Offset)
	case e.API == "OffsetForLeaderEpoch":
		return Textf("leader epoch %d ends at offset %d", "리더 에포크 %d의 끝은 오프셋 %d", p.Asked, p.Offset)
	}
	return Textf("%d partition(s)", "파티션 %d개", p.Count)
}

func producedPart(e inspect.Exchange, p inspect.Part, good bool) Text {
	switch {
	case !good:
		return Textf("%d record(s)", "레코드 %d개", p.Count)
	case e.Acks == 0:
		return Textf("%d record(s), and no response", "레코드 %d개, 응답 없음", p.Count)
	}
	return Textf("%d record(s) written at %s", "레코드 %d개를 %s에 기록", p.Count, Offsets(p.Offset, p.Offset+p.Count-1))
}

func fetchedPart(p inspect.Part, good bool) Text {
	switch {
	case !good:
		return Textf("from offset %d", "오프셋 %d부터", p.Offset)
	case p.Count == 0:
		return Textf("from offset %d: nothing new", "오프셋 %d부터: 새 레코드 없음", p.Offset)
	}
	return Textf("from offset %d: %d bytes (HW %d)", "오프셋 %d부터: %d바이트(HW %d)", p.Offset, p.Count, p.HighWatermark)
}

// Offsets names a run of offsets, both ends included.
func Offsets(first, last int64) Text {
	if last <= first {
		return Textf("offset %d", "오프셋 %d", first)
	}
	return Textf("offsets %d to %d", "오프셋 %d~%d", first, last)
}
