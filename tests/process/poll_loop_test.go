package process

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// pollRig is a group and a topic on the shared broker.
type pollRig struct {
	*testing.T
	conn         *harness.Conn
	admin        *kadm.Client
	address      string
	topic, group string
}

func newPollRig(t *testing.T, partitions int32, values ...string) *pollRig {
	t.Parallel()
	return newPollRigAt(t, harness.Broker(t).Address, partitions, values...)
}

func newPollRigAt(t *testing.T, address string, partitions int32, values ...string) *pollRig {
	r := &pollRig{T: t, conn: harness.Dial(t, address), address: address, group: harness.Name(t)}
	r.admin = kadm.NewClient(harness.Client(t, []string{address}))
	r.topic = r.conn.Topic(partitions)
	if len(values) > 0 {
		r.conn.Append(r.topic, values...)
	}
	return r
}

// poller is a consumer that remembers what happened to its partitions.
type poller struct {
	*pollloop.Consumer
	close func()

	mu      sync.Mutex
	owned   int
	history []string
}

func (r *pollRig) consumer(properties ...string) *poller {
	all, err := cli.LoadProperties(cli.Properties{
		"bootstrap.servers": r.address, "group.id": r.group, "auto.offset.reset": "earliest", "heartbeat.interval.ms": "50",
	}, "", properties)
	require.NoError(r, err)
	read := all.Read()
	settings := pollloop.ReadSettings(read)
	require.NoError(r, read.Finish(io.Discard))
	p := &poller{}
	p.Consumer, err = pollloop.New(harness.Context(r), settings, p, io.Discard, false)
	require.NoError(r, err)
	p.close = sync.OnceFunc(p.Close)
	r.Cleanup(p.close)
	return p
}

func (r *pollRig) member(properties ...string) *poller {
	p := r.consumer(properties...)
	p.Subscribe(r.topic)
	return p
}

func (r *pollRig) poll(p *poller) []string {
	records, err := p.Poll(harness.Context(r))
	require.NoError(r, err)
	return harness.Values(records)
}

// idle polls in the background until the test ends or Poll fails.
func (r *pollRig) idle(p *poller) <-chan error {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	var polling sync.WaitGroup
	polling.Go(func() {
		for {
			if _, err := p.Poll(ctx); err != nil {
				ended <- err
				return
			}
		}
	})
	r.Cleanup(func() { cancel(); polling.Wait() })
	return ended
}

func (r *pollRig) committed() int64 {
	commits, err := r.admin.FetchOffsets(harness.Context(r), r.group)
	require.NoError(r, err)
	if commit, found := commits.Lookup(r.topic, 0); found {
		return commit.At
	}
	return -1
}

func (r *pollRig) members() int {
	groups, err := r.admin.DescribeGroups(harness.Context(r), r.group)
	require.NoError(r, err)
	return len(groups[r.group].Members)
}

func (p *poller) note(what string, count, change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.owned += change
	if count > 0 {
		p.history = append(p.history, fmt.Sprint(what, " ", count))
	}
}

func (p *poller) Assigned(added, _ []pollloop.Partition, _ int32) {
	p.note("assigned", len(added), len(added))
}
func (p *poller) Revoked(gone []pollloop.Partition)             { p.note("revoked", len(gone), -len(gone)) }
func (p *poller) Lost(gone []pollloop.Partition)                { p.note("lost", len(gone), -len(gone)) }
func (p *poller) Started(pollloop.Partition, int64)             {}
func (p *poller) Fetched(int)                                   {}
func (p *poller) Committed(map[pollloop.Partition]int64, error) {}

func (p *poller) owns() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.owned
}

func (p *poller) story() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.history)
}

