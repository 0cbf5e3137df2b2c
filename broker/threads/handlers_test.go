package threads

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/budget"
	"glassbroker/broker/wire"
)

func put(queue *RequestQueue, clientID string) (*Request, <-chan Outcome) {
	outcomes := make(chan Outcome, 2)
	request := &Request{Header: wire.Header{ClientID: clientID}, Budget: budget.NewPool(-1).Open(), Return: func(outcome Outcome) { outcomes <- outcome }}
	queue.Put(request, nil)
	return request, outcomes
}

func TestAPanicCostsOneConnectionAndNoHandler(t *testing.T) {
	queue := NewRequestQueue(10)
	defer StartHandlers(queue, 1, func(request *Request) {
		if request.ClientID == "unlucky" {
			panic("a bug")
		}
		request.Respond(nil)
	}).Stop()
	_, first := put(queue, "unlucky")
	_, second := put(queue, "next")
	require.True(t, (<-first).Disconnect)
	require.False(t, (<-second).Disconnect)
}

func TestASecondAnswerIsDroppedAndItsFilesReleased(t *testing.T) {
	outcomes, released := 0, 0
	request := &Request{Budget: budget.NewPool(-1).Open(), Return: func(Outcome) { outcomes++ }}
	request.Disconnect(nil)
	request.Respond(&wire.Frame{Pieces: []wire.Piece{{Region: &wire.Region{Release: func() { released++ }}}}})
	require.Equal(t, 1, outcomes)
	require.Equal(t, 1, released)
}

func TestOnlyARequestThatOutlivesItsHandlerHasPurgatoryTime(t *testing.T) {
	queue := NewRequestQueue(10)
	defer StartHandlers(queue, 1, func(request *Request) {
		if request.ClientID == "quick" {
			request.Respond(nil)
		}
	}).Stop()
	parked, _ := put(queue, "parked")
	quick, answered := put(queue, "quick")
	<-answered
	queue.Sent(quick, "network")
	parked.Respond(nil)
	queue.Sent(parked, "network")

	recent := queue.Recent()
	require.Len(t, recent, 2)
	require.Zero(t, recent[0].Purgatory)
	require.Positive(t, recent[1].Purgatory)
	require.Equal(t, "data-plane-kafka-request-handler-0", recent[1].HandlerThread)
}

func TestOnlyTheLatestTimingsAreKept(t *testing.T) {
	queue := NewRequestQueue(1)
	for i := range rememberedTimings + 5 {
		queue.Sent(&Request{Header: wire.Header{ClientID: fmt.Sprint(i)}}, "network")
	}
	recent := queue.Recent()
	require.Len(t, recent, rememberedTimings)
	require.Equal(t, "5", recent[0].ClientID)
	require.Equal(t, fmt.Sprint(rememberedTimings+4), recent[len(recent)-1].ClientID)
}
