package security

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// attempt is one request, and what becomes of it.
type attempt struct {
	key     kmsg.Key
	version int16
	fields  string // JSON; BATCH is a batch of records
	// needs is just enough: without any one of these rights, the request is refused.
	needs string
	// granted is the error with all of them, if there is one. Getting that far takes the rights.
	granted *kerr.Error
	// refused is the error with no rights, where that is not the first right's own.
	refused *kerr.Error
	// shows is for a list, which is never refused. It has this name only with the rights.
	shows string
	// toController sends it to the controller's listener.
	toController bool
}

const (
	orders       = `"Topics":[{"Topic":"orders","Partitions":[{"Partition":0}]}]`
	ordersByList = `"Topics":[{"Topic":"orders","Partitions":[0]}]`
	produce      = `"Acks":1,"TimeoutMillis":30000,"Topics":[{"Topic":"orders","Partitions":[{"Records":BATCH}]}]`
	fetch        = `"MaxBytes":1000,"Topics":[{"Topic":"orders","Partitions":[{"CurrentLeaderEpoch":-1}]}]`
	epochs       = `"Topics":[{"Topic":"orders","Partitions":[{"CurrentLeaderEpoch":-1,"Timestamp":-1}]}]`
	stale        = `"TransactionalID":"payments","ProducerID":987654`
	topicConfig  = `"Resources":[{"ResourceType":"TOPIC","ResourceName":"orders"}]`
	brokerConfig = `"Resources":[{"ResourceType":"BROKER","ResourceName":"1"}]`
	groupConfig  = `"Resources":[{"ResourceType":"GROUP_CONFIG","ResourceName":"billing"}]`
	subscribe    = `"MemberID":"x","RebalanceTimeoutMillis":9000,"Topics":[],`
	newTopic     = `"TimeoutMillis":30000,"Topics":[{"NumPartitions":1,"ReplicationFactor":1,"Topic":`
	anyFilter    = `"ResourceType":"ANY","ResourcePatternType":"ANY","Operation":"ANY","PermissionType":"ANY","Principal":"User:none"`
	markers      = `"Markers":[{"ProducerID":1,"Topics":[{"Topic":"missing","Partitions":[0]}]}]`
)

