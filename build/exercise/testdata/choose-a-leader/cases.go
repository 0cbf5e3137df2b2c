package controller

import (
	"slices"
	"testing"

	"glassbroker/broker/metadata"
	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	type ids = []int32
	choose := func(election Election, leader int32, isr, elr, alive ids) func() any {
		state := metadata.Partition{Replicas: ids{1, 2, 3}, Leader: leader, ISR: isr, ELR: elr}
		return func() any {
			return chooseLeader(state, election, func(id int32) bool { return slices.Contains(alive, id) })
		}
	}
	all := ids{1, 2, 3}
	cases.Check("Replicas and ISR are 1,2,3, and leader 1 has died. The next that is alive takes over.",
		"Replicas와 ISR은 1,2,3이고 리더인 1번이 죽었습니다. 살아 있는 다음 브로커가 이어받습니다.", 2, choose(Clean, 1, all, nil, ids{2, 3}))
	cases.Check("Replicas are 1,2,3, the ISR is 1,3, and leader 1 has died. Broker 2 is alive, but may lack committed records.",
		"Replicas는 1,2,3, ISR은 1,3이고 리더인 1번이 죽었습니다. 2번은 살아 있지만 커밋된 레코드가 없을 수 있습니다.",
		3, choose(Clean, 1, ids{1, 3}, nil, ids{2, 3}))
	cases.Check("Replicas are 1,2,3, the ISR is 3,2,1, and leader 1 has died. The order that counts is that of Replicas.",
		"Replicas는 1,2,3, ISR은 3,2,1이고 리더인 1번이 죽었습니다. 순서는 Replicas를 따릅니다.", 2, choose(Clean, 1, ids{3, 2, 1}, nil, ids{2, 3}))
	cases.Check("Brokers 1,2,3 are alive and in sync, and 3 leads. A Clean election keeps a leader that is still a candidate.",
		"1,2,3번 모두 살아 있고 ISR에 속하며 리더는 3번입니다. Clean 선출은 여전히 후보인 리더를 그대로 둡니다.", 3, choose(Clean, 3, all, nil, all))
	cases.Check("Brokers 1,2,3 are alive and in sync, and 3 leads. A Preferred election gives the lead to the first replica.",
		"1,2,3번 모두 살아 있고 ISR에 속하며 리더는 3번입니다. Preferred 선출은 첫 번째 레플리카를 리더로 삼습니다.", 1, choose(Preferred, 3, all, nil, all))
	cases.Check("Replicas are 1,2,3, the ISR is 2,3, and 3 leads. The preferred replica is no candidate, so a Preferred election changes nothing.",
		"Replicas는 1,2,3, ISR은 2,3이고 리더는 3번입니다. 선호 리더가 후보가 아니므로 Preferred 선출은 아무것도 바꾸지 않습니다.",
		3, choose(Preferred, 3, ids{2, 3}, nil, all))
	cases.Check("The ISR is empty, the ELR is 3, and brokers 2 and 3 are alive. The ELR has every committed record too.",
		"ISR은 비었고 ELR은 3이며 2번과 3번이 살아 있습니다. ELR도 커밋된 레코드를 모두 가지고 있습니다.",
		3, choose(Clean, metadata.NoLeader, nil, ids{3}, ids{2, 3}))
	cases.Check("The ISR is 1, which is down, and the ELR is 3. The ELR counts only when the ISR is empty: metadata.NoLeader.",
		"ISR은 죽은 1번뿐이고 ELR은 3입니다. ELR은 ISR이 비었을 때만 쓰므로 metadata.NoLeader입니다.",
		metadata.NoLeader, choose(Clean, 1, ids{1}, ids{3}, ids{2, 3}))
	cases.Check("Only broker 2 is alive, and it is in neither list. Even an Unclean election gives metadata.NoLeader here: the caller goes on to compare logs.",
		"2번만 살아 있는데 ISR에도 ELR에도 없습니다. Unclean 선출이어도 여기서는 metadata.NoLeader이고, 로그 비교는 호출한 쪽이 합니다.",
		metadata.NoLeader, choose(Unclean, metadata.NoLeader, nil, ids{1}, ids{2}))
}
