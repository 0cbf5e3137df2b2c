package lab

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ask sends one request to one server. A client library would choose the server
// and remember answers, and here each broker's own present view is the point.
func ask(address string, request kmsg.Request) (kmsg.Response, error) {
	const timeout, largest = 2 * time.Second, 16 << 20
	connection, err := net.DialTimeout("tcp", address, timeout)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	if err := connection.SetDeadline(time.Now().Add(timeout)); err != nil {
		return nil, err
	}
	if _, err := connection.Write(kmsg.NewRequestFormatter(kmsg.FormatterClientID("lab-runner")).AppendRequest(nil, request, 1)); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID int32 }
	if err := binary.Read(connection, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(connection, min(int64(header.Size)-4, largest)))
	if err != nil {
		return nil, err
	}
	response := request.ResponseKind()
	return response, response.ReadFrom(body)
}

func askMetadata(address string, topics ...kmsg.MetadataRequestTopic) (*kmsg.MetadataResponse, error) {
	// Version 4 is the first that can decline to create a topic. Nil would mean all topics.
	response, err := ask(address, &kmsg.MetadataRequest{Version: 4, Topics: append([]kmsg.MetadataRequestTopic{}, topics...)})
	if err != nil {
		return nil, err
	}
	return response.(*kmsg.MetadataResponse), nil
}

func (s *session) runningBrokers() []*node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.away || n.address == "" })
}

// unready says what these nodes still lack, or nil.
func (s *session) unready(nodes []*node) error {
	for _, n := range nodes {
		if n.address == "" {
			if _, err := ask(n.controller, &kmsg.ApiVersionsRequest{}); err != nil {
				return err
			}
			continue
		}
		for _, witness := range s.runningBrokers() {
			metadata, err := askMetadata(witness.address)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool { return fmt.Sprint(b.NodeID) == n.id }) {
				return fmt.Errorf("broker %s does not list broker %s", witness.id, n.id)
			}
		}
	}
	return nil
}

// partition answers only when the running brokers agree, so that the command
// which follows a wait sees the same whichever of them it asks.
func (s *session) partition(field, topic, index string) string {
	var views []string
	for _, broker := range s.runningBrokers() {
		view := "?"
		if metadata, err := askMetadata(broker.address, kmsg.MetadataRequestTopic{Topic: &topic}); err == nil && len(metadata.Topics) == 1 {
			for _, p := range metadata.Topics[0].Partitions {
				if fmt.Sprint(p.Partition) == index {
					view = joinIDs(map[string][]int32{"leader": {p.Leader}, "replicas": p.Replicas, "isr": p.ISR}[field])
				}
			}
		}
		views = append(views, view)
	}
	if views = slices.Compact(views); len(views) != 1 {
		return "?"
	}
	return views[0]
}

func joinIDs(ids []int32) string {
	var texts []string
	for _, id := range ids {
		if id >= 0 {
			texts = append(texts, strconv.Itoa(int(id)))
		}
	}
	if len(texts) == 0 {
		return "none"
	}
	return strings.Join(texts, ",")
}