var attempts = []attempt{
	{key: kmsg.ApiVersions},
	{key: kmsg.SASLHandshake, version: 1, fields: `"Mechanism":"PLAIN"`, granted: kerr.IllegalSaslState},
	{key: kmsg.SASLAuthenticate, version: 2, granted: kerr.IllegalSaslState},
	{key: kmsg.DescribeCluster, version: 2},
	{key: kmsg.DescribeCluster, version: 2, fields: `"EndpointType":2`, needs: "Alter cluster", toController: true},

	{key: kmsg.Produce, version: 11, fields: produce, needs: "Write topic orders"},
	{key: kmsg.Produce, version: 11, fields: `"TransactionID":"payments",` + strings.Replace(produce, "BATCH", "TRANSACTIONAL", 1),
		needs: "Write transactionalid payments, Write topic orders", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.Fetch, version: 11, fields: `"ReplicaID":-1,` + fetch, needs: "Read topic orders"},
	{key: kmsg.Fetch, version: 11, fields: `"ReplicaID":7,` + fetch, needs: "ClusterAction cluster",
		refused: kerr.TopicAuthorizationFailed, granted: kerr.NotLeaderForPartition},
	{key: kmsg.ListOffsets, version: 8, fields: `"ReplicaID":-1,` + epochs, needs: "Describe topic orders"},
	{key: kmsg.OffsetForLeaderEpoch, version: 4, fields: epochs, needs: "Describe topic orders"},
	{key: kmsg.OffsetForLeaderEpoch, version: 4, fields: epochs, needs: "ClusterAction cluster", refused: kerr.TopicAuthorizationFailed},
	{key: kmsg.Metadata, version: 12, fields: `"Topics":[{"Topic":"orders"}]`, needs: "Describe topic orders"},
	{key: kmsg.Metadata, version: 12, fields: `"Topics":[{"Topic":"missing"}]`, needs: "Describe topic missing", granted: kerr.UnknownTopicOrPartition},
	{key: kmsg.Metadata, version: 12, fields: `"AllowAutoTopicCreation":true,"Topics":[{"Topic":"auto"}]`,
		needs: "Describe topic auto, Create topic auto", granted: kerr.UnknownTopicOrPartition},
	{key: kmsg.Metadata, version: 12, needs: "Describe topic orders", shows: "orders"},
	{key: kmsg.InitProducerID, version: 4, needs: "IdempotentWrite cluster"},
	{key: kmsg.InitProducerID, version: 4, needs: "Write topic any*", refused: kerr.ClusterAuthorizationFailed},
	{key: kmsg.InitProducerID, version: 4, fields: `"TransactionalID":"fresh","TransactionTimeoutMillis":60000`, needs: "Write transactionalid fresh"},

	{key: kmsg.FindCoordinator, version: 4, fields: `"CoordinatorKeys":["billing"]`, needs: "Describe group billing"},
	{key: kmsg.FindCoordinator, version: 3, fields: `"CoordinatorType":1,"CoordinatorKey":"payments"`, needs: "Describe transactionalid payments"},
	{key: kmsg.JoinGroup, version: 9, fields: `"Group":"joining","SessionTimeoutMillis":9000,"ProtocolType":"consumer","Protocols":[{"Name":"range"}]`,
		needs: "Read group joining", granted: kerr.MemberIDRequired},
	{key: kmsg.SyncGroup, version: 4, fields: `"Group":"billing","MemberID":"x"`, needs: "Read group billing", granted: kerr.UnknownMemberID},
	{key: kmsg.Heartbeat, version: 4, fields: `"Group":"billing","MemberID":"x"`, needs: "Read group billing", granted: kerr.UnknownMemberID},
	{key: kmsg.LeaveGroup, version: 5, fields: `"Group":"billing","Members":[{"MemberID":"x"}]`, needs: "Read group billing", granted: kerr.UnknownMemberID},
	{key: kmsg.OffsetCommit, version: 8, fields: `"Group":"billing",` + orders, needs: "Read group billing, Read topic orders"},
	{key: kmsg.OffsetFetch, version: 7, fields: `"Group":"billing",` + ordersByList, needs: "Describe group billing, Describe topic orders"},
	{key: kmsg.OffsetFetch, version: 8, fields: `"Groups":[{"Group":"billing"}]`, needs: "Describe group billing, Describe topic orders", shows: "orders"},
	{key: kmsg.DescribeGroups, version: 5, fields: `"Groups":["billing"]`, needs: "Describe group billing"},
	{key: kmsg.ConsumerGroupHeartbeat, version: 1, fields: subscribe + `"Group":"naming","SubscribedTopicNames":["orders"]`,
		needs: "Read group naming, Describe topic orders"},
	{key: kmsg.ConsumerGroupDescribe, version: 1, fields: `"Groups":["newer"]`, needs: "Describe group newer, Describe topic orders"},
	{key: kmsg.DescribeConfigs, version: 4, fields: groupConfig, needs: "DescribeConfigs group billing"},
	{key: kmsg.IncrementalAlterConfigs, version: 1, fields: groupConfig, needs: "AlterConfigs group billing"},
	{key: kmsg.ListGroups, version: 4, needs: "Describe group billing", shows: "billing"},
	{key: kmsg.ListGroups, version: 4, needs: "Describe cluster", shows: "billing"},
	{key: kmsg.OffsetDelete, fields: `"Group":"billing",` + orders, needs: "Delete group billing, Read topic orders"},
	{key: kmsg.DeleteGroups, version: 2, fields: `"Groups":["missing"]`, needs: "Delete group missing", granted: kerr.GroupIDNotFound},

	{key: kmsg.AddPartitionsToTxn, version: 3, fields: stale + "," + ordersByList,
		needs: "Write transactionalid payments, Write topic orders", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.AddPartitionsToTxn, version: 4, fields: `"Transactions":[{` + stale + "," + ordersByList + "}]",
		needs: "ClusterAction cluster", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.AddOffsetsToTxn, version: 3, fields: stale + `,"Group":"billing"`,
		needs: "Write transactionalid payments, Read group billing", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.TxnOffsetCommit, version: 3, fields: stale + `,"Group":"billing",` + orders,
		needs: "Write transactionalid payments, Read group billing, Read topic orders", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.EndTxn, version: 3, fields: stale, needs: "Write transactionalid payments", granted: kerr.InvalidProducerIDMapping},
	{key: kmsg.WriteTxnMarkers, version: 1, fields: markers, needs: "ClusterAction cluster", granted: kerr.UnknownTopicOrPartition},
	{key: kmsg.WriteTxnMarkers, version: 1, fields: markers, needs: "Alter cluster", granted: kerr.UnknownTopicOrPartition},
	{key: kmsg.DescribeTransactions, fields: `"TransactionalIDs":["payments"]`, needs: "Describe transactionalid payments"},
	{key: kmsg.DescribeTransactions, fields: `"TransactionalIDs":["payments"]`,
		needs: "Describe transactionalid payments, Describe topic orders", shows: "orders"},
	{key: kmsg.ListTransactions, needs: "Describe transactionalid payments", shows: "payments"},

	{key: kmsg.CreateTopics, version: 4, fields: newTopic + `"made"}]`, needs: "Create topic made"},
	{key: kmsg.CreateTopics, version: 4, fields: newTopic + `"made2"}]`, needs: "Create cluster", refused: kerr.TopicAuthorizationFailed},
	{key: kmsg.CreateTopics, version: 7, fields: `"ValidateOnly":true,` + newTopic + `"made3"}]`,
		needs: "Create topic made3, DescribeConfigs topic made3", shows: "retention.ms"},
	{key: kmsg.DeleteTopics, version: 5, fields: `"TimeoutMillis":30000,"TopicNames":["doomed"]`, needs: "Delete topic doomed"},
	{key: kmsg.DeleteTopics, version: 5, fields: `"TimeoutMillis":30000,"TopicNames":["missing"]`,
		needs: "Describe topic missing", granted: kerr.UnknownTopicOrPartition},
	{key: kmsg.CreatePartitions, version: 3, fields: `"ValidateOnly":true,"TimeoutMillis":30000,"Topics":[{"Topic":"orders","Count":2}]`,
		needs: "Alter topic orders"},
	{key: kmsg.DeleteRecords, version: 2, fields: orders, needs: "Delete topic orders"},
	{key: kmsg.DescribeTopicPartitions, fields: `"Topics":[{"Topic":"orders"}]`, needs: "Describe topic orders"},
	{key: kmsg.DescribeTopicPartitions, needs: "Describe topic orders", shows: "orders"},
	{key: kmsg.DescribeProducers, fields: ordersByList, needs: "Read topic orders"},
	{key: kmsg.DescribeConfigs, version: 4, fields: topicConfig, needs: "DescribeConfigs topic orders"},
	{key: kmsg.DescribeConfigs, version: 4, fields: brokerConfig, needs: "DescribeConfigs cluster"},
	{key: kmsg.AlterConfigs, version: 2, fields: topicConfig, needs: "AlterConfigs topic orders"},
	{key: kmsg.IncrementalAlterConfigs, version: 1, fields: topicConfig, needs: "AlterConfigs topic orders"},
	{key: kmsg.IncrementalAlterConfigs, version: 1, fields: brokerConfig, needs: "AlterConfigs cluster"},
	{key: kmsg.ListConfigResources, version: 1, needs: "DescribeConfigs cluster"},
	{key: kmsg.DescribeLogDirs, version: 4, needs: "Describe cluster"},
	{key: kmsg.AlterReplicaLogDirs, version: 2, fields: `"Dirs":[{"Dir":"/none",` + ordersByList + `}]`, needs: "Alter cluster", granted: kerr.LogDirNotFound},
	{key: kmsg.DescribeQuorum, version: 1, fields: `"Topics":[{"Topic":"__cluster_metadata","Partitions":[{}]}]`, needs: "Describe cluster"},
	{key: kmsg.ElectLeaders, version: 2, fields: ordersByList, needs: "Alter cluster", granted: kerr.ElectionNotNeeded},
	{key: kmsg.AlterPartitionAssignments, fields: orders, needs: "Alter cluster", granted: kerr.NoReassignmentInProgress},
	{key: kmsg.UnregisterBroker, fields: `"BrokerID":7`, needs: "Alter cluster", granted: kerr.BrokerIDNotRegistered},
	{key: kmsg.ListPartitionReassignments, needs: "Describe cluster"},
	{key: kmsg.DescribeClientQuotas, version: 1, needs: "DescribeConfigs cluster"},
	{key: kmsg.AlterClientQuotas, version: 1, needs: "AlterConfigs cluster",
		fields: `"Entries":[{"Entity":[{"Type":"user","Name":"x"}],"Ops":[{"Key":"producer_byte_rate","Value":1000}]}]`},
	{key: kmsg.DescribeACLs, version: 3, fields: anyFilter, needs: "Describe cluster"},
	{key: kmsg.DeleteACLs, version: 3, fields: `"Filters":[{` + anyFilter + `}]`, needs: "Alter cluster"},
	{key: kmsg.CreateACLs, version: 3, needs: "Alter cluster", fields: `"Creations":[{"ResourceType":"TOPIC","ResourceName":"x",` +
		`"ResourcePatternType":"LITERAL","Principal":"User:x","Host":"*","Operation":"READ","PermissionType":"ALLOW"}]`},
	{key: kmsg.DescribeUserSCRAMCredentials, fields: `"Users":[{"Name":"x"}]`, needs: "Describe cluster", granted: kerr.ResourceNotFound},
	{key: kmsg.AlterUserSCRAMCredentials, fields: `"Deletions":[{"Name":"x","Mechanism":1}]`, needs: "Alter cluster", granted: kerr.ResourceNotFound},

	{key: kmsg.BrokerRegistration, version: 3, fields: `"BrokerID":7,"ClusterID":"another","LogDirs":[[1]]`,
		needs: "ClusterAction cluster", granted: kerr.InconsistentClusterID, toController: true},
	{key: kmsg.BrokerHeartbeat, fields: `"BrokerID":1,"BrokerEpoch":987654`, needs: "ClusterAction cluster", granted: kerr.StaleBrokerEpoch, toController: true},
	{key: kmsg.AllocateProducerIDs, fields: `"BrokerID":1,"BrokerEpoch":987654`,
		needs: "ClusterAction cluster", granted: kerr.StaleBrokerEpoch, toController: true},
	{key: kmsg.AlterPartition, version: 3, fields: `"BrokerID":1,"BrokerEpoch":987654`, needs: "ClusterAction cluster", granted: anyOther, toController: true},
	{key: kmsg.FetchSnapshot, fields: `"ReplicaID":7,"Topics":[{"Topic":"__cluster_metadata","Partitions":[{}]}]`,
		needs: "ClusterAction cluster", granted: anyOther, toController: true},
	{key: kmsg.Envelope, needs: "ClusterAction cluster", granted: anyOther, toController: true},
}

