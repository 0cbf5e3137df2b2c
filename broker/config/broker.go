package config

import (
	"cmp"
	"time"

	"glassbroker/broker/metadata"
)

// Broker is a node's settings, checked and with every default filled in.
// It does not change after the start.
type Broker struct {
	NodeID    int32
	ClusterID string // from CLUSTER_ID, and empty when the cluster may choose one
	Rack      string
	LogDir    string

	// On ZooKeeper every broker may become the controller, so both are true.
	IsBroker     bool
	IsController bool

	// Listeners is where to bind. Advertised is what clients are told to dial,
	// and a port of 0 there stands for the port that was bound.
	Listeners           []metadata.Endpoint
	Advertised          []metadata.Endpoint
	InterBrokerListener string
	ControllerListeners []string // empty on ZooKeeper

	// Voters is the quorum. A lone voter may have port 0: the one that it binds.
	// A broker-only node that has bootstrap servers alone knows no voter's ID.
	Voters                  []Voter
	QuorumElectionTimeout   time.Duration
	QuorumFetchTimeout      time.Duration
	ZooKeeperConnect        string
	ZooKeeperSessionTimeout time.Duration
	ZooKeeperConnectTimeout time.Duration

	NetworkThreads        int
	IOThreads             int
	BackgroundThreads     int
	QueuedMaxRequests     int
	SocketRequestMaxBytes int
	ConnectionsMaxIdle    time.Duration // -1 ms for never

	MaxConnections           int
	QueuedMaxRequestBytes    int64 // -1 for no limit
	SocketSendBufferBytes    int   // -1 leaves it to the kernel
	SocketReceiveBufferBytes int

	AutoCreateTopics         bool
	DeleteTopicEnable        bool
	NumPartitions            int32
	DefaultReplicationFactor int16

	BrokerHeartbeatInterval      time.Duration
	BrokerSessionTimeout         time.Duration
	InitialRegistrationTimeout   time.Duration
	ControlledShutdown           bool
	AutoLeaderRebalance          bool
	LeaderImbalanceCheckInterval time.Duration

	ReplicaFetchers                 int
	ReplicaLagTimeMax               time.Duration
	ReplicaFetchWaitMax             time.Duration
	ReplicaFetchBackoff             time.Duration
	ReplicaFetchMaxBytes            int32
	ReplicaFetchResponseMaxBytes    int32
	ReplicaSocketTimeout            time.Duration
	HighWatermarkCheckpointInterval time.Duration
	FetchMaxBytes                   int32

	RetentionCheckInterval time.Duration
	LogInitialTaskDelay    time.Duration
	LogCleanerBackoff      time.Duration
	ProducerIDExpiration   time.Duration

	GroupInitialRebalanceDelay    time.Duration
	GroupMinSessionTimeout        time.Duration
	GroupMaxSessionTimeout        time.Duration
	GroupMaxSize                  int
	OffsetsTopicPartitions        int32
	OffsetsTopicReplicationFactor int16
	OffsetsTopicSegmentBytes      int32
	OffsetsCommitTimeout          time.Duration
	OffsetsRetention              time.Duration
	OffsetsRetentionCheckInterval time.Duration
	OffsetMetadataMaxBytes        int

	QuotaWindows int
	QuotaWindow  time.Duration

	// static is what was written, and defaults is where this node's default is
	// not the table's. Topic and Describe fall back on them in that order.
	static, defaults map[string]string
}

// Voter is one member of the controller quorum.
type Voter struct {
	ID      int32 // -1 when it is not known
	Address string
}

