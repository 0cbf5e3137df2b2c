package consumer

import (
	"math"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/config"
	"glassbroker/broker/wire"
)

const (
	// LongestName is what the key of a record has room for.
	LongestName = math.MaxInt16
	// largestProfile keeps the record of one member well inside a batch.
	largestProfile = 256 << 10
)

// Check refuses a heartbeat that is wrong in itself, before a group is made or converted for it.
//
// In Kafka: GroupCoordinatorService.throwIfConsumerGroupHeartbeatRequestIsInvalid.
func (request Request) Check(groupID string, cfg *config.Broker) error {
	problem := request.problem(groupID)
	if problem != "" {
		return wire.Errorf(kerr.InvalidRequest, "%s", problem)
	}
	if request.Assignor != nil && !slices.Contains(cfg.ConsumerAssignors, *request.Assignor) {
		return wire.Errorf(kerr.UnsupportedAssignor, "ServerAssignor %s is not supported. Supported assignors: %s.",
			*request.Assignor, strings.Join(cfg.ConsumerAssignors, ", "))
	}
	if request.Regex != nil {
		if _, err := compile(*request.Regex); err != nil {
			return wire.Errorf(kerr.InvalidRegularExpression, "SubscribedTopicRegex `%s` is not a valid regular expression: %v.",
				*request.Regex, err)
		}
	}
	return nil
}

func (request Request) problem(groupID string) string {
	blank := func(text *string) bool { return text != nil && strings.TrimSpace(*text) == "" }
	switch {
	case blank(&request.MemberID):
		return "MemberId can't be empty."
	case blank(&groupID):
		return "GroupId can't be empty."
	case blank(request.InstanceID):
		return "InstanceId can't be empty."
	case blank(request.RackID):
		return "RackId can't be empty."
	case request.Epoch < leavingForABit:
		return "MemberEpoch is invalid."
	case request.Epoch == leavingForABit && request.InstanceID == nil:
		return "InstanceId can't be null."
	case max(len(groupID), len(request.MemberID), request.longestText()) > LongestName:
		return "An id, a name or the regular expression is longer than 32,767 bytes."
	case request.size() > largestProfile:
		return "The names of the subscribed topics are longer than 256 KiB together."
	case request.Epoch != joining:
		return ""
	case request.RebalanceTimeout == nil:
		return "RebalanceTimeoutMs must be provided in first request."
	case request.Owned == nil || len(request.Owned) > 0:
		return "TopicPartitions must be empty when (re-)joining."
	case request.Topics == nil && request.Regex == nil:
		return "Either SubscribedTopicNames or SubscribedTopicRegex must be non-null when (re-)joining."
	}
	return ""
}

func (c Changes) longestText() (longest int) {
	for _, text := range []*string{c.InstanceID, c.RackID, c.Regex} {
		if text != nil {
			longest = max(longest, len(*text))
		}
	}
	for _, name := range c.Topics {
		longest = max(longest, len(name))
	}
	return longest
}

func (c Changes) size() (bytes int) {
	for _, name := range c.Topics {
		bytes += len(name) + 1
	}
	if c.Classic != nil {
		for _, protocol := range c.Classic.Protocols {
			bytes += len(protocol.Name) + len(protocol.Metadata) + 3
		}
	}
	return bytes
}

// Joins reports whether this is the first heartbeat of a member.
func (request Request) Joins() bool { return request.Epoch == joining }

func (request Request) isFull() bool {
	subscribes := request.Topics != nil || request.Regex != nil
	return request.Joins() || request.RebalanceTimeout != nil && subscribes && request.Owned != nil
}
