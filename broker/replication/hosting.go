package replication

import (
	"cmp"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
)

// hosting is what a manager keeps from one image to the next.
type hosting struct {
	toLeaders security.Dialer
	mu        sync.Mutex // held while an image is applied; guards fetchers
	fetchers  map[fetcherID]*fetcher
	closing   sync.WaitGroup // fetchers that have been told to stop
	advice    events.Once
	throttles throttles
	counters  counters
}

// hosted is replaced and never modified, so a request finds its partition with no lock.
type hosted struct {
	image      *metadata.Image
	partitions map[metadata.TopicPartition]*Partition
	traffic    map[metadata.UUID]*traffic // by topic
	leaderless []metadata.TopicPartition
	incomplete bool // some log could not be opened
}

// NewManager returns a manager that hosts nothing until it is given an image.
func NewManager(cfg *config.Broker, logManager *logs.Manager, controller *peers.Controller, scheduler *threads.Scheduler) *Manager {
	m := &Manager{
		config: cfg, logs: logManager, flusher: startFlusher(), hosting: hosting{fetchers: map[fetcherID]*fetcher{}},
		produces:  threads.NewPurgatory[*Partition](cfg.NodeID, "Produce"),
		fetches:   threads.NewPurgatory[*Partition](cfg.NodeID, "Fetch"),
		deletions: threads.NewPurgatory[*Partition](cfg.NodeID, "DeleteRecords"),
	}
	m.throttles = newThrottles(cfg)
	m.hosted.Store(&hosted{image: &metadata.Image{}})
	m.toLeaders = controller.ToBrokers
	m.alterPartition = startAlterPartitionSender(m, controller)
	scheduler.Every("isr-expiration", cfg.ReplicaLagTimeMax/2, cfg.ReplicaLagTimeMax/2, m.checkFollowers)
	return m
}

// host returns the partitions that have changed. With no image, it tries the
// last one again.
func (m *Manager) host(image *metadata.Image) (changed []*Partition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.hosted.Load()
	image = cmp.Or(image, before.image)
	changed = m.dropUnassigned(before, image)
	inForce := m.config.InForce(image)
	m.throttles.setLimits(inForce)
	after := &hosted{image: image, partitions: map[metadata.TopicPartition]*Partition{}, traffic: map[metadata.UUID]*traffic{}}
	followed := map[fetcherID][]*Partition{}
	for _, name := range image.TopicNames() {
		topic, settings := image.Topics[name], m.config.Topic(image, name)
		throttled := config.Throttled(image, name)
		counted := shareTraffic(topic, before)
		for index, state := range topic.Partitions {
			if !slices.Contains(state.Replicas, m.config.NodeID) {
				continue
			}
			tp := metadata.TopicPartition{Topic: name, Partition: int32(index)}
			if state.Leader == metadata.NoLeader {
				after.leaderless = append(after.leaderless, tp)
			}
			p := before.partitions[tp]
			if p == nil || p.replica.topicID != topic.ID {
				p = m.open(tp, topic.ID, settings, counted)
			}
			if p == nil {
				after.incomplete = true
				continue
			}
			p.setThrottles(throttled)
			if p.apply(image, settings) {
				changed = append(changed, p)
			}
			after.partitions[tp] = p
			after.traffic[topic.ID] = counted
			if state.Leader != m.config.NodeID && state.Leader != metadata.NoLeader {
				id := fetcherID{(int(crc32.ChecksumIEEE([]byte(name))) + index) % inForce.ReplicaFetchers, state.Leader}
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
		movedAway := exists && !recreated
		if p != nil && !image.FromSnapshot && (!movedAway || !p.ledAsNewcomer()) {
			drop = m.logs.Delete
		}
		if err := drop(log); err != nil {
			events.StateChange.Error("replica-not-removed", "the folder of {partition} is no longer wanted but cannot be removed: {cause}",
				"partition", log.TopicPartition, "cause", err).Log()
		}
	}
	return retired
}

func (m *Manager) open(tp metadata.TopicPartition, topicID metadata.UUID, settings config.Topic, counted *traffic) *Partition {
	log, err := m.logs.Open(tp, topicID, settings)
	if err != nil {
		m.advice.Log(tp.String(), events.StateChange.Error("replica-not-opened",
			"{partition} is offline on this broker until its log can be opened: {cause}", "partition", tp, "cause", err))
		return nil
	}
	rules := replica{name: tp, topicID: topicID, brokerID: m.config.NodeID, log: log, maxLag: m.config.ReplicaLagTimeMax, say: events.Event.Log}
	rules.highWatermarkInDoubt = m.logs.PreviousEpoch() < 0
	return &Partition{manager: m, replica: rules, measures: measures{traffic: counted}}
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

// checkFollowers runs on a timer. It also tries again the logs that would not open.
func (m *Manager) checkFollowers() {
	for _, p := range m.hosted.Load().partitions {
		if leading := p.checkISR(); leading {
			p.checkAndComplete()
		}
	}
	if m.hosted.Load().incomplete {
		m.Apply(nil)
	}
}

// Close stops the manager's threads. The scheduler must have been stopped.
func (m *Manager) Close() {
	m.mu.Lock()
	m.assignFetchers(nil)
	m.mu.Unlock()
	m.closing.Wait()
	m.alterPartition.close()
	m.flusher.close()
	m.produces.Stop()
	m.fetches.Stop()
	m.deletions.Stop()
}

func (p *Partition) apply(image *metadata.Image, settings config.Topic) (changed bool) {
	p.replica.log.Configure(settings)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.countISRChange(image)
	changed = p.replica.apply(image, settings, time.Now())
	p.hasLed = p.hasLed || p.replica.leading != nil
	return changed
}

// ledAsNewcomer reports whether a reassignment that is being cancelled had this replica
// lead. Its copy of what it acknowledged may be the only one that is flushed yet, so
// that is not deleted.
func (p *Partition) ledAsNewcomer() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasLed && slices.Contains(p.replica.state.Adding, p.replica.brokerID)
}

// retire takes the replica out of service before its folder is deleted.
// checkAndComplete must follow.
func (p *Partition) retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replica.stopLeading()
	p.replica.state.Leader = metadata.NoLeader
	p.replica.state.LeaderEpoch++ // so that a fetcher drops a response that is on its way
}
