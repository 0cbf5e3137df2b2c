package recovery

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// layout says where a cluster keeps its metadata.
type layout func(t *testing.T, brokers int) cluster.Spec

func combined(_ *testing.T, brokers int) cluster.Spec { return cluster.Spec{Brokers: brokers} }

func separate(_ *testing.T, brokers int) cluster.Spec {
	return cluster.Spec{Brokers: brokers, Controllers: 1}
}

// scene is a cluster with one topic and one group, and what it has acknowledged.
type scene struct {
	*cluster.Cluster
	t *testing.T

	records   []string // by offset
	deleted   int      // how many of them were deleted on purpose
	committed int64
	seen      map[int32]int // how much of each node's output lies before forgetEvents
}

// newScene starts a cluster that has acknowledged 1,000 records and a commit.
func newScene(t *testing.T, spec cluster.Spec, topicSettings ...string) *scene {
	t.Helper()
	s := emptyScene(t, spec)
	s.fill(topicSettings...)
	return s
}

func emptyScene(t *testing.T, spec cluster.Spec) *scene {
	t.Helper()
	harness.GlassOnly(t, "Kafka does not compare logs before an election, and its messages are others")
	settings := map[string]string{
		"broker.session.timeout.ms":             "2000",
		"zookeeper.session.timeout.ms":          "2000",
		"zookeeper.connection.timeout.ms":       fmt.Sprint(harness.PatienceMillis), // or it would be as short as the session
		"controller.quorum.fetch.timeout.ms":    "1000",
		"controller.quorum.election.timeout.ms": "500",
		"auto.leader.rebalance.enable":          "false",
		"offsets.topic.num.partitions":          "1",
	}
	maps.Copy(settings, spec.Settings)
	spec.Settings = settings
	if spec.Glass == "" {
		spec.Glass = glass(t)
	}
	return &scene{Cluster: harness.Start(t, spec), t: t, seen: map[int32]int{}}
}

// each runs the tests side by side.
func each(t *testing.T, tests map[string]func(*testing.T)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// start starts some nodes together, and waits until each serves.
func (s *scene) start(ids ...int32) {
	s.t.Helper()
	s.launch(ids...)
	for _, id := range ids {
		node := s.Node(id)
		harness.Wait(s.t, func() error {
			require.True(s.t, node.Running(), "node %d has ended:\n%s", id, s.output(node))
			if node.Address == "" {
				_, err := ask(s, node.ControllerAddress, 0, &kmsg.ApiVersionsRequest{})
				return err
			}
			alive, err := s.aliveTo(node)
			if err == nil && !slices.Contains(alive, id) {
				return fmt.Errorf("broker %d is not among %v", id, alive)
			}
			return err
		})
	}
}

func (s *scene) launch(ids ...int32) {
	s.t.Helper()
	for _, id := range ids {
		require.NoError(s.t, s.Node(id).Launch(harness.Context(s.t)))
	}
}

func (s *scene) startTheRest() {
	s.t.Helper()
	require.NoError(s.t, s.Start(harness.Context(s.t)))
}

// refusal starts a node that must give up, and returns what it printed.
func (s *scene) refusal(id int32) string {
	s.t.Helper()
	node := s.Node(id)
	before := len(node.Output())
	s.launch(id)
	harness.WaitFor(s.t, fmt.Sprintf("whether node %d runs", id), false, node.Running)
	return node.Output()[before:]
}

// stop stops nodes cleanly, one after the other.
func (s *scene) stop(ids ...int32) {
	s.t.Helper()
	for _, id := range ids {
		require.NoError(s.t, s.Node(id).Stop(harness.Context(s.t)))
	}
}

// stopInTurn stops every broker, which leaves the last one as the last in sync.
func (s *scene) stopInTurn() {
	s.t.Helper()
	s.stop(s.brokerIDs()...)
}

// killAll freezes every node first, so that none sees another die.
func (s *scene) killAll() {
	s.t.Helper()
	for _, node := range s.Nodes() {
		require.NoError(s.t, node.Freeze(harness.Context(s.t)))
	}
	for _, node := range s.Nodes() {
		node.Kill()
	}
}

func (s *scene) brokerIDs() (ids []int32) {
	for _, broker := range s.Brokers {
		ids = append(ids, broker.ID)
	}
	return ids
}

func (s *scene) running() []*cluster.Node {
	return slices.DeleteFunc(slices.Clone(s.Brokers), func(broker *cluster.Node) bool { return !broker.Running() })
}

// awaitFencing waits until the brokers that the cluster takes for alive are those that run.
func (s *scene) awaitFencing() {
	s.t.Helper()
	harness.Wait(s.t, func() error {
		for _, asked := range s.running() {
			alive, err := s.aliveTo(asked)
			if err != nil {
				return err
			}
			for _, broker := range s.Brokers {
				if slices.Contains(alive, broker.ID) != broker.Running() {
					return fmt.Errorf("broker %d takes %v for alive", asked.ID, alive)
				}
			}
		}
		return nil
	})
}

// awaitVerdict waits until the controller has done what it will with the brokers
// that run: it has a leader, or has chosen to wait for somebody.
func (s *scene) awaitVerdict() {
	s.t.Helper()
	s.awaitFencing()
	harness.Wait(s.t, func() error {
		state, err := s.describe(s.running()[0], topic)
		if err != nil || len(state.ISR)+len(state.EligibleLeaderReplicas) > 0 || s.event("recovery-waiting", partition) != "" {
			return err
		}
		return fmt.Errorf("%s has no ISR and no ELR, and nobody says why", partition)
	})
}

// forgetEvents makes event and awaitEvent pass over all that was logged so far.
func (s *scene) forgetEvents() {
	for _, node := range s.Nodes() {
		s.seen[node.ID] = len(node.Output())
	}
}

func (s *scene) output(node *cluster.Node) string { return node.Output()[s.seen[node.ID]:] }

// event returns the latest line of some node that is of a kind and names a subject, or "".
func (s *scene) event(kind, subject string) string {
	for _, node := range s.Nodes() {
		for _, line := range slices.Backward(strings.Split(s.output(node), "\n")) {
			if strings.Contains(line, "] "+kind+": ") && strings.Contains(line, subject) {
				return line
			}
		}
	}
	return ""
}

func (s *scene) awaitEvent(kind, subject string) (line string) {
	s.t.Helper()
	harness.Wait(s.t, func() error {
		if line = s.event(kind, subject); line == "" {
			return fmt.Errorf("no node has logged %s for %q", kind, subject)
		}
		return nil
	})
	return line
}

// advised returns what the groups of a pattern match in a message. A test takes its
// paths and numbers from there, as a reader would, and fails if the advice changes.
func (s *scene) advised(message, pattern string) []string {
	s.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(message)
	require.NotNil(s.t, found, "the advice %q is not in:\n%s", pattern, message)
	return found[1:]
}
