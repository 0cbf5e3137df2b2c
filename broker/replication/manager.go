package replication

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/threads"
)

// Manager is all the replicas on this broker.
//
// In Kafka: ReplicaManager.
type Manager struct {
	config *config.Broker
	logs   *logs.Manager
	hosted atomic.Pointer[hosted]

	writes, fetches, deletions *threads.Purgatory[*Partition]
	syncer                     *syncer
	proposer                   *proposer

	mu       sync.Mutex // held while an image is applied; guards fetchers
	fetchers map[fetcherID]*fetcher
	closing  sync.WaitGroup // fetchers that have been told to stop
	advice   events.Once
}

// hosted is replaced and never modified, so a request finds its partition with no lock.
type hosted struct {
	image      *metadata.Image
	partitions map[metadata.TopicPartition]*Partition
	leaderless []metadata.TopicPartition
	incomplete bool // some log could not be opened
}

// NewManager returns a manager that hosts nothing until it is given an image.
func NewManager(cfg *config.Broker, logManager *logs.Manager, controller *peers.Controller, scheduler *threads.Scheduler) *Manager {
	m := &Manager{
		config: cfg, logs: logManager, syncer: startSyncer(), fetchers: map[fetcherID]*fetcher{},
		writes:    threads.NewPurgatory[*Partition](cfg.NodeID, "Produce"),
		fetches:   threads.NewPurgatory[*Partition](cfg.NodeID, "Fetch"),
		deletions: threads.NewPurgatory[*Partition](cfg.NodeID, "DeleteRecords"),
	}
	m.hosted.Store(&hosted{image: &metadata.Image{}})
	m.proposer = startProposer(m, controller)
	scheduler.Every("isr-expiration", cfg.ReplicaLagTimeMax/2, cfg.ReplicaLagTimeMax/2, m.checkFollowers)
	return m
}

// Apply makes this broker's replicas what the image says they should be. The
// controller gives no orders: each broker works out its own part.
//
// In Kafka: ReplicaManager.applyDelta. Lab 12.
func (m *Manager) Apply(image *metadata.Image) {
	for _, p := range m.apply(image) {
		p.announce()
	}
}

// apply returns the partitions that have changed. With no image, it tries the
// last one again.
func (m *Manager) apply(image *metadata.Image) (changed []*Partition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.hosted.Load()
	image = cmp.Or(image, before.image)
	changed = m.dropUnassigned(before, image)
	after := &hosted{image: image, partitions: map[metadata.TopicPartition]*Partition{}}
	followed := map[fetcherID][]*Partition{}
	for _, name := range image.TopicNames() {
		topic, settings := image.Topics[name], m.config.Topic(image, name)
		for index, state := range topic.Partitions {
			if !slices.Contains(state.Replicas, m.config.NodeID) {
				continue
			}
			tp := metadata.TopicPartition{Topic: name, Partition: int32(index)}
			if state.Leader == metadata.NoLeader {
				after.leaderless = append(after.leaderless, tp)
			}
			p := before.partitions[tp]
			if p == nil || p.disk.TopicID != topic.ID {
				p = m.open(tp, topic.ID, settings)
			}
			if p == nil {
				after.incomplete = true
				continue
			}
			p.disk.Configure(settings)
			p.locked(func() {
				if p.apply(image, settings, time.Now()) {
					changed = append(changed, p)
				}
			})
			after.partitions[tp] = p
			if state.Leader != m.config.NodeID && state.Leader != metadata.NoLeader {
				id := fetcherID{(int(crc32.ChecksumIEEE([]byte(name))) + index) % m.config.ReplicaFetchers, state.Leader}
				followed[id] = append(followed[id], p)
			}
		}
	}
	m.hosted.Store(after)
	m.assignFetchers(followed)
	return changed
}

