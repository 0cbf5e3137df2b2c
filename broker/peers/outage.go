package peers

import (
	"time"

	"glassbroker/broker/events"
)

// outage is one request's search for the active controller.
type outage struct {
	began    time.Time
	reported bool
}

// ReportOutages makes the channel log when no controller answers it, and when one does
// again. It is for the heartbeats, which never stop, so that each outage is told once.
func (c *Channel) ReportOutages() { c.reportsOutages = true }

// noteFailure keeps quiet for two timeouts, which is time for an ordinary election.
func (c *Channel) noteFailure(o *outage, cause error) {
	silence := time.Since(o.began)
	if !c.reportsOutages || o.reported || silence < 2*c.timeout {
		return
	}
	o.reported = true
	events.Server.Warn("controller-unreachable", "no active controller has answered broker {node} for {silence}. It goes on with the "+
		"metadata that it has, and will be fenced if the controller is alive and cannot hear it: {cause}",
		"node", c.nodeID, "silence", silence, "cause", cause).Log()
}

func (c *Channel) noteAnswer(o *outage) {
	if o.reported {
		events.Server.Info("controller-reachable", "the active controller at {address} answers broker {node} again, after {silence}",
			"address", c.connection.address, "node", c.nodeID, "silence", time.Since(o.began)).Log()
	}
}
