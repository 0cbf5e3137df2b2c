package groups

import (
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/events"
)

// Both are far above real use. They keep a client that invents names in a loop from
// filling the broker's memory. Kafka has neither.
const (
	maxGroups         = 100_000 // on one broker
	maxPendingMembers = 10_000  // in one group
)

// admitGroup refuses a new group when the broker has all it may. Groups that are
// loaded from the log are never refused.
func (c *Coordinator) admitGroup(id string) error {
	if c.groupCount.Load() < maxGroups {
		return nil
	}
	c.advice.Log("", events.Groups.Warn("too-many-groups",
		"group {group} is refused, like every new one: this broker coordinates {limit} groups already. Look for a client that makes up a "+
			"new group.id each time, and remove its groups with kafka-consumer-groups.sh --delete", "group", id, "limit", maxGroups))
	return kerr.PolicyViolation
}
