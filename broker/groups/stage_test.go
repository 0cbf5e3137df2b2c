package groups

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
)

const topic = "orders"

// stage stands in for all that surrounds a group: its clients, a clock that
// moves when told to, and a log whose followers can be held back.
type stage struct {
	t     require.TestingT
	print func(string)

	now     time.Time
	image   *metadata.Image
	machine *machine
	group   *group
	out     coordinator.Outbox
	clients map[string]*client
	ids     int
	waiting int // requests not answered yet

	saved    *offsets.Membership
	logEnd   int64
	holding  bool
	unsynced []coordinator.Write
}

// client is what a consumer remembers between requests.
type client struct {
	Identity
	generation int32
	owns       []int32
}

func newStage(t require.TestingT, print func(string)) *stage {
	s := &stage{t: t, print: print, now: time.UnixMilli(1_000_000), clients: map[string]*client{}, image: newImage()}
	shared := &common{image: func() *metadata.Image { return s.image }, config: &config.Broker{
		GroupInitialRebalanceDelay: 3 * time.Second, GroupMaxSize: 4,
		OffsetsRetention: 7 * 24 * time.Hour, OffsetMetadataMaxBytes: 10,
	}}
	s.machine = shared.newMachine(coordinator.Leadership{}, &s.out)
	s.group = s.machine.create(s.now, "g")
	return s
}

func newImage() *metadata.Image {
	return &metadata.Image{Topics: map[string]*metadata.Topic{
		topic: {Name: topic, ID: metadata.NewUUID(), Partitions: make([]metadata.Partition, 4)},
	}}
}

// do plays one command. A client's is "NAME VERB key=value...".
func (s *stage) do(command string) {
	words := strings.Fields(command)
	options := map[string]string{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		options[key] = value
	}
	switch words[0] {
	case "wait":
		s.wait(s.duration(words[1]))
	case "describe":
		d := s.group.describe()
		s.print(fmt.Sprintf("%s, generation %d, members %v", d.State, s.group.generation, ids(s.group.members)))
	case "fetch":
		commits := s.machine.offsets.Visible("g")
		var found []string
		for _, partition := range commits.Partitions() {
			found = append(found, fmt.Sprintf("%s=%d", partition, commits[partition].Offset))
		}
		s.print(fmt.Sprintf("commits %v", found))
	case "followers":
		s.holding = words[1] != "catch-up"
		if words[1] == "time-out" {
			s.finishWrites(kerr.CoordinatorNotAvailable)
		}
	case "failover":
		s.machine.drop(s.now, s.group)
		s.finishWrites(kerr.NotCoordinator)
		s.group = s.machine.create(s.now, "g")
		if s.saved != nil {
			s.group.restore(s.now, s.saved)
		}
	case "expire":
		s.machine.expire(s.now)
	case "recreate-topic":
		s.image = newImage()
		s.machine.forgetDeletedTopics(s.now)
	default:
		s.request(words[0], words[1], options)
	}
	s.drain()
}

func (s *stage) request(name, verb string, options map[string]string) {
	c := s.clients[name]
	if c == nil {
		c = &client{generation: -1}
		s.clients[name] = c
	}
	s.waiting++
	answered := false
	answer := func(err error, detail string) {
		require.False(s.t, answered, "a request was answered twice")
		answered = true
		s.waiting--
		if refusal, ok := errors.AsType[*kerr.Error](err); ok {
			detail = refusal.Message
		}
		s.print(fmt.Sprintf("%s <- %s: %s", name, verb, detail))
	}
	var err error
	switch verb {
	case "join":
		err = s.join(name, c, options, answer)
	case "sync":
		err = s.sync(c, options, answer)
	case "heartbeat":
		answer(s.group.heartbeat(s.now, c.Identity, c.generation), "ok")
	case "leave":
		who := c.Identity
		if instance, ok := options["instance"]; ok {
			who = Identity{InstanceID: &instance}
		}
		if err = s.group.leave(s.now, who, "closing"); err == nil {
			s.out.ReplyWhenStored(func(err error) { answer(err, "ok") })
		}
	case "commit":
		err = s.commit(c, options, answer)
	case "delete-offsets":
		err = s.machine.deleteOffsets("g", []metadata.TopicPartition{s.partition(options["partition"])}, withOutcome(answer))
	case "delete":
		err = s.machine.delete(s.now, "g", func(err error) { answer(err, "ok") })
	default:
		require.Fail(s.t, "unknown verb", verb)
	}
	if err != nil {
		answer(err, "")
	}
}

