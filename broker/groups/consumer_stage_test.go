package groups

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/coordinator"
	"glassbroker/broker/groups/consumer"
	"glassbroker/broker/logs"
	"glassbroker/broker/metadata"
	"glassbroker/broker/offsets"
	"glassbroker/broker/records"
)

// mixedStage is stage for a group of either kind. Its clients remember what real ones do, and
// its failover replays the very bytes that were written.
type mixedStage struct {
	t     require.TestingT
	print func(string)
	// showLog prints each record as it is appended.
	showLog bool

	now     time.Time
	image   *metadata.Image
	shared  *common
	machine *machine
	out     coordinator.Outbox
	clients map[string]*reader
	topics  byte
	waiting int

	log        []records.Record
	replicated int
	followers  string // "catch-up", "stall", or "missing" when too few are in sync for an append
	unsynced   []coordinator.Write
}

// reader is a consumer process.
type reader struct {
	Identity
	classic bool
	epoch   int32
	busy    bool                // a request of its is waiting
	told    consumer.Partitions // its last assignment
	reading consumer.Partitions
	topics  []string
	regex   *string
	full    bool // its last heartbeat failed
}

func newMixedStage(t require.TestingT, print func(string)) *mixedStage {
	s := &mixedStage{
		t: t, print: print, now: time.UnixMilli(1_000_000), clients: map[string]*reader{}, image: &metadata.Image{}, followers: "catch-up",
	}
	s.shared = &common{image: func() *metadata.Image { return s.image }, newConsumerID: func(r JoinRequest) string { return r.ClientID }}
	s.configure()
	s.machine = s.shared.newMachine(coordinator.Leadership{}, &s.out)
	s.resize(topic, 4)
	return s
}

func (s *mixedStage) configure(settings ...string) {
	var err error
	s.shared.config, _, err = config.Load("", nil, slices.Concat([]string{"group.initial.rebalance.delay.ms=0"}, settings))
	require.NoError(s.t, err)
}

// resize creates a topic or adds partitions to it. With none, it deletes the topic.
func (s *mixedStage) resize(name string, partitions int) {
	var changes []metadata.Record
	switch old := s.image.Topics[name]; {
	case old == nil && partitions > 0:
		s.topics++
		changes = append(changes, metadata.Record{Topic: &metadata.TopicRecord{Name: name, ID: metadata.UUID{s.topics}}})
	case old != nil && partitions == 0:
		changes = append(changes, metadata.Record{RemoveTopic: &metadata.TopicRecord{Name: name, ID: old.ID}})
	}
	for index := range int32(partitions) {
		changes = append(changes, metadata.Record{Partition: &metadata.PartitionRecord{Topic: name, Index: index}})
	}
	s.image = s.image.Apply(changes)
}

func (s *mixedStage) do(command string) {
	words := strings.Fields(command)
	options := map[string]string{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		options[key] = value
	}
	switch words[0] {
	case "wait":
		duration, err := time.ParseDuration(words[1])
		require.NoError(s.t, err)
		s.wait(duration)
	case "settings":
		s.configure(words[1:]...)
	case "show-log":
		s.showLog = true
	case "topic":
		s.resize(words[1], s.number(options["partitions"]))
	case "describe":
		s.describe()
	case "followers":
		s.followers = words[1]
		if words[1] == "time-out" {
			s.followers = "stall"
			s.finishWrites(kerr.CoordinatorNotAvailable)
		}
	case "failover":
		s.failover(options["loses"] != "", options["compacted"] != "")
	case "expire":
		s.machine.expire(s.now)
	case "delete":
		if err := s.machine.delete(s.now, "g", func(err error) { s.print("deleted: " + outcome(err, "ok")) }); err != nil {
			s.print("deleted: " + outcome(err, ""))
		}
	default:
		s.request(words[0], words[1], options)
	}
	s.drain()
}

func outcome(err error, detail string) string {
	if refusal, ok := errors.AsType[*kerr.Error](err); ok {
		return refusal.Message
	}
	return detail
}

