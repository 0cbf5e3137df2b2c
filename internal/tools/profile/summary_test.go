package profile

import (
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/threads"
)

func sample(thread string, milliseconds int64, innermostFirst ...string) *profile.Sample {
	s := &profile.Sample{Value: []int64{1, milliseconds * 1e6}}
	if thread != "" {
		s.Label = map[string][]string{threads.Label: {thread}}
	}
	for _, name := range innermostFirst {
		s.Location = append(s.Location, &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: name}}}})
	}
	return s
}

func TestSiblingThreadsAreOneKind(t *testing.T) {
	for name, kind := range map[string]string{
		"data-plane-kafka-network-thread-1-NET2-PLAINTEXT-3": "data-plane-kafka-network-thread",
		"ReplicaFetcherThread-0-3":                           "ReplicaFetcherThread",
		"ExpirationReaper-1-Fetch":                           "ExpirationReaper",
		"quorum-controller-1-event-handler":                  "quorum-controller-1-event-handler",
	} {
		require.Equal(t, kind, kindOf(sample(name, 10)))
	}
}

func TestSamplesAreAddedUpByKindOfThreadAndBrokerFunction(t *testing.T) {
	var out strings.Builder
	printSummary(&out, &profile.Profile{DurationNanos: int64(2 * time.Second), Sample: []*profile.Sample{
		sample("data-plane-kafka-request-handler-0", 30, "syscall.write", "glassbroker/broker/logs.append", "glassbroker/broker/apis.produce"),
		sample("data-plane-kafka-request-handler-7", 20, "glassbroker/broker/logs.append"),
		sample("data-plane-kafka-request-handler-7", 10, "glassbroker/broker/logs.third"),
		sample("data-plane-kafka-request-handler-1", 30, "glassbroker/broker/threads.(*Purgatory[go.shape.[16]a/b.Key]).Check.Collect[a/b.Key].func1"),
		sample("", 10, "runtime.scanObject", "runtime.gcBgMarkWorker"),
	}}, 2)
	require.Equal(t, `100 ms of CPU in 2.0 s

data-plane-kafka-request-handler: 90 ms (90%)
     50 ms  logs.append
     30 ms  threads.(*Purgatory).Check.Collect.func1

Go runtime and libraries: 10 ms (10%)
     10 ms  runtime.gcBgMarkWorker
`, out.String())
}
