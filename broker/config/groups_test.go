package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

func TestAGroupsSettingIsItsOwnOrTheBrokersAndWithinTheBounds(t *testing.T) {
	b := mustLoad(t, brokerOnly+`
group.consumer.session.timeout.ms=200
group.consumer.min.session.timeout.ms=100
group.consumer.max.session.timeout.ms=300
group.consumer.heartbeat.interval.ms=20
group.consumer.min.heartbeat.interval.ms=10
group.consumer.max.heartbeat.interval.ms=30
group.consumer.assignment.interval.ms=2
group.consumer.min.assignment.interval.ms=1
group.consumer.max.assignment.interval.ms=3`)
	const ms = time.Millisecond
	for own, want := range map[string]Group{
		"": {200 * ms, 20 * ms, 2 * ms}, "0": {100 * ms, 10 * ms, 1 * ms}, "25": {100 * ms, 25 * ms, 3 * ms}, "999": {300 * ms, 30 * ms, 3 * ms},
	} {
		settings := map[string]string{}
		for _, s := range everyGroupSetting {
			if own != "" {
				settings[s.name] = own
			}
		}
		image := &metadata.Image{Configs: map[metadata.Resource]map[string]string{{Kind: metadata.GroupResource, Name: "g"}: settings}}
		assert.Equal(t, want, b.Group(image, "g"), own)
	}
	require.NoError(t, b.CheckGroup(map[string]string{"consumer.session.timeout.ms": "150"}))
	assert.ErrorContains(t, b.CheckGroup(map[string]string{"consumer.session.timeout.ms": "99"}), "in the range 100 to 300")
}

func TestAConsumerSettingThatCannotWorkStopsTheStart(t *testing.T) {
	for line, says := range map[string]string{
		"group.consumer.session.timeout.ms=6000":                                             "from 45000 (group.consumer.min.session.timeout.ms)",
		"group.consumer.session.timeout.ms=5000\ngroup.consumer.min.session.timeout.ms=5000": "less than group.consumer.session.timeout.ms",
		"group.consumer.assignors=com.example.Mine":                                          "write uniform, range or both",
		"group.consumer.migration.policy=both":                                               "write bidirectional",
	} {
		_, _, problems := loadText(t, brokerOnly+line)
		require.Len(t, problems, 1, line)
		assert.Contains(t, problems[0], says)
	}
	b := mustLoad(t, brokerOnly+"group.consumer.assignors=org.apache.kafka.coordinator.group.assignor.RangeAssignor\n"+
		"group.consumer.migration.policy=UPGRADE")
	assert.Equal(t, []string{"range"}, b.ConsumerAssignors)
	assert.True(t, b.MayUpgradeGroups() && !b.MayDowngradeGroups())
}