func TestAutoCommitCoversOnlyWhatAnEarlierPollReturned(t *testing.T) {
	r := newPollRig(t, 1, "a", "b", "c", "d", "e")
	p := r.member("max.poll.records=2", "auto.commit.interval.ms=0")
	assert.Equal(t, []string{"a", "b"}, r.poll(p))
	assert.LessOrEqual(t, r.committed(), int64(0), "a and b are still being worked on")
	assert.Equal(t, []string{"c", "d"}, r.poll(p))
	assert.LessOrEqual(t, r.committed(), int64(2))
	p.close()
	assert.EqualValues(t, 4, r.committed(), "Close commits the position, not the fetched e")
	assert.Zero(t, r.members())
}

func TestWithoutAutoCommitNothingIsCommittedUnasked(t *testing.T) {
	r := newPollRig(t, 1, "a", "b", "c")
	p := r.member("max.poll.records=1", "enable.auto.commit=false", "auto.commit.interval.ms=0")
	r.poll(p)
	p.CommitAsync()
	r.poll(p)
	require.NoError(t, p.CommitSync())
	r.poll(p)
	p.close()
	assert.EqualValues(t, 2, r.committed())
}

// appendAged writes a record whose timestamp lies so far back.
func (r *pollRig) appendAged(value string, age time.Duration) {
	record := &kgo.Record{Topic: r.topic, Value: []byte(value), Timestamp: time.Now().Add(-age)}
	require.NoError(r, harness.Client(r.T, []string{r.address}).ProduceSync(harness.Context(r), record).FirstErr())
}

func TestByDurationStartsSoFarBackUnlessThereIsACommit(t *testing.T) {
	r := newPollRig(t, 1)
	r.appendAged("yesterday", 24*time.Hour)
	r.appendAged("earlier", 30*time.Minute)
	r.appendAged("now", 0)
	first := r.member("auto.offset.reset=by_duration:PT1H", "max.poll.records=1")
	assert.Equal(t, []string{"earlier"}, r.poll(first))
	first.close()
	assert.Equal(t, []string{"now"}, r.poll(r.member("auto.offset.reset=by_duration:P2D")))

	beforeTheEpoch := r.member("auto.offset.reset=by_duration:P40000D", "max.poll.records=1", "group.id="+r.group+"-other")
	assert.Equal(t, []string{"yesterday"}, r.poll(beforeTheEpoch))
}

func TestByDurationWaitsForARecordThatIsRecentEnough(t *testing.T) {
	r := newPollRig(t, 1)
	r.appendAged("yesterday", 24*time.Hour)
	p := r.member("auto.offset.reset=by_duration:PT1H")
	for p.owns() == 0 {
		ctx, cancel := context.WithTimeout(harness.Context(r), 300*time.Millisecond)
		_, err := p.Poll(ctx)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.NoError(t, harness.Context(r).Err())
	}
	r.appendAged("now", 0)
	assert.Equal(t, []string{"now"}, r.poll(p))
}

func TestByDurationActsWhenTheCommitHasLeftTheLog(t *testing.T) {
	r := newPollRig(t, 1)
	r.appendAged("yesterday", 24*time.Hour)
	r.appendAged("now", 0)
	var beyond kadm.Offsets
	beyond.AddOffset(r.topic, 0, 99, -1)
	require.NoError(t, r.admin.CommitAllOffsets(harness.Context(r), r.group, beyond))
	assert.Equal(t, []string{"now"}, r.poll(r.member("auto.offset.reset=by_duration:PT1H")))
}

func TestAConsumerThatStopsPollingLeavesAndComesBack(t *testing.T) {
	r := newPollRig(t, 1, "a", "b")
	p := r.member("max.poll.interval.ms=2000", "max.poll.records=1")
	assert.Equal(t, []string{"a"}, r.poll(p))
	harness.WaitFor(t, "members", 0, r.members)
	assert.Equal(t, pollloop.ErrCommitFailed, p.CommitSync())
	assert.Equal(t, []string{"a"}, r.poll(p), "what was fetched before is dropped, and the work repeated")
	assert.Equal(t, []string{"assigned 1", "lost 1", "assigned 1"}, p.story())
}