func (s *stage) join(name string, c *client, options map[string]string, answer func(error, string)) error {
	if instance, ok := options["instance"]; ok {
		c.InstanceID = &instance
	}
	if c.ID == "" {
		s.ids++
	}
	subscription := kmsg.ConsumerMemberMetadata{Version: 1, Topics: []string{topic}}
	assignors := cmp.Or(options["assignors"], "range")
	if assignors == "cooperative-sticky" {
		subscription.OwnedPartitions = []kmsg.ConsumerMemberMetadataOwnedPartition{{Topic: topic, Partitions: c.owns}}
	}
	request := JoinRequest{
		Identity: c.Identity, ClientID: name, ClientHost: "/127.0.0.1", ProtocolType: cmp.Or(options["type"], consumerProtocol),
		SessionTimeout: s.duration(cmp.Or(options["session"], "45s")), RebalanceTimeout: s.duration(cmp.Or(options["max-poll"], "5m")),
		KnowsMemberIDRequired: options["version"] == "4", KnowsSkipAssignment: options["version"] != "5",
		Reason: strings.ReplaceAll(options["reason"], "-", " "), freshID: fmt.Sprintf("%s-%d", name, s.ids),
	}
	for assignor := range strings.SplitSeq(assignors, ",") {
		request.Protocols = append(request.Protocols, Protocol{assignor, subscription.AppendTo(nil)})
	}
	return s.group.join(s.now, request, func(result JoinResult, err error) {
		if err == nil || errors.Is(err, kerr.MemberIDRequired) {
			c.ID, c.generation = result.MemberID, result.Generation
		}
		detail := fmt.Sprintf("generation %d, leader %s, %s", result.Generation, result.Leader, result.Protocol)
		if len(result.Members) > 0 {
			detail += fmt.Sprintf(", with %d subscription(s)", len(result.Members))
		}
		if result.SkipAssignment {
			detail += ", skip the assignment"
		}
		answer(err, detail)
	})
}

func (s *stage) sync(c *client, options map[string]string, answer func(error, string)) error {
	request := SyncRequest{Identity: c.Identity, Generation: c.generation, Assignments: map[string][]byte{}}
	for name, list := range options {
		if owner := s.clients[name]; owner != nil {
			assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: topic}}}
			for number := range strings.SplitSeq(list, ",") {
				assignment.Topics[0].Partitions = append(assignment.Topics[0].Partitions, s.partition(number).Partition)
			}
			request.Assignments[owner.ID] = assignment.AppendTo(nil)
		}
	}
	return s.group.sync(s.now, request, func(result SyncResult, err error) {
		c.owns = nil
		if len(result.Assignment) > 0 {
			var assignment kmsg.ConsumerMemberAssignment
			require.NoError(s.t, assignment.ReadFrom(result.Assignment))
			c.owns = assignment.Topics[0].Partitions
		}
		answer(err, fmt.Sprint("partitions ", c.owns))
	})
}

func (s *stage) commit(c *client, options map[string]string, answer func(error, string)) error {
	offset, err := strconv.ParseInt(options["offset"], 10, 64)
	require.NoError(s.t, err)
	return s.machine.commit(s.now, c.Identity, c.generation, offsets.CommitRequest{
		Group: "g", Retention: s.duration(cmp.Or(options["retention"], "-1ms")),
		Offsets: []offsets.Offset{{Partition: s.partition(options["partition"]), Offset: offset, Metadata: options["metadata"]}},
	}, withOutcome(answer))
}

func withOutcome(answer func(error, string)) func(offsets.PartitionErrors, error) {
	return func(outcome offsets.PartitionErrors, err error) {
		for _, failure := range outcome {
			err = cmp.Or(err, failure)
		}
		answer(err, "ok")
	}
}

// wait moves the clock as a machine's timer would: from one deadline to the next.
func (s *stage) wait(duration time.Duration) {
	end := s.now.Add(duration)
	for next := s.group.nextTick(); due(next, end); next = s.group.nextTick() {
		s.now = next
		s.group.tick(s.now)
		require.False(s.t, due(s.group.nextTick(), s.now) && s.group.nextTick().Equal(next) && len(s.out.Events)+len(s.out.Replies) == 0,
			"a tick did nothing and is due again, so the timer would spin")
		s.drain()
	}
	s.now = end
}

func (s *stage) drain() {
	for len(s.out.Events)+len(s.out.Writes)+len(s.out.Replies) > 0 || !s.holding && len(s.unsynced) > 0 {
		out := s.out
		s.out = coordinator.Outbox{}
		for _, event := range out.Events {
			s.print(event.Kind + ": " + event.String())
		}
		for _, w := range out.Writes {
			s.append(w)
		}
		for _, reply := range out.Replies {
			reply()
		}
		if !s.holding {
			s.finishWrites(nil)
		}
	}
	if !s.holding {
		s.machine.offsets.Advance(s.logEnd)
	}
}

func (s *stage) append(w coordinator.Write) {
	for _, written := range w.Records {
		record, err := offsets.Decode(written.Key, written.Value)
		require.NoError(s.t, err)
		switch {
		case record.Membership != nil:
			s.saved = record.Membership
			s.print(fmt.Sprintf("log: generation %d with %d member(s)", s.saved.Generation, len(s.saved.Members)))
		case record.Commit != nil:
			s.print(fmt.Sprintf("log: %s=%d", record.Partition, record.Commit.Offset))
		case record.Kind == offsets.CommitKind:
			s.print(fmt.Sprintf("log: tombstone for %s", record.Partition))
		default:
			s.saved = nil
			s.print("log: tombstone for the group")
		}
	}
	s.logEnd += int64(len(w.Records))
	if w.Appended != nil {
		w.Appended(s.logEnd)
	}
	s.unsynced = append(s.unsynced, w)
}

func (s *stage) finishWrites(err error) {
	for _, w := range s.unsynced {
		w.Then(s.now, err)
	}
	s.unsynced = nil
}

func (s *stage) duration(text string) time.Duration {
	duration, err := time.ParseDuration(text)
	require.NoError(s.t, err)
	return duration
}

func (s *stage) partition(number string) metadata.TopicPartition {
	index, err := strconv.ParseInt(number, 10, 32)
	require.NoError(s.t, err)
	return metadata.TopicPartition{Topic: topic, Partition: int32(index)}
}
