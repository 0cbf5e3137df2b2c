package harness

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/cluster"
)

// quick shortens the waits that tests would spend most of their time in.
var quick = map[string]string{
	"broker.heartbeat.interval.ms":     "200",
	"group.initial.rebalance.delay.ms": "0",
	"group.min.session.timeout.ms":     "100",
	"offsets.topic.num.partitions":     "3",
	"log.cleaner.backoff.ms":           "100",
	"log.initial.task.delay.ms":        "0",
	"log.retention.check.interval.ms":  "200",
	"replica.fetch.backoff.ms":         "100",

	"transaction.state.log.num.partitions":                        "3",
	"transaction.abort.timed.out.transaction.cleanup.interval.ms": "100",
}

// Start starts a cluster for one test. The spec needs no folder and no program.
func Start(t testing.TB, spec cluster.Spec) *cluster.Cluster {
	t.Helper()
	c := New(t, spec)
	require.NoError(t, c.Start(Context(t)))
	return c
}

// New is Start for a test that starts the nodes itself.
func New(t testing.TB, spec cluster.Spec) *cluster.Cluster {
	t.Helper()
	c := layOut(t, spec)
	t.Cleanup(func() {
		c.Close()
		if t.Failed() {
			t.Log("the cluster is kept in", c.Spec.Dir)
		} else {
			_ = os.RemoveAll(c.Spec.Dir)
		}
	})
	return c
}

func layOut(t testing.TB, spec cluster.Spec) *cluster.Cluster {
	t.Helper()
	require.NotEmpty(t, scratch, "the package's TestMain must call harness.Main")
	switch {
	case spec.KafkaHome != "":
	case OnKafka():
		spec.KafkaHome = KafkaHome(t)
	case spec.Glass == "":
		spec.Glass = Glass(t)
	}
	settings := maps.Clone(quick)
	if spec.KafkaHome != "" { // Kafka has no transactions on fewer than three brokers without these
		settings["transaction.state.log.replication.factor"] = fmt.Sprint(min(3, max(1, spec.Brokers)))
		settings["transaction.state.log.min.isr"] = "1"
	}
	maps.Copy(settings, spec.Settings)
	spec.Settings = settings
	spec.Dir = filepath.Join(scratch, Name(t))
	c, err := cluster.New(spec)
	require.NoError(t, err)
	return c
}

// Broker returns the single node, with id 1, that a package's tests share. A test
// must not stop it or change its settings, and takes its names from Name.
func Broker(t testing.TB) *cluster.Node {
	t.Helper()
	return single.get(t, cluster.Spec{}).Brokers[0]
}

// Three returns the three brokers, on racks a, b and c and with a controller of
// their own, that a package's tests share on the same terms as Broker.
func Three(t testing.TB) *cluster.Cluster {
	t.Helper()
	return three.get(t, cluster.Spec{
		Brokers: 3, Controllers: 1, Racks: []string{"a", "b", "c"},
		Settings: map[string]string{
			"auto.leader.rebalance.enable": "false",
			"replica.selector.class":       "org.apache.kafka.common.replica.RackAwareReplicaSelector",
		},
	})
}

var single, three shared

type shared struct {
	once    sync.Once
	cluster *cluster.Cluster
}

func (s *shared) get(t testing.TB, spec cluster.Spec) *cluster.Cluster {
	t.Helper()
	s.once.Do(func() {
		c := layOut(t, spec)
		onExit(c.Close)
		require.NoError(t, c.Start(Context(t)))
		s.cluster = c
	})
	require.NotNil(t, s.cluster, "the shared cluster did not start")
	return s.cluster
}

var (
	names   atomic.Int64
	illegal = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// Name returns a new name for a topic or a group, which tells whose it is.
func Name(t testing.TB) string {
	return fmt.Sprintf("%.100s-%d", illegal.ReplaceAllString(t.Name(), "-"), names.Add(1))
}
