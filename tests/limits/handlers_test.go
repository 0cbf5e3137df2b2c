package limits

import (
	"bytes"
	"log/slog"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker"
	"glassbroker/broker/apis"
	"glassbroker/broker/budget"
	"glassbroker/broker/config"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
	"glassbroker/tests/harness"
)

// A saved input cannot know the ids that a node will choose, so it has stand-ins.
var standIns = names{topic: "t", group: "g", member: "-" + strings.Repeat("m", 36), topicID: [16]byte([]byte("the id of topic!"))}

// An input may delete the topic or fence the broker, so nodes are replaced often.
const inputsForEachNode = 300

// FuzzHandlers passes any body to the real handler of any API. It calls them
// without the handler thread's recover, so a panic on any thread is a failure.
func FuzzHandlers(f *testing.F) {
	table := apis.Table()
	for row, api := range table {
		for version := api.Min; version <= api.Max; version++ {
			f.Add(uint8(row), uint8(version-api.Min), standIns.sample(api, version).AppendTo(nil))
		}
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	var node *target
	f.Cleanup(func() { node.close(f) })
	f.Fuzz(func(t *testing.T, row, version uint8, body []byte) {
		if node == nil || node.inputs == inputsForEachNode {
			node.close(t)
			node = startTarget(t)
		}
		node.inputs++
		api := table[int(row)%len(table)]
		header := wire.Header{Key: api.Key.Int16(), Version: api.Min + int16(version)%(api.Max-api.Min+1)}
		body = bytes.ReplaceAll(body, standIns.topicID[:], node.topicID[:])
		body = bytes.ReplaceAll(body, []byte(standIns.member), []byte(node.member))
		node.handle(t, api, header, node.keepAtHome(header, body))
	})
}

// target is a whole node in this process, with a topic and a group of one member.
type target struct {
	*broker.Node
	names
	folder string
	inputs int
}

func startTarget(t *testing.T) *target {
	folder, err := os.MkdirTemp("", "glass-fuzz-") //nolint:usetesting // it outlives this input's t
	require.NoError(t, err)
	cfg, _, err := config.Load("", nil, []string{
		"log.dirs=" + folder, "listeners=PLAINTEXT://127.0.0.1:0", "controlled.shutdown.enable=false",
		"offsets.topic.num.partitions=1", "group.initial.rebalance.delay.ms=0",
	})
	require.NoError(t, err)
	node, err := broker.Start(harness.Context(t), cfg)
	require.NoError(t, err)

	conn := harness.Dial(t, node.Listeners()[0].Address())
	created := conn.CreateTopics(harness.NewTopic(standIns.topic, 2, 1))[0]
	conn.Append(standIns.topic, "a", "b")
	member := conn.Member(standIns.group, standIns.topic)
	member.ClientID = ""
	member.Settle()
	require.Len(t, member.ID, len(standIns.member))
	return &target{Node: node, names: names{member: member.ID, topicID: created.TopicID}, folder: folder}
}

// keepAtHome gives a broker that registers this node's own address. The node
// would otherwise connect to whatever host the input happens to spell.
func (n *target) keepAtHome(header wire.Header, body []byte) []byte {
	if header.Key != kmsg.BrokerRegistration.Int16() {
		return body
	}
	request, err := wire.DecodeWithinLimits(header, body)
	if err != nil {
		return body
	}
	home, given := n.Listeners()[0], request.(*kmsg.BrokerRegistrationRequest).Listeners
	for i := range given {
		given[i].Host, given[i].Port = home.Host, uint16(home.Port)
	}
	return request.AppendTo(nil)
}

// handle checks that an answer, if one comes soon, is one that a client can read.
func (n *target) handle(t *testing.T, api apis.API, header wire.Header, body []byte) {
	outcomes := make(chan threads.Outcome, 1)
	request := &threads.Request{
		Session: new(security.Listener).Open(netip.IPv6Loopback()),
		Header:  header, Body: body, Listener: "PLAINTEXT", Client: netip.MustParseAddrPort("127.0.0.1:1"),
		Return: func(outcome threads.Outcome) { outcomes <- outcome },
		Budget: budget.NewPool(-1).Open(),
	}
	if api.Route == apis.Internal {
		request.Listener = n.Config().ControllerListeners[0]
	}
	n.Server(request.Listener).Handle(request)
	select {
	case outcome := <-outcomes:
		if outcome.Response != nil {
			requireReadable(t, header, outcome.Response)
		}
	case cause := <-n.Failed():
		t.Fatal("the node gave up: ", cause)
	case <-time.After(50 * time.Millisecond): // it is parked, and may stay so for days
		request.Abandon()
	}
}

func requireReadable(t *testing.T, header wire.Header, frame *wire.Frame) {
	defer frame.Release()
	var sent []byte
	for _, piece := range frame.Pieces {
		sent = append(sent, piece.Bytes...)
		if piece.Region != nil {
			sent = append(sent, make([]byte, piece.Region.Length)...)
		}
	}
	response := kmsg.ResponseForKey(header.Key)
	response.SetVersion(header.Version)
	body := sent[8:] // after the size and the correlation id
	if response.IsFlexible() && header.Key != kmsg.ApiVersions.Int16() {
		body = body[1:]
	}
	require.NoError(t, response.ReadFrom(body))
}

func (n *target) close(t testing.TB) {
	if n != nil {
		require.NoError(t, n.Close())
		require.NoError(t, os.RemoveAll(n.folder))
	}
}
