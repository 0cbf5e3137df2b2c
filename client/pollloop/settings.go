package pollloop

import (
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// Settings are the Java consumer's, with its defaults.
type Settings struct {
	// The coordinator is told these, in JoinGroup.
	GroupID         string
	InstanceID      *string // nil unless the member is static
	SessionTimeout  time.Duration
	MaxPollInterval time.Duration // sent as the rebalance timeout
	Assignors       []kgo.GroupBalancer

	// No broker ever learns these.
	HeartbeatInterval  time.Duration
	MaxPollRecords     int
	AutoCommit         bool
	AutoCommitInterval time.Duration
	AutoOffsetReset    string
	RequestTimeout     time.Duration // for one answer
	APITimeout         time.Duration // for a commit, retries included
	MetadataMaxAge     time.Duration

	// For lab 19: group.protocol=consumer, and group.remote.assignor.
	ConsumerProtocol bool
	RemoteAssignor   *string

	resetDuration    time.Duration // how far by_duration goes back
	autoCreateTopics bool
	excludeInternal  bool
	readCommitted    bool
	clientOptions    []kgo.Opt
}

// ReadSettings reads a consumer's properties. Problems are left in the reader.
func ReadSettings(read *cli.Settings) Settings {
	s := Settings{
		GroupID:            read.Text("group.id", ""),
		MaxPollInterval:    time.Duration(read.Int("max.poll.interval.ms", 300_000, 1)) * time.Millisecond,
		MaxPollRecords:     read.Int("max.poll.records", 500, 1),
		AutoCommit:         read.Bool("enable.auto.commit", true),
		AutoCommitInterval: read.Millis("auto.commit.interval.ms", 5*time.Second),
		RequestTimeout:     read.Millis("request.timeout.ms", 30*time.Second),
		APITimeout:         read.Millis("default.api.timeout.ms", time.Minute),
		MetadataMaxAge:     read.LongMillis("metadata.max.age.ms", 5*time.Minute),
		autoCreateTopics:   read.Bool("allow.auto.create.topics", true),
		excludeInternal:    read.Bool("exclude.internal.topics", true),
		readCommitted:      read.Choice("isolation.level", "read_uncommitted", "read_committed") == "read_committed",
	}
	s.AutoOffsetReset, s.resetDuration = readReset(read)
	s.ConsumerProtocol, s.RemoteAssignor = readProtocol(read)
	if instance := read.Text("group.instance.id", ""); instance != "" {
		s.InstanceID = &instance
	}
	if !s.ConsumerProtocol {
		s.readClassic(read)
	}
	s.clientOptions = append(cli.CommonOptions(read), cli.FetchSize(read)...)
	s.clientOptions = append(s.clientOptions,
		cli.TopicsByName(),
		kgo.Rack(read.Text("client.rack", "")),
		kgo.FetchMinBytes(int32(read.Int("fetch.min.bytes", 1, 0))),
		kgo.FetchMaxPartitionBytes(int32(read.Int("max.partition.fetch.bytes", 1<<20, 0))),
		kgo.FetchMaxWait(max(10*time.Millisecond, read.Millis("fetch.max.wait.ms", 500*time.Millisecond))),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), // positions.go decides, not kgo
		kgo.KeepControlRecords(),                    // so that the position moves past them
		kgo.RequestRetries(1),                       // the next turn of the poll loop is the retry
	)
	if s.readCommitted {
		s.clientOptions = append(s.clientOptions, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	return s
}

// readClassic reads what only a member of a classic group decides for itself.
func (s *Settings) readClassic(read *cli.Settings) {
	s.SessionTimeout = read.Millis("session.timeout.ms", 45*time.Second)
	s.HeartbeatInterval = read.Millis("heartbeat.interval.ms", 3*time.Second)
	s.Assignors = readAssignors(read)
	if s.HeartbeatInterval >= s.SessionTimeout {
		culprit := "session.timeout.ms"
		if !read.Has(culprit) {
			culprit = "heartbeat.interval.ms"
		}
		read.Refuse(culprit, "Heartbeat must be set lower than the session timeout (heartbeat.interval.ms is 3000 by default, session.timeout.ms 45000)")
	}
}

// readReset splits by_duration:PT1H into the policy and its hour.
func readReset(read *cli.Settings) (policy string, back time.Duration) {
	const name = "auto.offset.reset"
	value := read.Text(name, "latest")
	policy, length, hasLength := strings.Cut(strings.ToLower(value), ":")
	back, isDuration := cli.ParseDuration(length)
	switch {
	case policy == "by_duration" && isDuration:
	case !hasLength && slices.Contains([]string{"latest", "earliest", "none"}, policy):
	default:
		read.Refuse(name, "String must be one of: latest, earliest, none, by_duration:PnDTnHnMnS (such as by_duration:PT1H)")
	}
	return policy, back
}

const javaPackage = "org.apache.kafka.clients.consumer."

var assignors = map[string]kgo.GroupBalancer{
	javaPackage + "RangeAssignor":             kgo.RangeBalancer(),
	javaPackage + "RoundRobinAssignor":        kgo.RoundRobinBalancer(),
	javaPackage + "StickyAssignor":            kgo.StickyBalancer(),
	javaPackage + "CooperativeStickyAssignor": kgo.CooperativeStickyBalancer(),
}

func readAssignors(read *cli.Settings) (chosen []kgo.GroupBalancer) {
	const name = "partition.assignment.strategy"
	classes := read.List(name, javaPackage+"RangeAssignor,"+javaPackage+"CooperativeStickyAssignor")
	for _, class := range classes {
		if assignor, known := assignors[class]; known {
			chosen = append(chosen, assignor)
		}
	}
	if len(chosen) == 0 || len(chosen) < len(classes) {
		read.Refuse(name, "Name one or more of RangeAssignor, RoundRobinAssignor, StickyAssignor and "+
			"CooperativeStickyAssignor, each with its package, "+strings.TrimSuffix(javaPackage, "."))
	}
	return chosen
}
