package apis

import (
	"fmt"
	"reflect"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/control"
	"glassbroker/broker/config"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// rule is what a client must be allowed before an API's handler runs.
type rule struct {
	// check refuses the whole request, or is nil.
	check func(*security.Session, kmsg.Request) error
	// inEntries is for a forwarded API whose response has an error for each entry.
	inEntries bool
}

var (
	// anyone may send these, once logged in.
	anyone = rule{}
	// Some requests name many things, and each is allowed or refused by itself. The
	// handler then calls Session.Authorize as it goes, for what the comment says.
	eachEntry = rule{}
)

// rules has a line for every API. With an authorizer, one that has none is not served.
// tests/security sends each of them with and without the rights that it needs.
//
// In Kafka: the calls of AuthHelper in KafkaApis and ControllerApis. Lab 20.
var rules = map[kmsg.Key]rule{
	kmsg.ApiVersions:      anyone,
	kmsg.SASLHandshake:    anyone,
	kmsg.SASLAuthenticate: anyone,
	kmsg.DescribeCluster:  anyone, // on a controller listener, Alter on the cluster

	kmsg.Produce:              eachEntry, // Write on the topic, and on the transactional id
	kmsg.Fetch:                eachEntry, // Read on the topic; for a follower, ClusterAction
	kmsg.ListOffsets:          eachEntry, // Describe on the topic
	kmsg.Metadata:             eachEntry, // Describe on the topic, and Create to have it made
	kmsg.OffsetForLeaderEpoch: eachEntry, // Describe on the topic, or ClusterAction
	kmsg.InitProducerID:       eachEntry, // Write on the transactional id, or else on some topic
	kmsg.FindCoordinator:      eachEntry, // Describe on the group or the transactional id

	kmsg.JoinGroup:  onGroup(security.Read, func(r *kmsg.JoinGroupRequest) string { return r.Group }),
	kmsg.SyncGroup:  onGroup(security.Read, func(r *kmsg.SyncGroupRequest) string { return r.Group }),
	kmsg.Heartbeat:  onGroup(security.Read, func(r *kmsg.HeartbeatRequest) string { return r.Group }),
	kmsg.LeaveGroup: onGroup(security.Read, func(r *kmsg.LeaveGroupRequest) string { return r.Group }),
	// Its handler also asks for Read on each topic.
	kmsg.OffsetDelete: onGroup(security.Delete, func(r *kmsg.OffsetDeleteRequest) string { return r.Group }),

	kmsg.OffsetCommit:   eachEntry, // Read on the group and the topic
	kmsg.OffsetFetch:    eachEntry, // Describe on the group and the topic
	kmsg.DescribeGroups: eachEntry, // Describe on the group
	kmsg.ListGroups:     eachEntry, // Describe on the group, or on the cluster
	kmsg.DeleteGroups:   eachEntry, // Delete on the group

	kmsg.ConsumerGroupHeartbeat: {check: maySubscribe},
	kmsg.ConsumerGroupDescribe:  eachEntry, // Describe on the group, and on each topic that is assigned in it

	kmsg.AddOffsetsToTxn:      {check: mayAddOffsets},
	kmsg.EndTxn:               {check: mayEndTxn},
	kmsg.AddPartitionsToTxn:   eachEntry, // Write on the transactional id and the topic; for a leader, ClusterAction
	kmsg.TxnOffsetCommit:      eachEntry, // Write on the transactional id, and Read on the group and the topic
	kmsg.WriteTxnMarkers:      eachEntry, // ClusterAction, or Alter on the cluster
	kmsg.DescribeTransactions: eachEntry, // Describe on the transactional id
	kmsg.ListTransactions:     eachEntry, // the same

	kmsg.CreateTopics:            eachEntry, // Create on the topic or the cluster
	kmsg.DeleteTopics:            eachEntry, // Delete on the topic or the cluster
	kmsg.CreatePartitions:        eachEntry, // Alter on the topic
	kmsg.DeleteRecords:           eachEntry, // Delete on the topic
	kmsg.DescribeTopicPartitions: eachEntry, // Describe on the topic
	kmsg.DescribeProducers:       eachEntry, // Read on the topic
	kmsg.DescribeConfigs:         eachEntry, // DescribeConfigs on the topic or, for a broker, the cluster
	kmsg.AlterConfigs:            eachEntry, // AlterConfigs on the same
	kmsg.IncrementalAlterConfigs: eachEntry, // the same
	kmsg.AlterReplicaLogDirs:     eachEntry, // Alter on the cluster

	kmsg.DescribeLogDirs:              onCluster(security.Describe),
	kmsg.DescribeQuorum:               onCluster(security.Describe),
	kmsg.DescribeACLs:                 onCluster(security.Describe),
	kmsg.DescribeUserSCRAMCredentials: onCluster(security.Describe),
	kmsg.ListPartitionReassignments:   onCluster(security.Describe),
	kmsg.ListConfigResources:          onCluster(security.DescribeConfigs),
	kmsg.DescribeClientQuotas:         onCluster(security.DescribeConfigs),
	kmsg.AlterPartitionAssignments:    onCluster(security.Alter),
	kmsg.UnregisterBroker:             onCluster(security.Alter),
	kmsg.ElectLeaders:                 inEntries(onCluster(security.Alter)),
	kmsg.CreateACLs:                   inEntries(onCluster(security.Alter)),
	kmsg.DeleteACLs:                   inEntries(onCluster(security.Alter)),
	kmsg.AlterUserSCRAMCredentials:    inEntries(onCluster(security.Alter)),
	kmsg.AlterClientQuotas:            inEntries(onCluster(security.AlterConfigs)),

	kmsg.BrokerRegistration:  onCluster(security.ClusterAction),
	kmsg.BrokerHeartbeat:     onCluster(security.ClusterAction),
	kmsg.FetchSnapshot:       onCluster(security.ClusterAction),
	kmsg.AlterPartition:      onCluster(security.ClusterAction),
	kmsg.AllocateProducerIDs: onCluster(security.ClusterAction),
	kmsg.Envelope:            onCluster(security.ClusterAction), // and then the rule of what is inside, for the client
}

func onCluster(operation security.Operation) rule {
	return rule{check: func(s *security.Session, _ kmsg.Request) error { return s.Authorize(operation, security.Cluster) }}
}

func onGroup[R kmsg.Request](operation security.Operation, group func(R) string) rule {
	return rule{check: func(s *security.Session, request kmsg.Request) error {
		return s.Authorize(operation, security.Group(group(request.(R))))
	}}
}

func inEntries(r rule) rule {
	r.inEntries = true
	return r
}

// maySubscribe asks about the topics too, since the response would say how many partitions they have.
func maySubscribe(s *security.Session, anyRequest kmsg.Request) error {
	request := anyRequest.(*kmsg.ConsumerGroupHeartbeatRequest)
	if err := s.Authorize(security.Read, security.Group(request.Group)); err != nil {
		return err
	}
	for _, topic := range request.SubscribedTopicNames {
		if err := s.Authorize(security.Describe, security.Topic(topic)); err != nil {
			return err
		}
	}
	return nil
}

func mayAddOffsets(s *security.Session, anyRequest kmsg.Request) error {
	request := anyRequest.(*kmsg.AddOffsetsToTxnRequest)
	if err := s.Authorize(security.Write, security.TransactionalID(request.TransactionalID)); err != nil {
		return err
	}
	return s.Authorize(security.Read, security.Group(request.Group))
}

func mayEndTxn(s *security.Session, request kmsg.Request) error {
	return s.Authorize(security.Write, security.TransactionalID(request.(*kmsg.EndTxnRequest).TransactionalID))
}

// guarded puts an API's rule in front of its handler.
func guarded(cfg *config.Broker, api API) API {
	handle := api.handle
	_, hasRule := rules[api.Key]
	api.handle = func(r *threads.Request, request kmsg.Request) {
		switch {
		case !r.Session.HasAuthorizer():
			handle(r, request)
		case !hasRule:
			r.Disconnect(fmt.Errorf("%s has no rule for authorization", api.Key.Name()))
		case api.relayed || authorize(cfg, control.Caller{Session: r.Session, Reply: r.Reply}, request):
			handle(r, request)
		}
	}
	return api
}

// authorize applies a request's rule, and responds if that refuses it.
func authorize(cfg *config.Broker, c control.Caller, request kmsg.Request) (allowed bool) {
	key := kmsg.Key(request.Key())
	rule, hasRule := rules[key]
	var err error
	if rule.check != nil {
		err = rule.check(c.Session, request)
	} else if !hasRule && c.Session.HasAuthorizer() {
		err = kerr.ClusterAuthorizationFailed
		rule.inEntries = true
	}
	if err == nil {
		return true
	}
	if !rule.inEntries {
		response := request.ResponseKind()
		reflect.ValueOf(response).Elem().FieldByName("ErrorCode").SetInt(int64(wire.Code(err)))
		c.Reply(response)
		return false
	}
	for _, api := range failingTable(cfg, err) {
		if api.Key == key {
			api.carryOut(c, request)
		}
	}
	return false
}
