package protocol

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

const minISR = "min.insync.replicas"

// awaitElection waits until partition 0 is described as want.
func awaitElection(c *harness.Conn, topic, want string) {
	c.T.Helper()
	harness.WaitFor(c.T, topic, want, func() string {
		p := describePartitions(c, 1, nil, topic).Topics[0].Partitions[0]
		return fmt.Sprintf("leader %d, ISR %v, ELR %v, last known %v",
			p.LeaderID, slices.Sorted(slices.Values(p.ISR)), p.EligibleLeaderReplicas, p.LastKnownELR)
	})
}

// threeAndAWitness starts brokers 1 to 3 for a test to stop, and dials a fourth.
func threeAndAWitness(t *testing.T) (*cluster.Cluster, *harness.Conn) {
	t.Helper()
	brokers := harness.Start(t, cluster.Spec{Brokers: 4, Controllers: 1, Settings: map[string]string{
		"broker.session.timeout.ms": "4000", "auto.leader.rebalance.enable": "false",
	}})
	return brokers, harness.Dial(t, brokers.Node(4).Address)
}

func TestEligibleLeaderReplicasThroughCleanAndUncleanStops(t *testing.T) {
	t.Parallel()
	brokers, c := threeAndAWitness(t)
	one := c.PlacedTopic([][]int32{{1, 2, 3}})
	two := c.PlacedTopic([][]int32{{1, 2, 3}}, minISR+"=2")
	three := c.PlacedTopic([][]int32{{1, 3, 2}}, minISR+"=3")

	require.NoError(t, brokers.Node(3).Stop(harness.Context(t)))
	awaitElection(c, one, "leader 1, ISR [1 2], ELR [], last known []")
	awaitElection(c, two, "leader 1, ISR [1 2], ELR [], last known []")
	awaitElection(c, three, "leader 1, ISR [1 2], ELR [3], last known []")

	// The controller cannot know yet how broker 2 ended.
	brokers.Node(2).Kill()
	awaitElection(c, one, "leader 1, ISR [1], ELR [], last known []")
	awaitElection(c, two, "leader 1, ISR [1], ELR [2], last known []")
	awaitElection(c, three, "leader 1, ISR [1], ELR [2 3], last known []")

	require.NoError(t, brokers.Node(1).Stop(harness.Context(t)))
	awaitElection(c, one, "leader -1, ISR [], ELR [1], last known [1]")
	awaitElection(c, two, "leader -1, ISR [], ELR [1 2], last known [1]")
	awaitElection(c, three, "leader -1, ISR [], ELR [1 2 3], last known [1]")

	// It finds out when broker 2 registers again.
	require.NoError(t, brokers.Node(2).Start(harness.Context(t)))
	awaitElection(c, two, "leader -1, ISR [], ELR [1], last known [1]")
	awaitElection(c, three, "leader -1, ISR [], ELR [1 3], last known [1]")

	require.NoError(t, brokers.Node(3).Start(harness.Context(t)))
	awaitElection(c, three, "leader 3, ISR [2 3], ELR [1], last known []")
	awaitElection(c, two, "leader -1, ISR [], ELR [1], last known [1]")
	awaitElection(c, one, "leader -1, ISR [], ELR [1], last known [1]")

	require.NoError(t, brokers.Node(1).Start(harness.Context(t)))
	awaitElection(c, one, "leader 1, ISR [1 2 3], ELR [], last known []")
	awaitElection(c, two, "leader 1, ISR [1 2 3], ELR [], last known []")
	awaitElection(c, three, "leader 3, ISR [1 2 3], ELR [], last known []")
}

func TestTheLastReplicaStandingIsKilled(t *testing.T) {
	t.Parallel()
	brokers, c := threeAndAWitness(t)
	one := c.PlacedTopic([][]int32{{1, 2, 3}})
	two := c.PlacedTopic([][]int32{{1, 2, 3}}, minISR+"=2")
	for _, topic := range []string{one, two} {
		harness.OK(t, harness.Dial(t, brokers.Node(1).Address).Produce(topic, harness.NewBatch("on all three")).ErrorCode)
	}
	require.NoError(t, brokers.Node(3).Stop(harness.Context(t)))
	require.NoError(t, brokers.Node(2).Stop(harness.Context(t)))
	harness.OK(t, harness.Dial(t, brokers.Node(1).Address).Produce(one, harness.NewBatch("only on 1")).ErrorCode)
	brokers.Node(1).Kill()
	awaitElection(c, two, "leader -1, ISR [], ELR [1 2], last known [1]")

	require.NoError(t, brokers.Node(1).Start(harness.Context(t)))
	awaitElection(c, one, "leader 1, ISR [1], ELR [], last known []")
	awaitElection(c, two, "leader -1, ISR [], ELR [2], last known [1]")

	require.NoError(t, brokers.Node(2).Start(harness.Context(t)))
	awaitElection(c, two, "leader 2, ISR [1 2], ELR [], last known []")
}

