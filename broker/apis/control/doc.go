// Package control handles the requests that the controller answers.
//
// kafka-topics.sh --create sends CreateTopics to any broker, which forwards it here. The
// handler turns it into a rule for the controller's thread, and responds once what the
// rule wrote is committed.
//
// # Invariants
//
//   - A handler decides nothing. The rules are in package controller.
//   - A node that is not the active controller says NOT_CONTROLLER.
//
// # Skip
//
// All of it.
//
//	admin.go                what the forwarded requests can reach
//	create_topics.go        CreateTopics
//	delete_topics.go        DeleteTopics
//	create_partitions.go    CreatePartitions
//	elect_leaders.go        ElectLeaders
//	reassignments.go        AlterPartitionReassignments and ListPartitionReassignments
//	unregister_broker.go    UnregisterBroker
//	alter_configs.go        AlterConfigs and IncrementalAlterConfigs
//	alter_client_quotas.go  AlterClientQuotas
//	describe_quorum.go      DescribeQuorum
//	describe_cluster.go     DescribeCluster, for the voters
//	from_brokers.go         registration, heartbeats, metadata, AlterPartition and producer ids
//	acls.go                 CreateAcls and DeleteAcls
//	alter_users.go          AlterUserScramCredentials
//
// # In Kafka
//
// ControllerApis. Lab 15.
package control
