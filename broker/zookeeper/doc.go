// Package zookeeper keeps the controller's decisions in a ZooKeeper ensemble,
// as Kafka did until version 4.
//
// ZooKeeper is a small tree of znodes, replicated by majority, that knows
// nothing about Kafka. Three of its features are enough: an ephemeral znode
// vanishes with its creator's session, a watch says when a znode changes, and a
// write can depend on another znode's version.
//
//	/brokers/ids/N        ephemeral: broker N is alive
//	/controller           ephemeral: whoever created it is the controller
//	/controller_epoch     its version fences every write
//	/brokers/topics/...   assignments, leaders and ISRs
//
// In reading order:
//
//	session.go        connects, and says what happens to the connection
//	registration.go   a broker's own znode, and the list of those alive
//	election.go       the race for /controller
//	finding.go        how the other brokers find the winner
//	tree.go           the paths, and reading them all
//	znodes.go         the image as znodes, and back
//	commit.go         fenced writes, and changes too large for one request
//	term.go           one controller's time in office
//
// A term's tree belongs to the controller's goroutine. Everything else that is
// shared lives in ZooKeeper.
//
// In Kafka 3.9: KafkaZkClient, ZkData and KafkaController.elect. Left out: ACLs
// on znodes, generated broker ids, and acting on znodes that tools write, such
// as those under /admin. Here only the controller writes metadata. Lab 16.
package zookeeper
