//go:build parity

package parity

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// What every case may count on. Requests go to broker 1, which has rack a.
const (
	plain     = "plain"     // offsets 1 to 4 in partition 0, and nothing in partition 1; on broker 1
	followed  = "followed"  // one record; led by broker 2, and copied by broker 1
	elsewhere = "elsewhere" // only on broker 2
	missing   = "missing"
	illegal   = "not a name"
	offsets   = "__consumer_offsets"

	firstTimestamp = 1_700_000_000_000
)

// side is a cluster of one kind of broker.
type side struct {
	nodes     *cluster.Cluster
	clusterID string
	topicIDs  map[string][16]byte
	barriers  int
}

// script is one run of an API's cases, at one version, on one side.
type script struct {
	*side
	*harness.Conn // to broker 1, for setting the scene

	key       kmsg.Key
	version   int16
	names     int
	responses tree // by the name of the case
}

func newSide(t *testing.T, spec cluster.Spec) *side {
	spec.Brokers, spec.Controllers, spec.Racks = 2, 1, []string{"a", "b"}
	spec.Settings = map[string]string{
		"auto.leader.rebalance.enable": "false", "offsets.topic.num.partitions": "2",
		"transaction.state.log.num.partitions": "1", "transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr": "1",
		"broker.session.timeout.ms":     "90000", // a broker that is frozen for a moment stays alive
		// What a heartbeat gets does not depend on how soon it comes, and members stay until the end.
		"group.consumer.assignment.interval.ms": "0",
		"group.consumer.session.timeout.ms":     "900000", "group.consumer.max.session.timeout.ms": "900000",
		// Records from long ago are kept, and their producers remembered.
		"log.retention.ms": "-1", "log.retention.check.interval.ms": "3600000",
	}
	d := &side{nodes: harness.Start(t, spec), topicIDs: map[string][16]byte{}}
	s := &script{side: d, Conn: harness.Dial(t, d.nodes.Node(1).Address)}
	d.clusterID = *s.Metadata().ClusterID
	s.create("barrier", [][]int32{{1}})
	s.create(offsets, [][]int32{{1}, {2}}, "cleanup.policy=compact") // placed by hand, since Kafka places at random
	s.create(plain, [][]int32{{1}, {1}})
	s.create(followed, [][]int32{{2, 1}})
	s.create(elsewhere, [][]int32{{2}})
	harness.OK(t, s.Produce(plain, batch("a", "b")).ErrorCode)
	harness.OK(t, s.Produce(plain, batch("c", "d", "e")).ErrorCode)
	harness.OK(t, s.DeleteRecords(plain, 1).ErrorCode)
	second := harness.Dial(t, d.nodes.Node(2).Address)
	harness.OK(t, second.Produce(followed, batch("a")).ErrorCode)
	harness.WaitFor(t, "the follower's high watermark", 1, func() int64 { return s.Fetch(followed, 0).HighWatermark })
	s.Member(s.group(), plain)
	s.Member(otherGroup, plain)
	s.placeTransactionLog()
	return d
}

// run returns the response to each case.
func (d *side) run(t *testing.T, key kmsg.Key, version int16) tree {
	s := &script{side: d, Conn: harness.Dial(t, d.nodes.Node(1).Address), key: key, version: version, responses: tree{}}
	cases[key](s)
	return s.responses
}

// ask sends a case to broker 1.
func (s *script) ask(name string, fields with) { s.askAt(s.nodes.Node(1).Address, name, fields) }

// askAt uses a connection of its own, because a bad request may cost it.
func (s *script) askAt(address, name string, fields with) {
	require.NotContains(s.T, s.responses, name)
	request := s.key.Request()
	fill(reflect.ValueOf(request).Elem(), fields)
	request.SetVersion(s.version)
	if timed, has := request.(kmsg.SetTimeoutRequest); has {
		timed.SetTimeout(harness.PatienceMillis)
	}
	response, err := cluster.Request(harness.Context(s.T), address, request)
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		s.responses[name] = "the connection is closed"
		return
	}
	require.NoError(s.T, err, "%s v%d", name, s.version)
	s.responses[name] = reader{s.rewrite}.read("", reflect.ValueOf(response))
}

// note adds what a case has left behind to what is compared.
func (s *script) note(name string, value any) {
	s.responses[name] = reader{s.rewrite}.read("", reflect.ValueOf(value))
}

// fresh returns a name that is new, and the same on both sides.
func (s *script) fresh() string {
	s.names++
	return fmt.Sprintf("new-%d-%d-%d", s.key, s.version, s.names)
}

func (s *script) create(name string, replicas [][]int32, settings ...string) string {
	s.Create(harness.NewPlacedTopic(name, replicas, settings...))
	s.topicIDs[name] = s.Metadata(name).Topics[0].TopicID
	s.settle()
	return name
}

