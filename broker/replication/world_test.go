package replication

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

var orders = metadata.TopicPartition{Topic: "orders"}

const (
	sessionTimeout = 9 * time.Second
	maxLag         = 3 * time.Second
)

// world is a cluster with one partition, made of the real rules of this package
// and of the controller. Only disks, clocks and the network are pretended. Each
// message is a function: calling it delivers it, so a test can delay, drop or
// repeat any of them.
type world struct {
	t        testing.TB
	config   *config.Broker
	now      time.Time
	image    *metadata.Image // the controller's
	sessions *controller.Sessions
	disks    map[int32]*disk
	running  map[int32]*process
	say      func(broker int32, event events.Event) // broker 0 is the controller
	// proposedUpTo is the latest partition epoch that a leader has asked for.
	proposedUpTo int32
}

// process is one life of a broker. Answers to a dead one change nothing.
type process struct {
	metadata.Broker
	previousEpoch int64
	version       int64
	replica       *replica
	waiting       []write
}

type write struct {
	record
	end          int64
	resignations int
}

func defaultConfig(t testing.TB) *config.Broker {
	cfg, _, err := config.Load("", nil, nil)
	require.NoError(t, err)
	return cfg
}

func newWorld(t testing.TB, cfg *config.Broker, brokers int32, replicas []int32, settings map[string]string) *world {
	w := &world{
		t: t, config: cfg, now: time.Unix(1e9, 0), image: &metadata.Image{},
		disks: map[int32]*disk{}, running: map[int32]*process{}, say: func(int32, events.Event) {},
	}
	w.replaceController()
	for id := int32(1); id <= brokers; id++ {
		w.wipe(id)
		w.start(id)
		w.contact(id)
	}
	w.decide(func(d *controller.Decision) {
		require.NoError(t, d.CreateTopic(controller.NewTopic{
			Name: orders.Topic, ID: metadata.UUID{1}, Partitions: -1, ReplicationFactor: -1,
			Assignments: [][]int32{replicas}, Settings: settings,
		}))
	})
	w.contact(w.ids()...)
	return w
}

func (w *world) ids() (ids []int32) {
	for id := int32(1); w.disks[id] != nil; id++ {
		ids = append(ids, id)
	}
	return ids
}

func (w *world) state() metadata.Partition {
	state, _ := w.image.Partition(orders)
	return state
}

func (w *world) decide(rule func(*controller.Decision)) {
	w.sessions.Advance(w.now)
	decision := controller.NewDecision(w.config, w.image, w.sessions)
	rule(decision)
	if len(decision.Records) > 0 {
		w.image = w.image.Apply(decision.Records)
	}
	for _, event := range decision.Events {
		w.say(0, event)
	}
}

func (w *world) replaceController() {
	w.sessions = controller.NewSessions(sessionTimeout, w.now)
	w.decide((*controller.Decision).Bootstrap)
}

func (w *world) kill(id int32) { delete(w.running, id) }

// stop is a controlled shutdown.
func (w *world) stop(id int32) {
	p := w.running[id]
	w.decide(func(d *controller.Decision) { _ = d.Heartbeat(id, p.Epoch, p.version, true, nil) })
	w.closeLogs(p)
}

// closeLogs ends a process in good order, whether or not the controller has heard.
func (w *world) closeLogs(p *process) {
	w.kill(p.ID)
	d := w.disks[p.ID]
	d.log.flush()
	d.recoveryPoint = d.log.synced
	d.cleanEpoch = p.previousEpoch
	if p.Epoch > 0 {
		d.cleanEpoch = p.Epoch
	}
}

func (w *world) wipe(id int32) {
	w.kill(id)
	w.disks[id] = blankDisk()
}

// start forgets the high watermark after a crash, as a checkpoint that was never
// written would.
func (w *world) start(id int32) {
	d := w.disks[id]
	w.running[id] = &process{Broker: metadata.Broker{ID: id, Incarnation: metadata.NewUUID(), Directory: d.id}, previousEpoch: d.cleanEpoch}
	if d.cleanEpoch < 0 {
		d.log.SetHighWatermark(0)
	}
	d.cleanEpoch = -1
	d.endAt(d.log.LogEndOffset())
}

// heartbeat is a registration until the process has an epoch. A dead process's
// socket is closed, so its registration cannot arrive after its successor's.
func (w *world) heartbeat(p *process) func() {
	epoch, version := p.Epoch, p.version
	var reports []metadata.LogReport
	if p.replica != nil && p.replica.state.Leader == metadata.NoLeader {
		reports = append(reports, p.replica.report(metadata.UUID{1}))
	}
	return func() {
		w.decide(func(d *controller.Decision) {
			if epoch > 0 {
				_ = d.Heartbeat(p.ID, epoch, version, false, reports)
			} else if w.running[p.ID] == p {
				p.Epoch, _ = d.Register(metadata.Registration{Broker: p.Broker, PreviousEpoch: p.previousEpoch})
			}
		})
	}
}

