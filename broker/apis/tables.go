package apis

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/apis/admin"
	"glassbroker/broker/apis/control"
	"glassbroker/broker/threads"
)

// API is one row of a table: a request, and the versions of it that we serve.
type API struct {
	Key      kmsg.Key
	Min, Max int16
	Route    Route

	handle func(*threads.Request, kmsg.Request)
	// carryOut is a Forwarded request's handler on the controller.
	carryOut func(control.Caller, kmsg.Request)
	// relayed is set where a broker only passes the request on. The controller then authorizes it.
	relayed bool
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

// Table returns every API, in order of key. Its rows are for looking at.
func Table() []API {
	return sorted(slices.Concat(
		new(Server).versionsTable(), saslTable(), new(Handlers).table(), new(Handlers).consumerProtocolTable(),
		transactionsTable(nil), adminTable(nil),
		changesTable(nil), quorumTable(nil), internalTable(nil, nil),
	))
}

func (s *Server) versionsTable() []API { return []API{row(0, 5, s.apiVersions)} }

func adminTable(h *admin.Handlers) []API {
	return []API{
		row(0, 2, h.DeleteRecords),
		row(1, 5, h.DescribeLogDirs),
		row(1, 2, h.AlterReplicaLogDirs),
		row(0, 0, h.DescribeProducers),
		row(0, 2, h.DescribeCluster),
		row(0, 0, h.DescribeTopicPartitions),
		row(1, 4, h.DescribeConfigs),
		row(0, 1, h.ListConfigResources),
		row(0, 1, h.DescribeClientQuotas),
		row(0, 6, h.DescribeGroups),
		row(0, 1, h.ConsumerGroupDescribe),
		row(0, 5, h.ListGroups),
		row(0, 3, h.DeleteGroups),
		row(0, 0, h.OffsetDelete),
		row(1, 3, h.DescribeACLs),
		row(0, 0, h.DescribeUserSCRAMCredentials),
	}
}

func changesTable(h *control.Admin) []API {
	return []API{
		forwarded(2, 7, h.CreateTopics),
		forwarded(1, 6, h.DeleteTopics),
		forwarded(0, 3, h.CreatePartitions),
		forwarded(0, 2, h.ElectLeaders),
		forwarded(0, 1, h.AlterPartitionReassignments),
		forwarded(0, 0, h.ListPartitionReassignments),
		forwarded(0, 2, h.AlterConfigs),
		forwarded(0, 1, h.IncrementalAlterConfigs),
		forwarded(0, 1, h.AlterClientQuotas),
		forwarded(0, 0, h.UnregisterBroker),
		forwarded(1, 3, h.CreateACLs),
		forwarded(1, 3, h.DeleteACLs),
		forwarded(0, 0, h.AlterUserSCRAMCredentials),
	}
}

func quorumTable(h *control.Quorum) []API { return []API{forwarded(0, 2, h.DescribeQuorum)} }

func internalTable(h *control.Brokers, e *envelopes) []API {
	table := []API{
		row(3, 3, h.AlterPartition),
		row(0, 0, e.open),
		row(0, 0, h.FetchSnapshot),
		row(3, 3, h.BrokerRegistration),
		row(0, 0, h.BrokerHeartbeat),
		row(0, 0, h.AllocateProducerIDs),
	}
	for i := range table {
		table[i].Route = Internal
	}
	return table
}

// row takes the API's key from the type of request that its handler accepts.
func row[R kmsg.Request](oldest, newest int16, handle func(*threads.Request, R)) API {
	var kind R
	return API{
		Key: kmsg.Key(kind.Key()), Min: oldest, Max: newest,
		handle: func(r *threads.Request, request kmsg.Request) { handle(r, request.(R)) },
	}
}

func forwarded[R kmsg.Request](oldest, newest int16, carryOut func(control.Caller, R)) API {
	api := row(oldest, newest, func(r *threads.Request, request R) {
		carryOut(control.Caller{Session: r.Session, Reply: r.Reply}, request)
	})
	api.Route = Forwarded
	api.carryOut = func(c control.Caller, request kmsg.Request) { carryOut(c, request.(R)) }
	return api
}

func sorted(table []API) []API {
	slices.SortFunc(table, func(a, b API) int { return int(a.Key - b.Key) })
	return table
}
