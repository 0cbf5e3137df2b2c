package threads

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	p := NewPurgatory[string](1, "Fetch")
	var completed chan string
	park := func(timeout time.Duration, ready func() bool) func() {
		mine := make(chan string, 8)
		completed = mine
		return p.Park([]string{"orders-0"}, timeout, ready, func(expired bool) { mine <- fmt.Sprintf("complete(%v)", expired) })
	}
	soFar := func() any {
		calls := []string{}
		for len(completed) > 0 {
			calls = append(calls, <-completed)
		}
		return calls
	}
	yes, no := func() bool { return true }, func() bool { return false }

	cases.Check("The request is ready already. Complete it before you return, as not expired.",
		"요청이 이미 준비되어 있습니다. 반환하기 전에, 만료되지 않은 것으로 완료해야 합니다.",
		"[complete(false)]", func() any { park(time.Hour, yes); return soFar() })
	cases.Check("A request is ready, and its timeout is 0. Being ready comes first.",
		"요청이 준비되어 있고 timeout은 0입니다. 준비 여부가 우선입니다.",
		"[complete(false)]", func() any { park(0, yes); return soFar() })
	cases.Check("The caller calls expire on a request that is complete. Return a function that does nothing, and never nil.",
		"호출한 쪽이 이미 완료된 요청의 expire를 호출합니다. nil이 아니라 아무 일도 하지 않는 함수를 반환해야 합니다.",
		"[complete(false)]", func() any { park(time.Hour, yes)(); return soFar() })
	var ready atomic.Bool
	cases.Check("The request is not ready, and may wait an hour. Return at once, and do not complete it.",
		"요청이 준비되지 않았고 한 시간까지 기다릴 수 있습니다. 완료하지 말고 바로 반환해야 합니다.",
		"[]", func() any { park(time.Hour, ready.Load); return soFar() })
	cases.Check("That request becomes ready, and its key is checked twice. Check finds only what p.watch was given, and completes it once.",
		"그 요청이 준비되고 키를 두 번 Check합니다. Check는 p.watch에 넘긴 것만 찾아서 한 번만 완료합니다.",
		"[complete(false)]", func() any { ready.Store(true); p.Check("orders-0"); p.Check("orders-0"); return soFar() })
	cases.Check("It becomes ready just after you have asked, before it is watched, so no Check will come. Look again after p.watch.",
		"확인한 직후, watch하기 전에 준비가 끝나서 Check가 오지 않습니다. p.watch 뒤에 한 번 더 확인해야 합니다.",
		"[complete(false)]", func() any {
			var asked atomic.Bool
			park(time.Hour, func() bool { return asked.Swap(true) })
			return soFar()
		})
	cases.Check("Then a Check comes after all. It must find the request complete: leave a watched one to p.tryComplete.",
		"그런데 그 뒤에 Check가 옵니다. 이때 요청은 이미 완료된 상태여야 합니다. watch한 요청의 완료는 p.tryComplete에 맡기세요.",
		"[]", func() any { p.Check("orders-0"); return soFar() })
	cases.Check("It is not ready, and its timeout is 0. It expires before you return.",
		"준비되지 않았고 timeout은 0입니다. 반환하기 전에 만료시켜야 합니다.",
		"[complete(true)]", func() any { park(0, no)(); return soFar() })
	cases.Check("It never becomes ready, and its timeout is 10 ms. The reaper expires it at the operation's deadline.",
		"끝내 준비되지 않고 timeout은 10ms입니다. operation의 deadline이 되면 리퍼가 만료시킵니다.",
		"complete(true)", func() any { park(10*time.Millisecond, no); return <-completed })
	cases.Check("It may wait an hour, and 50 ms have passed. Its deadline is now plus the timeout.",
		"한 시간까지 기다릴 수 있고 50ms가 지났습니다. deadline은 현재 시각에 timeout을 더한 값입니다.",
		"[]", func() any { park(time.Hour, no); time.Sleep(50 * time.Millisecond); return soFar() })
	cases.Check("It may wait an hour, but the caller calls the function that you returned. That expires it now.",
		"한 시간까지 기다릴 수 있지만 호출한 쪽이 반환받은 함수를 호출합니다. 그러면 바로 만료되어야 합니다.",
		"complete(true)", func() any { park(time.Hour, no)(); return <-completed })
	p.Stop()
	cases.Check("The broker is stopping, so p.watch returns false. Nobody else will complete the request: expire it yourself.",
		"브로커가 종료 중이어서 p.watch가 false를 반환합니다. 달리 완료해 줄 곳이 없으므로 직접 만료시켜야 합니다.",
		"[complete(true)]", func() any { park(time.Hour, no)(); return soFar() })
}
