package metrics

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, status int, page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, page)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func run(arguments ...string) (string, error) {
	var out strings.Builder
	command := Command()
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetOut(&out)
	command.SetArgs(append([]string{}, arguments...))
	err := command.Execute()
	return out.String(), err
}

// page is as the JMX exporter writes it.
const page = `a_bytesin_total 1.2E7
a_bytesin_total{topic="t",} 5.0
a_replicationbytesin_total 3.0
a_size{topic="t",partition="0",} 7.0
`

func TestNamesAndLabelsChooseSamples(t *testing.T) {
	node := serve(t, http.StatusOK, page)
	for words, want := range map[string]string{
		"BytesIn_total topic=":       "a_bytesin_total 12000000\n",
		"Size bytesin_total topic=t": "a_size{partition=\"0\", topic=\"t\"} 7\na_bytesin_total{topic=\"t\"} 5\n",
		"partition=0":                "a_size{partition=\"0\", topic=\"t\"} 7\n",
	} {
		got, err := run(append([]string{node}, strings.Fields(words)...)...)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := run(node, "ize")
	assert.EqualError(t, err, "no metric matches ize")
}

func TestANodeThatFailsDoesNotHideTheOthers(t *testing.T) {
	starting, other, node := serve(t, http.StatusServiceUnavailable, "not yet"), serve(t, http.StatusOK, "<html>"), serve(t, http.StatusOK, page)
	got, err := run(starting+","+other+","+node, "replicationbytesin_total")
	assert.Equal(t, node+"  a_replicationbytesin_total 3\n", got)
	require.ErrorContains(t, err, starting+` answers 503 Service Unavailable: "not yet"`)
	require.ErrorContains(t, err, other+" does not serve Prometheus's format")

	for _, wrong := range [][]string{nil, {"9404"}, {"http://" + node + "/metrics"}, {"127.0.0.1:"}} {
		_, err := run(wrong...)
		assert.ErrorContains(t, err, "such as 127.0.0.1:9404")
	}
}
