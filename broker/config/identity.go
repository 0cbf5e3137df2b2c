package config

import (
	"regexp"
	"strings"

	"glassbroker/broker/events"
)

// nodeID is node.id, or broker.id, whose -1 means that it is not set.
func (l *loader) nodeID() value {
	if older := l.get("broker.id"); !l.isSet("node.id") && older != "" && older.int() >= 0 {
		return older
	}
	return l.get("node.id")
}

// identity is who this node is and where its data lives.
func (l *loader) identity(b *Broker, environment []string) {
	id, older := l.nodeID(), l.get("broker.id")
	switch {
	case !l.sound("node.id", "broker.id"):
	case id == "" && b.ZooKeeperConnect != "":
		l.problem("broker.id", "give each broker a number of its own")
	case id == "":
		l.problem("node.id", "give each node a number of its own")
	case older != "" && older.int() >= 0 && older.int() != id.int():
		l.problem("broker.id", "it is the older name of node.id, which is %s. Remove one", id)
	}
	b.NodeID = id.int32()
	l.defaults["node.id"], l.defaults["broker.id"] = string(id), string(id)

	name := "log.dirs"
	if !l.isSet(name) {
		name = "log.dir"
	}
	switch folders := l.get(name).list(); {
	case !l.sound(name):
	case len(folders) != 1:
		l.problem(name, "this broker keeps its data in exactly one folder, and here are %d", len(folders))
	default:
		b.LogDir = l.folder(name, folders[0])
	}
	l.metadataFolder(b)

	for _, entry := range environment {
		if id, found := strings.CutPrefix(entry, "CLUSTER_ID="); found {
			b.ClusterID = strings.TrimSpace(id)
		}
	}
	if !clusterID.MatchString(b.ClusterID) || len(b.ClusterID) > 64 {
		l.written["CLUSTER_ID"] = Property{Value: b.ClusterID, Where: "the environment"}
		l.problem("CLUSTER_ID", "an id is up to 64 letters, digits, dashes and underscores, with no quotes")
	}
}

// metadataFolder is only for a voter. In Kafka a broker keeps a copy of the log too.
func (l *loader) metadataFolder(b *Broker) {
	const name = "metadata.log.dir"
	switch {
	case !l.isSet(name) || !l.sound(name):
	case b.IsController && b.ZooKeeperConnect == "":
		b.MetadataLogDir = l.folder(name, string(l.get(name)))
	default:
		l.warnings = append(l.warnings, events.Server.Info("no-metadata-log",
			"{where}: only a voter keeps a metadata log, so nothing is written to metadata.log.dir", "where", l.written[name].Where))
	}
}

// folder reports a path that would not mean what its writer thinks.
func (l *loader) folder(name, path string) string {
	switch {
	case strings.HasPrefix(path, "~"):
		l.problem(name, "only a shell knows what ~ means. Write the whole path")
	case driveLetter.MatchString(path):
		l.problem(name, "that is a Windows path. Write one of this system, with forward slashes")
	}
	return path
}

var (
	clusterID   = regexp.MustCompile(`^[\w-]*$`)
	driveLetter = regexp.MustCompile(`^[A-Za-z]:`)
)
