package control

import (
	"crypto/sha256"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/controller"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/wire"
)

const maxChanges = 10_000

// Admin handles the admin requests that change the cluster. Any broker takes them,
// and forwards them here.
type Admin struct {
	Config *config.Broker
	// Decide runs a rule on the controller's thread, and then done, with nil if what
	// the rule wrote is committed. After an error the rule may not have run at all.
	Decide func(rule func(*controller.Decision), done func(error))
}

// Caller is whoever waits for the response: a client, or the broker that forwarded.
type Caller struct {
	// Session is the client's, even if a broker has forwarded the request.
	Session *security.Session
	// Reply sends the response. It may be called later, and from any thread.
	Reply func(kmsg.Response)
	// ID is set on a request that a broker has forwarded, and Forwarder is that broker.
	ID        metadata.UUID
	Forwarder *int32
	// PoolSizes is the numbers of threads in the forwarder's file.
	PoolSizes config.PoolSizes
}

// decideMany is Decide for a rule that makes many changes. Each of them copies
// part of the image, and the controller does nothing else meanwhile.
func (h *Admin) decideMany(changes int, rule func(*controller.Decision), done func(error)) {
	if changes > maxChanges {
		done(wire.Errorf(kerr.PolicyViolation, "A request may create or configure at most %d things.", maxChanges))
		return
	}
	h.Decide(rule, done)
}

// newTopicID is the same for each copy of a forwarded request. A controller that
// took over between two copies thereby knows the topic for the request's own.
func (c Caller) newTopicID(name string) metadata.UUID {
	if c.ID == (metadata.UUID{}) {
		return metadata.NewUUID()
	}
	hash := sha256.Sum256(append(c.ID[:], name...))
	hash[0] &= 0x7f // so that it is not spelt with a dash in front
	return metadata.UUID(hash[:16])
}
