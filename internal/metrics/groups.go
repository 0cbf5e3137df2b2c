package metrics

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis"
	"glassbroker/broker/groups"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/peers"
	"glassbroker/broker/replication"
)

// leaderTimeout is far below Prometheus's own, so that a frozen leader costs a scrape
// only the lag of its partitions.
const leaderTimeout = 2 * time.Second

// addGroups gives the groups that this broker coordinates, so that each is reported once
// in a cluster. While the coordinator loads, it knows nothing, and gives nothing.
func (s scrape) addGroups(handlers *apis.Handlers) {
	described, err := handlers.Groups.List()
	if err != nil {
		return
	}
	s.addGroupCounts(described)

	commitsOf := map[string]offsets.Commits{}
	read := offsets.Commits{}
	for _, group := range described {
		s.add(groupMembers, float64(len(group.Members)), labelOf(group.ID))
		commits, err := handlers.Groups.Committed(group.ID, nil)
		if err == nil {
			commitsOf[group.ID] = commits
			maps.Copy(read, commits)
		}
	}
	// The ends are read second, so that no commit is beyond its end merely by being newer.
	ends := highWatermarks(handlers, read.Partitions())
	for group, commits := range commitsOf {
		s.addLag(labelOf(group), commits, ends)
	}
}

func (s scrape) addGroupCounts(described []groups.Description) {
	for _, count := range groupCounts {
		matching := 0.0
		for _, group := range described {
			matching += oneIf(group.Type == count.groupType && (count.state == "" || count.state == string(group.State)))
		}
		s.add(count.Metric, matching)
	}
}

// labelOf is for a group's id, which may be any bytes. A label must be UTF-8.
func labelOf(id string) string {
	if utf8.ValidString(id) {
		return id
	}
	return strconv.Quote(id)
}

// addLag is the subtraction that Kafka leaves to whoever monitors it: the commit is the
// coordinator's, and the end of the log is the leader's, which may be another broker.
func (s scrape) addLag(group string, commits offsets.Commits, ends map[metadata.TopicPartition]int64) {
	offsetSums, lagSums, incomplete := map[string]float64{}, map[string]float64{}, map[string]bool{}
	for name, commit := range commits {
		if commit.Offset < 0 {
			continue // to a consumer, it is no commit
		}
		partition := strconv.Itoa(int(name.Partition))
		s.add(currentOffset, float64(commit.Offset), group, name.Topic, partition)
		offsetSums[name.Topic] += float64(commit.Offset)

		end, known := ends[name]
		if !known {
			incomplete[name.Topic] = true
			continue
		}
		lag := float64(end - commit.Offset)
		s.add(groupLag, lag, group, name.Topic, partition)
		lagSums[name.Topic] += lag
	}
	for topic, sum := range offsetSums {
		s.add(currentOffsetSum, sum, group, topic)
		if !incomplete[topic] {
			s.add(groupLagSum, lagSums[topic], group, topic)
		}
	}
}

// highWatermarks asks all the leaders at once. What one does not say is left out.
func highWatermarks(handlers *apis.Handlers, partitions []metadata.TopicPartition) map[metadata.TopicPartition]int64 {
	image := handlers.Image()
	ends := map[metadata.TopicPartition]int64{}
	byLeader := map[int32][]metadata.TopicPartition{}
	for _, name := range partitions {
		state, exists := image.Partition(name)
		if own, err := handlers.Replicas.Leader(name); err == nil {
			ends[name] = own.HighWatermark()
		} else if exists && state.Leader != metadata.NoLeader {
			byLeader[state.Leader] = append(byLeader[state.Leader], name)
		}
	}

	var mu sync.Mutex
	var asking sync.WaitGroup
	for leader, led := range byLeader {
		asking.Go(func() {
			found := askLeader(handlers, image.Brokers[leader], led)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(ends, found)
		})
	}
	asking.Wait()
	return ends
}

// askLeader sends the ListOffsets that a consumer would. partitions must be in order.
func askLeader(handlers *apis.Handlers, leader metadata.Broker, partitions []metadata.TopicPartition) map[metadata.TopicPartition]int64 {
	endpoint, reachable := leader.Endpoint(handlers.Config.InterBrokerListener)
	if !reachable {
		return nil
	}
	request := &kmsg.ListOffsetsRequest{Version: 7, ReplicaID: -1}
	for i, name := range partitions {
		if i == 0 || name.Topic != partitions[i-1].Topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: name.Topic})
		}
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions,
			kmsg.ListOffsetsRequestTopicPartition{Partition: name.Partition, CurrentLeaderEpoch: -1, Timestamp: replication.Latest})
	}

	ctx, cancel := context.WithTimeout(context.Background(), leaderTimeout)
	defer cancel()
	connection := peers.NewConnection(fmt.Sprintf("broker-%d-metrics", handlers.Config.NodeID), handlers.Replicas.ToLeaders())
	defer connection.Close()
	response, err := connection.Request(ctx, endpoint.Address(), request)
	if err != nil {
		return nil
	}
	ends := map[metadata.TopicPartition]int64{}
	for _, topic := range response.(*kmsg.ListOffsetsResponse).Topics {
		for _, found := range topic.Partitions {
			if found.ErrorCode == 0 {
				ends[metadata.TopicPartition{Topic: topic.Topic, Partition: found.Partition}] = found.Offset
			}
		}
	}
	return ends
}
