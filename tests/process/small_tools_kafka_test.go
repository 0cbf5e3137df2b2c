//go:build external

package process

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/tests/harness"
)

// With BROKER=kafka this also tries features that only Apache Kafka has.
func TestTheSmallToolsPrintWhatKafkasPrint(t *testing.T) {
	t.Parallel()
	s := newGroupsScene(t)
	// Times and rates differ from run to run, and so does Kafka's epoch.
	const tenRecords = ", 10, "
	varying := regexp.MustCompile(`\d+\.\d{4}, \d+, \d+, |\d{4}-[\d :-]+|\d+\.\d{4}|Epoch: \d+`)
	for _, c := range []struct{ tool, class, line, shows string }{
		{"log-dirs", "LogDirsCommand", "--describe --topic-list nothing-like-it", `"partitions":[]`},
		{"features", "FeatureCommand", "describe", "eligible.leader.replicas.version"},
		{"groups", "GroupsCommand", "--list --protocol=", idleGroup},
		{"consumer-perf-test", "ConsumerPerformance", "--topic orders --num-records 10 --timeout 60000", tenRecords},
	} {
		arguments := slices.Concat([]string{"--bootstrap-server", s.address}, strings.Fields(c.line))
		kafkas := harness.Run(t, "", harness.KafkaTool(t, "run-class"), append([]string{"org.apache.kafka.tools." + c.class}, arguments...)...)
		ours := harness.Run(t, "", harness.Glass(t), append([]string{c.tool}, arguments...)...)
		assert.Contains(t, ours, c.shows)
		assert.Equal(t, varying.ReplaceAllString(kafkas, "N"), varying.ReplaceAllString(ours, "N"), c.tool)
	}
}
