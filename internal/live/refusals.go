package live

import "slices"

// Refusal is an error code, and what it means to whoever gets it.
type Refusal struct {
	Code    string `json:"code"`
	Means   Text   `json:"means"`             // empty for a rare code
	Chapter int    `json:"chapter,omitempty"` // that explains it
	// Expected is set for a code that is a step of the protocol, and no fault.
	Expected bool `json:"expected"`
}

// RefusalNamed explains a code by Kafka's name for it. For "" there is none.
func RefusalNamed(code string) *Refusal {
	if code == "" {
		return nil
	}
	known := meanings[code]
	expected := slices.Contains([]string{"MEMBER_ID_REQUIRED", "REBALANCE_IN_PROGRESS", "FETCH_SESSION_ID_NOT_FOUND"}, code)
	return &Refusal{Code: code, Means: Text{known.english, known.korean}, Chapter: known.chapter, Expected: expected}
}

var meanings = map[string]struct {
	chapter         int
	english, korean string
}{
	"DISCONNECTED": {11, "The broker closed the connection in place of an answer.", "브로커가 응답하는 대신 연결을 닫았습니다."},
	"UNKNOWN_TOPIC_OR_PARTITION": {1, "The broker knows no such topic or partition, or not yet.",
		"브로커가 모르는 토픽 또는 파티션입니다. 아직 만드는 중일 수도 있습니다."},
	"UNKNOWN_TOPIC_ID": {11, "The broker knows no topic with that id. A topic that is deleted and made again has a new one.",
		"브로커가 모르는 토픽 ID입니다. 토픽을 지우고 다시 만들면 ID가 바뀝니다."},
	"LEADER_NOT_AVAILABLE": {12, "A partition has no leader at the moment.", "지금 리더가 없는 파티션이 있습니다."},
	"NOT_LEADER_OR_FOLLOWER": {11, "This broker does not lead the partition. The client must ask for metadata again.",
		"이 브로커는 파티션의 리더가 아닙니다. 클라이언트가 메타데이터를 다시 조회해야 합니다."},
	"FENCED_LEADER_EPOCH": {12, "There has been an election since the client's metadata.", "클라이언트가 메타데이터를 받은 뒤에 리더가 바뀌었습니다."},
	"NOT_ENOUGH_REPLICAS": {13, "The ISR is smaller than min.insync.replicas, so this attempt wrote nothing.",
		"ISR이 min.insync.replicas보다 작아서 이번 시도는 아무것도 기록하지 않았습니다."},
	"NOT_ENOUGH_REPLICAS_AFTER_APPEND": {13, "The records are in the log, but the ISR has shrunk below min.insync.replicas.",
		"레코드는 로그에 기록되었지만 ISR이 min.insync.replicas보다 작아졌습니다."},
	"REQUEST_TIMED_OUT": {13, "The broker gave up waiting for other nodes. It may still take effect.",
		"브로커가 다른 노드를 기다리다 타임아웃되었습니다. 요청은 나중에라도 반영될 수 있습니다."},
	"MESSAGE_TOO_LARGE": {6, "The batch is larger than the topic's max.message.bytes.", "배치가 토픽의 max.message.bytes보다 큽니다."},
	"INVALID_RECORD": {5, "The topic does not take this record. A compacted one needs a key.",
		"토픽이 받을 수 없는 레코드입니다. 컴팩션 토픽에는 키가 필요합니다."},
	"OUT_OF_ORDER_SEQUENCE_NUMBER": {2, "An earlier batch of this producer has not been written.", "이 프로듀서의 앞선 배치가 기록되지 않았습니다."},
	"OFFSET_OUT_OF_RANGE": {10, "The log does not have that offset: it was deleted, or lies past the end.",
		"로그에 없는 오프셋입니다. 이미 삭제되었거나 로그 끝보다 뒤에 있습니다."},
	"FETCH_SESSION_ID_NOT_FOUND": {17, "The broker has no such fetch session. The next fetch, if any, names every partition again.",
		"브로커에 없는 Fetch 세션입니다. 다음 Fetch 요청은 모든 파티션을 다시 적어 보냅니다."},
	"TOPIC_AUTHORIZATION_FAILED": {20, "No ACL lets this principal do that to the topic.", "이 주체(principal)에게 토픽에 대한 해당 작업을 허용하는 ACL이 없습니다."},
	"GROUP_AUTHORIZATION_FAILED": {20, "No ACL lets this principal use the group.", "이 주체(principal)에게 그룹 사용을 허용하는 ACL이 없습니다."},
	"SASL_AUTHENTICATION_FAILED": {20, "The broker did not accept the name and password.", "브로커가 사용자 이름과 비밀번호를 받아들이지 않았습니다."},
	"COORDINATOR_NOT_AVAILABLE": {9, "No broker can coordinate yet. The first group of a cluster waits for __consumer_offsets to be made.",
		"아직 코디네이터를 맡을 브로커가 없습니다. 클러스터의 첫 그룹은 __consumer_offsets 토픽이 만들어질 때까지 기다립니다."},
	"COORDINATOR_LOAD_IN_PROGRESS": {9, "The coordinator is still reading its log.", "코디네이터가 아직 로그를 읽는 중입니다."},
	"NOT_COORDINATOR": {9, "This broker is not the coordinator. The client must look for it again.",
		"이 브로커는 코디네이터가 아닙니다. 클라이언트가 코디네이터를 다시 찾아야 합니다."},
	"MEMBER_ID_REQUIRED": {7, "A usual first step: the client is given a member id, and joins again with it.",
		"정상적인 첫 단계입니다. 클라이언트는 멤버 ID를 받은 뒤 그 ID로 다시 참여합니다."},
	"REBALANCE_IN_PROGRESS": {7, "The group is rebalancing, and the member must join again.", "그룹이 리밸런싱 중이므로 멤버가 다시 참여해야 합니다."},
	"UNKNOWN_MEMBER_ID": {8, "The group has no such member. It may have been removed for being silent or slow.",
		"그룹에 없는 멤버입니다. 하트비트가 끊겼거나 처리가 느려서 제외되었을 수 있습니다."},
	"ILLEGAL_GENERATION":   {8, "The group has rebalanced without this member.", "그룹이 이 멤버 없이 리밸런싱을 마쳤습니다."},
	"FENCED_MEMBER_EPOCH":  {19, "The member's epoch is out of date. It must give up its partitions and join again.", "멤버 에포크가 맞지 않습니다. 파티션을 반납하고 다시 참여해야 합니다."},
	"FENCED_INSTANCE_ID":   {7, "A newer process has this group.instance.id.", "같은 group.instance.id를 쓰는 새 프로세스가 있습니다."},
	"PRODUCER_FENCED":      {18, "A newer producer has this transactional.id.", "같은 transactional.id를 쓰는 새 프로듀서가 있습니다."},
	"TOPIC_ALREADY_EXISTS": {1, "There is a topic of that name already.", "같은 이름의 토픽이 이미 있습니다."},
	"INVALID_REPLICATION_FACTOR": {12, "Each replica needs a broker of its own, and there are not that many.",
		"레플리카마다 브로커가 하나씩 필요한데 브로커가 그만큼 없습니다."},
}
