package control

import (
	"net"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/quorum"
	"glassbroker/broker/wire"
)

// Quorum handles questions about the Raft quorum. ZooKeeper clusters have none.
type Quorum struct {
	Config *config.Broker
	// Describe returns this voter's view, and the image if it is the active controller.
	Describe func() (quorum.Status, *metadata.Image, error)
}

// metadataLog is what Kafka, where it is a partition, calls the quorum's log.
var metadataLog = metadata.TopicPartition{Topic: "__cluster_metadata"}

// DescribeQuorum says who the active controller is, and how far each node has
// followed it. Only the leader knows that, so brokers forward the request.
//
// Version 1 adds the times, and 2 the directory ids and the voters' addresses.
func (h *Quorum) DescribeQuorum(c Caller, request *kmsg.DescribeQuorumRequest) {
	response := request.ResponseKind().(*kmsg.DescribeQuorumResponse)
	response.ErrorMessage = new("")
	for _, topic := range request.Topics {
		answers := kmsg.DescribeQuorumResponseTopic{Topic: topic.Topic}
		for _, entry := range topic.Partitions {
			answer := kmsg.DescribeQuorumResponseTopicPartition{Partition: entry.Partition}
			var err error = kerr.UnknownTopicOrPartition
			if (metadata.TopicPartition{Topic: topic.Topic, Partition: entry.Partition}) == metadataLog && len(request.Topics)+len(topic.Partitions) == 2 {
				response.Nodes, err = h.describeMetadataLog(&answer)
			}
			answer.ErrorCode, answer.ErrorMessage = wire.Code(err), fields.MessageOrEmpty(err)
			answers.Partitions = append(answers.Partitions, answer)
		}
		response.Topics = append(response.Topics, answers)
	}
	c.Reply(response)
}

func (h *Quorum) describeMetadataLog(answer *kmsg.DescribeQuorumResponseTopicPartition) (nodes []kmsg.DescribeQuorumResponseNode, _ error) {
	status, image, err := h.Describe()
	if err != nil {
		return nil, err
	}
	if status.Leader != h.Config.NodeID || image == nil {
		return nil, kerr.NotLeaderForPartition
	}
	answer.LeaderID, answer.LeaderEpoch, answer.HighWatermark = status.Leader, status.Epoch, status.HighWatermark
	for _, voter := range status.Voters {
		answer.CurrentVoters = append(answer.CurrentVoters, replicaState(voter, metadata.UUID{})) // fixed voters are known by id alone
	}
	for _, observer := range status.Observers {
		answer.Observers = append(answer.Observers, replicaState(observer, image.Brokers[observer.ID].Directory))
	}
	for _, voter := range h.Config.Voters {
		host, port := hostAndPort(voter)
		nodes = append(nodes, kmsg.DescribeQuorumResponseNode{NodeID: voter.ID, Listeners: []kmsg.DescribeQuorumResponseNodeListener{
			{Name: h.Config.ControllerListeners[0], Host: host, Port: uint16(port)},
		}})
	}
	return nodes, nil
}

func replicaState(replica quorum.Replica, directory metadata.UUID) kmsg.DescribeQuorumResponseTopicPartitionReplicaState {
	millis := func(t time.Time) int64 { return max(t.UnixMilli(), -1) } // the zero time is long before 1970
	return kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
		ReplicaID: replica.ID, ReplicaDirectoryID: directory, LogEndOffset: replica.EndOffset,
		LastFetchTimestamp: millis(replica.LastHeard), LastCaughtUpTimestamp: millis(replica.LastCaughtUp),
	}
}

func hostAndPort(voter config.Voter) (string, int32) {
	host, port, _ := net.SplitHostPort(voter.Address) // checked at the start
	number, _ := strconv.Atoi(port)
	return host, int32(number)
}
