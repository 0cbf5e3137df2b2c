package process

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// eager has a broker's members of the consumer protocol hear of a change at once.
var eager = map[string]string{
	"group.consumer.heartbeat.interval.ms": "50", "group.consumer.min.heartbeat.interval.ms": "50",
	"group.consumer.assignment.interval.ms": "0", "offsets.topic.num.partitions": "1",
	"group.consumer.session.timeout.ms": "600000", "group.consumer.max.session.timeout.ms": "600000",
}

func TestThePollLoopSpeaksTheConsumerProtocol(t *testing.T) {
	t.Parallel()
	address := harness.Start(t, cluster.Spec{Brokers: 1, Settings: eager}).Node(1).Address
	member := func(r *pollRig, properties ...string) *poller {
		return r.member(append(properties, "group.protocol=consumer", "heartbeat.interval.ms=")...)
	}
	describe := func(r *pollRig) *harness.Consumer { return r.conn.Consumer(r.group, r.topic, "") }

	t.Run("only what moves is given up, after a commit", func(t *testing.T) {
		r := newPollRigAt(t, address, 4, "a", "b")
		first := member(r, "auto.commit.interval.ms=600000")
		require.Equal(t, []string{"a", "b"}, r.poll(first))
		second := member(r)
		r.idle(second)
		harness.WaitFor(t, "the members", 2, func() int { return len(describe(r).Describe().Members) })
		assert.Zero(t, second.owns(), "the first has not polled")
		r.idle(first)
		harness.WaitFor(t, "the second's partitions", 2, second.owns)
		assert.Equal(t, []string{"assigned 4", "revoked 2"}, first.story())
		assert.EqualValues(t, 2, r.committed())
	})

	t.Run("one that stops polling leaves, and comes back", func(t *testing.T) {
		r := newPollRigAt(t, address, 1, "a")
		p := member(r, "max.poll.interval.ms=200", "enable.auto.commit=false")
		require.Equal(t, []string{"a"}, r.poll(p))
		harness.WaitFor(t, "the group", "Empty", func() string { return describe(r).Describe().State })
		require.ErrorIs(t, p.CommitSync(), pollloop.ErrCommitFailed)
		assert.Equal(t, []string{"a"}, r.poll(p))
		assert.Equal(t, []string{"assigned 1", "lost 1", "assigned 1"}, p.story())
	})

	t.Run("a static member keeps its place, and its double is refused", func(t *testing.T) {
		r := newPollRigAt(t, address, 1, "a")
		first := member(r, "group.instance.id=pod-0")
		r.poll(first)
		require.ErrorIs(t, <-r.idle(member(r, "group.instance.id=pod-0")), kerr.UnreleasedInstanceID)
		epoch := describe(r).Describe().Epoch
		first.close()
		r.conn.Append(r.topic, "b")
		assert.Equal(t, []string{"b"}, r.poll(member(r, "group.instance.id=pod-0")))
		assert.Equal(t, epoch, describe(r).Describe().Epoch)
	})

	t.Run("a pattern, and an assignor that the broker lacks", func(t *testing.T) {
		r := newPollRigAt(t, address, 1, "a")
		require.ErrorIs(t, <-r.idle(member(r, "group.remote.assignor=odd")), kerr.UnsupportedAssignor)
		p := r.consumer("group.protocol=consumer", "heartbeat.interval.ms=", "group.remote.assignor=range")
		p.SubscribeMatching(regexp.MustCompile("^" + regexp.QuoteMeta(r.topic) + "$"))
		assert.Equal(t, []string{"a"}, r.poll(p))
		assert.Equal(t, "range", describe(r).Describe().AssignorName)
	})
}

func TestASettingOfTheOtherProtocolIsRefused(t *testing.T) {
	for want, properties := range map[string]cli.Properties{
		"session.timeout.ms cannot be set when group.protocol=CONSUMER":   {"group.protocol": "consumer", "session.timeout.ms": "9000"},
		"group.remote.assignor cannot be set when group.protocol=CLASSIC": {"group.remote.assignor": "range"},
	} {
		properties["bootstrap.servers"] = "localhost:9092"
		read := properties.Read()
		pollloop.ReadSettings(read)
		assert.ErrorContains(t, read.Finish(io.Discard), want)
	}
}

// newMigratingScene has a group "moving" in the middle of a hand-over between the protocols,
// and one named "idle" whose only member has left.
func newMigratingScene(t *testing.T) *cluster.Node {
	node := harness.Start(t, cluster.Spec{Brokers: 1, Settings: eager}).Node(1)
	c := harness.Dial(t, node.Address)
	c.Create(harness.NewTopic("orders", 4, 1))
	classic := c.Member("moving", "orders")
	harness.OK(t, classic.BeginJoin()().ErrorCode)
	assignment := classic.SyncRequest(classic)
	assignment.GroupAssignment[0].MemberAssignment = classic.Assignment(0, 1, 2, 3)
	harness.OK(t, harness.Ask(classic.Conn, 5, assignment).ErrorCode)
	harness.OK(t, classic.Commit(0, 0))
	newer := c.Consumer("moving", "orders", "newer")
	newer.InstanceID, newer.Assignor = new("pod-0"), new("range")
	harness.OK(t, newer.Heartbeat())

	idle := c.Consumer("idle", "orders", "gone")
	idle.Regex = new("ord.*")
	idle.AwaitPartitions(4)
	harness.OK(t, idle.CommitAt(idle.Epoch, 1, 0))
	idle.Leave()
	return node
}

func TestTheToolsKnowBothKindsOfGroup(t *testing.T) {
	t.Parallel()
	node := newMigratingScene(t)
	words := func(tool, line string) string {
		arguments := append([]string{tool, "--bootstrap-server", node.Address}, strings.Fields(line)...)
		return strings.Join(strings.Fields(harness.Run(t, "", harness.Glass(t), arguments...)), " ")
	}
	members := words("consumer-groups", "--describe --group moving --members --verbose")
	assert.Regexp(t, ` 4 1 orders:0,1,2,3 2 orders:2,3 false`, members)
	assert.Regexp(t, `moving newer pod-0 \S+ \S+ 0 2 - 2 orders:0,1 true`, members)
	assert.Contains(t, words("consumer-groups", "--describe --group moving --state --verbose"), " range Reconciling 2 2 2")
	assert.Equal(t, "GROUP TYPE PROTOCOL idle Consumer consumer moving Consumer consumer", words("groups", "--list"))
	assert.Contains(t, words("consumer-groups", "--reset-offsets --group idle --topic orders:2 --to-earliest --execute"), "idle orders 2 0")

	words("configs", "--alter --group later --add-config consumer.session.timeout.ms=50000")
	harness.WaitFor(t, "the setting", true, func() bool {
		return strings.Contains(words("configs", "--describe --entity-type groups"), "group later are: consumer.session.timeout.ms=50000")
	})
}
