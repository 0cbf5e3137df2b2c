// Package broker is one node, assembled. It decides nothing: it makes the parts,
// joins them, and stops them in the reverse order.
//
//	client ─▶ listeners ─▶ threads ─▶ apis ─┬─▶ replication ─▶ logs
//	                                        ├─▶ groups, offsets ─▶ coordinator ─▶ replication
//	                                        └─▶ controller ─▶ quorum or zookeeper
//	                       lifecycle ◀── peers ◀────┘ (each new image)
//
// A producer appends records to a topic, and consumers read them. A topic is cut into
// partitions. Each partition is a log: a list that only grows, in which a record's
// number is its offset. Several brokers keep a copy of it, a replica, and one of those
// leads. One node of the cluster, the active controller, decides which.
//
// A node has the broker role, the controller role or both. A node with both talks to
// itself over its controller listener as it would to any other node, so a single node
// is just a cluster of one.
//
// # Words that every package uses
//
//	batch            some records that a producer sent together, and that stay together
//	segment          one of the files that a log is cut into
//	follower         a replica that copies the leader
//	ISR              the in-sync replicas: the leader, and the followers that keep up
//	committed        in the log of every member of the ISR
//	high watermark   the offset at which the committed records end
//	log end offset   the offset that the next record will get
//	acks=all         a producer's wish to be answered only once its batch is committed
//	flush            make the disk itself take what was written (fsync)
//	park             leave a request to wait, with no thread waiting on it
//	image            all that a node knows about the cluster, at one moment
//	epoch            a number that grows with each new holder of some role
//	fence            shut out whoever is out of date: a silent broker, a deposed
//	                 controller, a consumer that has been replaced
//	KIP              a Kafka Improvement Proposal: the design behind a change to Kafka
//	lab N            the experiment that make lab-N runs, and its chapter
//
// # The core
//
// Each package's doc.go teaches its idea, and lists its files under "Read" and "Skip".
// The files to read are the core. It calls the others by names that say what they do,
// and makes sense if you pass over those calls. Take the packages in this order:
//
//	the road of a request   broker, wire, listeners, threads, metadata, apis
//	keeping records         records, logs, replication
//	the cluster             lifecycle, controller, quorum, zookeeper
//	consumers               coordinator, groups, offsets
//	settings                config, quotas
//	transactions            transactions
//	the consumer protocol   groups/consumer
//	security, last          security
//
// Until those last steps, pass over whatever is marked "for lab 18". The same goes for later labs.
//
// Of the other packages you will meet two. Package peers sends requests to other nodes,
// and a call into package events only logs a sentence.
//
// docs/en/architecture.md follows a Produce, a Fetch and a JoinGroup through them.
//
// # Go, for a reader who knows Java
//
//	func (l *Log) Read(…)        a method of Log; l is this, and * makes it a reference
//	Read, read                   a capital letter is public, a small one package-private
//	x := f()                     var x = f();
//	region, err := l.Read(…)     two results; an err that is not nil is like an exception
//	func f() (moved bool)        a result may have a name, which documents it
//	defer mu.Unlock()            runs when the function returns, like a finally
//	func() { … }                 a lambda; func(error) is Consumer<Exception>
//	func() { err = f() }         a lambda shares the variables around it, and may assign to them
//	[]int32, map[K]V             List<Integer>, Map<K, V>; a missing key gives zero or nil
//	v, ok := m[key]              ok says whether the key was there
//	next := old                  copies a struct; only pointers, slices and maps share
//	&x, *p                       a reference to x; what p refers to
//	list[a:b], append(list, v)   a view like subList; add, which returns the longer list
//	f(list...)                   passes a list as varargs
//	for i, v := range list       a for-each with its index; _ drops a value
//	for x := range y             x is a map's key, an iterator's value, or counts up to y
//	const ( A T = iota; B )      an enum
//	(*Log).Read, l.Read          Log::read, l::read
//	struct{}, struct{}{}         a type that holds nothing, like Void, and its one value
//	switch { case a: case b: }   if (a) … else if (b) …, with no falling through
//	struct { Header }            an embedded field: its fields and methods become ours
//	ch <- v, <-ch                put and take on a BlockingQueue; a nil one waits for ever
//	select { case <-a: … }       waits for whichever of several channels is ready first
//	go f()                       runs f on a new virtual thread
//	kerr.X, kmsg.X               Kafka's error codes and messages, from a library
//
// A method may be called on nil, and a few here allow for that, such as Release on no
// response. Where a struct embeds a type from a file to skip, a comment says what it brings.
//
// # Read
//
//	node.go  the order of a start, and who calls whom
//
// # Skip
//
//	lifetime.go         Start and Close
//	identity.go         the data folder, the ports, and what this process registers as
//	serving.go          a request queue and handlers for some listeners
//	pools.go            changing the number of threads
//	controller_role.go  starting a voter, or a broker on ZooKeeper
//	inspection.go       a running node, for the live view and for tests
//	transactions.go     starting the transaction coordinator
//	security.go         reading the key stores and the passwords
//
// # In Kafka
//
// KafkaRaftServer, ControllerServer and BrokerServer. Lab 1.
package broker
