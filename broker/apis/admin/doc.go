// Package admin handles the admin requests that a broker answers by itself.
//
// kafka-topics.sh --describe sends DescribeTopicPartitions to any broker, which answers
// from its own image, and so may be a little behind the controller.
//
// # Invariants
//
//   - Nothing here changes the metadata. Those requests are in package control.
//
// # Skip
//
// All of it.
//
//	handlers.go                   what they can reach
//	describe_cluster.go           DescribeCluster
//	describe_topic_partitions.go  DescribeTopicPartitions
//	describe_configs.go           DescribeConfigs
//	describe_loggers.go           the same for loggers
//	list_config_resources.go      ListConfigResources
//	describe_client_quotas.go     DescribeClientQuotas
//	describe_log_dirs.go          DescribeLogDirs
//	alter_replica_log_dirs.go     AlterReplicaLogDirs
//	describe_producers.go         DescribeProducers
//	delete_records.go             DeleteRecords
//	list_groups.go                ListGroups
//	describe_groups.go            DescribeGroups
//	consumer_group_describe.go    ConsumerGroupDescribe
//	delete_groups.go              DeleteGroups
//	offset_delete.go              OffsetDelete
//	describe_acls.go              DescribeAcls
//	describe_users.go             DescribeUserScramCredentials
//
// # In Kafka
//
// KafkaApis.
package admin
