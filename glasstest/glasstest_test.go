package glasstest_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/glasstest"
)

func connect(t *testing.T, kafka *glasstest.Cluster, options ...kgo.Opt) (context.Context, *kgo.Client) {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(kafka.Addresses()...), kgo.MetadataMinAge(10*time.Millisecond))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx, client
}

func send(t *testing.T, kafka *glasstest.Cluster, value string) {
	ctx, client := connect(t, kafka)
	require.NoError(t, client.ProduceSync(ctx, &kgo.Record{Topic: "orders", Value: []byte(value)}).FirstErr())
}

// receive reads as a group, and so needs a coordinator too.
func receive(t *testing.T, kafka *glasstest.Cluster, count int) (values []string) {
	ctx, client := connect(t, kafka, kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"), kgo.FetchMaxWait(50*time.Millisecond))
	for len(values) < count {
		fetches := client.PollFetches(ctx)
		require.NoError(t, fetches.Err())
		fetches.EachRecord(func(record *kgo.Record) { values = append(values, string(record.Value)) })
	}
	return values
}

func answers(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

func TestABrokerKeepsItsAddressAndItsRecordsOverARestart(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t)
	kafka.CreateTopic("orders", 1)
	send(t, kafka, "before")

	broker := kafka.Broker(1)
	broker.Stop()
	broker.Stop()
	assert.False(t, answers(broker.Address()))
	broker.Start()
	broker.Start()

	send(t, kafka, "after")
	assert.Equal(t, []string{"before", "after"}, receive(t, kafka, 2))
}

func TestAnotherBrokerLeadsOnceTheLeaderHasStopped(t *testing.T) {
	t.Parallel()
	kafka := glasstest.Start(t, glasstest.Brokers(3), glasstest.Setting("min.insync.replicas", "2"))
	assert.Len(t, strings.Split(kafka.BootstrapServers(), ","), 3)
	kafka.CreateTopic("orders", 1)
	partition := func() kadm.PartitionDetail {
		ctx, client := connect(t, kafka)
		topics, err := kadm.NewClient(client).ListTopics(ctx)
		require.NoError(t, err)
		return topics["orders"].Partitions[0]
	}
	first := partition()
	assert.Len(t, first.Replicas, 3)
	send(t, kafka, "before")

	kafka.Broker(first.Leader).Stop()
	assert.NotContains(t, []int32{first.Leader, -1}, partition().Leader)
	send(t, kafka, "after")
	kafka.Broker(first.Leader).Start()
	assert.Equal(t, []string{"before", "after"}, receive(t, kafka, 2))
}

func TestAClusterLeavesNothingBehindAndSaysNothing(t *testing.T) {
	var said bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&said, nil)))
	t.Setenv("KAFKA_NUM_PARTITIONS", "not for the brokers")
	goroutines, procs := runtime.NumGoroutine(), runtime.GOMAXPROCS(0)

	var addresses []string
	t.Run("user", func(t *testing.T) {
		kafka := glasstest.Start(t, glasstest.Brokers(2))
		kafka.CreateTopic("orders", 2)
		addresses = kafka.Addresses()
	})

	assert.False(t, slices.ContainsFunc(addresses, answers))
	assert.Empty(t, said.String())
	assert.Equal(t, procs, runtime.GOMAXPROCS(0))
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > goroutines; time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "%d goroutines are left", runtime.NumGoroutine()-goroutines)
	}
}

// doomed is a test that is expected to fail.
type doomed struct {
	testing.TB
	output   string
	failed   bool
	cleanups []func()
}

func (d *doomed) Cleanup(f func())                { d.cleanups = append(d.cleanups, f) }
func (d *doomed) Failed() bool                    { return d.failed }
func (d *doomed) Logf(format string, args ...any) { d.output += fmt.Sprintf(format+"\n", args...) }

func (d *doomed) Fatalf(format string, args ...any) {
	d.Logf(format, args...)
	d.failed = true
	runtime.Goexit()
}

func outputOf(t *testing.T, test func(testing.TB)) string {
	d := &doomed{TB: t}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		test(d)
	}()
	<-ended
	for _, cleanup := range slices.Backward(d.cleanups) {
		cleanup()
	}
	assert.True(t, d.failed)
	return d.output
}

func TestAMistakeFailsTheTestWithItsCause(t *testing.T) {
	for want, test := range map[string]func(testing.TB){
		"at least one broker":        func(t testing.TB) { glasstest.Start(t, glasstest.Brokers(0)) },
		"num.partitions":             func(t testing.TB) { glasstest.Start(t, glasstest.Setting("num.partitions", "many")) },
		"num.partitons":              func(t testing.TB) { glasstest.Start(t, glasstest.Setting("num.partitons", "3")) },
		"not by a broker inside":     func(t testing.TB) { glasstest.Start(t, glasstest.Setting("metrics.address", "127.0.0.1:0")) },
		"there is no broker 2":       func(t testing.TB) { glasstest.Start(t).Broker(2) },
		`topic "a b" was not create`: func(t testing.TB) { glasstest.Start(t).CreateTopic("a b", 1) },
		"node 1 has started":         func(t testing.TB) { glasstest.Start(t).Broker(0) }, // from the log
	} {
		assert.Contains(t, outputOf(t, test), want)
	}
}

// The manual's lines are typed in a new module, with only the checkout's path changed.
func TestTheManualsExampleRunsInAnotherModule(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(root, "docs", "en", "your-tests.md"))
	require.NoError(t, err)
	block := func(language string) []byte {
		found := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)
		require.NotNil(t, found, language)
		return found[1]
	}
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	// In place of go mod tidy, which fetches what no build needs, the module gets our requirements and sums.
	ours, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	requirements := ours[bytes.Index(ours, []byte("\nrequire")):]
	typed := bytes.ReplaceAll(block("text"), []byte("../glassbroker"), fmt.Appendf(nil, "%q", root))
	module := t.TempDir()
	for name, content := range map[string][]byte{
		"go.mod":       fmt.Appendf(nil, "module shop\n\n%s%s", typed, requirements),
		"go.sum":       sums,
		"shop_test.go": block("go"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(module, name), content, 0o644))
	}
	test := exec.CommandContext(t.Context(), "go", "test", "-trimpath", "-vet=off", "-count=1", "-v", ".")
	test.Dir, test.Env = module, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	output, err := test.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "--- PASS: TestOrders")
}

// sample is a test that ends when told to, so that stopping is not timed.
type sample struct {
	testing.TB
	cleanups []func()
}

func (s *sample) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func BenchmarkStart(b *testing.B) {
	for _, brokers := range []int{1, 3} {
		b.Run(fmt.Sprint("brokers=", brokers), func(b *testing.B) {
			for b.Loop() {
				s := &sample{TB: b}
				glasstest.Start(s, glasstest.Brokers(brokers))
				b.StopTimer()
				for _, cleanup := range slices.Backward(s.cleanups) {
					cleanup()
				}
				b.StartTimer()
			}
		})
	}
}
