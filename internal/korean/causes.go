package korean

import (
	"fmt"
	"regexp"
	"strings"
)

// causes has the phrases that the broker gives as a {cause} or a {reason}. Any other is an
// error's own text, which stays as it is so that it can be searched for.
var causes = map[string]string{
	"%d bytes and %d more would pass segment.bytes=%d":                                       "%s바이트에 %s바이트를 더하면 segment.bytes=%s 한도를 넘습니다",
	"its records would span %d ms, more than segment.ms=%d":                                  "레코드의 시간 범위(%s ms)가 segment.ms=%s 한도를 넘습니다",
	"its records would span %d ms, more than max.compaction.lag.ms=%d":                       "레코드의 시간 범위(%s ms)가 max.compaction.lag.ms=%s 한도를 넘습니다",
	"an index has reached segment.index.bytes=%d":                                            "인덱스가 segment.index.bytes=%s 한도에 도달했습니다",
	"its records would span %d ms, and segment.jitter.ms takes %d ms off the limit of %d ms": "레코드의 시간 범위(%s ms)가 segment.jitter.ms로 %s ms만큼 줄어든 한도(원래 %s ms)를 넘습니다",
	"its offsets no longer fit an index entry":                                               "오프셋이 인덱스 항목에 더는 들어가지 않습니다",
	"compaction on the leader left a very wide gap":                                          "리더의 컴팩션으로 오프셋 간격이 매우 넓어졌습니다",
	"the log now starts at offset %d":                                                        "로그 시작 오프셋이 옮겨졌습니다(현재 %s)",
	"the %d bytes after it still cover retention.bytes=%d":                                   "뒤에 남는 %s바이트만으로 retention.bytes=%s 크기를 채웁니다",
	"its newest record is %d ms old, more than retention.ms=%d":                              "가장 최근 레코드의 나이(%s ms)가 retention.ms=%s 한도를 넘었습니다",

	// Why recovery cuts a segment.
	"the batch is cut short":                            "배치가 중간에서 끊겼습니다",
	"the bytes there are not the start of a batch":      "그 위치의 바이트가 배치의 시작이 아닙니다",
	"the batch does not match its checksum":             "배치의 체크섬이 맞지 않습니다",
	"the batch's offsets do not follow those before it": "배치의 오프셋이 앞의 배치와 이어지지 않습니다",

	// Why a follower cuts its log.
	"epoch %d ends at %d there and at %d here":                              "에포크 %s의 끝이 리더에서는 %s, 여기서는 %s입니다",
	"they were written after epoch %d, in epochs of which it has no record": "에포크 %s 뒤에 쓰인 레코드인데, 리더에는 그 에포크의 레코드가 하나도 없습니다",

	"none given": "없음",

	// A rebalance names the kind of the event that started it.
	"member-joined":          "새 멤버 참여",
	"member-rejoined":        "멤버의 새 할당 요청",
	"member-left":            "멤버 탈퇴",
	"member-timed-out":       "멤버의 세션 만료",
	"member-missed-sync":     "SyncGroup을 보내지 않은 멤버",
	"static-member-replaced": "정적 멤버 교체",
	"assignment-not-stored":  "할당 저장 실패",
	"group-downgraded":       "클래식 그룹으로 전환",

	// So does a new group epoch.
	"consumer-joined":      "새 멤버 참여",
	"consumer-left":        "멤버 탈퇴",
	"consumer-timed-out":   "멤버의 세션 만료",
	"consumer-too-slow":    "파티션을 반납하지 않은 멤버",
	"subscription-changed": "구독 변경",
	"assignor-changed":     "파티션 할당 전략 변경",
	"regex-rematched":      "정규식에 맞는 토픽의 변화",
	"topics-changed":       "구독 토픽의 변화",
}

var number = regexp.MustCompile(`-?\d+`)

func causeInKorean(cause string) string {
	var numbers []any
	format := number.ReplaceAllStringFunc(cause, func(digits string) string {
		numbers = append(numbers, digits)
		return "%d"
	})
	if korean, found := causes[format]; found && strings.Count(format, "%d") == len(numbers) {
		return fmt.Sprintf(korean, numbers...)
	}
	return cause
}