// fill copies the settings that need no more than their own check.
func (l *loader) fill(b *Broker) {
	b.Rack = string(l.get("broker.rack"))
	b.QuorumElectionTimeout = l.get("controller.quorum.election.timeout.ms").ms()
	b.QuorumFetchTimeout = l.get("controller.quorum.fetch.timeout.ms").ms()
	b.ZooKeeperSessionTimeout = l.get("zookeeper.session.timeout.ms").ms()
	b.ZooKeeperConnectTimeout = cmp.Or(l.get("zookeeper.connection.timeout.ms").ms(), b.ZooKeeperSessionTimeout)

	b.NetworkThreads = l.get("num.network.threads").int()
	b.IOThreads = l.get("num.io.threads").int()
	b.BackgroundThreads = l.get("background.threads").int()
	b.QueuedMaxRequests = l.get("queued.max.requests").int()
	b.SocketRequestMaxBytes = l.get("socket.request.max.bytes").int()
	b.ConnectionsMaxIdle = l.get("connections.max.idle.ms").ms()
	b.MaxConnections = l.get("max.connections").int()
	b.QueuedMaxRequestBytes = l.get("queued.max.request.bytes").int64()
	b.SocketSendBufferBytes = l.get("socket.send.buffer.bytes").int()
	b.SocketReceiveBufferBytes = l.get("socket.receive.buffer.bytes").int()

	b.AutoCreateTopics = l.get("auto.create.topics.enable").bool()
	b.DeleteTopicEnable = l.get("delete.topic.enable").bool()
	b.NumPartitions = l.get("num.partitions").int32()
	b.DefaultReplicationFactor = int16(l.get("default.replication.factor").int())

	b.BrokerHeartbeatInterval = l.get("broker.heartbeat.interval.ms").ms()
	b.BrokerSessionTimeout = l.get("broker.session.timeout.ms").ms()
	b.InitialRegistrationTimeout = l.get("initial.broker.registration.timeout.ms").ms()
	b.ControlledShutdown = l.get("controlled.shutdown.enable").bool()
	b.AutoLeaderRebalance = l.get("auto.leader.rebalance.enable").bool()
	b.LeaderImbalanceCheckInterval = l.get("leader.imbalance.check.interval.seconds").duration(time.Second)

	b.ReplicaFetchers = l.get("num.replica.fetchers").int()
	b.ReplicaLagTimeMax = l.get("replica.lag.time.max.ms").ms()
	b.ReplicaFetchWaitMax = l.get("replica.fetch.wait.max.ms").ms()
	b.ReplicaFetchBackoff = l.get("replica.fetch.backoff.ms").ms()
	b.ReplicaFetchMaxBytes = l.get("replica.fetch.max.bytes").int32()
	b.ReplicaFetchResponseMaxBytes = l.get("replica.fetch.response.max.bytes").int32()
	b.ReplicaSocketTimeout = l.get("replica.socket.timeout.ms").ms()
	b.HighWatermarkCheckpointInterval = l.get("replica.high.watermark.checkpoint.interval.ms").ms()
	b.FetchMaxBytes = l.get("fetch.max.bytes").int32()

	b.RetentionCheckInterval = l.get("log.retention.check.interval.ms").ms()
	b.LogInitialTaskDelay = l.get("log.initial.task.delay.ms").ms()
	b.LogCleanerBackoff = l.get("log.cleaner.backoff.ms").ms()
	b.ProducerIDExpiration = l.get("producer.id.expiration.ms").ms()

	b.GroupInitialRebalanceDelay = l.get("group.initial.rebalance.delay.ms").ms()
	b.GroupMinSessionTimeout = l.get("group.min.session.timeout.ms").ms()
	b.GroupMaxSessionTimeout = l.get("group.max.session.timeout.ms").ms()
	b.GroupMaxSize = l.get("group.max.size").int()
	b.OffsetsTopicPartitions = l.get("offsets.topic.num.partitions").int32()
	b.OffsetsTopicReplicationFactor = int16(l.get("offsets.topic.replication.factor").int())
	b.OffsetsTopicSegmentBytes = l.get("offsets.topic.segment.bytes").int32()
	b.OffsetsCommitTimeout = l.get("offsets.commit.timeout.ms").ms()
	b.OffsetsRetention = l.get("offsets.retention.minutes").duration(time.Minute)
	b.OffsetsRetentionCheckInterval = l.get("offsets.retention.check.interval.ms").ms()
	b.OffsetMetadataMaxBytes = l.get("offset.metadata.max.bytes").int()

	b.QuotaWindows = l.get("quota.window.num").int()
	b.QuotaWindow = l.get("quota.window.size.seconds").duration(time.Second)
}
