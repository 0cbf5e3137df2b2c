package datadir

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
)

// Apache Kafka's partition folders look like ours, but its metadata does not, and
// without that nobody knows which topics they belong to. Loading them would also
// rewrite indexes and checkpoints that Kafka still needs. So this file tells the
// two kinds of data folder apart, and only reads.

var (
	// On ZooKeeper, Kafka writes the older version of meta.properties.
	zooKeeperIdentity = regexp.MustCompile(`(?m)^version=0\s*$`)
	// Java begins a properties file with a comment that holds the date.
	javaIdentity = regexp.MustCompile(`(?m)^#.* \d\d:\d\d:\d\d .*\d{4}\s*$`)
)

// refuseKafkasFolder fails if Apache Kafka has run in the folder.
func refuseKafkasFolder(path, setting string) error {
	sign := signOfKafka(os.DirFS(path))
	if sign == "" {
		return nil
	}
	return fmt.Errorf("the data folder %s holds Apache Kafka's own data (%s), which Glassbroker cannot take over. Nothing in it was changed. "+
		"Give this node an empty %s, or in Docker a new volume. To bring records along, run Apache Kafka on this folder "+
		"and copy its topics with a consumer and a producer", path, sign, setting)
}

// signOfKafka names what only a running Kafka leaves behind, or returns "". A
// folder that Kafka has only formatted has no records, and shows no sign.
func signOfKafka(folder fs.FS) string {
	identity, _ := fs.ReadFile(folder, identityFile) // readIdentity reports a file that cannot be read
	if zooKeeperIdentity.Match(identity) {
		return "its " + identityFile + " has version=0, from a broker on ZooKeeper"
	}
	// Kafka leaves its lock file empty, and we write our process id there. Once
	// Glassbroker has had the folder, it may hold records that only we can serve.
	holder, _ := fs.ReadFile(folder, lockFile)
	if len(holder) > 0 {
		return ""
	}
	// Every KRaft node keeps the metadata log as segments, even a plain broker.
	segment := firstMatch(folder, MetadataFolder+"/*.log")
	if segment != "" {
		return segment + " is Kafka's metadata log"
	}
	// With metadata.log.dir, that log is in another folder.
	hasMetadata := firstMatch(folder, MetadataFolder) != ""
	hasRecords := firstMatch(folder, "*/*.log") != ""
	if hasRecords && !hasMetadata && javaIdentity.Match(identity) {
		return "it has partitions, and Java wrote its " + identityFile
	}
	return ""
}

func firstMatch(folder fs.FS, pattern string) string {
	matches, _ := fs.Glob(folder, pattern) // only a malformed pattern fails
	if len(matches) == 0 {
		return ""
	}
	return matches[0]
}
