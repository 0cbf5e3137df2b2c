package controller

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

var orders = metadata.TopicPartition{Topic: "orders"}

// bench is a controller with no store: every decision is committed at once.
type bench struct {
	*testing.T
	config   *config.Broker
	image    *metadata.Image
	sessions *Sessions
	said     []string // the kinds of the events so far
}

// newBench starts a live broker on each of the racks, numbered from 1.
func newBench(t *testing.T, racks ...string) *bench {
	cfg, _, err := config.Load("", nil, nil)
	require.NoError(t, err)
	b := &bench{t, cfg, &metadata.Image{}, NewSessions(9*time.Second, time.Unix(0, 0)), nil}
	for i, rack := range racks {
		require.NoError(t, b.register(metadata.Broker{ID: int32(i + 1), Rack: rack, Incarnation: metadata.NewUUID()}))
		require.NoError(t, b.heartbeat(int32(i+1), false))
	}
	return b
}

func (b *bench) decide(rule func(*Decision) error) error {
	d := NewDecision(b.config, b.image, b.sessions)
	err := rule(d)
	b.image = b.image.Apply(d.Records)
	for _, event := range d.Events {
		b.said = append(b.said, event.Kind)
	}
	return err
}

func (b *bench) register(broker metadata.Broker) error {
	return b.decide(func(d *Decision) error {
		_, err := d.Register(metadata.Registration{Broker: broker, PreviousEpoch: -1})
		return err
	})
}

// restart brings a broker back from a clean shutdown, unless a change says otherwise.
func (b *bench) restart(id int32, changes ...func(*metadata.Registration)) {
	old := b.image.Brokers[id]
	request := metadata.Registration{
		Broker: metadata.Broker{ID: id, Incarnation: metadata.NewUUID(), Directory: old.Directory}, PreviousEpoch: old.Epoch,
	}
	for _, change := range changes {
		change(&request)
	}
	require.NoError(b, b.decide(func(d *Decision) error { _, err := d.Register(request); return err }))
	require.NoError(b, b.heartbeat(id, false))
}

func crashed(r *metadata.Registration) { r.PreviousEpoch = -1 }

func (b *bench) takeOver() {
	b.sessions = NewSessions(9*time.Second, b.sessions.now)
	_ = b.decide(func(d *Decision) error { d.Bootstrap(); return nil })
}

func (b *bench) configure(name, value string) {
	topic := metadata.Resource{Kind: metadata.TopicResource, Name: orders.Topic}
	require.NoError(b, b.decide(func(d *Decision) error { return d.Configure(topic, map[string]string{name: value}) }))
}

func (b *bench) heartbeat(id int32, leaving bool, logs ...metadata.LogReport) error {
	return b.decide(func(d *Decision) error {
		return d.Heartbeat(id, b.image.Brokers[id].Epoch, b.image.Version, leaving, logs)
	})
}

// report is a heartbeat that says how a broker's log ends.
func (b *bench) report(id, lastEpoch int32, logEndOffset int64) {
	require.NoError(b, b.heartbeat(id, false, b.logReport(lastEpoch, logEndOffset)))
}

func (b *bench) logReport(lastEpoch int32, logEndOffset int64) metadata.LogReport {
	return metadata.LogReport{TopicID: metadata.UUID{1}, LeaderEpoch: b.state().LeaderEpoch, LastEpoch: lastEpoch, LogEndOffset: logEndOffset}
}

func (b *bench) create(replicas ...int32) {
	require.NoError(b, b.decide(func(d *Decision) error {
		return d.CreateTopic(NewTopic{Name: "orders", ID: metadata.UUID{1}, Partitions: -1, ReplicationFactor: -1, Assignments: [][]int32{replicas}})
	}))
}

func (b *bench) change(isr ...int32) func(*Decision) error {
	state := b.state()
	change := ISRChange{metadata.UUID{1}, 0, state.LeaderEpoch, state.PartitionEpoch, isr, map[int32]int64{}}
	for id, broker := range b.image.Brokers {
		change.BrokerEpochs[id] = broker.Epoch
	}
	return func(d *Decision) error {
		return d.AlterPartition(state.Leader, change.BrokerEpochs[state.Leader], change)
	}
}

func (b *bench) silence(span time.Duration, except ...int32) {
	b.sessions.Advance(b.sessions.now.Add(span))
	for _, id := range except {
		require.NoError(b, b.heartbeat(id, false))
	}
	_ = b.decide(func(d *Decision) error { d.ExpireSessions(); return nil })
}

func (b *bench) state() metadata.Partition {
	state, _ := b.image.Partition(orders)
	return state
}
