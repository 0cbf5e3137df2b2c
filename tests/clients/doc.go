// Package clients points the clients that people use at real brokers. `make
// clients` installs them and runs these tests, which carry the build tag
// "clients".
//
// Each library has a small program in programs/, and all take the same arguments.
// kafka-go's has neither of the last two verbs, and Java's and kcat's have no copy.
//
//	create   BROKERS TOPIC REPLICAS         creates a topic of three partitions
//	produce  BROKERS TOPIC CODEC            sends each "KEY VALUE" line of its input,
//	                                        and succeeds once all are acknowledged
//	consume  BROKERS TOPIC GROUP ISOLATION  prints "PARTITION OFFSET KEY VALUE" for each
//	                                        record and commits, until SIGTERM
//	transact BROKERS TOPIC ID               is produce with a transactional id. A line
//	                                        "begin", "commit" or "abort" is done, and
//	                                        then printed
//	copy     BROKERS TOPIC GROUP TO         copies what is committed to the topic TO, with
//	                                        its offsets in transactions, until SIGTERM
//
// If CLIENT_PASSWORD is set, the programs for Java, confluent-kafka and franz-go log in as
// CLIENT_USER with SCRAM-SHA-512, over TLS that trusts the PEM file CLIENT_AUTHORITY.
//
// Java's also has "share BROKERS TOPIC GROUP", which polls as a share consumer. The
// members of a group of several libraries are programs apart: see diary_test.go.
//
// A program sets only what its arguments ask for, and where a new group starts.
// It judges nothing: the tests compare what it printed with the brokers' logs.
package clients