// update carries the controller's present image to a broker.
func (w *world) update(p *process) func() {
	image := w.image
	return func() {
		if w.running[p.ID] != p || p.Epoch <= 0 || image.Version < p.Epoch || image.Version <= p.version {
			return
		}
		p.version = image.Version
		if state, _ := image.Partition(orders); !slices.Contains(state.Replicas, p.ID) {
			if p.replica != nil { // a folder that is merely found at the start is only set aside
				w.disks[p.ID].loseFolder()
			}
			p.replica, p.waiting = nil, nil
			return
		}
		if p.replica == nil {
			say := func(event events.Event) { w.say(p.ID, event) }
			p.replica = &replica{name: orders, brokerID: p.ID, log: w.disks[p.ID].log, maxLag: maxLag, say: say}
			p.replica.highWatermarkInDoubt = p.previousEpoch < 0
		}
		p.replica.apply(image, w.config.Topic(image, orders.Topic), w.now)
		p.replica.confirmReassignment()
	}
}

// proposal carries a leader's open proposal, if it has one, to the controller.
func (w *world) proposal(p *process) func() {
	if p.replica == nil || p.replica.leading == nil || p.replica.leading.pendingISR == nil {
		return func() {}
	}
	open, state := p.replica.leading.pendingISR, p.replica.state
	w.proposedUpTo = max(w.proposedUpTo, state.PartitionEpoch+1)
	return func() {
		w.decide(func(d *controller.Decision) {
			_ = d.AlterPartition(p.ID, p.Epoch, controller.ISRChange{
				TopicID: metadata.UUID{1}, LeaderEpoch: state.LeaderEpoch, PartitionEpoch: state.PartitionEpoch,
				ISR: open.isr, BrokerEpochs: open.brokerEpochs,
			})
		})
	}
}

// fetch carries a follower's question to whoever it thinks is the leader, which
// hands the answer to send.
func (w *world) fetch(p *process, atMost int64, send func(func())) func() {
	follower := p.replica
	if follower == nil || !follower.follows(follower.state.Leader) {
		return func() {}
	}
	at, leaderID := follower.position(), follower.state.Leader
	return func() {
		if w.running[leaderID] == nil || w.running[leaderID].replica == nil {
			return
		}
		leader, log := w.running[leaderID].replica, w.disks[leaderID].log
		leader.recordFollowerFetch(p.ID, p.Epoch, at, w.now)
		got := fetchResponse{err: leader.checkFollower(p.ID, at.CurrentLeaderEpoch), logStartOffset: log.start, highWatermark: log.mark}
		if got.err == nil {
			got.divergingEpoch, got.err = leader.checkPosition(at)
		}
		if got.err == nil && got.divergingEpoch == nil && at.FetchOffset < log.LogEndOffset() {
			got.records, _ = json.Marshal(log.records[at.FetchOffset:min(at.FetchOffset+atMost, log.LogEndOffset())])
		}
		send(func() {
			if w.running[p.ID] == p && p.replica == follower {
				if err := follower.applyFetchResponse(at, got); got.err == nil {
					require.NoError(w.t, err)
				}
			}
		})
	}
}

func (w *world) produce(p *process, value string, acks int16) error {
	if err := p.replica.admitProduce(acks, anyEpoch); err != nil {
		return err
	}
	log, next := w.disks[p.ID].log, record{p.replica.state.LeaderEpoch, value}
	log.add(next)
	p.replica.recordAppend(log.LogEndOffset(), acks, w.now)
	if acks == AcksAll {
		p.waiting = append(p.waiting, write{next, log.LogEndOffset(), p.replica.resignations})
	}
	return nil
}

// resend is an idempotent producer's retry, of a record that the leader may have.
func (w *world) resend(p *process, again record) {
	log := w.disks[p.ID].log
	end := int64(slices.Index(log.records, again)) + 1
	if end > log.start && p.replica.admitProduce(AcksAll, anyEpoch) == nil {
		p.replica.recordAppend(end, AcksAll, w.now)
		p.waiting = append(p.waiting, write{again, end, p.replica.resignations})
	}
}

// answerWrites finishes the acks=all writes that can be answered.
func (w *world) answerWrites(p *process, answered func(write, error)) {
	p.waiting = slices.DeleteFunc(p.waiting, func(waiting write) bool {
		done, err := p.replica.checkAcks(waiting.end, waiting.resignations)
		if done {
			answered(waiting, err)
		}
		return done
	})
}

func (w *world) sync(p *process) {
	if log := w.disks[p.ID].log; p.replica != nil && p.replica.needsFlush() {
		log.flush()
		p.replica.advanceHighWatermark(w.now)
		p.replica.confirmReassignment()
	}
}

func (w *world) checkFollowers(p *process) {
	if p.replica != nil {
		p.replica.maybeShrinkISR(w.now)
		p.replica.advanceHighWatermark(w.now)
		p.replica.confirmReassignment()
	}
}

// contact lets brokers talk to the controller until neither has news.
func (w *world) contact(ids ...int32) {
	for before := int64(-1); before != w.image.Version; {
		before = w.image.Version
		for _, id := range ids {
			if p := w.running[id]; p != nil {
				w.update(p)()
				w.heartbeat(p)()
				w.proposal(p)()
			}
		}
	}
}

func deliver(message func()) { message() }
