package metadataquorum

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

type replica = kmsg.DescribeQuorumResponseTopicPartitionReplicaState

// quorum is what the active controller said.
type quorum struct {
	kmsg.DescribeQuorumResponseTopicPartition
	clusterID string
	nodes     []kmsg.DescribeQuorumResponseNode
}

func (q quorum) leader() (leader replica) {
	for _, voter := range q.CurrentVoters {
		if voter.ReplicaID == q.LeaderID {
			leader = voter
		}
	}
	return leader
}

func (q quorum) printStatus(out io.Writer) {
	leader := q.leader()
	last := leader
	for _, voter := range q.CurrentVoters {
		if voter.LogEndOffset < last.LogEndOffset {
			last = voter
		}
	}
	lagTime := leader.LastCaughtUpTimestamp - last.LastCaughtUpTimestamp
	if last.LastCaughtUpTimestamp < 0 {
		lagTime = -1
	}
	for _, line := range [][2]any{
		{"ClusterId:", q.clusterID}, {"LeaderId:", q.LeaderID}, {"LeaderEpoch:", q.LeaderEpoch}, {"HighWatermark:", q.HighWatermark},
		{"MaxFollowerLag:", leader.LogEndOffset - last.LogEndOffset}, {"MaxFollowerLagTimeMs:", lagTime},
		{"CurrentVoters:", q.list(q.CurrentVoters)}, {"CurrentObservers:", q.list(q.Observers)},
	} {
		fmt.Fprintf(out, "%-24s%v\n", line[0], line[1])
	}
}

// list is JSON, with the spaces that Kafka's tool puts in.
func (q quorum) list(replicas []replica) string {
	var items []string
	for _, r := range replicas {
		item := fmt.Sprintf(`{"id": %d`, r.ReplicaID)
		if directory := metadata.UUID(r.ReplicaDirectoryID); directory != (metadata.UUID{}) {
			item += fmt.Sprintf(`, "directoryId": "%v"`, directory)
		}
		var endpoints []string
		for _, node := range q.nodes {
			for _, listener := range node.Listeners {
				if node.NodeID == r.ReplicaID {
					endpoints = append(endpoints, fmt.Sprintf("%q", listener.Name+"://"+address(listener.Host, int(listener.Port))))
				}
			}
		}
		if len(endpoints) > 0 {
			item += `, "endpoints": [` + strings.Join(endpoints, ", ") + "]"
		}
		items = append(items, item+"}")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (q quorum) printReplication(out io.Writer, ages bool, now time.Time) {
	when := func(timestamp int64) string {
		if ages && timestamp >= 0 {
			return fmt.Sprint(max(now.UnixMilli()-timestamp, 0), " ms ago")
		}
		return fmt.Sprint(timestamp)
	}
	leader := q.leader()
	rows := [][]string{{"NodeId", "DirectoryId", "LogEndOffset", "Lag", "LastFetchTimestamp", "LastCaughtUpTimestamp", "Status"}}
	add := func(r replica, status string) {
		rows = append(rows, []string{
			fmt.Sprint(r.ReplicaID), metadata.UUID(r.ReplicaDirectoryID).String(), fmt.Sprint(r.LogEndOffset),
			fmt.Sprint(leader.LogEndOffset - r.LogEndOffset), when(r.LastFetchTimestamp), when(r.LastCaughtUpTimestamp), status,
		})
	}
	add(leader, "Leader")
	for _, voter := range q.CurrentVoters {
		if voter.ReplicaID != q.LeaderID {
			add(voter, "Follower")
		}
	}
	for _, observer := range q.Observers {
		add(observer, "Observer")
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], len(cell))
		}
	}
	for _, row := range rows {
		for column, cell := range row {
			fmt.Fprintf(out, "%-*s\t", widths[column], cell)
		}
		fmt.Fprintln(out)
	}
}
