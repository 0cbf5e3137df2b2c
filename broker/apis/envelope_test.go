package apis

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/budget"
	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// shakyController commits every decision, and says after the first that it was deposed.
type shakyController struct {
	config  *config.Broker
	image   *metadata.Image
	deposed bool
}

func (c *shakyController) Image() *metadata.Image { return c.image }

func (c *shakyController) Decide(rule func(*controller.Decision), done func(error)) {
	decision := controller.NewDecision(c.config, c.image, controller.NewSessions(time.Minute, time.Now()))
	rule(decision)
	c.image = decision.Image
	if !c.deposed {
		c.deposed = true
		done(wire.Errorf(kerr.NotController, "a change could not be committed"))
		return
	}
	done(nil)
}

func TestATopicThatADeposedControllerCreatedIsReportedAsCreated(t *testing.T) {
	cfg, _, err := config.Load("", nil, nil)
	require.NoError(t, err)
	image := new(metadata.Image).Apply([]metadata.Record{{Broker: &metadata.Broker{ID: 1}}})
	e := &envelopes{config: cfg, controller: &shakyController{config: cfg, image: image}}

	create := &kmsg.CreateTopicsRequest{Version: 7, Topics: []kmsg.CreateTopicsRequestTopic{{Topic: "orders", NumPartitions: 1, ReplicationFactor: 1}}}
	envelope := &kmsg.EnvelopeRequest{RequestData: kmsg.NewRequestFormatter().AppendRequest(nil, create, 0)[4:]}
	wire.SetTag(&envelope.UnknownTags, wire.RequestIDTag, metadata.NewUUID())
	send := func() (response kmsg.EnvelopeResponse) {
		e.open(&threads.Request{Budget: budget.NewPool(-1).Open(), Return: func(outcome threads.Outcome) {
			const header = 9
			require.NoError(t, response.ReadFrom(outcome.Response.Pieces[0].Bytes[header:]))
		}}, envelope)
		return response
	}

	require.Equal(t, kerr.NotController.Code, send().ErrorCode, "the broker should be told to send it again")
	require.NotNil(t, e.controller.Image().Topics["orders"])

	again := send()
	require.Zero(t, again.ErrorCode)
	created := create.ResponseKind().(*kmsg.CreateTopicsResponse)
	require.NoError(t, created.ReadFrom(again.ResponseData))
	require.Zero(t, created.Topics[0].ErrorCode)
}
