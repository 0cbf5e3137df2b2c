package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// What is probed may be frozen, or no Kafka server at all.
const (
	probeTimeout         = 2 * time.Second
	largestProbeResponse = 16 << 20
)

// Probe asks one node for its own present view. A client library would choose the
// node, and remember its answers.
type Probe struct {
	ClientID string
}

// CheckController returns nil if a separate controller is ready: it answers.
func (p Probe) CheckController(ctx context.Context, address string) error {
	_, err := p.request(ctx, address, kmsg.NewPtrApiVersionsRequest())
	return err
}

// CheckBroker returns nil if a broker is ready to send clients to all of these brokers.
func (p Probe) CheckBroker(ctx context.Context, address string, brokers ...int32) error {
	metadata, err := p.Metadata(ctx, address)
	if err != nil {
		return err
	}
	for _, id := range brokers {
		if !slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id }) {
			return fmt.Errorf("it does not list broker %d", id)
		}
	}
	return nil
}

// Metadata asks a broker about these topics and no others, and creates none.
func (p Probe) Metadata(ctx context.Context, address string, topics ...string) (*kmsg.MetadataResponse, error) {
	// Version 4 is the first that can decline to create a topic. Nil would mean all topics.
	request := &kmsg.MetadataRequest{Version: 4, Topics: []kmsg.MetadataRequestTopic{}}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := p.request(ctx, address, request)
	if err != nil {
		return nil, err
	}
	return response.(*kmsg.MetadataResponse), nil
}

func (p Probe) request(ctx context.Context, address string, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	conn.ClientID = p.ClientID
	conn.largestResponse = largestProbeResponse
	return conn.Request(ctx, request)
}
