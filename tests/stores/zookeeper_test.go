//go:build external

package stores

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
	"glassbroker/broker/zookeeper"
	"glassbroker/internal/proxy"
	"glassbroker/tests/harness"
)

func TestTheContractOnZooKeeper(t *testing.T) {
	contract(t, func(t *testing.T) backend { return newEnsemble(t) })
}

// ensemble is a chroot, with a link to it from each node.
type ensemble struct {
	t       *testing.T
	address string
	root    string
	session time.Duration
	links   [3]*proxy.Proxy
	shell   *zk.Conn // past the links
	// If set, these see node 0's transactions and their answers, and hang up on false.
	onTransaction, onAnswer atomic.Pointer[func() bool]
}

func newEnsemble(t *testing.T) *ensemble {
	address, chroot, _ := strings.Cut(harness.ZooKeeper(t), "/")
	e := &ensemble{t: t, address: address, root: "/nested/" + chroot, session: 2 * time.Second}
	for id := range e.links {
		e.links[id] = harness.Proxy(t, func(conn net.Conn) {
			const multi = 14
			var pending atomic.Int64
			pending.Store(-1)
			allow := func(hook *func() bool) bool { return id != 0 || hook == nil || (*hook)() }
			requests := proxy.Frames(func(frame []byte) bool {
				if binary.BigEndian.Uint32(frame[4:]) != multi {
					return true
				}
				pending.Store(int64(binary.BigEndian.Uint32(frame)))
				return allow(e.onTransaction.Load())
			})
			responses := proxy.Frames(func(frame []byte) bool {
				return int64(binary.BigEndian.Uint32(frame)) != pending.Load() || allow(e.onAnswer.Load())
			})
			proxy.Relay(conn, address, requests, responses)
		})
	}
	var err error
	e.shell, _, err = zk.Connect([]string{address}, time.Minute, zk.WithLogInfo(false))
	require.NoError(t, err)
	t.Cleanup(e.shell.Close)
	return e
}

func (e *ensemble) config(id int) *config.Broker {
	return &config.Broker{
		NodeID: int32(id), InterBrokerListener: "INSIDE", ZooKeeperConnect: e.links[id].Address + e.root,
		ZooKeeperSessionTimeout: e.session, ZooKeeperConnectTimeout: harness.Patience,
	}
}

func (e *ensemble) open(id int) metadata.Store { return e.connect(e.config(id)) }
func (e *ensemble) isolate(id int, cut bool)   { e.links[id].SetCut(cut) }

func (e *ensemble) connect(cfg *config.Broker) *zookeeper.Store {
	store, err := zookeeper.Open(e.t.Context(), cfg)
	require.NoError(e.t, err)
	e.t.Cleanup(func() { _ = store.Close() })
	return store
}

// lead makes a node the controller, with a session that no slow machine will end.
func (e *ensemble) lead(id int) (*zookeeper.Store, metadata.Term) {
	cfg := e.config(id)
	cfg.ZooKeeperSessionTimeout = harness.Patience
	store := e.connect(cfg)
	term, err := store.Lead(harness.Context(e.t))
	require.NoError(e.t, err)
	return store, term
}

