package playground

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/inspect"
	"glassbroker/internal/live"
)

// refusals puts on the timeline the errors that the producer retries. It is the
// client's logger, since the caller is only ever told that a record timed out.
type refusals struct {
	timeline *live.Timeline

	mu       sync.Mutex
	reported map[string]time.Time // by the error's name
}

// retried matches the client's debug line: orders[0{retrying@-1,10(NOT_ENOUGH_REPLICAS: ...
var retried = regexp.MustCompile(`retrying@-?\d+,\d+\(([A-Z_]+)`)

func (*refusals) Level() kgo.LogLevel { return kgo.LogLevelDebug }

func (r *refusals) Log(_ kgo.LogLevel, message string, pairs ...any) {
	if message != "produced" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, found := range retried.FindAllStringSubmatch(fmt.Sprint(pairs...), -1) {
		if name := found[1]; time.Since(r.reported[name]) > deliveryTimeout {
			r.reported[name] = time.Now()
			refusal := live.RefusalNamed(inspect.ErrorName(name))
			r.timeline.Explain(live.Textf("A broker answered %s, and the producer is trying again.",
				"브로커가 %s 오류로 답해서 프로듀서가 다시 시도합니다.", refusal.Code), causeOf(refusal))
		}
	}
}
