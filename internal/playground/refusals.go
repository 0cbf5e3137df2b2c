package playground

import (
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/live"
)

// refusals puts on the timeline the errors that the producer retries. It is the
// client's logger, since the caller is only ever told that a record timed out.
type refusals struct {
	timeline *live.Timeline

	mu       sync.Mutex
	reported map[*kerr.Error]time.Time
}

func (*refusals) Level() kgo.LogLevel { return kgo.LogLevelInfo }

func (r *refusals) Log(_ kgo.LogLevel, message string, pairs ...any) {
	if message != "batch in a produce request failed" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range pairs {
		err, _ := value.(error)
		if refusal, ok := errors.AsType[*kerr.Error](err); ok && time.Since(r.reported[refusal]) > deliveryTimeout {
			r.reported[refusal] = time.Now()
			r.timeline.Warn(live.Textf("A broker answered %s, and the producer is trying again.",
				"브로커가 %s 오류로 답해서 프로듀서가 다시 시도합니다.", refusal.Message))
		}
	}
}
