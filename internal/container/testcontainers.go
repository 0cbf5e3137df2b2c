package container

import "glassbroker/broker/events"

// starterScripts are what the modules of Testcontainers copy in, and run in place of the broker.
var starterScripts = []string{"/tmp/testcontainers_start.sh", "/testcontainers_start.sh", "/tc-start.sh"}

// replaceEmbeddedZooKeeper serves the older modules, which start a ZooKeeper from
// Confluent's image beside the broker. Anybody else who names localhost means it.
func (p *planner) replaceEmbeddedZooKeeper() {
	for _, script := range starterScripts {
		if p.variables["KAFKA_ZOOKEEPER_CONNECT"] == "localhost:2181" && exists(p.path(script)) {
			p.take("KAFKA_ZOOKEEPER_CONNECT")
			p.note(events.Server.Info("zookeeper-replaced",
				"Testcontainers ({script}) expects a ZooKeeper inside this image, which has none. This node is its own controller instead", "script", script))
		}
	}
}

// SayStarted logs the lines of Kafka's that scripts and Testcontainers wait for.
// Call it once clients are served.
func (p *Plan) SayStarted(nodeID int32, isBroker bool) {
	if !p.inside {
		return
	}
	if isBroker {
		events.Server.Info("broker-running", "Transitioning from RECOVERY to RUNNING").Log()
		events.Server.Info("broker-started", "[KafkaServer id={node}] started", "node", nodeID).Log()
	}
	events.Server.Info("server-started", "Kafka Server started").Log()
}