func (s *mixedStage) request(name, verb string, options map[string]string) {
	if s.clients[name] == nil || verb == "restarts" {
		s.clients[name] = &reader{topics: []string{topic}}
	}
	c := s.clients[name]
	if instance, ok := options["instance"]; ok {
		c.InstanceID = &instance
	}
	if names, ok := options["topics"]; ok {
		c.topics, c.full = append([]string{}, config.Split(names)...), true
	}
	if regex, ok := options["regex"]; ok {
		c.topics, c.regex, c.full = []string{}, &regex, true
	}
	if verb == "polls" || verb == "restarts" {
		c.reading = c.told
		return
	}
	s.waiting++
	c.busy = true
	answer := func(err error, detail string) {
		require.True(s.t, c.busy, "a request was answered twice")
		c.busy = false
		s.waiting--
		if errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.FencedMemberEpoch) || errors.Is(err, kerr.FencedInstanceID) ||
			errors.Is(err, kerr.IllegalGeneration) {
			if verb != "commit" {
				c.epoch, c.told, c.reading = 0, nil, nil
			}
		}
		s.print(fmt.Sprintf("%s <- %s: %s", name, verb, outcome(err, detail)))
	}
	var err error
	switch {
	case verb == "commit":
		err = s.commit(c, options, answer)
	case c.classic || verb == "join":
		c.classic = true
		err = s.classicRequest(name, verb, c, options, answer)
	default:
		err = s.heartbeat(name, verb, c, options, answer)
	}
	if err != nil {
		answer(err, "")
	}
}

func (s *mixedStage) heartbeat(name, verb string, c *reader, options map[string]string, answer func(error, string)) error {
	c.ID = name
	request := consumer.Request{MemberID: c.ID, Epoch: c.epoch, Owned: consumer.NewPartitions(), Changes: consumer.Changes{
		InstanceID: c.InstanceID, ClientID: name, ClientHost: "/127.0.0.1", MaySee: func(name string) bool { return name != options["hidden"] },
	}}
	maps.Copy(request.Owned, c.reading)
	if c.epoch == 0 || c.full {
		request.Topics, request.Regex, request.RebalanceTimeout = c.topics, c.regex, new(5*time.Minute)
	}
	if assignor, ok := options["assignor"]; ok {
		request.Assignor = &assignor
	}
	if epoch, ok := options["epoch"]; ok {
		request.Epoch = int32(s.number(epoch))
	}
	if verb == "leave" {
		request.Epoch = -1
		if c.InstanceID != nil {
			request.Epoch = -2
		}
		c.epoch, c.told, c.reading = 0, nil, nil
	}
	require.NoError(s.t, request.Check("g", s.shared.config))
	c.full = true
	return s.machine.consumerHeartbeat(s.now, "g", request, func(response consumer.Response, err error) {
		detail := fmt.Sprint("epoch ", response.Epoch)
		if response.Assignment != nil {
			detail += ", read " + s.names(response.Assignment)
		}
		if _, lost := options["lost"]; lost {
			detail += ", but the response is lost"
		} else if err == nil && verb != "leave" {
			c.epoch, c.full = response.Epoch, false
			if response.Assignment != nil {
				c.hear(response.Assignment)
			}
		}
		answer(err, detail)
	})
}

// hear starts to read what is new. What is taken away is read until the application next polls.
func (c *reader) hear(assignment consumer.Partitions) {
	c.told = assignment
	c.reading = maps.Clone(c.reading)
	if c.reading == nil {
		c.reading = consumer.NewPartitions()
	}
	maps.Copy(c.reading, assignment)
}

