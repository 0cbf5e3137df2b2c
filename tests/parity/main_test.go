//go:build parity

package parity

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// cases has what is sent for each API. Each function runs once for each version.
var cases = map[kmsg.Key]func(*script){
	kmsg.Produce:                      produce,
	kmsg.SASLHandshake:                saslHandshake,
	kmsg.SASLAuthenticate:             saslAuthenticate,
	kmsg.DescribeACLs:                 describeACLs,
	kmsg.CreateACLs:                   createACLs,
	kmsg.DeleteACLs:                   deleteACLs,
	kmsg.DescribeUserSCRAMCredentials: describeUsers,
	kmsg.AlterUserSCRAMCredentials:    alterUsers,
	kmsg.Fetch:                        fetch,
	kmsg.ListOffsets:                  listOffsets,
	kmsg.OffsetForLeaderEpoch:         offsetForLeaderEpoch,
	kmsg.DeleteRecords:                deleteRecords,
	kmsg.InitProducerID:               initProducerID,
	kmsg.DescribeProducers:            describeProducers,
	kmsg.DescribeLogDirs:              describeLogDirs,
	kmsg.AlterReplicaLogDirs:          alterReplicaLogDirs,
	kmsg.FindCoordinator:              findCoordinator,
	kmsg.JoinGroup:                    joinGroup,
	kmsg.SyncGroup:                    syncGroup,
	kmsg.Heartbeat:                    heartbeat,
	kmsg.LeaveGroup:                   leaveGroup,
	kmsg.OffsetCommit:                 offsetCommit,
	kmsg.OffsetFetch:                  offsetFetch,
	kmsg.OffsetDelete:                 offsetDelete,
	kmsg.DescribeGroups:               describeGroups,
	kmsg.ConsumerGroupHeartbeat:       consumerGroupHeartbeat,
	kmsg.ConsumerGroupDescribe:        consumerGroupDescribe,
	kmsg.ListGroups:                   listGroups,
	kmsg.DeleteGroups:                 deleteGroups,
	kmsg.AddPartitionsToTxn:           addPartitionsToTxn,
	kmsg.AddOffsetsToTxn:              addOffsetsToTxn,
	kmsg.EndTxn:                       endTxn,
	kmsg.WriteTxnMarkers:              writeTxnMarkers,
	kmsg.TxnOffsetCommit:              txnOffsetCommit,
	kmsg.DescribeTransactions:         describeTransactions,
	kmsg.ListTransactions:             listTransactions,
	kmsg.ApiVersions:                  apiVersions,
	kmsg.Metadata:                     metadata,
	kmsg.DescribeCluster:              describeCluster,
	kmsg.UnregisterBroker:             unregisterBroker,
	kmsg.DescribeQuorum:               describeQuorum,
	kmsg.DescribeTopicPartitions:      describeTopicPartitions,
	kmsg.CreateTopics:                 createTopics,
	kmsg.DeleteTopics:                 deleteTopics,
	kmsg.CreatePartitions:             createPartitions,
	kmsg.ElectLeaders:                 electLeaders,
	kmsg.AlterPartitionAssignments:    alterReassignments,
	kmsg.ListPartitionReassignments:   listReassignments,
	kmsg.DescribeConfigs:              describeConfigs,
	kmsg.ListConfigResources:          listConfigResources,
	kmsg.AlterConfigs:                 alterConfigs,
	kmsg.IncrementalAlterConfigs:      incrementalAlterConfigs,
	kmsg.DescribeClientQuotas:         describeClientQuotas,
	kmsg.AlterClientQuotas:            alterClientQuotas,
}

func TestEveryListedDifferenceIsInTheManual(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "en", "differences.md"))
	require.NoError(t, err)
	text := strings.Join(strings.Fields(string(page)), " ")
	for _, entry := range listed {
		assert.True(t, strings.Contains(text, entry.manual), "differences.md does not say %q", entry.manual)
	}
}
