package apis

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// API is one row of the table: a request, and the versions of it that we serve.
// They run from the oldest that Kafka serves to the newest whose features exist
// here, because a client takes the highest version as a promise.
type API struct {
	Key        kmsg.Key
	Min, Max   int16
	Route      Route
	handleWith func(*Server, *call, kmsg.Request)
}

// Route says who answers a request.
type Route int

const (
	// Served requests are answered by the broker that receives them.
	Served Route = iota
	// Forwarded requests go to any broker, and are answered by the controller.
	Forwarded
	// Internal requests are what brokers send to the controller.
	Internal
)

// Table returns every API, in order of key.
func Table() []API {
	table := []API{
		serve(0, 13, (*Server).produce),
		serve(4, 15, (*Server).fetch),
		serve(1, 7, (*Server).listOffsets),
		serve(0, 13, (*Server).metadata),
		serve(0, 4, (*Server).apiVersions),
		serve(0, 2, (*Server).deleteRecords),
		serve(0, 5, (*Server).initProducerID),
		serve(2, 4, (*Server).offsetForLeaderEpoch),
		serve(1, 4, (*Server).describeLogDirs),
		serve(0, 2, (*Server).describeCluster),
		serve(0, 0, (*Server).describeTopicPartitions),
		serve(1, 4, (*Server).describeConfigs),
		serve(0, 1, (*Server).describeClientQuotas),

		serve(0, 4, (*Server).findCoordinator), // 5 and 6 are for transactions and share groups
		serve(0, 9, (*Server).joinGroup),
		serve(0, 5, (*Server).syncGroup),
		serve(0, 4, (*Server).heartbeat),
		serve(0, 5, (*Server).leaveGroup),
		serve(0, 6, (*Server).describeGroups),
		serve(0, 5, (*Server).listGroups),
		serve(0, 3, (*Server).deleteGroups),
		serve(2, 10, (*Server).offsetCommit),
		serve(1, 10, (*Server).offsetFetch),
		serve(0, 0, (*Server).offsetDelete),

		forward(2, 7, (*Server).createTopics),
		forward(1, 6, (*Server).deleteTopics),
		forward(0, 3, (*Server).createPartitions),
		forward(0, 2, (*Server).electLeaders),
		forward(0, 1, (*Server).alterPartitionReassignments),
		forward(0, 0, (*Server).listPartitionReassignments),
		forward(0, 2, (*Server).alterConfigs),
		forward(0, 1, (*Server).incrementalAlterConfigs),
		forward(0, 1, (*Server).alterClientQuotas),
		forward(0, 2, (*Server).describeQuorum),

		internal(3, 3, (*Server).alterPartition),
		internal(0, 0, (*Server).envelope),
		internal(0, 0, (*Server).fetchSnapshot),
		internal(3, 3, (*Server).brokerRegistration),
		internal(0, 0, (*Server).brokerHeartbeat),
		internal(0, 0, (*Server).allocateProducerIDs),
	}
	slices.SortFunc(table, func(a, b API) int { return int(a.Key - b.Key) })
	return table
}

func serve[R kmsg.Request](oldest, newest int16, handle func(*Server, *call, R)) API {
	return row(Served, oldest, newest, handle)
}

func forward[R kmsg.Request](oldest, newest int16, handle func(*Server, *call, R)) API {
	return row(Forwarded, oldest, newest, handle)
}

func internal[R kmsg.Request](oldest, newest int16, handle func(*Server, *call, R)) API {
	return row(Internal, oldest, newest, handle)
}

// row takes the API's key from the type of request that its handler accepts.
func row[R kmsg.Request](route Route, oldest, newest int16, handle func(*Server, *call, R)) API {
	var kind R
	return API{kmsg.Key(kind.Key()), oldest, newest, route, func(s *Server, c *call, request kmsg.Request) {
		handle(s, c, request.(R))
	}}
}