func (e *ensemble) get(path string) string {
	data, _, err := e.shell.Get(e.root + path)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func (e *ensemble) depose() { require.NoError(e.t, e.shell.Delete(e.root+"/controller", -1)) }

// expectEvent returns what waits for an event that is yet to come.
func expectEvent(t *testing.T, kind string) (await func()) {
	next := harness.NextEvents(t, said)
	return func() { next.Await(kind) }
}

func broker(id, port int32) metadata.Broker {
	return metadata.Broker{ID: id, Incarnation: metadata.NewUUID(), Endpoints: []metadata.Endpoint{
		{Listener: "OUTSIDE", Host: "localhost", Port: port}, {Listener: "INSIDE", Host: "::1", Port: port + 1},
	}}
}

func TestTheZnodesAreKafkas(t *testing.T) {
	e := newEnsemble(t)
	store, term := e.lead(1)
	require.NoError(t, store.Register(t.Context(), broker(1, 9092)))
	image, err := term.Commit(everyKindOfRecord())
	require.NoError(t, err)

	for path, want := range map[string]string{
		"/controller_epoch":                         `1`,
		"/cluster/id":                               `{"version":"1","id":"` + image.ClusterID + `"}`,
		"/latest_producer_id_block":                 `{"version":1,"broker":1,"block_start":"2000","block_end":"2999"}`,
		"/config/topics/orders":                     `{"version":1,"config":{"key":"0"}}`,
		"/config/brokers/<default>":                 `{"version":1,"config":{"key":"4"}}`,
		"/config/clients/a%2Fb%20c%2Bd%25":          `{"version":1,"config":{"key":"6"}}`,
		"/brokers/topics/orders/partitions/0/state": `{"controller_epoch":1,"leader":3,"version":1,"leader_epoch":0,"isr":[2,3]}`,
		"/brokers/topics/orders": `{"partitions":{"0":[3,2,1],"1":[3,2,1],"2":[4,1]},"topic_id":"` + image.Topics["orders"].ID.String() +
			`","adding_replicas":{"2":[4]},"removing_replicas":{"2":[1]},"version":3}`,
	} {
		assert.Equal(t, want, e.get(path), path)
	}
	assert.Regexp(t, `^{"version":2,"brokerid":1,"timestamp":"\d+","kraftControllerEpoch":-1}$`, e.get("/controller"))
	assert.Contains(t, e.get("/brokers/ids/1"), `"endpoints":["OUTSIDE://localhost:9092","INSIDE://[::1]:9093"],"jmx_port":-1,"port":9092,"host":"localhost","version":5`)
	harness.WaitFor(t, "the controller's address", "[::1]:9093", func() string {
		address, _ := store.ControllerAddress()
		return address
	})
}

// The controller dies before its first request, before its second, and so on.
func TestALargeChangeHappensWhollyOrNotAtAll(t *testing.T) {
	outcomes := map[bool]int{}
	for allowed, finished := int32(0), false; !finished; allowed++ {
		e := newEnsemble(t)
		store, term := e.lead(0)
		var sent atomic.Int32
		e.onTransaction.Store(new(func() bool {
			if sent.Add(1) > allowed {
				term.Close()
				return false
			}
			return true
		}))
		change := largeTopic()
		_, err := term.Commit(change)
		finished = err == nil
		e.depose()
		require.NoError(t, store.Close())

		_, successor := e.lead(1)
		happened := len(successor.Image().Topics) > 0
		if outcomes[happened]++; happened || finished {
			assertSame(t, metadata.Restore(0, change), successor.Image())
		}
		left, _, err := e.shell.Children(e.root + "/glassbroker/journal")
		require.NoError(t, err)
		assert.Empty(t, left)
	}
	assert.Greater(t, outcomes[false], 1, "some deaths come after the journal was begun and before its seal")
	assert.Greater(t, outcomes[true], 1, "and some after the seal")
}

func TestALostAnswerCostsNeitherTheChangeNorTheTerm(t *testing.T) {
	e := newEnsemble(t)
	_, term := e.lead(0)
	var answers atomic.Int32
	e.onAnswer.Store(new(func() bool { return answers.Add(1) > 1 }))
	explained := expectEvent(t, "zookeeper-disconnected")
	for _, name := range []string{"first", "second"} {
		_, err := term.Commit([]metadata.Record{topic(name)})
		require.NoError(t, err)
		assert.Contains(t, e.get("/brokers/topics/"+name), "topic_id")
	}
	assert.EqualValues(t, 3, answers.Load())
	explained()
}

// The write is held up on its way, as by a long pause, while another takes over.
func TestZooKeeperRefusesTheWriteOfADeposedController(t *testing.T) {
	e := newEnsemble(t)
	_, stale := e.lead(0)
	held, replaced := make(chan struct{}), make(chan struct{})
	e.onTransaction.Store(new(func() bool { close(held); <-replaced; return true }))
	refused := make(chan error)
	go func() {
		_, err := stale.Commit([]metadata.Record{topic("stale")})
		refused <- err
	}()
	<-held
	e.depose()
	e.lead(1)
	close(replaced)
	assert.ErrorContains(t, <-refused, "/controller is no longer this broker's")
	assert.Equal(t, zk.ErrNoNode.Error(), e.get("/brokers/topics/stale"))
}

func TestABrokerIsAliveWhileItsSessionIs(t *testing.T) {
	e := newEnsemble(t)
	_, term := e.lead(0)
	awaitSessions := func(want map[int32]metadata.UUID) {
		for ctx := harness.Context(t); ; {
			select {
			case got := <-term.Sessions():
				if assert.ObjectsAreEqual(want, got) {
					return
				}
			case <-ctx.Done():
				require.FailNow(t, "the sessions never came to be", "%v", want)
			}
		}
	}
	awaitSessions(map[int32]metadata.UUID{})
	first := broker(1, 9092)
	require.NoError(t, e.connect(e.config(1)).Register(t.Context(), first))
	awaitSessions(map[int32]metadata.UUID{1: first.Incarnation})

	explained := expectEvent(t, "zookeeper-session-expired")
	e.isolate(1, true)
	awaitSessions(map[int32]metadata.UUID{})
	e.isolate(1, false)
	awaitSessions(map[int32]metadata.UUID{1: first.Incarnation})
	explained()

	// The same id, through another link: first a second broker, then a restart after a crash.
	cfg := e.config(2)
	cfg.NodeID = 1
	other := e.connect(cfg)
	assert.ErrorContains(t, other.Register(t.Context(), broker(1, 9094)), "broker.id=1 is taken: the broker at OUTSIDE://localhost:9092")
	e.isolate(1, true)
	restarted := broker(1, 9092)
	require.NoError(t, other.Register(t.Context(), restarted))
	awaitSessions(map[int32]metadata.UUID{1: restarted.Incarnation})
}

func TestOpenWaitsForZooKeeperButNotForEver(t *testing.T) {
	e := newEnsemble(t)
	e.isolate(0, true)
	cfg := e.config(0)
	cfg.ZooKeeperConnectTimeout = 50 * time.Millisecond
	_, err := zookeeper.Open(t.Context(), cfg)
	assert.ErrorContains(t, err, "start ZooKeeper before the brokers")

	explained := expectEvent(t, "zookeeper-not-serving")
	opened := make(chan error)
	go func() {
		store, err := zookeeper.Open(context.WithoutCancel(t.Context()), e.config(0))
		if err == nil {
			err = store.Close()
		}
		opened <- err
	}()
	explained()
	e.isolate(0, false)
	assert.NoError(t, <-opened)
}

func TestAFrozenServerIsPassedOver(t *testing.T) {
	e := newEnsemble(t)
	frozen := harness.Proxy(t, func(net.Conn) {})
	cfg := e.config(0)
	cfg.ZooKeeperConnect = fmt.Sprint(strings.Repeat(frozen.Address+",", 3), cfg.ZooKeeperConnect)
	cfg.ZooKeeperSessionTimeout = 4 * time.Second
	assert.NoError(t, e.connect(cfg).Register(t.Context(), broker(0, 9092)))
}

func TestZnodesOfOthersAreRefusedWithTheCause(t *testing.T) {
	e := newEnsemble(t)
	store, term := e.lead(0)
	_, err := term.Commit([]metadata.Record{topic("t"), partition("t", 0, 0)})
	require.NoError(t, err)
	term.Close()
	_, err = e.shell.Set(e.root+"/brokers/topics/t/partitions/0/state", []byte("oops"), -1)
	require.NoError(t, err)
	_, err = store.Lead(t.Context())
	assert.ErrorContains(t, err, `"/brokers/topics/t/partitions/0/state" is missing or damaged`)

	_, err = e.shell.Set(e.root+"/glassbroker", fmt.Appendf(nil, `{"format":%d}`, metadata.FormatVersion+1), -1)
	require.NoError(t, err)
	_, err = zookeeper.Open(t.Context(), e.config(1))
	assert.ErrorContains(t, err, fmt.Sprint("reads only formats 1 to ", metadata.FormatVersion))

	for _, path := range []string{"/kafka", "/kafka/controller_epoch"} {
		_, err = e.shell.Create(e.root+path, []byte("1"), 0, zk.WorldACL(zk.PermAll))
		require.NoError(t, err)
	}
	e.root += "/kafka"
	_, err = zookeeper.Open(t.Context(), e.config(1))
	assert.ErrorContains(t, err, "holds a cluster of Apache Kafka")
}

func TestAStoppingControllerDoesNotWaitForZooKeeper(t *testing.T) {
	e := newEnsemble(t)
	e.session = 10 * time.Minute
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	term, err := e.open(0).Lead(ctx)
	require.NoError(t, err)
	e.onTransaction.Store(new(func() bool { stop(); return false }))
	_, err = term.Commit([]metadata.Record{topic("t")})
	assert.ErrorContains(t, err, "the term ended before ZooKeeper answered")
}
