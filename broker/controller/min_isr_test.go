package controller

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

var brokerOne = metadata.Resource{Kind: metadata.BrokerResource, Name: "1"}

func TestFormat1sStrictestMinimumBecomesTheClusters(t *testing.T) {
	b := newBench(t, "", "")
	b.image = b.image.Apply([]metadata.Record{
		{Config: &metadata.ConfigRecord{Resource: everyBroker, Settings: map[string]string{minISRSetting: "2", "log.retention.ms": "5"}}},
		{Config: &metadata.ConfigRecord{Resource: brokerOne, Settings: map[string]string{minISRSetting: "3", "log.retention.ms": "6"}}},
	})
	b.takeOver()
	require.Equal(t, map[metadata.Resource]map[string]string{
		everyBroker: {minISRSetting: "3", "log.retention.ms": "5"},
		brokerOne:   {"log.retention.ms": "6"},
	}, b.image.Configs)
}

func TestAFileCanRaiseTheMinimumButNotLowerIt(t *testing.T) {
	b := newBench(t, "")
	b.takeOver()
	restartWith := func(inFile int) (inForce string) {
		require.NoError(t, b.heartbeat(1, true))
		b.said = nil
		b.restart(1, func(r *metadata.Registration) { r.Broker.MinISR = inFile })
		return b.image.Configs[everyBroker][minISRSetting]
	}
	require.Equal(t, "1", restartWith(0))
	require.Equal(t, "3", restartWith(3))
	require.Contains(t, b.said, "min-isr-raised")

	require.NoError(t, b.decide(func(d *Decision) error { return d.Configure(everyBroker, map[string]string{minISRSetting: "2"}) }))
	require.Equal(t, "2", restartWith(3), "an unchanged file does not undo what an operator has set")
	require.Contains(t, b.said, "min-isr-ignored")
	require.Equal(t, "2", restartWith(1))
	require.Contains(t, b.said, "min-isr-ignored")
}

func TestOnlyTheClusterAndATopicHaveAMinimum(t *testing.T) {
	changes := []config.Change{{Name: minISRSetting}}
	set := map[string]string{minISRSetting: "2"}
	topic := metadata.Resource{Kind: metadata.TopicResource, Name: "orders"}
	require.NoError(t, CheckMinISR(everyBroker, changes, set))
	require.NoError(t, CheckMinISR(topic, changes, set))
	require.NoError(t, CheckMinISR(topic, changes, nil))
	require.NoError(t, CheckMinISR(brokerOne, []config.Change{{Name: "log.retention.ms"}}, nil))
	require.ErrorIs(t, CheckMinISR(everyBroker, changes, nil), kerr.InvalidConfig)
	require.ErrorIs(t, CheckMinISR(brokerOne, changes, set), kerr.InvalidConfig)
}
