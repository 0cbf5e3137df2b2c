package logs

import (
	"encoding/binary"
	"testing"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	floor := func(target int64, keys ...uint32) func() any {
		x := &Index{keySize: 4}
		for _, key := range keys {
			x.entries = binary.BigEndian.AppendUint32(x.entries, key)
			x.entries = binary.BigEndian.AppendUint32(x.entries, key*100)
		}
		return func() any { return x.floor(target) }
	}
	cases.Check("The keys are 10, 20, 30 and the target is 25. Start from 20, or the record is missed. Return the entry's number, counted from 0.",
		"키는 10, 20, 30이고 target은 25입니다. 레코드를 놓치지 않으려면 20부터 읽어야 합니다. 0부터 센 항목 번호를 반환하세요.",
		1, floor(25, 10, 20, 30))
	cases.Check("The keys are 10, 20, 30 and the target is 20. A key that equals the target counts.",
		"키는 10, 20, 30이고 target은 20입니다. target과 같은 키도 해당합니다.", 1, floor(20, 10, 20, 30))
	cases.Check("The keys are 10, 20, 30 and the target is 10. The first entry counts too.",
		"키는 10, 20, 30이고 target은 10입니다. 첫 항목도 해당합니다.", 0, floor(10, 10, 20, 30))
	cases.Check("The keys are 10, 20, 30 and the target is 99. The last entry is the nearest.",
		"키는 10, 20, 30이고 target은 99입니다. 마지막 항목이 가장 가깝습니다.", 2, floor(99, 10, 20, 30))
	cases.Check("The keys are 10, 20, 30 and the target is 5. No entry is early enough.",
		"키는 10, 20, 30이고 target은 5입니다. target 이하인 항목이 없습니다.", -1, floor(5, 10, 20, 30))
	cases.Check("The index is empty, as a new segment's is.", "새 세그먼트처럼 인덱스가 비어 있습니다.", -1, floor(5))
}
