package peers

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/security"
)

const (
	shortestPause = 2 * time.Millisecond
	longestPause  = 100 * time.Millisecond
)

// Controller finds the active controller by trying each place where it could be:
// the voters on Raft, or the broker that /controller names on ZooKeeper.
type Controller struct {
	// Dialers is how this node connects to others. The fetchers find theirs here too.
	security.Dialers

	nodeID     int32
	candidates func() ([]string, error)
	// guess counts failures. It is shared so that what one channel finds out
	// saves the others the search.
	guess atomic.Uint32
}

// NewController returns the way from this node to the controller.
func NewController(nodeID int32, candidates func() ([]string, error), dialers security.Dialers) *Controller {
	return &Controller{Dialers: dialers, nodeID: nodeID, candidates: candidates}
}

// Channel is one thread's connection to the active controller.
type Channel struct {
	*Controller
	connection *Connection
	timeout    time.Duration

	reportsOutages bool
}

// Channel returns a new channel, which gives each candidate so long to answer.
func (c *Controller) Channel(purpose string, timeout time.Duration) *Channel {
	connection := NewConnection(fmt.Sprintf("broker-%d-%s", c.nodeID, purpose), c.ToControllers)
	return &Channel{Controller: c, connection: connection, timeout: timeout}
}

// Request tries until the active controller has answered or ctx ends. A request
// whose response was lost is sent again, so it may be carried out twice.
func (c *Channel) Request(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	search := &outage{began: time.Now()}
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		guess := c.guess.Load()
		response, err := c.try(ctx, guess, request)
		if err == nil {
			c.noteAnswer(search)
			return response, nil
		}
		c.guess.CompareAndSwap(guess, guess+1)
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(pause):
			c.noteFailure(search, err)
		}
	}
}

func (c *Channel) try(ctx context.Context, guess uint32, request kmsg.Request) (kmsg.Response, error) {
	candidates, err := c.candidates()
	if err != nil {
		return nil, err
	}
	address := candidates[guess%uint32(len(candidates))]
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := c.connection.Request(ctx, address, request)
	if err == nil && errors.Is(Refusal(response), kerr.NotController) {
		err = fmt.Errorf("%s is not the active controller", address)
	}
	if err == nil && errors.Is(Refusal(response), kerr.ClusterAuthorizationFailed) {
		err = fmt.Errorf("%s does not allow this broker ClusterAction; add its principal to super.users", address)
	}
	return response, err
}

// Close closes the channel's socket.
func (c *Channel) Close() { c.connection.Close() }

// Refusal returns the error in a controller's response, if there is one.
func Refusal(response kmsg.Response) error {
	var code int16
	switch response := response.(type) {
	case *kmsg.BrokerRegistrationResponse:
		code = response.ErrorCode
	case *kmsg.BrokerHeartbeatResponse:
		code = response.ErrorCode
	case *kmsg.FetchSnapshotResponse:
		code = response.ErrorCode
	case *kmsg.AlterPartitionResponse:
		code = response.ErrorCode
	case *kmsg.AllocateProducerIDsResponse:
		code = response.ErrorCode
	case *kmsg.EnvelopeResponse:
		code = response.ErrorCode
	}
	return kerr.ErrorForCode(code)
}
