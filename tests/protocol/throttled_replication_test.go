package protocol

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// replicaSize is the bytes that a broker has of partition 0, or -1 if it has no replica.
func replicaSize(c *harness.Conn, topic string) int64 {
	asked := []kmsg.DescribeLogDirsRequestTopic{{Topic: topic, Partitions: []int32{0}}}
	for _, described := range harness.Ask(c, 4, &kmsg.DescribeLogDirsRequest{Topics: asked}).Dirs[0].Topics {
		for _, partition := range described.Partitions {
			return partition.Size
		}
	}
	return -1
}

// At one byte a second, a throttled replica gets one fetch in every eleven seconds. So an
// equal topic that is not listed, and starts later, arrives long before it.
func TestAThrottleHoldsBackOnlyListedReplicasOutsideTheISR(t *testing.T) {
	t.Parallel()
	three := harness.Three(t)
	for _, test := range []struct {
		side, replicas string
		broker         int32
		name           string
	}{{"leader", "0:1", 1, "1"}, {"follower", "*", 3, "3"}} {
		t.Run(test.side, func(t *testing.T) {
			t.Parallel()
			leader, newcomer := harness.Dial(t, three.Node(1).Address), harness.Dial(t, three.Node(3).Address)
			limited := harness.Dial(t, three.Node(test.broker).Address)
			list, rate := test.side+".replication.throttled.replicas", test.side+".replication.throttled.rate"
			slow := leader.PlacedTopic([][]int32{{1, 2}}, list+"="+test.replicas)
			free := leader.PlacedTopic([][]int32{{1, 2}}, list+"=0:2,1:1,1:3")
			inSync := leader.PlacedTopic([][]int32{{1, 3}}, list+"=*")
			harness.OK(t, changeConfigs(limited, brokerConfig, test.name, setConfig(rate, "1")))
			awaitConfig(limited, brokerConfig, test.name, rate, "1 DYNAMIC_BROKER_CONFIG")
			large := strings.Repeat("x", 600_000) // a fetch has room for one
			for range 8 {
				leader.Append(slow, large)
				leader.Append(free, large)
			}
			for range 8 {
				leader.Append(inSync, "acks=all does not wait for the throttle")
			}

			harness.OK(t, leader.Reassign(slow, 0, []int32{1, 2, 3}).ErrorCode)
			harness.WaitFor(t, "the new replica", true, func() bool { return replicaSize(newcomer, slow) >= 0 })
			harness.OK(t, leader.Reassign(free, 0, []int32{1, 2, 3}).ErrorCode)
			leader.AwaitISR(free, 1, 2, 3)
			assert.Less(t, replicaSize(newcomer, slow), replicaSize(leader, slow)*3/4)
			assert.Len(t, leader.Reassignments(slow), 1)
			if !harness.OnKafka() {
				harness.EventsOf(t, three.Node(test.broker)).Await("replication-throttled",
					harness.Is("partition", slow+"-0"), harness.Is("setting", rate))
			}

			harness.OK(t, changeConfigs(limited, brokerConfig, test.name, configChange{Name: rate, Op: kmsg.IncrementalAlterConfigOpDelete}))
			leader.AwaitISR(slow, 1, 2, 3)
			assert.Equal(t, replicaSize(leader, slow), replicaSize(newcomer, slow))
		})
	}
}

func TestAThrottledRateIsANumberOfBytes(t *testing.T) {
	for _, wrong := range []string{"-1", "10MB"} {
		harness.Code(t, kerr.InvalidRequest, changeConfigs(connect(t), brokerConfig, "1", setConfig("leader.replication.throttled.rate", wrong)))
	}
}

func TestAlterReplicaLogDirsToTheFolderThatAReplicaIsIn(t *testing.T) {
	c := harness.Dial(t, harness.Three(t).Node(1).Address)
	topic := c.PlacedTopic([][]int32{{1}, {2}})
	folder := harness.Ask(c, 4, &kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{{Topic: topic}}}).Dirs[0].Dir
	for _, version := range versionsFrom(c, kmsg.AlterReplicaLogDirs, 0) {
		alter := func(folder string, partition int32) int16 {
			return harness.Ask(c, version, &kmsg.AlterReplicaLogDirsRequest{Dirs: []kmsg.AlterReplicaLogDirsRequestDir{{
				Dir: folder, Topics: []kmsg.AlterReplicaLogDirsRequestDirTopic{{Topic: topic, Partitions: []int32{partition}}},
			}}}).Topics[0].Partitions[0].ErrorCode
		}
		harness.OK(t, alter(folder, 0))
		harness.Code(t, kerr.ReplicaNotAvailable, alter(folder, 1))
		harness.Code(t, kerr.UnknownTopicOrPartition, alter(folder, 2))
		harness.Code(t, kerr.LogDirNotFound, alter(folder+"-other", 0))
	}
}