func TestWhatAMemberGivesUpWhenAnotherJoins(t *testing.T) {
	for assignor, want := range map[string][]string{
		"RangeAssignor":             {"assigned 4", "revoked 4", "assigned 2"},
		"RoundRobinAssignor":        {"assigned 4", "revoked 4", "assigned 2"},
		"StickyAssignor":            {"assigned 4", "revoked 4", "assigned 2"},
		"CooperativeStickyAssignor": {"assigned 4", "revoked 2"},
	} {
		t.Run(assignor, func(t *testing.T) {
			r := newPollRig(t, 4, "a")
			settings := []string{"partition.assignment.strategy=org.apache.kafka.clients.consumer." + assignor, "auto.commit.interval.ms=600000"}
			first, second := r.member(settings...), r.member(settings...)
			r.poll(first)
			r.idle(first)
			r.idle(second)
			harness.WaitFor(t, "the newcomer's partitions", 2, second.owns)
			harness.WaitFor(t, "the first member's partitions", 2, first.owns)
			assert.Equal(t, want, first.story())
			assert.EqualValues(t, 1, r.committed(), "auto commit comes before the partitions go")
		})
	}
}

func TestAStaticMemberKeepsItsPlaceAndFencesItsDouble(t *testing.T) {
	r := newPollRig(t, 1, "a")
	first := r.member("group.instance.id=one")
	r.poll(first)
	first.close()
	assert.Equal(t, 1, r.members())

	r.conn.Append(r.topic, "b")
	second := r.member("group.instance.id=one")
	assert.Equal(t, []string{"b"}, r.poll(second))
	fenced := r.idle(second)
	r.idle(r.member("group.instance.id=one"))
	harness.WaitFor(t, "errors from the replaced member", 1, func() int { return len(fenced) })
	assert.ErrorIs(t, <-fenced, kerr.FencedInstanceID)
}

func TestTheLeaderNoticesNewPartitionsAndTopics(t *testing.T) {
	r := newPollRig(t, 1)
	p := r.consumer("metadata.max.age.ms=100")
	p.SubscribeMatching(regexp.MustCompile("^" + regexp.QuoteMeta(r.topic) + "(-more)?$"))
	r.idle(p)
	harness.WaitFor(t, "partitions", 1, p.owns)

	_, err := r.admin.CreatePartitions(harness.Context(t), 2, r.topic)
	require.NoError(t, err)
	harness.WaitFor(t, "partitions", 3, p.owns)

	_, err = r.admin.CreateTopic(harness.Context(t), 2, 1, nil, r.topic+"-more")
	require.NoError(t, err)
	harness.WaitFor(t, "partitions", 5, p.owns)
}

// The topic is on a broker that stays up, so no failed fetch gives the move away.
func TestAConsumerFindsTheNextCoordinator(t *testing.T) {
	for fault, strike := range map[string]func(*testing.T, *cluster.Node){
		"killed": func(_ *testing.T, node *cluster.Node) { node.Kill() },
		"frozen": func(t *testing.T, node *cluster.Node) { require.NoError(t, node.Freeze(harness.Context(t))) },
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			c := harness.Start(t, cluster.Spec{Brokers: 3, Controllers: 1, Settings: map[string]string{
				"broker.session.timeout.ms": "4000", "broker.heartbeat.interval.ms": "300",
			}})
			group, admin := harness.Name(t), kadm.NewClient(harness.Client(t, c.Addresses()))
			var coordinator kadm.FindCoordinatorResponse
			harness.Wait(t, func() error {
				coordinator = admin.FindGroupCoordinators(harness.Context(t), group)[group]
				return coordinator.Err
			})
			other := c.Node(coordinator.NodeID%3 + 1)
			r := &pollRig{T: t, conn: harness.Dial(t, other.Address), address: other.Address, group: group}
			r.topic = r.conn.PlacedTopic([][]int32{{other.ID}})
			r.conn.Append(r.topic, "a")
			p := r.member("request.timeout.ms=1000", "enable.auto.commit=false")
			r.poll(p)

			strike(t, c.Node(coordinator.NodeID))
			assert.NoError(t, p.CommitSync())
		})
	}
}