func TestAnotherMinimumEmptiesTheELR(t *testing.T) {
	t.Parallel()
	brokers := harness.Start(t, cluster.Spec{Brokers: 2, Controllers: 1})
	c := harness.Dial(t, brokers.Node(1).Address)
	changed := c.PlacedTopic([][]int32{{1, 2}}, minISR+"=2")
	same := c.PlacedTopic([][]int32{{1, 2}}, minISR+"=2")
	inherits := c.PlacedTopic([][]int32{{1, 2}})
	harness.OK(t, changeConfigs(c, brokerConfig, "", setConfig(minISR, "2")))
	awaitConfig(c, topicConfig, inherits, minISR, "2 DYNAMIC_DEFAULT_BROKER_CONFIG")
	require.NoError(t, brokers.Node(2).Stop(harness.Context(t)))
	for _, topic := range []string{changed, same, inherits} {
		awaitElection(c, topic, "leader 1, ISR [1], ELR [2], last known []")
	}

	// Broker 1 may now commit records alone, which broker 2 would not have.
	harness.OK(t, changeConfigs(c, topicConfig, same, setConfig(minISR, "2"), setConfig("retention.ms", "90000")))
	harness.OK(t, changeConfigs(c, topicConfig, changed, setConfig(minISR, "1")))
	awaitElection(c, changed, "leader 1, ISR [1], ELR [], last known []")
	awaitElection(c, same, "leader 1, ISR [1], ELR [2], last known []")

	harness.OK(t, changeConfigs(c, brokerConfig, "", setConfig(minISR, "1")))
	awaitElection(c, inherits, "leader 1, ISR [1], ELR [], last known []")
}

func TestTheClusterWideMinimumIsStored(t *testing.T) {
	c := connect(t)
	const stored = "1 DYNAMIC_DEFAULT_BROKER_CONFIG"
	topic := harness.Name(t)
	created := map[string]string{}
	for _, entry := range c.CreateTopics(harness.NewTopic(topic, 1, 1))[0].Configs {
		if entry.Value != nil {
			created[entry.Name] = fmt.Sprint(*entry.Value, " ", kmsg.ConfigSource(entry.Source))
		}
	}
	assert.Equal(t, stored, created[minISR])
	awaitConfig(c, topicConfig, topic, minISR, stored)
	awaitConfig(c, brokerConfig, "1", minISR, stored)
	awaitConfig(c, brokerConfig, "", minISR, stored)
	assert.Equal(t, []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{
		{Name: minISR, Value: new("1"), Source: kmsg.ConfigSourceDynamicDefaultBrokerConfig},
		{Name: minISR, Value: new("1"), Source: kmsg.ConfigSourceDefaultConfig},
	}, describeConfigs(c, topicConfig, topic, minISR).Configs[0].ConfigSynonyms)
}

func TestTheClusterWideMinimumCannotBeRemovedOrSetForOneBroker(t *testing.T) {
	c := connect(t)
	remove := configChange{Name: minISR, Op: kmsg.IncrementalAlterConfigOpDelete}
	harness.Code(t, kerr.InvalidConfig, changeConfigs(c, brokerConfig, "", remove))
	harness.Code(t, kerr.InvalidConfig, changeConfigs(c, brokerConfig, "1", setConfig(minISR, "2")))
	harness.Code(t, kerr.InvalidConfig, changeConfigs(c, brokerConfig, "1", remove))
	harness.Code(t, kerr.InvalidRequest, changeConfigs(c, brokerConfig, "", setConfig(minISR, "0")))

	replaceAll := func(broker, name, value string) int16 {
		return harness.Ask(c, 2, &kmsg.AlterConfigsRequest{Resources: []kmsg.AlterConfigsRequestResource{{
			ResourceType: brokerConfig, ResourceName: broker, Configs: []kmsg.AlterConfigsRequestResourceConfig{{Name: name, Value: &value}},
		}}}).Resources[0].ErrorCode
	}
	harness.Code(t, kerr.InvalidConfig, replaceAll("", "compression.type", "producer"), "leaving it out would remove it")
	harness.Code(t, kerr.InvalidConfig, replaceAll("1", minISR, "1"))
}

func TestTheStoredMinimumBeatsALowerOneInTheFile(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, cluster.Spec{Settings: map[string]string{minISR: "2"}}).Node(1)
	require.NoError(t, node.Stop(harness.Context(t)))
	node.Settings[minISR] = "1"
	require.NoError(t, node.Start(harness.Context(t)))
	c := harness.Dial(t, node.Address)
	awaitConfig(c, topicConfig, c.Topic(1), minISR, "2 DYNAMIC_DEFAULT_BROKER_CONFIG")
}

func TestApiVersionsHasTheELRFeature(t *testing.T) {
	const feature = "eligible.leader.replicas.version"
	// Clients of version 3 reject a range that begins at 0, so it is left out for them.
	for version, want := range map[int16]string{3: "", 4: "0 to 1"} {
		response := harness.Ask(connect(t), version, &kmsg.ApiVersionsRequest{ClientSoftwareName: "test", ClientSoftwareVersion: "1"})
		supported, finalized := map[string]string{}, map[string]string{}
		for _, f := range response.SupportedFeatures {
			supported[f.Name] = fmt.Sprint(f.MinVersion, " to ", f.MaxVersion)
		}
		for _, f := range response.FinalizedFeatures {
			finalized[f.Name] = fmt.Sprint(f.MinVersionLevel, " to ", f.MaxVersionLevel)
		}
		assert.Equal(t, want, supported[feature], "v%d", version)
		assert.Equal(t, "1 to 1", finalized[feature], "v%d", version)
		assert.GreaterOrEqual(t, response.FinalizedFeaturesEpoch, int64(0), "v%d", version)
	}
}
