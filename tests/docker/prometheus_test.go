//go:build external

package docker

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestTheClustersPrometheusScrapesEveryNode(t *testing.T) {
	assert.NotContains(t, read(t, "cluster").Services, "prometheus", "it is pulled only when asked for")
	p := read(t, "cluster", "COMPOSE_PROFILES=monitoring")
	prometheus := p.Services["prometheus"]
	assert.Regexp(t, `^prom/prometheus:v\d+\.\d+\.\d+$`, prometheus.Image)
	require.Len(t, prometheus.Ports, 1)
	assert.Equal(t, "127.0.0.1", prometheus.Ports[0].HostIP)

	// What is mounted at /etc/prometheus, as the container sees it.
	folder := t.TempDir()
	for _, v := range prometheus.Volumes {
		if filepath.Dir(v.Target) == "/etc/prometheus" {
			require.NoError(t, os.Symlink(v.Source, filepath.Join(folder, filepath.Base(v.Target))))
		}
	}
	file := filepath.Join(folder, "prometheus.yml")
	assert.Regexp(t, `[1-9]\d* rules found`, harness.Run(t, "", "promtool", "check", "config", file))

	var endpoints []string
	for name, s := range p.Services {
		if s.isNode() {
			endpoints = append(endpoints, name+settings(t, s.variables()).MetricsAddress)
		}
	}
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.ElementsMatch(t, endpoints, regexp.MustCompile(`[\w-]+:\d+`).FindAllString(string(text), -1))
}
