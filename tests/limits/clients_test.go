package limits

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// endlessPoll is a fetch that waits for 24 days.
func endlessPoll(topic string) *kmsg.FetchRequest {
	fetch := harness.Fetch(topic, 0, 0)
	fetch.Version, fetch.MaxWaitMillis, fetch.MinBytes, fetch.MaxBytes = 12, math.MaxInt32, math.MaxInt32, math.MaxInt32
	return fetch
}

func TestClientsThatVanishWhileParkedLeaveNothing(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, smallAccount...)
	slow := b.bystander.Member("group", b.topic)
	slow.RebalanceMillis = math.MaxInt32
	slow.Settle() // and never joins again, so that everyone else waits for it
	join := slow.Twin().JoinRequest()
	join.Version, join.Protocols[0].Metadata = 3, make([]byte, megabyte)
	poll := endlessPoll(b.topic)
	poll.ForgottenTopics = make([]kmsg.FetchRequestForgottenTopic, 4000) // a megabyte, once decoded

	// The second request of each pair stays unread, in front of the goodbye.
	vanishes := []func(){
		b.flood(10, frameOf(join)), b.flood(10, frameOf(poll)), b.flood(200, bytes.Repeat(frameOf(endlessPoll(b.topic)), 2)),
	}
	b.awaitConnections("trouble", 220)
	b.requireServing()
	for _, vanish := range vanishes {
		vanish()
	}
	b.awaitConnections("trouble", 0)
	b.awaitRoomFor(63 * megabyte)
}

func TestParkedRequestsPayForWhatTheyDecodeTo(t *testing.T) {
	t.Parallel()
	b := startCapped(t, 768*megabyte, plentyFiles, smallAccount...)
	poll := endlessPoll(b.topic)
	poll.ForgottenTopics = make([]kmsg.FetchRequestForgottenTopic, 7000)
	for i := range poll.ForgottenTopics {
		poll.ForgottenTopics[i].UnknownTags.Set(1, nil)
	}
	b.flood(400, frameOf(poll)) // 14 MB on the wire, and a gigabyte in memory
	b.awaitClosedFor("does not fit")
	b.requireServing()
	b.awaitRoomFor(30 * megabyte)
}

func TestClientsThatNeverReadGiveWayToOthers(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, append(smallAccount, "socket.send.buffer.bytes=4096")...)
	member := b.bystander.Member("group", b.topic)
	join := member.JoinRequest()
	join.Protocols[0].Metadata = make([]byte, 1_000_000)
	joined := harness.Ask(member.Conn, 3, join)
	member.ID, member.Generation = joined.MemberID, joined.Generation
	harness.OK(t, harness.Ask(member.Conn, 5, member.SyncRequest(member)).ErrorCode)

	b.flood(700, frameOf(&kmsg.DescribeGroupsRequest{Groups: []string{"group"}})) // 30 bytes each, for a megabyte
	b.awaitClosedFor("does not fit")
	b.requireServing()
	b.awaitRoomFor(30 * megabyte)
	b.awaitClosedFor("it held memory for 5s")
}

func TestClientsThatSendSlowlyGiveWayToOthers(t *testing.T) {
	t.Parallel()
	b := startCapped(t, memoryCap, plentyFiles, smallAccount...)
	b.flood(10, slices.Concat(claim(8*megabyte), make([]byte, 3*megabyte)))
	b.awaitClosedFor("does not fit")
	b.requireServing()
	b.awaitRoomFor(30 * megabyte)
	b.awaitClosedFor("it held memory for 5s")
}
