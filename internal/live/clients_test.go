package live

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/inspect"
)

// scene feeds the exchanges of clients that are all called rdkafka to one node.
type scene struct {
	connections
	now       time.Time
	connected []netip.AddrPort
}

func (s *scene) say(port uint16, e inspect.Exchange) {
	address := netip.AddrPortFrom(netip.IPv6Loopback(), port)
	if connected := with(s.connected, address); len(connected) > len(s.connected) {
		s.connected = connected
		s.say(port, inspect.Exchange{API: "ApiVersions"})
	}
	s.now = s.now.Add(10 * time.Millisecond)
	e.Client, e.ClientID, e.Began, e.Ended = address, "rdkafka", s.now, s.now
	s.take(&watched{id: 1, process: 100}, s.now, inspect.Traffic{Done: []inspect.Exchange{e}, Connected: s.connected})
}

func (s *scene) hangUpAndWait(pause time.Duration) {
	s.connected, s.now = nil, s.now.Add(pause)
	s.take(&watched{id: 1, process: 100}, s.now, inspect.Traffic{})
}

func (s *scene) ports() (all [][]uint16) {
	for _, k := range s.clients() {
		var ports []uint16
		for _, c := range k.connections {
			ports = append(ports, c.address.Port())
		}
		all = append(all, ports)
	}
	return all
}

func about(api string, part inspect.Part) inspect.Exchange {
	part.TopicPartition = orders
	return inspect.Exchange{API: api, Parts: []inspect.Part{part}}
}

func TestTwoMembersOfOneGroupKeepTheirOwnConnections(t *testing.T) {
	s := &scene{now: noon}
	for i, member := range []string{"a", "b"} {
		port := uint16(10 * (i + 1))
		s.say(port, inspect.Exchange{API: "FindCoordinator", Group: "billing"})
		s.say(port+1, inspect.Exchange{API: "JoinGroup", Group: "billing", Member: member})
	}
	assignment := about("SyncGroup", inspect.Part{})
	assignment.Assigned = true
	s.say(11, assignment)
	s.say(12, about("Fetch", inspect.Part{}))
	s.say(13, inspect.Exchange{API: "Heartbeat", Group: "billing", Member: "a"})
	assert.Equal(t, [][]uint16{{10, 11, 12, 13}, {20, 21}}, s.ports())
}

func TestGroupsThatStartTogetherAreToldApartByWhereTheyBegin(t *testing.T) {
	s := &scene{now: noon}
	for port, commit := range map[uint16]int64{10: 4, 20: -1, 30: 7} {
		name := fmt.Sprint(port)
		s.say(port, inspect.Exchange{API: "JoinGroup", Group: name, Member: name})
		s.say(port, about("OffsetFetch", inspect.Part{Offset: commit}))
	}
	s.say(21, about("ListOffsets", inspect.Part{Asked: earliest}))
	for range 2 {
		s.say(21, about("Fetch", inspect.Part{}))
		s.say(11, about("Fetch", inspect.Part{Offset: 4}))
		s.say(31, about("Fetch", inspect.Part{Offset: 7}))
	}
	assert.ElementsMatch(t, [][]uint16{{10, 11}, {20, 21}, {30, 31}}, s.ports())
}

func TestAFetchIsNotThatOfAClientThatLearnedItsCommitLater(t *testing.T) {
	s := &scene{now: noon}
	assignment := about("ConsumerGroupHeartbeat", inspect.Part{})
	assignment.Assigned = true
	for _, port := range []uint16{10, 20} {
		assignment.Group, assignment.Member = fmt.Sprint(port), fmt.Sprint(port)
		s.say(port, assignment)
	}
	for _, port := range []uint16{10, 20} {
		s.say(port, about("OffsetFetch", inspect.Part{Offset: 4}))
		s.say(port+1, about("Fetch", inspect.Part{Offset: 4}))
	}
	assert.Equal(t, [][]uint16{{10, 11}, {20, 21}}, s.ports())
}

func TestOneProducerAfterAnotherIsTwo(t *testing.T) {
	s := &scene{now: noon}
	for _, port := range []uint16{10, 20} {
		s.say(port, inspect.Exchange{API: "Metadata"})
		s.say(port+1, about("Produce", inspect.Part{}))
		s.hangUpAndWait(time.Second)
	}
	assert.Equal(t, [][]uint16{{10, 11}, {20, 21}}, s.ports())
}

func TestALongStoryKeepsItsBeginning(t *testing.T) {
	s := &scene{now: noon}
	s.say(10, about("OffsetFetch", inspect.Part{Offset: 5}))
	for offset := range int64(1000) {
		s.say(10, about("Fetch", inspect.Part{Offset: 5 + offset, Count: 70}))
	}
	for range 1000 {
		s.say(10, about("Fetch", inspect.Part{Offset: 1005}))
	}
	// An application may look at its commit while it reads.
	s.say(10, about("OffsetFetch", inspect.Part{Offset: 900}))
	s.say(10, about("Fetch", inspect.Part{Offset: 1005}))

	k := s.clients()[0]
	assert.Len(t, k.lines(), 5+keptRoutine.first+keptRoutine.latest)
	beginnings := k.beginnings(s.now)
	require.Len(t, beginnings, 1)
	assert.Equal(t, AtCommit, beginnings[0].Reason)
	assert.EqualValues(t, 5, beginnings[0].Offset)
}

func TestAClientThatWasNotSeenFromItsStartIsNotSaidToSeek(t *testing.T) {
	s := &scene{now: noon, connected: []netip.AddrPort{netip.AddrPortFrom(netip.IPv6Loopback(), 10)}}
	s.say(10, about("Fetch", inspect.Part{Offset: 7}))
	assert.Empty(t, s.clients()[0].beginnings(s.now))
}

func TestAClientThatIsFollowedIsNotForgotten(t *testing.T) {
	s := &scene{now: noon}
	for port := range uint16(mostConnections + 10) {
		s.say(port+1, inspect.Exchange{API: "Metadata"})
		s.all[0].followed = s.now
		s.hangUpAndWait(time.Second)
	}
	assert.Len(t, s.all, mostConnections)
	assert.EqualValues(t, 1, s.all[0].id)
}
