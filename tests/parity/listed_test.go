//go:build parity

package parity

// lacks is the pattern for a part of a response that only Kafka has.
func lacks(path string) string { return path + ": here (absent|null), in Kafka present" }

// The cases of ApiVersions that get a whole response.
const (
	atBroker     = `ApiVersions/good(, with ids)?`
	atController = `ApiVersions/(good|another cluster), at the controller`
)

// listed has the differences that are meant. Each has some words of its line in
// differences.md, and regular expressions for the lines that the comparison prints. One
// that matches nothing fails the test too.
var listed = []struct {
	manual   string
	patterns []string
}{
	{"many errors have one where Kafka sends none", []string{
		`.*/ErrorMessage: here a text, in Kafka (null|"")`,
	}},
	{"A malformed request gets a code that names the fault", []string{
		`Produce/an unknown codec/.*/(ErrorCode: here INVALID_RECORD, in Kafka UNKNOWN_SERVER_ERROR|LogStartOffset: .*)`,
		`Fetch/an unknown isolation level/(ErrorCode|Topics|.*/AbortedTransactions): .*`,
		`Fetch/an unknown isolation level/.*/ErrorCode: here INVALID_REQUEST, in Kafka UNKNOWN_SERVER_ERROR`,
		`OffsetFetch/the consumer protocol, an epoch alone/.*: here UNKNOWN_MEMBER_ID, in Kafka UNKNOWN_SERVER_ERROR`,
		`Metadata/neither name nor id/(Brokers|ClusterID|ControllerID|.*ErrorCode): .*, in Kafka (null|-1|UNKNOWN_SERVER_ERROR)`,
		`IncrementalAlterConfigs/an unknown operation/.*: here INVALID_REQUEST, in Kafka UNKNOWN_SERVER_ERROR`,
	}},
	{"A second batch for one partition in a Produce is refused", []string{
		`Produce/a partition twice/.* again: here present, in Kafka absent`,
	}},
	{"is described once", []string{
		lacks(`(OffsetFetch|Describe(Groups|Configs|Producers|Transactions)|ListPartitionReassignments)/an? \w+ twice/.* again`),
	}},
	{"Partitions cannot be added to `__consumer_offsets`", []string{
		`CreatePartitions/an internal topic/.*/ErrorCode: here POLICY_VIOLATION, in Kafka NONE`,
	}},
	{"log levels cannot be changed", []string{
		`DescribeConfigs/loggers/.*/ReadOnly: here true, in Kafka false`,
		`IncrementalAlterConfigs/a log level/.*/ErrorCode: here INVALID_REQUEST, in Kafka NONE`,
	}},
	{"An unknown broker setting cannot be set", []string{
		`(Incremental)?AlterConfigs/a broker's unknown setting/.*/ErrorCode: here INVALID_REQUEST, in Kafka NONE`,
	}},
	{"Data goes to `./data`", []string{`DescribeConfigs/a broker/.*/log.dir/Value: here "./data", .*`}},
	{"[limited](reliability.md#limits) by default", []string{
		`DescribeConfigs/a broker/.*/(max.connections|queued.max.request.bytes)/Value: .*`,
	}},
	{"`metrics.address`", []string{`DescribeConfigs/a broker/.*/metrics.address: here present, in Kafka absent`}},
	{"or in ZooKeeper", []string{`DescribeConfigs/a broker/.*/zookeeper[a-z.]+: here present, in Kafka absent`}},
	{"only the defaults for topics, the thread pools and the replication throttles", []string{
		`DescribeConfigs/a broker/.*/ReadOnly: here true, in Kafka false`,
	}},
	{"DescribeConfigs lists only", []string{lacks(`DescribeConfigs/a broker/Resources/BROKER 1/Configs/[^/]+`)}},
	{"the socket buffers", []string{`DescribeConfigs/a broker/.*/socket.(send|receive).buffer.bytes/Value: here "-1", .*`}},
	{"Ends with the last whole batch", []string{`Fetch/room for a batch and a half/.*/RecordBatches: .*`}},
	{"By user and client id", []string{
		`AlterClientQuotas/(an address|mutations|request time)/.*/ErrorCode: here INVALID_REQUEST, in Kafka NONE`,
	}},
	{"Metrics that clients push", []string{
		`(Describe|Alter|IncrementalAlter)Configs/client metrics/.*/ErrorCode: here INVALID_REQUEST, in Kafka NONE`,
	}},
	{"share groups and streams groups", []string{
		lacks(atBroker + `/ApiKeys/(\w*Share|StreamsGroup)\w+`),
		lacks(`DescribeConfigs/a group/.*/Configs/(share|streams|errors)\.[^/]+`),
		atBroker + `/ApiKeys/FindCoordinator/MaxVersion: here 5, in Kafka 6`,
	}},
	{"DescribeConfigs shows the authorizer's", []string{
		`DescribeConfigs/a broker/.*/(super.users|allow.everyone.if.no.acl.found): here present, in Kafka absent`,
	}},
	{"Delegation tokens", []string{lacks(atBroker + `/ApiKeys/\w+DelegationToken`)}},
	{"`sasl.server.max.receive.size`", []string{`DescribeConfigs/a broker/.*/sasl.server.max.receive.size/Value: .*`}},
	{"More than one folder in `log.dirs`", []string{lacks(atBroker + `/ApiKeys/AlterReplicaLogDirs`)}},
	{"changing the set of voters", []string{lacks(atBroker + `/ApiKeys/(Add|Remove)RaftVoter`)}},
	{"Unregistering a controller, and changing a feature's level", []string{
		lacks(atBroker + `/ApiKeys/(UnregisterController|UpdateFeatures)`),
	}},
	{"ApiVersions names only", []string{
		lacks(`ApiVersions/.*/(Supported|Finalized)Features(/(metadata|kraft|share|streams).version)?`),
	}},
	{"A controller's listener", []string{
		lacks(atController + `/ApiKeys/\w+`),
		atController + `/ApiKeys/(AlterPartition|BrokerHeartbeat|BrokerRegistration|FetchSnapshot)/M(in|ax)Version: .*`,
	}},
}
