package protocol

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// advertised returns the broker's table of APIs.
func advertised(c *harness.Conn) map[kmsg.Key]kmsg.ApiVersionsResponseApiKey {
	table := map[kmsg.Key]kmsg.ApiVersionsResponseApiKey{}
	for _, api := range harness.Ask(c, 0, &kmsg.ApiVersionsRequest{}).ApiKeys {
		table[kmsg.Key(api.ApiKey)] = api
	}
	return table
}

// versionsFrom returns the advertised versions of an API, from one on.
func versionsFrom(c *harness.Conn, key kmsg.Key, first int16) []int16 {
	c.T.Helper()
	api, ok := advertised(c)[key]
	require.True(c.T, ok, "%s is not advertised", key.Name())
	var versions []int16
	for version := max(first, api.MinVersion); version <= min(api.MaxVersion, key.Request().MaxVersion()); version++ {
		versions = append(versions, version)
	}
	return versions
}

func TestApiVersionsFromTheFutureIsAnsweredAtVersionZero(t *testing.T) {
	c := connect(t)
	body, err := c.ReceiveBody(c.Post(99, &kmsg.ApiVersionsRequest{ClientSoftwareName: "future", ClientSoftwareVersion: "9"}))
	require.NoError(t, err)

	response := kmsg.ApiVersionsResponse{Version: 0}
	require.NoError(t, response.ReadFrom(body))
	assert.Equal(t, body, response.AppendTo(nil))
	harness.Code(t, kerr.UnsupportedVersion, response.ErrorCode)
	// The client tries again on the same connection.
	assert.Equal(t, []kmsg.ApiVersionsResponseApiKey{advertised(c)[kmsg.ApiVersions]}, response.ApiKeys)
}

func TestApiVersionsChecksTheClientsName(t *testing.T) {
	for name, want := range map[string]*kerr.Error{"my-client.go": nil, "": kerr.InvalidRequest, "my client": kerr.InvalidRequest} {
		response := harness.Ask(connect(t), 3, &kmsg.ApiVersionsRequest{ClientSoftwareName: name, ClientSoftwareVersion: "1.0"})
		harness.Code(t, want, response.ErrorCode, "%q", name)
	}
}

func TestApiVersionsTurnsAwayAClientThatWantedAnotherNode(t *testing.T) {
	c := connect(t)
	ours := c.Metadata().ClusterID
	for name, test := range map[string]struct {
		cluster *string
		node    int32
		want    *kerr.Error
	}{
		"bootstrapping":   {nil, -1, nil},
		"this node":       {ours, 1, nil},
		"another node":    {ours, 2, kerr.RebootstrapRequired},
		"another cluster": {new("another"), 1, kerr.RebootstrapRequired},
		"only a cluster":  {ours, -1, kerr.InvalidRequest},
		"only a node":     {nil, 1, kerr.InvalidRequest},
	} {
		response := harness.Ask(c, 5, &kmsg.ApiVersionsRequest{
			ClientSoftwareName: "test", ClientSoftwareVersion: "1", ClusterID: test.cluster, NodeID: test.node,
		})
		harness.Code(t, test.want, response.ErrorCode, name)
		assert.Equal(t, test.want != nil, len(response.ApiKeys) == 0, name)
	}
}

func TestOldClientsFindTheirVersions(t *testing.T) {
	table := advertised(connect(t))
	for key, oldest := range map[kmsg.Key]int16{
		kmsg.Produce: 0, kmsg.Fetch: 4, kmsg.ListOffsets: 1, kmsg.Metadata: 0, kmsg.OffsetCommit: 2,
		kmsg.OffsetFetch: 1, kmsg.FindCoordinator: 0, kmsg.JoinGroup: 0, kmsg.Heartbeat: 0, kmsg.LeaveGroup: 0,
		kmsg.SyncGroup: 0, kmsg.CreateTopics: 2, kmsg.DeleteTopics: 1, kmsg.DeleteRecords: 0, kmsg.InitProducerID: 0,
		kmsg.OffsetForLeaderEpoch: 2, kmsg.DescribeConfigs: 1, kmsg.DescribeLogDirs: 1, kmsg.CreatePartitions: 0,
	} {
		if assert.Contains(t, table, key, key.Name()) {
			assert.Equal(t, oldest, table[key].MinVersion, key.Name())
		}
	}
}

