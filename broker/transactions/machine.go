package transactions

import (
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/records"
)

const (
	retryWriteAfter = 200 * time.Millisecond
	// maxIDs is for one broker, and far above real use. It keeps a client that invents
	// an id for each transaction from filling the memory. Kafka has no such limit.
	maxIDs = 100_000
)

// never is the time that is not set.
var never time.Time

// common is what all the machines of a coordinator share.
type common struct {
	config        *config.Broker
	newProducerID func() (int64, error)
	// deliver takes a marker to its partitions, and must not wait.
	deliver func(*delivery)
	advice  events.Once
	idCount atomic.Int64
}

// machine is the transactional ids of one partition of __transaction_state. It is a coordinator.Machine.
type machine struct {
	*common
	coordinator.Leadership
	out      *coordinator.Outbox
	ids      map[string]*transaction
	unloaded atomic.Bool // read by the deliveries that are under way
}

func (c *common) newMachine(led coordinator.Leadership, out *coordinator.Outbox) *machine {
	return &machine{common: c, Leadership: led, out: out, ids: map[string]*transaction{}}
}

func (m *machine) say(event events.Event) { m.out.Say(event) }

func (m *machine) newTransaction(id string) *transaction {
	return &transaction{
		id: id, machine: m, producer: NoProducer, previous: NoProducer, nextProducerID: NoProducer.ID, stored: true,
	}
}

// initProducer keeps a new id only once it has a producer.
func (m *machine) initProducer(now time.Time, id string, request InitRequest, respond func(records.Producer, error)) error {
	if known := m.ids[id]; known != nil {
		return known.initProducer(now, request, respond)
	}
	if m.idCount.Load() >= maxIDs {
		m.advice.Log("", events.Transactions.Warn("too-many-transactional-ids",
			"{id} is refused, like every new transactional id: this broker coordinates {limit} already. Look for a client that "+
				"makes up a new one each time; they are forgotten after transactional.id.expiration.ms", "id", id, "limit", maxIDs))
		return kerr.PolicyViolation
	}
	t := m.newTransaction(id)
	if err := t.initProducer(now, request, respond); err != nil {
		return err
	}
	m.ids[id] = t
	m.idCount.Add(1)
	return nil
}

// reserveNextProducerID comes before the bump that would use up a producer's last epoch.
func (t *transaction) reserveNextProducerID() error {
	if t.producer.Epoch < lastEpoch {
		return nil
	}
	id, err := t.newProducerID()
	if err == nil {
		t.nextProducerID = id
	}
	return err
}

// successor is what the producer is once this transaction is complete.
func (t *transaction) successor() records.Producer {
	if t.nextProducerID != NoProducer.ID {
		return records.Producer{ID: t.nextProducerID, Epoch: 0}
	}
	return t.producer
}

// expire forgets an id that nobody has used for transactional.id.expiration.ms.
func (t *transaction) expire() {
	t.stored = false
	t.out.Write(coordinator.Write{Records: []records.Record{{Key: encodeKey(t.id)}}, Then: func(now time.Time, err error) {
		if err != nil {
			t.retryAt = now.Add(retryWriteAfter) // which writes the state again, and so starts its time anew
			return
		}
		if t.ids[t.id] != t {
			return // the machine has been unloaded meanwhile
		}
		delete(t.ids, t.id)
		t.idCount.Add(-1)
		t.say(events.Transactions.Info("transactional-id-expired",
			"{id} is forgotten: it has had no transaction for {retention} (transactional.id.expiration.ms)",
			"id", t.id, "retention", t.config.TransactionalIDExpiration))
	}})
}

// nextCheck is when a periodic check, such as Kafka runs, would first see that a time has passed.
func nextCheck(deadline time.Time, interval time.Duration) time.Time {
	return deadline.Truncate(interval).Add(interval)
}

// The rest is coordinator.Machine.

func (m *machine) Replay(entry logs.Entry) error {
	id, value, err := Decode(entry.Key, entry.Value)
	if err != nil {
		return err
	}
	if value == nil {
		delete(m.ids, id)
		return nil
	}
	m.ids[id] = m.newTransaction(id)
	m.ids[id].restore(value)
	m.ids[id].shown = m.ids[id].describe()
	return nil
}

// Loaded writes each unfinished transaction again before anything is done about it. The
// record that was read may be on this broker alone, and markers cannot be taken back.
func (m *machine) Loaded(now time.Time, took time.Duration) {
	m.idCount.Add(int64(len(m.ids)))
	unfinished := 0
	for _, t := range m.ids {
		if t.state == Ongoing || t.isPrepared() {
			t.stored = false
			t.retryAt = now
			unfinished++
		}
	}
	if len(m.ids) > 0 {
		m.say(events.Transactions.Info("transactions-loaded",
			"this broker leads partition {partition} of the transaction log in epoch {epoch}, so it coordinates the {ids} "+
				"transactional id(s) found there in {took}, {unfinished} of them in mid-transaction",
			"partition", m.Partition, "epoch", m.LeaderEpoch, "ids", len(m.ids), "took", took, "unfinished", unfinished))
	}
}

// Advance has nothing to do: a transaction learns from its own write that it is replicated.
func (m *machine) Advance(int64) {}

func (m *machine) Keys() []string { return slices.Collect(maps.Keys(m.ids)) }

func (m *machine) NextTick(id string) time.Time {
	t := m.ids[id]
	switch {
	case t == nil:
		return never
	case !t.stored:
		return t.retryAt
	case t.isPrepared():
		return never
	case t.state == Ongoing:
		return nextCheck(t.startedAt.Add(t.timeout), m.config.TransactionTimeoutCheckInterval)
	}
	return nextCheck(t.updatedAt.Add(m.config.TransactionalIDExpiration), m.config.TransactionalIDCheckInterval)
}

func (m *machine) Tick(now time.Time, id string) {
	due := m.NextTick(id)
	if due.IsZero() || now.Before(due) {
		return
	}
	t := m.ids[id]
	switch {
	case !t.stored:
		t.store(now, func(error) {})
	case t.state == Ongoing:
		t.timeOut(now)
	default:
		t.expire()
	}
}

// Unload leaves no request waiting: the writes that they wait for fail by themselves.
func (m *machine) Unload(time.Time) {
	m.unloaded.Store(true)
	m.idCount.Add(-int64(len(m.ids)))
	clear(m.ids)
}
