package apis

import (
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/fields"
	"glassbroker/broker/metadata"
	"glassbroker/broker/replication"
)

// The first versions in which a refusal names the leader.
const (
	produceNamesLeader = 10
	fetchNamesLeader   = 16
)

// currentLeaders tells a client that has come to the wrong broker where to go, which
// saves it a Metadata request and the pause before a retry (KIP-951).
//
// In Kafka: KafkaApis.getCurrentLeader.
type currentLeaders struct {
	replicas *replication.Manager
	named    map[int32]bool
}

// find returns the leader if the error says that the client has the wrong one, and
// otherwise -1 for both.
func (c *currentLeaders) find(tp metadata.TopicPartition, err error) (leader, epoch int32) {
	if !errors.Is(err, kerr.NotLeaderForPartition) && !errors.Is(err, kerr.FencedLeaderEpoch) {
		return metadata.NoLeader, -1
	}
	leader, epoch = c.replicas.CurrentLeader(tp)
	if c.named == nil {
		c.named = map[int32]bool{}
	}
	c.named[leader] = true
	return leader, epoch
}

// endpoints gives the address of each leader that was found, since the client may
// never have heard of it.
func (c *currentLeaders) endpoints(image *metadata.Image, listener string) (brokers []kmsg.FetchResponseBroker) {
	for _, id := range slices.Sorted(maps.Keys(c.named)) {
		broker := image.Brokers[id]
		endpoint, advertised := broker.Endpoint(listener)
		if advertised && image.Alive(id) {
			brokers = append(brokers, kmsg.FetchResponseBroker{
				NodeID: id, Host: endpoint.Host, Port: endpoint.Port, Rack: fields.Rack(broker),
			})
		}
	}
	return brokers
}

func (h *Handlers) addProduceLeaders(response *kmsg.ProduceResponse, entries []*replication.ProducePartition, listener string) {
	leaders := currentLeaders{replicas: h.Replicas}
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			current := &topic.Partitions[i].CurrentLeader
			current.LeaderID, current.LeaderEpoch = leaders.find(entries[i].TopicPartition, entries[i].Err)
		}
		entries = entries[len(topic.Partitions):]
	}
	for _, broker := range leaders.endpoints(h.Image(), listener) {
		response.Brokers = append(response.Brokers, kmsg.ProduceResponseBroker(broker))
	}
}

func (h *Handlers) addFetchLeaders(response *kmsg.FetchResponse, fetch *replication.Fetch, listener string) {
	leaders := currentLeaders{replicas: h.Replicas}
	entries := fetch.Partitions
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			current := &topic.Partitions[i].CurrentLeader
			current.LeaderID, current.LeaderEpoch = leaders.find(entries[i].TopicPartition, entries[i].Err)
		}
		entries = entries[len(topic.Partitions):]
	}
	if !fetch.FromFollower() { // a follower knows the addresses
		response.Brokers = leaders.endpoints(h.Image(), listener)
	}
}
