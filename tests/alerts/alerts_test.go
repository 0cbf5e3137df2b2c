//go:build external

package alerts

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
	"glassbroker/internal/metrics"
	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func readRules(t *testing.T) string {
	rules, err := os.ReadFile(filepath.Join(harness.Root(), "config", "alerts.yml"))
	require.NoError(t, err)
	return string(rules)
}

func TestEachRuleFiresOnItsFault(t *testing.T) {
	const cases = "testdata/alerts_test.yml"
	assert.Contains(t, harness.Run(t, "", "promtool", "test", "rules", cases), "SUCCESS")
	tested, err := os.ReadFile(cases)
	require.NoError(t, err)
	for _, rule := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(readRules(t), -1) {
		assert.Contains(t, string(tested), "alertname: "+rule[1]+"\n")
	}
}

// A rule with a misspelt name would never fire, and promtool's cases could have the same mistake.
func TestTheRulesUseOnlyMetricsThatAreServed(t *testing.T) {
	var served []string
	for _, section := range metrics.Sections {
		for _, m := range section.Metrics {
			served = append(served, m.Name)
		}
	}
	used := regexp.MustCompile(`kafka_\w+`).FindAllString(readRules(t), -1)
	require.NotEmpty(t, used)
	assert.Subset(t, served, used)
}

func TestAnAlertFiresWhenANodeIsKilled(t *testing.T) {
	c := harness.Start(t, cluster.Spec{Brokers: 3, Metrics: true, Settings: map[string]string{"broker.session.timeout.ms": "3000"}})
	conn := harness.Dial(t, c.Node(1).Address)
	conn.Append(conn.PlacedTopic([][]int32{{1, 2, 3}}), "a", "b")
	p := startPrometheus(t, c)
	p.await(`sum(up)`, "3")
	p.await(`sum(kafka_server_brokertopicmetrics_messagesin_total{topic=""})`, "2")
	p.await(`count(ALERTS) or vector(0)`, "0")

	c.Node(3).Kill()
	p.await(fmt.Sprintf(`ALERTS{alertstate="firing", alertname="KafkaNodeDown", instance=%q}`, c.Node(3).MetricsAddress), "1")
	p.await(`count(ALERTS{alertstate="firing", alertname="KafkaUnderReplicatedPartitions"})`, "1")

	require.NoError(t, c.Node(3).Start(harness.Context(t)))
	p.await(`count(ALERTS) or vector(0)`, "0")
}

type prometheus struct {
	t       *testing.T
	address string
}

// startPrometheus runs the rules as they are, but for their waits, which promtool's cases check.
func startPrometheus(t *testing.T, c *cluster.Cluster) prometheus {
	var ports cluster.Ports
	t.Cleanup(ports.Release)
	port, err := ports.Reserve()
	require.NoError(t, err)
	var targets []string
	for _, node := range c.Nodes() {
		targets = append(targets, `"`+node.MetricsAddress+`"`)
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"alerts.yml": regexp.MustCompile(`(?m)for: \w+$`).ReplaceAllString(readRules(t), "for: 1s"),
		"prometheus.yml": "global: {scrape_interval: 1s, evaluation_interval: 1s}\nrule_files: [alerts.yml]\n" +
			"scrape_configs: [{job_name: kafka, static_configs: [{targets: [" + strings.Join(targets, ", ") + "]}]}]\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}

	command := exec.Command("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+cluster.Loopback(port))
	var output strings.Builder
	command.Dir, command.Stdout, command.Stderr = folder, &output, &output
	process, err := cluster.StartProcess(command)
	require.NoError(t, err)
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			t.Log(&output)
		}
	})
	return prometheus{t, cluster.Loopback(port)}
}

// await waits until a query has one result, with this value.
func (p prometheus) await(query, want string) {
	p.t.Helper()
	harness.Wait(p.t, func() error {
		response, err := http.Get("http://" + p.address + "/api/v1/query?query=" + url.QueryEscape(query))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		var answer struct {
			Data struct{ Result []struct{ Value []any } }
		}
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
			return err
		}
		if found := answer.Data.Result; len(found) != 1 || !slices.Contains(found[0].Value, any(want)) {
			return fmt.Errorf("%s is %v, not %s", query, found, want)
		}
		return nil
	})
}
