package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// groupsScene is a broker with the topic orders, whose partition 0 has 10
// records, and two groups: billing with three members, and one with none.
type groupsScene struct {
	t       *testing.T
	address string
}

const idleGroup = "an-idle-group-with-a-long-name"

func newGroupsScene(t *testing.T) groupsScene {
	address := harness.Start(t, cluster.Spec{}).Node(1).Address
	c := harness.Dial(t, address)
	harness.OK(t, c.CreateTopics(harness.NewTopic("orders", 12, 1))[0].ErrorCode)
	c.AwaitLeaders("orders")
	c.Append("orders", strings.Fields("0 1 2 3 4 5 6 7 8 9")...)

	idle := c.Member(idleGroup, "orders")
	harness.OK(t, idle.Commit(0, 4))
	harness.OK(t, idle.Commit(1, 3)) // past the end

	a := c.Member("billing", "orders")
	b, spare := a.Twin(), a.Twin()
	a.InstanceID = new("pod-0")
	a.Settle()
	awaitB, awaitSpare := b.BeginJoin(), spare.BeginJoin()
	harness.WaitFor(t, "the members", 3, func() int { return len(a.Describe().Members) })
	a.BeginJoin()()
	awaitB()
	awaitSpare()
	assign := a.SyncRequest(a, b)
	assign.GroupAssignment[1].MemberAssignment = a.Assignment(11, 2, 10)
	harness.OK(t, harness.Ask(a.Conn, 5, assign).ErrorCode)
	for _, follower := range []*harness.Member{b, spare} {
		harness.OK(t, harness.Ask(follower.Conn, 5, follower.SyncRequest()).ErrorCode)
	}
	commit := a.CommitRequest(0, 7)
	commit.Topics[0].Partitions[0].LeaderEpoch = 0
	commit.Topics[0].Partitions = append(commit.Topics[0].Partitions, kmsg.OffsetCommitRequestTopicPartition{Partition: 1, LeaderEpoch: -1})
	harness.OK(t, harness.Ask(a.Conn, 8, commit).Topics[0].Partitions[0].ErrorCode)
	return groupsScene{t, address}
}

func (s groupsScene) glass(line string) string {
	return harness.Run(s.t, "", harness.Glass(s.t), append([]string{"consumer-groups", "--bootstrap-server", s.address}, strings.Fields(line)...)...)
}

// words is the output with each run of spaces as one.
func (s groupsScene) words(line string) string {
	return strings.Join(strings.Fields(s.glass(line)), " ")
}

func TestConsumerGroupsTool(t *testing.T) {
	s := newGroupsScene(t)
	require.Equal(t, idleGroup+"\nbilling\n", s.glass("--list"))
	require.Equal(t, "GROUP STATE billing Stable", s.words("--list --state stable"))
	described := s.words("--describe --group billing")
	require.Contains(t, described, "billing orders 0 7 10 3 pod-0-")
	require.Contains(t, described, "billing orders 2 - 0 - ")
	require.Contains(t, described, "billing orders 1 0 0 0 - - -")
	require.Contains(t, s.words("--describe --group billing --members --verbose"), " 3 - orders:2,10,11 - -")
	require.Contains(t, s.words("--describe --group billing --state"), "(1) range Stable 3")
	require.Contains(t, s.words("--describe --group orders"), "names a topic")
	require.Contains(t, s.words("--describe --group biling"), "Did you mean billing?")

	require.Contains(t, s.words("--reset-offsets --group billing --all-topics --to-earliest --execute"), "the current state is Stable")
	require.Contains(t, s.words("--describe --group billing"), "billing orders 0 7 10 3")

	plan := filepath.Join(t.TempDir(), "plan.csv")
	require.NoError(t, os.WriteFile(plan, []byte(s.glass("--reset-offsets --group "+idleGroup+" --topic orders:0 --to-current --export")), 0o644))
	for _, step := range [][2]string{
		{"--to-earliest", "4 10 6"}, // a dry run
		{"--to-earliest --execute", "0 10 10"},
		{"--shift-by 6 --execute", "6 10 4"},
		{"--shift-by -1 --execute", "5 10 5"},
		{"--shift-by 9223372036854775807 --execute", "10 10 0"},
		{"--by-duration P1D --execute", "0 10 10"},
		{"--to-datetime 2999-01-01T00:00:00.000 --execute", "10 10 0"},
		{"--to-offset -3 --execute", "0 10 10"},
		{"--to-latest --execute", "10 10 0"},
		{"--from-file " + plan + " --execute", "4 10 6"},
		{"--topic orders:99 --to-earliest --execute", "4 10 6"}, // all or nothing
	} {
		s.glass("--reset-offsets --group " + idleGroup + " --topic orders:0 " + step[0])
		require.Contains(t, s.words("--describe --group "+idleGroup), "orders 0 "+step[1], step[0])
	}

	require.Contains(t, s.words("--delete-offsets --group "+idleGroup+" --topic orders:0"), "orders 0 Successful")
	require.NotContains(t, s.words("--describe --group "+idleGroup), "orders 0")
	require.Contains(t, s.words("--delete --all-groups"), "'billing' could not be deleted")
	require.Equal(t, "billing\n", s.glass("--list"))
}