// anyOther is for the internal requests whose contents are each broker's own. Any answer but a refusal will do.
var anyOther = &kerr.Error{}

var refusalOn = map[kmsg.ACLResourceType]*kerr.Error{
	kmsg.ACLResourceTypeTopic: kerr.TopicAuthorizationFailed, kmsg.ACLResourceTypeGroup: kerr.GroupAuthorizationFailed,
	kmsg.ACLResourceTypeCluster: kerr.ClusterAuthorizationFailed, kmsg.ACLResourceTypeTransactionalId: kerr.TransactionalIDAuthorizationFailed,
}

func (a attempt) rights() []string {
	return slices.DeleteFunc(strings.Split(a.needs, ", "), func(right string) bool { return right == "" })
}

// userOf names the user who has an attempt's rights, but for one. With -1, none is lacking.
func userOf(attempt, lacking int) string { return fmt.Sprintf("u%dx%d", attempt, lacking+1) }

func TestEveryAPIAsAStrangerWithoutRightsAndWithJustEnough(t *testing.T) {
	t.Parallel()
	users := []string{"nobody"}
	var acls []kmsg.CreateACLsRequestCreation
	for i, a := range attempts {
		for lacking := -1; lacking < len(a.rights()); lacking++ {
			users = append(users, userOf(i, lacking))
			for j, right := range a.rights() {
				if j != lacking {
					acls = append(acls, acl(userOf(i, lacking), right))
				}
			}
		}
	}
	s := newStage(t, cluster.Spec{}, users...).start(t)
	admin := s.admin(t)
	admin.Create(harness.NewTopic("orders", 1, 1))
	admin.Create(harness.NewTopic("doomed", 1, 1))
	harness.OK(t, admin.Member("billing", "orders").Commit(0, 0))
	newer := admin.Consumer("newer", "orders", "x")
	newer.AwaitPartitions(1)
	payments := admin.Transactor("payments", false)
	harness.OK(t, payments.Add("orders"))
	admin.Transactor("fresh", false)
	admin.ProducerID()
	addACLs(admin, acls...)

	for i, a := range attempts {
		t.Run(fmt.Sprint(a.key.Name(), " ", a.needs), func(t *testing.T) { a.try(t, s, i) })
	}
	for _, api := range apis.Table() {
		tried := slices.ContainsFunc(attempts, func(a attempt) bool { return a.key == api.Key })
		assert.True(t, tried, "%s is served, and needs a line in attempts", api.Key.Name())
	}
}

