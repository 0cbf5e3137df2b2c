package harness

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/internal/metrics"
)

// Scrape reads the metrics of a node whose cluster's spec asked for them.
func Scrape(t testing.TB, node *cluster.Node) metrics.Page {
	t.Helper()
	page, err := metrics.Read(Context(t), node.MetricsAddress)
	require.NoError(t, err)
	return page
}

// AwaitMetric waits until a node has samples that match the words, and they add up to want.
func AwaitMetric(t testing.TB, node *cluster.Node, want float64, words ...string) {
	t.Helper()
	Wait(t, func() error {
		page, err := metrics.Read(t.Context(), node.MetricsAddress)
		if err == nil && (page.Select(words...) == nil || page.Sum(words...) != want) {
			return fmt.Errorf("%v on node %d is %v, from %v, and not %v", words, node.ID, page.Sum(words...), page.Select(words...), want)
		}
		return err
	})
}
