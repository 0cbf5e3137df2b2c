package config

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

func TestARateIsSetOnlyWhileTheBrokerRuns(t *testing.T) {
	const rate = "leader.replication.throttled.rate"
	b, warnings, err := Load("", nil, []string{rate + "=5", "num.io.threads=2"})
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(warnings, func(e events.Event) bool { return e.Kind == "setting-dynamic-only" }))
	image := &metadata.Image{}
	assert.EqualValues(t, math.MaxInt64, b.InForce(image).LeaderThrottledRate)

	set := func(resource metadata.Resource, settings map[string]string) *Broker {
		resource.Kind = metadata.BrokerResource
		image = image.Apply([]metadata.Record{{Config: &metadata.ConfigRecord{Resource: resource, Settings: settings}}})
		return b.InForce(image)
	}
	assert.EqualValues(t, 7, set(metadata.Resource{Default: true}, map[string]string{rate: "7"}).LeaderThrottledRate)
	assert.EqualValues(t, 7, set(metadata.Resource{Name: "2"}, map[string]string{rate: "8"}).LeaderThrottledRate)
	own := set(metadata.Resource{Name: "1"}, map[string]string{rate: "9"})
	assert.EqualValues(t, 9, own.LeaderThrottledRate)
	assert.Equal(t, 2, own.IOThreads)
}
