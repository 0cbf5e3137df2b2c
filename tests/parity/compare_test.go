//go:build parity

package parity

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestBothBrokersAnswerAlike(t *testing.T) {
	here := newSide(t, cluster.Spec{Glass: harness.Glass(t)})
	kafka := newSide(t, cluster.Spec{KafkaHome: harness.KafkaHome(t)})
	apis := harness.Ask(harness.Dial(t, here.nodes.Node(1).Address), 0, &kmsg.ApiVersionsRequest{}).ApiKeys
	used, compared, requests := map[string]bool{}, 0, 0
	for _, api := range apis {
		key := kmsg.Key(api.ApiKey)
		t.Run(key.Name(), func(t *testing.T) {
			require.NotNil(t, cases[key], "it is advertised and has no cases")
			versions := map[string][]int16{}
			for version := api.MinVersion; version <= api.MaxVersion; version++ {
				ours, theirs := here.run(t, key, version), kafka.run(t, key, version)
				require.NotEmpty(t, ours, "v%d has no cases", version)
				requests += len(ours)
				for _, line := range differences(key.Name(), ours, theirs) {
					versions[line] = append(versions[line], version)
				}
			}
			for _, line := range slices.Sorted(maps.Keys(versions)) {
				pattern, found := findListed(line)
				used[pattern] = true
				if !found {
					t.Error(line, "in versions", versions[line])
				}
			}
			compared++
		})
	}
	t.Logf("%d requests of %d APIs were compared", requests, compared)
	if compared < len(apis) {
		return
	}
	for _, entry := range listed {
		for _, pattern := range entry.patterns {
			assert.True(t, used[pattern], "this is listed, and no longer differs: %s", pattern)
		}
	}
}

func findListed(line string) (pattern string, found bool) {
	for _, entry := range listed {
		for _, pattern := range entry.patterns {
			if regexp.MustCompile("^(?:" + pattern + ")$").MatchString(line) {
				return pattern, true
			}
		}
	}
	return "", false
}
