package container

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/broker/security"
	"glassbroker/internal/cluster"
)

// topicPatience is how long the other brokers that a topic needs may take to start.
const topicPatience = 10 * time.Minute

type topic = kmsg.CreateTopicsRequestTopic

var topicForm = regexp.MustCompile(`^([\w.-]+):([1-9]\d{0,8}):([1-9]\d{0,3})(?::([a-z,]+))?$`)

// parseTopics reads KAFKA_CREATE_TOPICS, such as orders:3:1,prices:1:1:compact.
func parseTopics(list, separator string) ([]topic, error) {
	if separator == `$'\n'` { // how that image's manual spells a line break for bash
		separator = "\n"
	}
	var topics []topic
	for item := range strings.SplitSeq(list, separator) {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		parts := topicForm.FindStringSubmatch(item)
		if parts == nil {
			return nil, fmt.Errorf("KAFKA_CREATE_TOPICS: %q is not name:partitions:replicas, such as orders:3:1 or prices:1:1:compact", item)
		}
		partitions, _ := strconv.Atoi(parts[2]) // the pattern has checked both
		replicas, _ := strconv.Atoi(parts[3])
		t := topic{Topic: parts[1], NumPartitions: int32(partitions), ReplicationFactor: int16(replicas)}
		if parts[4] != "" {
			t.Configs = []kmsg.CreateTopicsRequestTopicConfig{{Name: "cleanup.policy", Value: &parts[4]}}
		}
		topics = append(topics, t)
	}
	return topics, nil
}

// CreateTopics asks the broker at an address for the topics of KAFKA_CREATE_TOPICS.
// One that exists is left as it is, and one that is refused does not stop the node.
func (p *Plan) CreateTopics(ctx context.Context, dialer security.Dialer, address string) {
	waiting, cancel := context.WithTimeout(ctx, topicPatience)
	defer cancel()
	for _, t := range p.topics {
		err := createTopic(waiting, dialer, address, t)
		if err != nil && ctx.Err() == nil {
			events.Server.Error("listed-topic-failed", "KAFKA_CREATE_TOPICS: {topic} was not created: {cause}", "topic", t.Topic, "cause", err).Log()
		}
	}
}

func createTopic(ctx context.Context, dialer security.Dialer, address string, t topic) error {
	var said events.Once
	for {
		err := askForTopic(ctx, dialer, address, t)
		if err == nil || errors.Is(err, kerr.TopicAlreadyExists) {
			return nil
		}
		if !errors.Is(err, kerr.InvalidReplicationFactor) && !kerr.IsRetriable(err) {
			return err
		}
		said.Log("", events.Server.Info("listed-topic-waits", "KAFKA_CREATE_TOPICS: {topic} will be asked for again: {cause}", "topic", t.Topic, "cause", err))
		select {
		case <-ctx.Done():
			return err
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func askForTopic(ctx context.Context, dialer security.Dialer, address string, t topic) error {
	socket, _, err := dialer.Dial(ctx, address)
	if err != nil {
		return err
	}
	defer socket.Close()
	conn := &cluster.Conn{Conn: socket, ClientID: "create-topics"}
	response, err := conn.Request(ctx, &kmsg.CreateTopicsRequest{Version: 4, TimeoutMillis: 30_000, Topics: []topic{t}})
	if err != nil {
		return err
	}
	for _, result := range response.(*kmsg.CreateTopicsResponse).Topics {
		err = kerr.ErrorForCode(result.ErrorCode)
		if err != nil && result.ErrorMessage != nil {
			err = fmt.Errorf("%w (%s)", err, *result.ErrorMessage)
		}
	}
	return err
}
