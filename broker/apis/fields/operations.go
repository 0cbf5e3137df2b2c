package fields

import "github.com/twmb/franz-go/pkg/kmsg"

// What a client may do, one bit for each operation. With no ACLs that is all there
// is to do, and admin consoles hide their buttons unless they are told so.
const (
	commonOperations = 1<<kmsg.ACLOperationCreate | 1<<kmsg.ACLOperationAlter | 1<<kmsg.ACLOperationDescribe |
		1<<kmsg.ACLOperationDescribeConfigs | 1<<kmsg.ACLOperationAlterConfigs
	TopicOperations   = commonOperations | 1<<kmsg.ACLOperationRead | 1<<kmsg.ACLOperationWrite | 1<<kmsg.ACLOperationDelete
	ClusterOperations = commonOperations | 1<<kmsg.ACLOperationClusterAction | 1<<kmsg.ACLOperationIdempotentWrite
)

// GroupOperations is all that can be done to a group.
const GroupOperations = 1<<kmsg.ACLOperationRead | 1<<kmsg.ACLOperationDelete | 1<<kmsg.ACLOperationDescribe |
	1<<kmsg.ACLOperationDescribeConfigs | 1<<kmsg.ACLOperationAlterConfigs

// UnknownOperations is what a response says when they were not worked out.
const UnknownOperations = -1 << 31
