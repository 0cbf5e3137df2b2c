//go:build external

package process

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cluster"
	"glassbroker/internal/live"
	"glassbroker/internal/web"
	"glassbroker/tests/harness"
)

// watchedCluster has a topic of three partitions with ten records in each, and a live view.
type watchedCluster struct {
	*cluster.Cluster
	t   *testing.T
	url string
}

const watchedTopic = "orders"

func startWatched(t *testing.T) watchedCluster {
	harness.GlassOnly(t, "the live view looks inside this broker")
	c := harness.Start(t, cluster.Spec{Brokers: 3, Settings: map[string]string{"offsets.topic.num.partitions": "3"}})
	client := harness.Client(t, c.Addresses(), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	_, err := kadm.NewClient(client).CreateTopic(harness.Context(t), 3, 3, nil, watchedTopic)
	require.NoError(t, err)
	for i := range int32(30) {
		require.NoError(t, client.ProduceSync(harness.Context(t), &kgo.Record{Topic: watchedTopic, Partition: i % 3, Value: []byte("v")}).FirstErr())
	}

	listener, err := web.Listen("0")
	require.NoError(t, err)
	pids := func() map[int32]int { return map[int32]int{1: c.Node(1).PID(), 2: c.Node(2).PID(), 3: c.Node(3).PID()} }
	go live.Page{Watcher: &live.Watcher{Nodes: pids}, Files: os.DirFS(harness.Root())}.Serve(t.Context(), listener) //nolint:errcheck // it ends with the test
	w := watchedCluster{c, t, listener.URL()}
	harness.WaitFor(t, "nodes that are watched", 3, func() int {
		return len(slices.DeleteFunc(w.view().Nodes, func(n live.Node) bool { return n.Status != live.Up }))
	})
	return w
}

func (w watchedCluster) get(path string, answer any) {
	request, err := http.NewRequestWithContext(harness.Context(w.t), http.MethodGet, w.url+"api/"+path, nil)
	require.NoError(w.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	require.NoError(w.t, json.NewDecoder(response.Body).Decode(answer))
}

func (w watchedCluster) view() live.View {
	var answer struct{ View live.View }
	w.get("cluster", &answer)
	return answer.View
}

// commitSome gives a group a good commit in partition 0, none in 1, and one past the end of 2.
func (w watchedCluster) commitSome(group string) {
	var offsets kadm.Offsets
	offsets.AddOffset(watchedTopic, 0, 4, -1)
	offsets.AddOffset(watchedTopic, 2, 500, -1)
	admin := kadm.NewClient(harness.Client(w.t, w.Addresses()))
	harness.Wait(w.t, func() error { return admin.CommitAllOffsets(harness.Context(w.t), group, offsets) })
}

func (w watchedCluster) spawn(program string, arguments ...string) {
	process, err := cluster.StartProcess(exec.CommandContext(context.Background(), program, arguments...))
	require.NoError(w.t, err)
	w.t.Cleanup(process.Kill)
}

// stories returns those of the clients with one client.id.
func (w watchedCluster) stories(clientID string) (all []live.Story) {
	for _, client := range w.view().Clients {
		if strings.HasPrefix(client.Name, clientID) {
			var story live.Story
			w.get(fmt.Sprint("story?client=", client.ID), &story)
			all = append(all, story)
		}
	}
	return all
}

// awaitBeginnings wants one client for each group, and no other. The group "" is none.
func (w watchedCluster) awaitBeginnings(clientID string, want map[string]string) {
	harness.Wait(w.t, func() error {
		got := map[string]string{}
		var requests []string
		for _, story := range w.stories(clientID) {
			for _, r := range story.Requests {
				requests = append(requests, fmt.Sprintln(story.Client.Group, r.Time, r.Node, r.Port, r.API, r.Parts))
			}
			var began []string
			for _, b := range story.Beginnings {
				began = append(began, fmt.Sprint(b.Partition, " ", b.Offset, " ", b.Reason))
			}
			slices.Sort(began)
			if earlier, twice := got[story.Client.Group]; twice {
				began = append(began, "and another client with "+earlier)
			}
			got[story.Client.Group] = strings.Join(began, ", ")
		}
		if !assert.ObjectsAreEqual(want, got) {
			return fmt.Errorf("the beginnings are %q, after %s", got, requests)
		}
		return nil
	})
	for _, story := range w.stories(clientID) {
		var apis []string
		for _, request := range story.Requests {
			apis = append(apis, request.API)
		}
		order := `^ApiVersions .*Metadata .*(JoinGroup .*SyncGroup|ConsumerGroupHeartbeat) .*OffsetFetch .*ListOffsets .*Fetch`
		if story.Client.Group == "" {
			order = `^ApiVersions .*Metadata .*Fetch`
		}
		assert.Regexp(w.t, order, strings.Join(apis, " "), story.Client.Name)
	}
}

// awaitWrite wants a producer whose story has its record.
func (w watchedCluster) awaitWrite(clientID, want string) {
	harness.Wait(w.t, func() error {
		var got []string
		for _, story := range w.stories(clientID) {
			for _, request := range story.Requests {
				if request.API == "Produce" && story.Client.Produces && !story.Client.Consumes {
					got = append(got, request.Parts[0].Says.English)
				}
			}
		}
		if !slices.Equal(got, []string{want}) {
			return fmt.Errorf("its writes are %q", got)
		}
		return nil
	})
}

const (
	withNoCommit    = "orders-0 0 no-commit, orders-1 0 no-commit, orders-2 0 no-commit"
	withSomeCommits = "orders-0 4 commit, orders-1 10 no-commit, orders-2 10 out-of-range"
)

func TestTheLiveViewFollowsJavaClients(t *testing.T) {
	t.Parallel()
	w := startWatched(t)
	w.commitSome("some")
	w.commitSome("modern")
	consume := func(arguments ...string) {
		w.spawn(harness.KafkaTool(t, "console-consumer"), append(arguments, "--bootstrap-server", w.Addresses()[0], "--topic", watchedTopic)...)
	}
	consume("--group", "fresh", "--from-beginning")
	consume("--group", "some")
	consume("--group", "modern", "--command-property", "group.protocol=consumer")
	w.awaitBeginnings("console-consumer", map[string]string{"fresh": withNoCommit, "some": withSomeCommits, "modern": withSomeCommits})

	harness.Run(t, "v\n", harness.KafkaTool(t, "console-producer"), "--bootstrap-server", w.Addresses()[0], "--topic", watchedTopic)
	w.awaitWrite("console-producer", "1 record(s) written at offset 10")
}

func TestTheLiveViewFollowsLibrdkafkaClients(t *testing.T) {
	t.Parallel()
	w := startWatched(t)
	w.commitSome("some")
	w.spawn("kcat", "-b", w.Addresses()[0], "-X", "auto.offset.reset=earliest", "-G", "fresh", watchedTopic)
	w.spawn("kcat", "-b", w.Addresses()[0], "-G", "some", watchedTopic)
	want := map[string]string{"fresh": withNoCommit, "some": withSomeCommits}
	w.awaitBeginnings("rdkafka", want)

	w.spawn("kcat", "-C", "-b", w.Addresses()[0], "-t", watchedTopic, "-p", "1", "-o", "3")
	want[""] = "orders-1 3 chosen"
	w.awaitBeginnings("rdkafka", want)

	harness.Run(t, "v\n", "kcat", "-P", "-b", w.Addresses()[0], "-t", watchedTopic, "-p", "2")
	w.awaitWrite("rdkafka", "1 record(s) written at offset 10")
	assert.Len(t, w.stories("rdkafka"), 4)
}