// A response must be laid out for the version that was asked for, header and all:
// decoding it and encoding it again gives as many bytes, none left over.
func TestEveryAdvertisedVersionIsAnsweredAtThatVersion(t *testing.T) {
	table := advertised(connect(t))
	for _, key := range []kmsg.Key{
		kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.Metadata, kmsg.OffsetCommit, kmsg.OffsetFetch,
		kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.Heartbeat, kmsg.LeaveGroup, kmsg.SyncGroup, kmsg.DescribeGroups,
		kmsg.ListGroups, kmsg.ApiVersions, kmsg.CreateTopics, kmsg.DeleteTopics, kmsg.DeleteRecords, kmsg.InitProducerID,
		kmsg.OffsetForLeaderEpoch, kmsg.DescribeConfigs, kmsg.AlterConfigs, kmsg.DescribeLogDirs, kmsg.CreatePartitions,
		kmsg.AlterReplicaLogDirs, kmsg.UnregisterBroker, kmsg.ConsumerGroupHeartbeat, kmsg.ConsumerGroupDescribe,
		kmsg.DeleteGroups, kmsg.ElectLeaders, kmsg.IncrementalAlterConfigs, kmsg.AlterPartitionAssignments,
		kmsg.ListPartitionReassignments, kmsg.OffsetDelete, kmsg.DescribeClientQuotas, kmsg.AlterClientQuotas,
		kmsg.DescribeQuorum, kmsg.DescribeCluster, kmsg.DescribeTopicPartitions, kmsg.DescribeProducers,
		kmsg.ListConfigResources, kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.EndTxn, kmsg.WriteTxnMarkers,
		kmsg.TxnOffsetCommit, kmsg.DescribeTransactions, kmsg.ListTransactions,
		kmsg.SASLHandshake, kmsg.SASLAuthenticate, kmsg.DescribeACLs, kmsg.CreateACLs, kmsg.DeleteACLs,
		kmsg.DescribeUserSCRAMCredentials, kmsg.AlterUserSCRAMCredentials,
	} {
		delete(table, key)
		t.Run(key.Name(), func(t *testing.T) {
			c := connect(t)
			for _, version := range versionsFrom(c, key, 0) {
				request := key.Request()
				switch request := request.(type) {
				case *kmsg.ProduceRequest:
					if request.Acks = 1; version < 3 {
						continue
					}
				case *kmsg.OffsetFetchRequest:
					request.Group, request.Groups = "none", []kmsg.OffsetFetchRequestGroup{{Group: "none", MemberEpoch: -1}}
				case *kmsg.AddPartitionsToTxnRequest: // Kafka never responds to one with no transaction
					request.Transactions = []kmsg.AddPartitionsToTxnRequestTransaction{{TransactionalID: "none"}}
				case *kmsg.DescribeACLsRequest: // Kafka hangs up on a filter with a zero in it
					request.ResourceType, request.ResourcePatternType = kmsg.ACLResourceTypeAny, kmsg.ACLResourcePatternTypeAny
					request.Operation, request.PermissionType = kmsg.ACLOperationAny, kmsg.ACLPermissionTypeAny
				case *kmsg.ElectLeadersRequest:
					request.Topics = []kmsg.ElectLeadersRequestTopic{}
				}
				body, err := c.ReceiveBody(c.Post(version, request))
				require.NoError(t, err, "v%d", version)
				response := request.ResponseKind()
				require.NoError(t, response.ReadFrom(body), "v%d", version)
				assert.Len(t, response.AppendTo(nil), len(body), "v%d", version)
			}
		})
	}
	if !harness.OnKafka() {
		assert.Empty(t, table, "these are advertised and not tested")
	}
}

func TestAVersionThatIsNotServedClosesTheConnection(t *testing.T) {
	for name, request := range map[string]kmsg.Request{
		"too old": &kmsg.FetchRequest{Version: 3},
		"too new": &kmsg.MetadataRequest{Version: 99},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t)
			c.Post(request.GetVersion(), request)
			c.RequireClosed()
		})
	}
}

func TestRequestsForTheControllerAreRefusedOnAClientListener(t *testing.T) {
	table := advertised(connect(t))
	for key, version := range map[kmsg.Key]int16{
		kmsg.BrokerRegistration: 0, kmsg.BrokerHeartbeat: 0, kmsg.AlterPartition: 2,
		kmsg.AllocateProducerIDs: 0, kmsg.Envelope: 0, kmsg.Vote: 0,
	} {
		t.Run(key.Name(), func(t *testing.T) {
			assert.NotContains(t, table, key)
			c := connect(t)
			c.Post(version, key.Request())
			c.RequireClosed()
		})
	}
}

func TestRequestsForABrokerAreRefusedOnTheControllerListener(t *testing.T) {
	topic := connect(t).Topic(1)
	c := harness.Dial(t, harness.Broker(t).ControllerAddress)
	assert.NotContains(t, advertised(c), kmsg.Produce)
	c.Post(harness.ProduceVersion, harness.Produce(topic, 0, harness.NewBatch("a").Bytes()))
	c.RequireClosed()
	assert.Zero(t, connect(t).Offset(topic, harness.Latest))
}