func (a attempt) try(t *testing.T, s *stage, number int) {
	listener := "SASL_PLAINTEXT"
	if a.toController {
		listener = "CONTROLLER"
	}
	if a.key != kmsg.ApiVersions && a.key != kmsg.SASLHandshake {
		stranger := s.dial(t, listener)
		stranger.Post(a.version, a.request(t))
		stranger.RequireClosed()
	}
	for lacking, right := range a.rights() {
		answer, errs := a.send(t, s.as(t, listener, userOf(number, lacking)))
		if a.shows != "" {
			assert.NotContains(t, answer, `"`+a.shows+`"`, "without %s", right)
			continue
		}
		assert.Equal(t, []string{a.refusal(right)}, errs, "without %s", right)
	}
	if len(a.rights()) > 1 && a.shows == "" {
		_, errs := a.send(t, s.as(t, listener, "nobody"))
		assert.Equal(t, []string{a.refusal(a.rights()[0])}, errs, "with no rights")
	}
	answer, errs := a.send(t, s.as(t, listener, userOf(number, -1)))
	switch a.granted {
	case nil:
		assert.Empty(t, errs)
		assert.Contains(t, answer, a.shows)
	case anyOther:
		assert.NotContains(t, errs, kerr.ClusterAuthorizationFailed.Message)
	default:
		assert.Equal(t, []string{a.granted.Message}, errs)
	}
}

