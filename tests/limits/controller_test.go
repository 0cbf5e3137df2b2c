package limits

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func setTopicConfig(topic, name, value string) *kmsg.IncrementalAlterConfigsRequest {
	return &kmsg.IncrementalAlterConfigsRequest{Version: 1, Resources: []kmsg.IncrementalAlterConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic,
		Configs: []kmsg.IncrementalAlterConfigsRequestResourceConfig{{Name: name, Value: &value}},
	}}}
}

func deleteTopic(conn *harness.Conn, topic string) (errorCode int16) {
	request := &kmsg.DeleteTopicsRequest{TopicNames: []string{topic}, TimeoutMillis: harness.PatienceMillis}
	return harness.Ask(conn, 5, request).Topics[0].ErrorCode
}

func TestADeadBrokerIsFencedWhileAdminRequestsKeepComing(t *testing.T) {
	t.Parallel()
	harness.GlassOnly(t, "the test waits for an event")
	c := harness.Start(t, cluster.Spec{Controllers: 1, Settings: map[string]string{"broker.session.timeout.ms": "2000"}})
	broker, controller := c.Brokers[0], c.Controllers[0]
	topic := harness.Dial(t, broker.Address).Topic(1)

	// Each admin has a request waiting while the controller commits another's.
	const admins = 64
	ctx, stop := context.WithTimeout(t.Context(), 2*harness.Patience)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var changes atomic.Int64
	for range admins {
		conn := harness.Dial(t, controller.ControllerAddress)
		running.Go(func() {
			for err := error(nil); err == nil && ctx.Err() == nil; {
				_, err = conn.Request(ctx, setTopicConfig(topic, "retention.ms", strconv.FormatInt(changes.Add(1), 10)))
			}
		})
	}
	awaitEvents(t, controller, "settings-changed", admins)

	fenced := harness.EventsOf(t, controller).Count("broker-fenced")
	broker.Kill()
	awaitEvents(t, controller, "broker-fenced", fenced+1)
	awaitEvents(t, controller, "settings-changed", harness.EventsOf(t, controller).Count("settings-changed")+admins)
}

func TestAForwardedRequestWhoseAnswerWasLostIsCarriedOutOnce(t *testing.T) {
	t.Parallel()
	var envelopes atomic.Int32
	broker, controller := startRelayed(t, func(e exchange) []byte {
		response := e.pass()
		if e.is(kmsg.Envelope) && envelopes.Add(1)%2 == 1 {
			return nil
		}
		return response
	})
	conn := harness.Dial(t, broker.Address)

	created := conn.CreateTopics(harness.NewTopic("orders", 1, 1))[0]
	harness.OK(t, created.ErrorCode)
	require.Equal(t, conn.Metadata("orders").Topics[0].TopicID, created.TopicID)
	harness.Code(t, kerr.TopicAlreadyExists, conn.CreateTopics(harness.NewTopic("orders", 1, 1))[0].ErrorCode, "the client's own repeat is a new request")
	harness.OK(t, deleteTopic(conn, "orders"))
	require.EqualValues(t, 6, envelopes.Load(), "each request was sent twice")
	require.Equal(t, 1, harness.EventsOf(t, controller).Count("topic-created"))
}

// A broker gives up on a paused controller after ten seconds, and sends the request
// again. The relay spares the test that wait by hanging up at once.
func TestAPausedControllerThatFindsARequestTwiceCarriesItOutOnce(t *testing.T) {
	t.Parallel()
	const copies = 8
	var envelopes atomic.Int32
	broker, controller := startRelayed(t, func(e exchange) []byte {
		e.send()
		if e.is(kmsg.Envelope) && envelopes.Add(1)%copies != 0 {
			return nil
		}
		return e.receive()
	})
	conn := harness.Dial(t, broker.Address)

	for round := range 3 { // any of the copies may be read first
		require.NoError(t, controller.Freeze(harness.Context(t)))
		topic := harness.NewTopic(harness.Name(t), 1, 1)
		await := harness.Begin(conn, 7, &kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{topic}, TimeoutMillis: harness.PatienceMillis})
		harness.WaitFor(t, "the number of copies sent", copies*int32(round+1), envelopes.Load)
		require.NoError(t, controller.Thaw())
		harness.OK(t, await().Topics[0].ErrorCode)
	}
	require.Equal(t, 3, harness.EventsOf(t, controller).Count("topic-created"))
}

func TestOnlyAStaleEpochInAHeartbeatsAnswerStopsABroker(t *testing.T) {
	t.Parallel()
	refusals := make(chan *kerr.Error, 1)
	var accepted atomic.Int32
	broker, _ := startRelayed(t, func(e exchange) []byte {
		if !e.is(kmsg.BrokerHeartbeat) {
			return e.pass()
		}
		select {
		case refusal := <-refusals:
			accepted.Store(0)
			return e.answer(&kmsg.BrokerHeartbeatResponse{ErrorCode: refusal.Code})
		default:
			accepted.Add(1)
			return e.pass()
		}
	})
	conn := harness.Dial(t, broker.Address)
	topic := conn.Topic(1)

	for _, refusal := range []*kerr.Error{kerr.RequestTimedOut, kerr.UnknownServerError} {
		refusals <- refusal
		harness.WaitFor(t, "whether the broker has dealt with the refusal", true, func() bool {
			return !broker.Running() || len(refusals) == 0 && accepted.Load() >= 2
		})
		require.True(t, broker.Running(), "%s stopped the broker", refusal.Message)
		conn.Append(topic, "still here")
	}

	refusals <- kerr.StaleBrokerEpoch
	harness.EventsOf(t, broker).Await("stopped-by-error")
}

// awaitEvents waits until a node has logged a kind of event at least so often.
func awaitEvents(t *testing.T, node *cluster.Node, kind string, count int) {
	t.Helper()
	said := harness.EventsOf(t, node)
	harness.WaitFor(t, "the number of "+kind+" events", count, func() int { return min(count, said.Count(kind)) })
}
