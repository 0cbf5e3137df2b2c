package metadataquorum

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var example = quorum{
	kmsg.DescribeQuorumResponseTopicPartition{
		LeaderID: 2, LeaderEpoch: 3, HighWatermark: 24,
		CurrentVoters: []replica{
			{ReplicaID: 1, LogEndOffset: 20, LastFetchTimestamp: 700, LastCaughtUpTimestamp: 600},
			{ReplicaID: 2, LogEndOffset: 24, LastFetchTimestamp: 990, LastCaughtUpTimestamp: 990},
		},
		Observers: []replica{{ReplicaID: 4, ReplicaDirectoryID: [16]byte{4}, LogEndOffset: 23, LastFetchTimestamp: 900, LastCaughtUpTimestamp: -1}},
	},
	"Z2xhc3Nicm9rZXItdGVzdA",
	[]kmsg.DescribeQuorumResponseNode{{NodeID: 1, Listeners: []kmsg.DescribeQuorumResponseNodeListener{{Name: "CONTROLLER", Host: "::1", Port: 9093}}}},
}

func TestStatus(t *testing.T) {
	var out strings.Builder
	example.printStatus(&out)
	assert.Equal(t, `ClusterId:              Z2xhc3Nicm9rZXItdGVzdA
LeaderId:               2
LeaderEpoch:            3
HighWatermark:          24
MaxFollowerLag:         4
MaxFollowerLagTimeMs:   390
CurrentVoters:          [{"id": 1, "endpoints": ["CONTROLLER://[::1]:9093"]}, {"id": 2}]
CurrentObservers:       [{"id": 4, "directoryId": "BAAAAAAAAAAAAAAAAAAAAA"}]
`, out.String())
}

func TestReplication(t *testing.T) {
	var out strings.Builder
	example.printReplication(&out, true, time.UnixMilli(1000))
	assert.Equal(t, `NodeId|DirectoryId           |LogEndOffset|Lag|LastFetchTimestamp|LastCaughtUpTimestamp|Status  |
2     |AAAAAAAAAAAAAAAAAAAAAA|24          |0  |10 ms ago         |10 ms ago            |Leader  |
1     |AAAAAAAAAAAAAAAAAAAAAA|20          |4  |300 ms ago        |400 ms ago           |Follower|
4     |BAAAAAAAAAAAAAAAAAAAAA|23          |1  |100 ms ago        |-1                   |Observer|
`, strings.ReplaceAll(out.String(), "\t", "|"))
}