func (a attempt) refusal(right string) string {
	if a.refused != nil {
		return a.refused.Message
	}
	return refusalOn[acl("", right).ResourceType].Message
}

func (a attempt) request(t *testing.T) kmsg.Request {
	quoted := func(batch harness.Batch) string {
		text, _ := json.Marshal(batch.Bytes()) // bytes cannot fail
		return string(text)
	}
	transactional := harness.NewBatch("x").From(987654, 0, 0)
	transactional.Attributes |= 1 << 4
	fields := strings.NewReplacer("BATCH", quoted(harness.NewBatch("x")), "TRANSACTIONAL", quoted(transactional)).Replace(a.fields)
	request := a.key.Request()
	require.NoError(t, json.Unmarshal([]byte("{"+fields+"}"), request))
	if envelope, is := request.(*kmsg.EnvelopeRequest); is {
		*envelope = *envelopeFor("admin", &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: 30000})
	}
	return request
}

func envelopeFor(user string, request kmsg.Request) *kmsg.EnvelopeRequest {
	return &kmsg.EnvelopeRequest{
		RequestData:      kmsg.NewRequestFormatter().AppendRequest(nil, request, 0)[4:],
		RequestPrincipal: (&kmsg.DefaultPrincipalData{Type: "User", Name: user}).AppendTo(nil), ClientHostAddress: []byte{127, 0, 0, 1},
	}
}

var errorCode = regexp.MustCompile(`"ErrorCode":(-?[1-9]\d*)`)

// send returns the response as JSON, and the names of the errors anywhere in it.
func (a attempt) send(t *testing.T, c *harness.Conn) (answer string, errs []string) {
	response, err := c.Receive(c.Post(a.version, a.request(t)))
	require.NoError(t, err)
	text, err := json.Marshal(response)
	require.NoError(t, err)
	for _, match := range errorCode.FindAllSubmatch(text, -1) {
		var code int16
		require.NoError(t, json.Unmarshal(match[1], &code))
		errs = append(errs, kerr.TypedErrorForCode(code).Message)
	}
	slices.Sort(errs)
	return string(text), slices.Compact(errs)
}