func (s *mixedStage) classicRequest(name, verb string, c *reader, options map[string]string, answer func(error, string)) error {
	if verb == "join" {
		return s.join(name, c, options, answer)
	}
	return s.machine.asMember(s.now, "g", func(g classicRules, now time.Time) error {
		switch verb {
		case "heartbeat":
			answer(g.heartbeat(now, c.Identity, c.epoch), "ok")
			return nil
		case "leave":
			c.told, c.reading = nil, nil
			if err := g.leave(now, c.Identity, "closing"); err != nil {
				return err
			}
			c.ID = ""
			g.whenStored(func(err error) { answer(err, "ok") })
			return nil
		}
		require.Equal(s.t, "sync", verb)
		return g.sync(now, SyncRequest{Identity: c.Identity, Generation: c.epoch, Assignments: s.assignments(options)},
			func(result SyncResult, err error) {
				var assignment kmsg.ConsumerMemberAssignment
				if err == nil {
					told := consumer.NewPartitions()
					if len(result.Assignment) > 0 {
						require.NoError(s.t, assignment.ReadFrom(result.Assignment))
					}
					for _, part := range assignment.Topics {
						told.Add(s.image.Topics[part.Topic].ID, part.Partitions)
					}
					c.hear(told)
				}
				answer(err, "read "+s.names(c.told))
			})
	})
}

func (s *mixedStage) assignments(options map[string]string) map[string][]byte {
	assignments := map[string][]byte{}
	for name, list := range options {
		assignment := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: topic}}}
		for _, number := range config.Split(list) {
			assignment.Topics[0].Partitions = append(assignment.Topics[0].Partitions, int32(s.number(number)))
		}
		assignments[name] = assignment.AppendTo(nil)
	}
	return assignments
}

func (s *mixedStage) join(name string, c *reader, options map[string]string, answer func(error, string)) error {
	subscription := kmsg.ConsumerMemberMetadata{Version: 1, Topics: []string{topic}}
	assignor := cmp.Or(options["assignor"], "range")
	if assignor == "range" {
		c.told, c.reading = nil, nil // an eager member gives up everything first
	}
	for _, part := range c.reading.ByTopic() {
		subscription.OwnedPartitions = append(subscription.OwnedPartitions,
			kmsg.ConsumerMemberMetadataOwnedPartition{Topic: topic, Partitions: part.Partitions})
	}
	request := JoinRequest{
		Identity: c.Identity, ClientID: name, ClientHost: "/127.0.0.1", ProtocolType: cmp.Or(options["type"], consumerProtocol),
		SessionTimeout: 45 * time.Second, RebalanceTimeout: 5 * time.Minute, freshID: name,
		Protocols: []Protocol{{assignor, subscription.AppendTo(nil)}},
	}
	respond := func(result JoinResult, err error) {
		if err == nil {
			c.ID, c.epoch = result.MemberID, result.Generation
		}
		answer(err, fmt.Sprintf("generation %d, leader %s", result.Generation, cmp.Or(result.Leader, "none")))
	}
	if s.machine.isConsumerGroup("g") {
		return s.machine.joinConsumerGroup(s.now, "g", request, respond)
	}
	g, err := s.machine.groupToJoin(s.now, "g", request.ID)
	if err != nil {
		return err
	}
	return g.join(s.now, request, respond)
}

func (s *mixedStage) commit(c *reader, options map[string]string, answer func(error, string)) error {
	who := Committer{Identity: c.Identity, Generation: c.epoch, KnowsEpochs: true}
	if epoch, ok := options["epoch"]; ok {
		who.Generation = int32(s.number(epoch))
	}
	request := offsets.CommitRequest{Group: "g", Retention: -1, Offsets: []offsets.Offset{{
		Partition: metadata.TopicPartition{Topic: topic, Partition: int32(s.number(options["partition"]))}, Offset: 1,
	}}}
	if s.machine.isConsumerGroup("g") {
		return s.machine.commitToConsumerGroup(s.now, who, request, withOutcome(answer))
	}
	return s.machine.commit(s.now, who.Identity, who.Generation, request, withOutcome(answer))
}

func (s *mixedStage) describe() {
	if g := s.machine.groups["g"]; g != nil {
		s.print(fmt.Sprintf("classic, %s, generation %d, members %v", g.state, g.generation, ids(g.members)))
		return
	}
	if !s.machine.isConsumerGroup("g") {
		s.print("no group")
		return
	}
	d := s.machine.consumerGroups["g"].Describe()
	s.print(fmt.Sprintf("%s, group epoch %d, assignment epoch %d", d.State, d.Epoch, d.AssignmentEpoch))
	for _, m := range d.Members {
		line := fmt.Sprintf("%s: epoch %d, target %s, assigned %s", m.ID, m.Epoch, s.names(m.Target), s.names(m.Assigned))
		if len(m.Revoking) > 0 {
			line += ", revoking " + s.names(m.Revoking)
		}
		s.print(line)
	}
}

