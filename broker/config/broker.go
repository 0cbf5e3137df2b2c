package config

import (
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
	ConnectionsMaxIdle    time.Duration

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
}

// Voter is one member of the controller quorum.
type Voter struct {
	ID      int32
	Address string
}
