package transactions

import (
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/records"
)

// StateNames has Kafka's name for each State. The last two are never shown, but a filter may name them.
var StateNames = []string{
	"Empty", "Ongoing", "PrepareCommit", "PrepareAbort", "CompleteCommit", "CompleteAbort", "Dead", "PrepareEpochFence",
}

func (s State) String() string { return StateNames[s] }

// Description is a transactional id as its coordinator last stored it.
type Description struct {
	ID        string
	Producer  records.Producer
	State     State
	Timeout   time.Duration
	StartedAt int64 // in milliseconds, or -1
	Topics    []Topic
}

func (t *transaction) describe() Description {
	return Description{
		ID: t.id, Producer: t.producer, State: t.state, Timeout: t.timeout,
		StartedAt: milliseconds(t.startedAt), Topics: byTopic(t.partitions),
	}
}

// Describe serves DescribeTransactions.
func (c *Coordinator) Describe(id string) (described Description, err error) {
	if id == "" {
		return described, kerr.InvalidRequest
	}
	err = c.runtime.Load().Run(id, func(m *machine, _ time.Time) error {
		if m.ids[id] == nil || m.ids[id].shown.ID == "" {
			return kerr.TransactionalIDNotFound
		}
		described = m.ids[id].shown
		return nil
	})
	return described, err
}

// List serves ListTransactions, with the ids that this broker coordinates.
func (c *Coordinator) List() (all []Description, err error) {
	err = c.runtime.Load().RunOnAll(func(m *machine, _ time.Time) {
		for _, t := range m.ids {
			if t.shown.ID != "" {
				all = append(all, t.shown)
			}
		}
	})
	return all, err
}