func (s *mixedStage) names(set consumer.Partitions) string {
	var names []string
	for _, part := range set.ByTopic() {
		name := "gone"
		if found := s.image.TopicByID(part.TopicID); found != nil {
			name = found.Name
		}
		for _, index := range part.Partitions {
			names = append(names, fmt.Sprint(name, "-", index))
		}
	}
	return fmt.Sprint(names)
}

func (s *mixedStage) wait(duration time.Duration) {
	end := s.now.Add(duration)
	for next := s.machine.NextTick("g"); due(next, end); next = s.machine.NextTick("g") {
		s.now = next
		s.machine.Tick(s.now, "g")
		s.drain()
		require.False(s.t, due(s.machine.NextTick("g"), s.now), "a tick is due again, so the timer would spin")
	}
	s.now = end
}

// failover gives the log to a new machine, with or without what the followers lacked.
func (s *mixedStage) failover(loses, compacted bool) {
	s.machine.Unload(s.now)
	s.finishWrites(kerr.NotCoordinator)
	s.drain()
	if loses {
		s.log = s.log[:s.replicated]
	}
	if compacted {
		last := map[string]int{}
		for i, record := range s.log {
			last[string(record.Key)] = i
		}
		var kept []records.Record
		for i, record := range s.log {
			if last[string(record.Key)] == i && record.Value != nil {
				kept = append(kept, record)
			}
		}
		s.log = kept
	}
	s.replicated = len(s.log)
	s.machine = s.shared.newMachine(coordinator.Leadership{}, &s.out)
	header := records.NewBatch([]records.Record{{}}, s.now)
	for _, record := range s.log {
		require.NoError(s.t, s.machine.Replay(logs.Entry{Record: record, Header: header}))
	}
	s.machine.Loaded(s.now, 0)
}

func (s *mixedStage) drain() {
	for len(s.out.Events)+len(s.out.Writes)+len(s.out.Replies) > 0 || s.followers == "catch-up" && len(s.unsynced) > 0 {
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
		if s.followers == "catch-up" {
			s.replicated = len(s.log)
			s.finishWrites(nil)
			s.machine.Advance(int64(s.replicated))
		}
	}
}

// recordKinds has the ends of the names that Kafka gives them.
var recordKinds = map[offsets.Kind]string{
	offsets.CommitKind: "OffsetCommit", offsets.MembershipKind: "ClassicGroup", consumer.GroupKind: "GroupMetadata",
	consumer.MemberKind: "MemberMetadata", consumer.TargetEpochKind: "TargetMetadata", consumer.TargetKind: "Target",
	consumer.CurrentKind: "Current", consumer.RegexKind: "RegularExpression",
}

func (s *mixedStage) append(w coordinator.Write) {
	if s.followers == "missing" && len(w.Records) > 0 {
		w.Then(s.now, kerr.CoordinatorNotAvailable)
		return
	}
	var shown []string
	for _, record := range w.Records {
		key, _, _ := consumer.Decode(record.Key, nil)
		line := recordKinds[key.Kind]
		if consumer.Writes(key.Kind) && key.Name != "" {
			line += "(" + key.Name + ")"
		}
		if record.Value == nil {
			line += "=null"
		}
		shown = append(shown, line)
	}
	if s.showLog && len(shown) > 0 {
		s.print("log: " + strings.Join(shown, " "))
	}
	s.log = append(s.log, w.Records...)
	if w.Appended != nil {
		w.Appended(int64(len(s.log)))
	}
	s.unsynced = append(s.unsynced, w)
}

func (s *mixedStage) finishWrites(err error) {
	unsynced := s.unsynced
	s.unsynced = nil
	for _, w := range unsynced {
		w.Then(s.now, err)
	}
}

func (s *mixedStage) number(text string) int {
	number, err := strconv.Atoi(text)
	require.NoError(s.t, err)
	return number
}
