package config

import (
	"regexp"
	"strings"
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
	case strings.HasPrefix(folders[0], "~"):
		l.problem(name, "only a shell knows what ~ means. Write the whole path")
	case driveLetter.MatchString(folders[0]):
		l.problem(name, "that is a Windows path. Write one of this system, with forward slashes")
	default:
		b.LogDir = folders[0]
	}

	for _, entry := range environment {
		if id, found := strings.CutPrefix(entry, "CLUSTER_ID="); found {
			b.ClusterID = strings.TrimSpace(id)
		}
	}
	if !clusterID.MatchString(b.ClusterID) {
		l.written["CLUSTER_ID"] = Property{Value: b.ClusterID, Where: "the environment"}
		l.problem("CLUSTER_ID", "an id is up to 64 letters, digits, dashes and underscores, with no quotes")
	}
}

var (
	clusterID   = regexp.MustCompile(`^[\w-]{0,64}$`)
	driveLetter = regexp.MustCompile(`^[A-Za-z]:`)
)
