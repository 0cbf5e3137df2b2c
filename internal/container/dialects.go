package container

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"glassbroker/broker/events"
)

// mountedFiles are where Apache's image and Bitnami's look for the user's settings.
var mountedFiles = []string{
	"/mnt/shared/config/server.properties",
	"/bitnami/kafka/config/server.properties",
	"/opt/bitnami/kafka/config/server.properties",
}

func (p *planner) findMountedFile() {
	for _, file := range mountedFiles {
		if p.file == "" && exists(p.path(file)) {
			p.useFile(p.path(file))
			p.note(events.Server.Info("mounted-settings", "Reading the settings in {file}", "file", p.file))
		}
	}
}

// Kubernetes tells each pod of every service, and one named kafka gives
// KAFKA_SERVICE_HOST, KAFKA_PORT=tcp://10.0.0.7:9092, KAFKA_PORT_9092_TCP and more.
var serviceVariable = regexp.MustCompile(`^KAFKA_(\w+_)?(SERVICE_HOST=|SERVICE_PORT(_\w+)?=|PORT_\d+_(TCP|UDP|SCTP)\w*=|PORT=(tcp|udp|sctp)://)`)

func (p *planner) dropServiceVariables() {
	maps.DeleteFunc(p.variables, func(variable, value string) bool { return serviceVariable.MatchString(variable + "=" + value) })
}

func (p *planner) translateBitnami() {
	for _, variable := range slices.Sorted(maps.Keys(p.variables)) {
		if name, found := strings.CutPrefix(variable, "KAFKA_CFG_"); found {
			p.variables["KAFKA_"+name] = p.take(variable)
			p.foreign = true
		}
	}
	// The other settings already say whether there is a ZooKeeper, and what is in the clear.
	for _, variable := range []string{"KAFKA_ENABLE_KRAFT", "ALLOW_PLAINTEXT_LISTENER"} {
		if p.take(variable) != "" {
			p.foreign = true
		}
	}
	for _, variable := range []string{"KAFKA_KRAFT_CLUSTER_ID", "KAFKA_CLUSTER_ID"} {
		clusterID := p.take(variable)
		if clusterID != "" && p.variables["CLUSTER_ID"] == "" {
			p.variables["CLUSTER_ID"] = clusterID
		}
	}
}

// chooseInternalReplicas follows the two images whose own file asks for one
// replica. Their users never wrote it down, and with Kafka's three a lone broker
// serves no group. Whoever wants more replicas for topics gets them here too.
func (p *planner) chooseInternalReplicas() {
	if p.foreign || p.get("zookeeper.connect") != "" {
		p.setDefault("offsets.topic.replication.factor", cmp.Or(p.get("default.replication.factor"), "1"))
	}
}