// dropUnassigned deletes the replicas that this broker saw being taken from it.
// A folder that it merely finds unaccounted for, at the start or in a snapshot, is
// only renamed: the metadata may be an older copy that somebody has restored.
func (m *Manager) dropUnassigned(before *hosted, image *metadata.Image) (retired []*Partition) {
	for _, log := range m.logs.Logs() {
		state, exists := image.Partition(log.TopicPartition)
		p := before.partitions[log.TopicPartition]
		recreated := exists && p != nil && image.Topics[log.TopicPartition.Topic].ID != log.TopicID
		if slices.Contains(state.Replicas, m.config.NodeID) && !recreated {
			continue
		}
		drop := m.logs.SetAside
		if p != nil {
			p.retire()
			retired = append(retired, p)
		}
		if p != nil && !image.FromSnapshot {
			drop = m.logs.Delete
		}
		if err := drop(log); err != nil {
			events.StateChange.Error("replica-not-removed", "the folder of {partition} is no longer wanted but cannot be removed: {cause}",
				"partition", log.TopicPartition, "cause", err).Log()
		}
	}
	return retired
}

func (m *Manager) open(tp metadata.TopicPartition, topicID metadata.UUID, settings config.Topic) *Partition {
	log, err := m.logs.Open(tp, topicID, settings)
	if err != nil {
		m.advice.Log(tp.String(), events.StateChange.Error("replica-not-opened",
			"{partition} is offline on this broker until its log can be opened: {cause}", "partition", tp, "cause", err))
		return nil
	}
	rules := replica{name: tp, broker: m.config.NodeID, log: log, maxLag: m.config.ReplicaLagTimeMax, say: events.Event.Log}
	rules.markInDoubt = m.logs.PreviousEpoch() < 0
	return &Partition{manager: m, disk: log, replica: rules}
}

func (m *Manager) assignFetchers(followed map[fetcherID][]*Partition) {
	for id, running := range m.fetchers {
		if followed[id] == nil {
			// Waiting for it here would wait for the completions that it is running.
			running.cancel()
			m.closing.Go(running.close)
			delete(m.fetchers, id)
		}
	}
	for id, partitions := range followed {
		if running := m.fetchers[id]; running != nil {
			running.partitions.Store(&partitions)
		} else {
			m.fetchers[id] = startFetcher(m, id, partitions)
		}
	}
}

// checkFollowers runs on a timer, since a follower that has stopped sends nothing
// that could set it off. It also tries again the logs that would not open.
func (m *Manager) checkFollowers() {
	for _, p := range m.hosted.Load().partitions {
		p.update(func(now time.Time) bool {
			p.shrinkISR(now)
			p.advanceHighWatermark(now)
			return p.leading != nil
		})
	}
	if m.hosted.Load().incomplete {
		m.Apply(nil)
	}
}

// Partition returns this broker's replica of a partition, whatever its role.
func (m *Manager) Partition(tp metadata.TopicPartition) (*Partition, error) {
	current := m.hosted.Load()
	if p := current.partitions[tp]; p != nil {
		return p, nil
	}
	switch state, exists := current.image.Partition(tp); {
	case !exists:
		return nil, kerr.UnknownTopicOrPartition
	case slices.Contains(state.Replicas, m.config.NodeID):
		return nil, kerr.KafkaStorageError
	}
	return nil, kerr.NotLeaderForPartition
}

// Leader returns a partition that this broker leads. A broker never passes a
// request on: the error sends the client to ask for metadata again.
func (m *Manager) Leader(tp metadata.TopicPartition) (*Partition, error) {
	p, err := m.Partition(tp)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.checkLeader(anyEpoch); err != nil {
		return nil, err
	}
	return p, nil
}

// Statuses describes every replica on this broker, in order.
func (m *Manager) Statuses() (statuses []Status) {
	partitions := m.hosted.Load().partitions
	for _, tp := range slices.SortedFunc(maps.Keys(partitions), metadata.TopicPartition.Compare) {
		statuses = append(statuses, partitions[tp].status())
	}
	return statuses
}

// Close stops the manager's threads. The scheduler must have been stopped.
func (m *Manager) Close() {
	m.mu.Lock()
	m.assignFetchers(nil)
	m.mu.Unlock()
	m.closing.Wait()
	m.proposer.close()
	m.syncer.close()
	m.writes.Stop()
	m.fetches.Stop()
	m.deletions.Stop()
}