// topic returns a new topic with one partition on broker 1.
func (s *script) topic(settings ...string) string {
	return s.create(s.fresh(), [][]int32{{1}}, settings...)
}

// named gives a topic in both of the ways that versions of a request have.
func (s *script) named(topic string) with {
	id, exists := s.topicIDs[topic]
	if !exists {
		id = unknownID
	}
	return with{"Topic": topic, "TopicID": id}
}

// settle waits until both brokers have acted on every change so far. Kafka shows a
// change before all of its parts have acted on it, but takes one change at a time.
func (s *script) settle() {
	for range 2 {
		s.barriers++
		value := strconv.Itoa(1_000_000 + s.barriers)
		resource := with{"ResourceType": kmsg.ConfigResourceTypeTopic, "ResourceName": "barrier"}
		change, describe := &kmsg.IncrementalAlterConfigsRequest{}, &kmsg.DescribeConfigsRequest{Version: 4}
		fill(reflect.ValueOf(change).Elem(), with{"Resources": resource.and(with{"Configs": with{"Name": "retention.ms", "Value": value}})})
		fill(reflect.ValueOf(describe).Elem(), with{"Resources": resource.and(with{"ConfigNames": "retention.ms"})})
		harness.OK(s.T, harness.Ask(s.Conn, 1, change).Resources[0].ErrorCode)
		for _, address := range s.nodes.Addresses() {
			harness.WaitFor(s.T, "the change at "+address, true, func() bool {
				response, err := cluster.Request(harness.Context(s.T), address, describe)
				require.NoError(s.T, err)
				configs := response.(*kmsg.DescribeConfigsResponse).Resources[0].Configs
				return len(configs) == 1 && *configs[0].Value == value
			})
		}
	}
}

const noID = "0x00000000000000000000000000000000"

var (
	unknownID = [16]byte{1, 2, 3}
	memberID  = regexp.MustCompile(`-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	bareID    = regexp.MustCompile(`^"[\w-]{22}"$`)
	freshName = regexp.MustCompile(`new-\d+-\d+-`)

	// Only whether these are known, and not -1, is the same in every run.
	measurements = []string{
		"ProducerID", "LogAppendTime", "TotalBytes", "UsableBytes", "FinalizedFeaturesEpoch",
		"LastFetchTimestamp", "LastCaughtUpTimestamp", "LogEndOffset", "StartTimestamp",
	}
)

func (s *script) rewrite(field, text string) string {
	switch {
	case field == "ErrorCode":
		code, _ := strconv.Atoi(text)
		if code == 0 {
			return "NONE"
		}
		return kerr.TypedErrorForCode(int16(code)).Message
	case field == "ApiKey":
		key, _ := strconv.Atoi(text)
		return kmsg.NameForKey(int16(key))
	case slices.Contains([]string{"ErrorMessage", "Documentation", "Dir"}, field) && text != `""`:
		return "a text"
	case slices.Contains(measurements, field) && text != "-1":
		return "known"
	case field == "MemberID" && bareID.MatchString(text):
		return "a UUID"
	case field == "SessionID" && text != "0":
		return "known"
	case field == "ControllerID" && (text == "1" || text == "2"):
		return "a broker"
	case s.key == kmsg.DescribeQuorum && (field == "HighWatermark" || field == "LeaderEpoch") && text != "0" && text != "-1":
		return "known"
	case strings.HasSuffix(field, "ID") && len(text) == len(noID) && strings.HasPrefix(text, "0x") && text != noID:
		return s.nameOfID(text)
	}
	for _, node := range s.nodes.Nodes() {
		address := node.Address + node.ControllerAddress // each has only one
		if field == "Port" && strings.HasSuffix(address, ":"+text) {
			return fmt.Sprint("that of node ", node.ID)
		}
		text = strings.ReplaceAll(text, address, fmt.Sprint("node ", node.ID))
	}
	text = strings.ReplaceAll(text, s.nodes.Spec.Dir, "")
	text = strings.ReplaceAll(text, s.clusterID, "this cluster")
	return freshName.ReplaceAllString(memberID.ReplaceAllString(text, "-uuid"), "new-")
}

func (s *script) nameOfID(text string) string {
	for name, id := range s.topicIDs {
		if text == fmt.Sprintf("0x%x", id) {
			return s.rewrite("Topic", name)
		}
	}
	return "an id"
}

// batch has a record for each value, a millisecond apart.
func batch(values ...string) harness.Batch {
	var records []kmsg.Record
	for i, value := range values {
		records = append(records, kmsg.Record{OffsetDelta: int32(i), TimestampDelta64: int64(i), Value: []byte(value)})
	}
	return harness.BatchOf(firstTimestamp, records...)
}
