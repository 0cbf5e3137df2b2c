package logs

import (
	"math"
	"testing"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	stable := func(logStartOffset, firstUnstable int64) func() any {
		l := new(Log)
		l.logStartOffset.Store(logStartOffset)
		l.highWatermark.Store(8)
		l.logEndOffset.Store(10)
		l.transactions.firstUnstable.Store(firstUnstable)
		return func() any { return l.LastStableOffset() }
	}
	cases.Check("The high watermark is 8, and an open transaction begins at 6. That record is the first that may not be read.",
		"하이 워터마크는 8이고 열린 트랜잭션은 6에서 시작합니다. 그 레코드가 읽으면 안 되는 첫 레코드입니다.", 6, stable(0, 6))
	cases.Check("No transaction is open. The log ends at 10, but no consumer may pass the high watermark, 8.",
		"열린 트랜잭션이 없습니다. LEO는 10이지만 어떤 컨슈머도 하이 워터마크인 8을 넘을 수 없습니다.", 8, stable(0, math.MaxInt64))
	cases.Check("An open transaction begins at 9, beyond the high watermark of 8. The lower limit holds.",
		"열린 트랜잭션이 하이 워터마크 8보다 뒤인 9에서 시작합니다. 더 낮은 쪽이 한계입니다.", 8, stable(0, 9))
	cases.Check("An open transaction began at 2, but everything before 4 has been deleted. The answer is never below the log's start.",
		"열린 트랜잭션은 2에서 시작했지만 4 앞의 레코드는 모두 삭제되었습니다. 답은 로그 시작 오프셋보다 작을 수 없습니다.", 4, stable(4, 2))
}
