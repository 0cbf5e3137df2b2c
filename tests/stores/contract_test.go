// Package stores holds what must be true of any metadata.Store, and tries it on
// Raft and on ZooKeeper.
package stores

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/tests/harness"
)

var said = events.NewHandler(io.Discard)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(said))
	harness.Main(m)
}

// backend is three nodes, numbered from 0, that share one kind of store.
type backend interface {
	open(id int) metadata.Store
	// isolate cuts a node off from everything, or lets it back.
	isolate(id int, cut bool)
}

// contract is what the controller relies on.
func contract(t *testing.T, newBackend func(*testing.T) backend) {
	t.Run("every kind of record survives a restart of all nodes", func(t *testing.T) {
		g := newGroup(t, newBackend(t))
		g.commit(everyKindOfRecord()...)
		g.commit(partition("orders", 1, 7), metadata.Record{RemoveTopic: &metadata.TopicRecord{Name: "gone", ID: metadata.UUID{2}}})
		want := g.commit(metadata.Record{Config: &metadata.ConfigRecord{Resource: metadata.Resource{Kind: metadata.BrokerResource, Name: "1"}}})
		epoch := g.term.Epoch()
		g.stop(0, 1, 2)
		g.start(0, 1, 2)

		got := g.lead().Image()
		assertSame(t, want, got)
		assert.Equal(t, []string{"orders"}, got.TopicNames())
		assert.GreaterOrEqual(t, got.Version, want.Version)
		assert.Greater(t, g.term.Epoch(), epoch)
	})

	t.Run("a successor has all that was committed, however large", func(t *testing.T) {
		g := newGroup(t, newBackend(t))
		want := g.commit(largeTopic()...)
		g.stop(g.leader)
		assertSame(t, want, g.lead().Image())
	})

	t.Run("a controller that was replaced unawares changes nothing", func(t *testing.T) {
		g := newGroup(t, newBackend(t))
		g.commit(topic("before"))
		deposed, stale := g.leader, g.term
		g.backend.isolate(deposed, true)
		g.term = nil
		want := g.commit(topic("after"))
		assert.Greater(t, g.term.Epoch(), stale.Epoch())

		g.backend.isolate(deposed, false)
		_, err := stale.Commit([]metadata.Record{topic("stale")})
		assert.Error(t, err)
		<-stale.Ended()
		stale.Close()
		g.stop(0, 1, 2)
		g.start(0, 1, 2)
		assertSame(t, want, g.lead().Image())
	})

	t.Run("every term has an epoch of its own, and fences the one before", func(t *testing.T) {
		g := newGroup(t, newBackend(t))
		first := g.lead()
		first.Close()
		g.term = nil
		g.campaign(g.leader)
		assert.Greater(t, g.lead().Epoch(), first.Epoch())
		_, err := first.Commit([]metadata.Record{topic("stale")})
		assert.Error(t, err)
		assert.Equal(t, []string{"fresh"}, g.commit(topic("fresh")).TopicNames())
	})

	t.Run("waiting to lead ends with its context", func(t *testing.T) {
		b := newBackend(t)
		store := b.open(0)
		defer store.Close()
		b.isolate(0, true)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := store.Lead(ctx)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

// group plays the three controllers: each waits to lead, and the test uses the winner.
type group struct {
	t       *testing.T
	backend backend
	stores  [3]metadata.Store
	elected [3]chan metadata.Term
	leader  int
	term    metadata.Term
}

func newGroup(t *testing.T, b backend) *group {
	g := &group{t: t, backend: b}
	t.Cleanup(func() { g.stop(0, 1, 2) })
	g.start(0, 1, 2)
	return g
}

func (g *group) start(ids ...int) {
	for _, id := range ids {
		g.stores[id] = g.backend.open(id)
		g.campaign(id)
	}
}

func (g *group) campaign(id int) {
	store, elected := g.stores[id], make(chan metadata.Term, 1)
	g.elected[id] = elected
	go func() {
		if term, err := store.Lead(g.t.Context()); err == nil {
			elected <- term
		}
	}()
}

func (g *group) stop(ids ...int) {
	for _, id := range ids {
		if g.stores[id] != nil {
			require.NoError(g.t, g.stores[id].Close())
		}
		g.stores[id], g.elected[id] = nil, nil
		if id == g.leader {
			g.term = nil
		}
	}
}

func (g *group) lead() metadata.Term {
	if g.term == nil {
		select {
		case g.term = <-g.elected[0]:
			g.leader = 0
		case g.term = <-g.elected[1]:
			g.leader = 1
		case g.term = <-g.elected[2]:
			g.leader = 2
		case <-harness.Context(g.t).Done():
			require.FailNow(g.t, "nobody was elected")
		}
	}
	return g.term
}

// commit goes on to the next term if a slow machine ends this one, as a controller would.
func (g *group) commit(records ...metadata.Record) (image *metadata.Image) {
	harness.Wait(g.t, func() (err error) {
		if image, err = g.lead().Commit(records); err != nil {
			g.term.Close()
			g.term = nil
			g.campaign(g.leader)
		}
		return err
	})
	return image
}

func assertSame(t *testing.T, want, got *metadata.Image) {
	t.Helper()
	assert.Equal(t, metadata.Restore(0, want.Records()), metadata.Restore(0, got.Records()))
}

func topic(name string) metadata.Record {
	return metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: metadata.NewUUID()}}
}

func partition(topic string, index, epoch int32) metadata.Record {
	return metadata.Record{Partition: &metadata.PartitionRecord{Topic: topic, Index: index, State: metadata.Partition{
		Replicas: []int32{3, 2, 1}, ISR: []int32{2, 3}, Leader: 3, LeaderEpoch: epoch / 2, PartitionEpoch: epoch,
	}}}
}

// largeTopic takes more than ZooKeeper's 1 MiB, since every path has the name in it.
func largeTopic() []metadata.Record {
	name := strings.Repeat("x", 249)
	records := []metadata.Record{topic(name)}
	for index := range int32(2000) {
		records = append(records, partition(name, index, index))
	}
	return records
}

func everyKindOfRecord() []metadata.Record {
	offline := partition("orders", 2, 9)
	offline.Partition.State = metadata.Partition{
		Replicas: []int32{4, 1}, Adding: []int32{4}, Removing: []int32{1}, ISR: []int32{}, Leader: metadata.NoLeader, PartitionEpoch: 9,
	}
	records := []metadata.Record{
		{ClusterID: metadata.NewUUID().String()},
		{NextProducerID: 3000},
		{Broker: &metadata.Broker{
			ID: 1, Epoch: 1 << 40, Incarnation: metadata.NewUUID(), Directory: metadata.NewUUID(), Rack: "서울", Fenced: true,
			Endpoints: []metadata.Endpoint{{Listener: "PLAINTEXT", Host: "::1", Port: 9092}},
		}},
		topic("orders"), partition("orders", 0, 0), partition("orders", 1, 0), offline,
		{Topic: &metadata.TopicRecord{Name: "gone", ID: metadata.UUID{2}}}, partition("gone", 0, 0),
	}
	resources := []metadata.Resource{
		{Kind: metadata.TopicResource, Name: "orders"}, {Kind: metadata.TopicResource, Name: "gone"}, {Kind: metadata.GroupResource, Name: "a/그룹"},
		{Kind: metadata.BrokerResource, Name: "1"}, {Kind: metadata.BrokerResource, Default: true}, {Kind: metadata.ClientResource, Default: true},
	}
	for _, client := range []string{"a/b c+d%", "<default>", "", "..", "주문\n"} {
		resources = append(resources, metadata.Resource{Kind: metadata.ClientResource, Name: client})
		if client == "" {
			continue
		}
		resources = append(resources, metadata.Resource{Kind: metadata.UserResource, Name: client},
			metadata.Resource{Kind: metadata.ClientResource, Name: client, User: client},
			metadata.Resource{Kind: metadata.ClientResource, Default: true, User: "only " + client},
			metadata.Resource{Kind: metadata.ClientResource, Name: client, DefaultUser: true})
		acls := []metadata.ACL{{Principal: "User:" + client, Host: "*", Operation: kmsg.ACLOperationDescribeConfigs, Deny: true}}
		credentials := map[string]metadata.Credential{"SCRAM-SHA-256": {Iterations: 4096, Salt: []byte{0, 255}, StoredKey: []byte{1}}}
		records = append(records, metadata.Record{User: &metadata.UserRecord{Name: client, Credentials: credentials}})
		for _, prefixed := range []bool{false, true} {
			pattern := metadata.Pattern{Type: kmsg.ACLResourceTypeTransactionalId, Name: client, Prefixed: prefixed}
			records = append(records, metadata.Record{ACL: &metadata.ACLRecord{Pattern: pattern, ACLs: acls}})
		}
	}
	for i, resource := range resources {
		records = append(records, metadata.Record{Config: &metadata.ConfigRecord{Resource: resource, Settings: map[string]string{"key": fmt.Sprint(i)}}})
	}
	return records
}
