package logs

import (
	"fmt"
	"testing"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	known := Epochs{{Epoch: 1, Offset: 3}, {Epoch: 2, Offset: 5}, {Epoch: 5, Offset: 9}}
	check := func(english, korean string, epoch int32, want string) {
		cases.Check("Epochs 1, 2 and 5 began at offsets 3, 5 and 9, and the log ends at 12. "+english,
			"에포크 1, 2, 5가 각각 오프셋 3, 5, 9에서 시작했고 LEO는 12입니다. "+korean, want, func() any {
				found, end := known.EndOf(epoch, 12)
				return fmt.Sprintf("(%d, %d)", found, end)
			})
	}
	check("Epoch 1 ended where the next began.", "에포크 1은 다음 에포크가 시작한 곳에서 끝났습니다.", 1, "(1, 5)")
	check("Epoch 2 ended where the next in the list began.", "에포크 2는 목록의 다음 에포크가 시작한 곳에서 끝났습니다.", 2, "(2, 9)")
	check("Epoch 5 is still going on.", "에포크 5는 아직 진행 중입니다.", 5, "(5, 12)")
	check("This log never saw epoch 4. Answer for the latest before it, and say which that is.",
		"이 로그는 에포크 4를 거치지 않았습니다. 그보다 앞선 가장 최근 에포크와 그 끝을 답해야 합니다.", 4, "(2, 9)")
	check("Epoch 0 is older than all of them. It ended no later than the first began.",
		"에포크 0은 이들보다 오래되었습니다. 늦어도 첫 에포크가 시작한 곳에서는 끝났습니다.", 0, "(0, 3)")
	check("Epoch 6 is newer than all of them, so this log cannot say.", "에포크 6은 이들보다 새로우므로 이 로그는 답할 수 없습니다.", 6, "(-1, -1)")
	check("Epoch -1 means that the follower has no epoch.", "에포크 -1은 팔로워에게 에포크가 없다는 뜻입니다.", -1, "(-1, -1)")
	cases.Check("The list is empty, so every epoch is newer than it knows.", "목록이 비어 있으므로 어떤 에포크든 이 로그가 아는 것보다 새롭습니다.",
		"(-1, -1)", func() any {
			found, end := Epochs{}.EndOf(0, 0)
			return fmt.Sprintf("(%d, %d)", found, end)
		})
}
