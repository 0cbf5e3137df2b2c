package security

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestMetricsHaveLagAmongBrokersThatLogInAndNoSecret(t *testing.T) {
	harness.GlassOnly(t, "it has JMX")
	t.Parallel()
	s := newStage(t, cluster.Spec{Brokers: 2, Metrics: true, Settings: map[string]string{
		"inter.broker.listener.name": "SASL_SSL", "sasl.mechanism.inter.broker.protocol": "PLAIN",
	}}, "alice").start(t)
	admin := s.admin(t)
	s.as(t, "SASL_SSL", "alice").Metadata()

	member := admin.Member("readers", admin.PlacedTopic([][]int32{{1}, {2}}))
	harness.OK(t, member.Commit(0, 0))
	harness.OK(t, member.Commit(1, 0))
	coordinator := s.Node(member.Coordinator)
	harness.AwaitMetric(t, coordinator, 0, "consumergroup_lag_sum") // which needs the other broker's answer

	for _, node := range s.Brokers {
		page := harness.Scrape(t, node)
		assert.NotEmpty(t, page.Select("requests_total", "request=SaslAuthenticate"))
		assert.NotRegexp(t, secret+"|alice|admin", fmt.Sprint(page))
	}
}
