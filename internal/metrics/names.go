package metrics

import (
	"strings"

	"glassbroker/broker/groups"
	"glassbroker/broker/replication"
)

const (
	topicMetrics     = "kafka.server:type=BrokerTopicMetrics,name="
	requestMetrics   = "kafka.network:type=RequestMetrics,name="
	requestChannel   = "kafka.network:type=RequestChannel,name="
	purgatory        = "kafka.server:type=DelayedOperationPurgatory,name="
	replicaManager   = "kafka.server:type=ReplicaManager,name="
	partitionMetrics = "kafka.cluster:type=Partition,name="
	logMetrics       = "kafka.log:type=Log,name="
	kafkaController  = "kafka.controller:type=KafkaController,name="
	controllerStats  = "kafka.controller:type=ControllerStats,name="
	groupManager     = "kafka.coordinator.group:type=GroupMetadataManager,name="
)

var (
	topicCounters = []*Metric{
		replication.MessagesIn: meter(topicMetrics+"MessagesInPerSec", 1,
			"Records that this broker has appended as the leader", "이 브로커가 리더로서 추가한 레코드 수", "topic"),
		replication.BytesIn: meter(topicMetrics+"BytesInPerSec", 1,
			"Their batches' bytes, as they arrived", "그 배치의 바이트 수(도착한 그대로의 크기)", "topic"),
		replication.BytesOut: meter(topicMetrics+"BytesOutPerSec", 1,
			"Bytes of batches given to consumers", "컨슈머에 보낸 배치의 바이트 수", "topic"),
		replication.BytesRejected: meter(topicMetrics+"BytesRejectedPerSec", 6,
			"Bytes of batches over max.message.bytes", "max.message.bytes를 넘은 배치의 바이트 수", "topic"),
		replication.ProduceRequests: meter(topicMetrics+"TotalProduceRequestsPerSec", 1,
			"Appends that were tried: one for each partition of a Produce", "추가를 시도한 횟수. Produce의 파티션마다 1", "topic"),
		replication.FailedProduceRequests: meter(topicMetrics+"FailedProduceRequestsPerSec", 13,
			"Those that failed, as with NOT_ENOUGH_REPLICAS. A wrong leader or size is not counted",
			"그중 NOT_ENOUGH_REPLICAS 등으로 실패한 횟수. 리더가 아니거나 크기를 넘은 경우는 제외", "topic"),
	}
	replicationBytesIn = meter(topicMetrics+"ReplicationBytesInPerSec", 12,
		"Bytes copied from leaders", "리더에서 복제해 온 바이트 수")
	replicationBytesOut = meter(topicMetrics+"ReplicationBytesOutPerSec", 12,
		"Bytes given to followers", "팔로워에 보낸 바이트 수")
)

var (
	requests = meter(requestMetrics+"RequestsPerSec", 4,
		"Finished requests. A Fetch is also counted as FetchConsumer or FetchFollower",
		"처리를 마친 요청 수. Fetch는 FetchConsumer 또는 FetchFollower로도 집계", "request", "version")
	requestErrors = meter(requestMetrics+"ErrorsPerSec", 4,
		"Error codes in responses, NONE among them. Each partition of a response has one",
		"응답에 담긴 오류 코드 수(NONE 포함). 응답의 파티션마다 1", "request", "error")
	totalTime = newRequestTime("TotalTimeMs", 4,
		"Milliseconds from a request's last byte in to its response's last byte out", "요청을 다 받은 뒤 응답을 다 보내기까지의 시간(ms)")
	queueTime = newRequestTime("RequestQueueTimeMs", 4,
		"The part spent waiting for a free handler", "그중 핸들러를 기다린 시간")
	localTime = newRequestTime("LocalTimeMs", 4,
		"The part spent on a handler", "그중 핸들러가 처리한 시간")
	remoteTime = newRequestTime("RemoteTimeMs", 4,
		"The part spent parked: a Produce waits for its acks, and a Fetch for records",
		"그중 퍼거토리에서 기다린 시간. Produce는 복제를, Fetch는 레코드를 기다림")
	sendTime = newRequestTime("ResponseSendTimeMs", 4,
		"The part spent sending. Here it includes what Kafka calls ResponseQueueTimeMs",
		"그중 응답을 보낸 시간. 여기서는 카프카의 ResponseQueueTimeMs 포함")
)

var (
	requestQueueSize = gauge(requestChannel+"RequestQueueSize", 4,
		"Requests that wait for a handler", "핸들러를 기다리는 요청 수")
	responseQueueSize = gauge(requestChannel+"ResponseQueueSize", 4,
		"Responses and new connections that wait for a network thread", "네트워크 스레드를 기다리는 응답과 새 연결의 수")
	allHandlers        = newHandlerPool("", "all the handlers", "모든 핸들러")
	brokerHandlers     = newHandlerPool("Broker", "the broker's handlers", "브로커 핸들러")
	controllerHandlers = newHandlerPool("Controller", "the controller's handlers", "컨트롤러 핸들러")
	networkIdle        = gauge("kafka.network:type=SocketServer,name=NetworkProcessorAvgIdlePercent", 4,
		"The network threads' idle share, from 0 to 1, since a scrape of at least 30 seconds ago",
		"네트워크 스레드의 유휴 비율(0~1). 30초 이상 지난 스크레이프 이후의 값")
	delayedOperations = gauge(purgatory+"NumDelayedOperations", 4,
		"Parked requests", "퍼거토리에서 기다리는 요청 수", "delayedOperation")
	purgatorySize = gauge(purgatory+"PurgatorySize", 4,
		"The same, counted once for each partition that they wait on", "같은 요청을 기다리는 파티션마다 센 수", "delayedOperation")
)

var (
	underReplicatedCount = gauge(replicaManager+"UnderReplicatedPartitions", 12,
		"Partitions that this broker leads, and whose ISR lacks a replica", "이 브로커가 리더인 파티션 중 ISR에서 빠진 레플리카가 있는 것")
	atMinISRCount = gauge(replicaManager+"AtMinIsrPartitionCount", 13,
		"Those whose ISR is exactly min.insync.replicas", "ISR 크기가 min.insync.replicas와 같은 것")
	underMinISRCount = gauge(replicaManager+"UnderMinIsrPartitionCount", 13,
		"Those whose ISR is smaller, so that acks=all is refused", "ISR 크기가 그보다 작아 acks=all이 거부되는 것")
	reassigningCount = gauge(replicaManager+"ReassigningPartitions", 21,
		"Those that are being moved", "재할당 중인 것")
	leaderCount = gauge(replicaManager+"LeaderCount", 12,
		"Partitions that this broker leads", "이 브로커가 리더인 파티션 수")
	partitionCount = gauge(replicaManager+"PartitionCount", 12,
		"Replicas on this broker", "이 브로커에 있는 레플리카 수")
	offlineReplicaCount = gauge(replicaManager+"OfflineReplicaCount", 5,
		"Those whose log cannot be used", "그중 로그를 쓸 수 없는 것")
	isrShrinks = meter(replicaManager+"IsrShrinksPerSec", 12,
		"Times that this leader had a follower removed. A broker that the controller fences is not counted",
		"이 리더의 요청으로 ISR이 줄어든 횟수. 컨트롤러의 펜싱으로 줄어든 경우는 제외")
	isrExpands = meter(replicaManager+"IsrExpandsPerSec", 12,
		"Times that it had one taken back", "이 리더의 요청으로 ISR이 늘어난 횟수")
	maxLag = gauge("kafka.server:type=ReplicaFetcherManager,name=MaxLag", 12,
		"The most records that a follower here lacked, by its leader's last response",
		"이 브로커의 팔로워가 뒤처진 레코드 수의 최댓값(리더의 마지막 응답 기준)", "clientId")
)

var (
	logSize = gauge(logMetrics+"Size", 5,
		"Bytes in the replica's segments", "레플리카의 세그먼트 크기(바이트)", "topic", "partition")
	logStartOffset = gauge(logMetrics+"LogStartOffset", 5,
		"Its first offset", "첫 오프셋", "topic", "partition")
	logEndOffset = gauge(logMetrics+"LogEndOffset", 5,
		"The offset that its next record will get", "다음 레코드가 받을 오프셋", "topic", "partition")
	replicasCount = gauge(partitionMetrics+"ReplicasCount", 12,
		"The replication factor. This and the next four are 0 on a follower", "복제 팩터. 아래 네 개와 함께 팔로워에서는 0", "topic", "partition")
	inSyncReplicasCount = gauge(partitionMetrics+"InSyncReplicasCount", 12,
		"The size of the ISR", "ISR 크기", "topic", "partition")
	underReplicated = gauge(partitionMetrics+"UnderReplicated", 12,
		"1 if the ISR lacks a replica", "ISR에서 빠진 레플리카가 있으면 1", "topic", "partition")
	atMinISR = gauge(partitionMetrics+"AtMinIsr", 13,
		"1 if it is exactly min.insync.replicas", "ISR 크기가 min.insync.replicas와 같으면 1", "topic", "partition")
	underMinISR = gauge(partitionMetrics+"UnderMinIsr", 13,
		"1 if it is smaller", "그보다 작으면 1", "topic", "partition")
	lastStableOffsetLag = gauge(partitionMetrics+"LastStableOffsetLag", 18,
		"Committed records that an open transaction holds back", "열린 트랜잭션 때문에 읽을 수 없는 커밋된 레코드 수", "topic", "partition")
)

var (
	activeControllers = gauge(kafkaController+"ActiveControllerCount", 15,
		"1 on the active controller, and 0 on the others. Only the active one has the next six",
		"액티브 컨트롤러이면 1, 아니면 0. 아래 여섯 개는 액티브 컨트롤러에만 있음")
	offlinePartitions = gauge(kafkaController+"OfflinePartitionsCount", 13,
		"Partitions with no leader", "리더가 없는 파티션 수")
	imbalancedPartitions = gauge(kafkaController+"PreferredReplicaImbalanceCount", 15,
		"Partitions that their preferred replica does not lead", "선호 리더가 리더가 아닌 파티션 수")
	activeBrokers = gauge(kafkaController+"ActiveBrokerCount", 15,
		"Brokers that are registered and not fenced", "등록되어 있고 펜싱되지 않은 브로커 수")
	fencedBrokers = gauge(kafkaController+"FencedBrokerCount", 15,
		"Brokers that are fenced", "펜싱된 브로커 수")
	globalTopics = gauge(kafkaController+"GlobalTopicCount", 15,
		"Topics in the cluster", "클러스터의 토픽 수")
	globalPartitions = gauge(kafkaController+"GlobalPartitionCount", 15,
		"Partitions in the cluster", "클러스터의 파티션 수")
	eligibleElections = meter(controllerStats+"ElectionFromEligibleLeaderReplicasPerSec", 13,
		"Leaders that this node has chosen from the ELR", "이 노드가 ELR에서 리더를 뽑은 횟수")
	uncleanElections = meter(controllerStats+"UncleanLeaderElectionsPerSec", 13,
		"Those that it has chosen although records may be lost", "레코드 유실을 감수하고 리더를 뽑은 횟수")
)

// groupCount is the number of groups of one type: in one state, or with "" in any.
type groupCount struct {
	groupType, state string
	*Metric
}

var groupCounts = []groupCount{
	{groups.ClassicType, "", gauge(groupManager+"NumGroups", 7,
		"Classic groups that this broker coordinates", "이 브로커가 코디네이터인 클래식 그룹 수")},
	classicState("Empty"), classicState("PreparingRebalance"), classicState("CompletingRebalance"), classicState("Stable"),
	{groups.ClassicType, "", groupGauge("protocol=classic", "group-count", 7,
		"Classic groups again, under their newer name", "클래식 그룹 수(새 이름)")},
	{groups.ConsumerType, "", groupGauge("protocol=consumer", "group-count", 19,
		"Groups of the consumer protocol that this broker coordinates", "이 브로커가 코디네이터인 컨슈머 프로토콜 그룹 수")},
	consumerState("Empty"), consumerState("Assigning"), consumerState("Reconciling"), consumerState("Stable"),
}

func classicState(state string) groupCount {
	return groupCount{groups.ClassicType, state, gauge(groupManager+"NumGroups"+state, 7, "Those that are "+state, "그중 "+state+" 상태인 것")}
}

func consumerState(state string) groupCount {
	m := groupGauge("state="+strings.ToLower(state), "consumer-group-count", 19, "Those that are "+state, "그중 "+state+" 상태인 것")
	return groupCount{groups.ConsumerType, state, m}
}

func metricsOf(counts []groupCount) (metrics []*Metric) {
	for _, count := range counts {
		metrics = append(metrics, count.Metric)
	}
	return metrics
}

var (
	groupMembers = lagGauge("members",
		"A group's members", "그룹의 멤버 수", "consumergroup")
	currentOffset = lagGauge("current_offset",
		"Its committed offset", "커밋된 오프셋", "consumergroup", "topic", "partition")
	currentOffsetSum = lagGauge("current_offset_sum",
		"The sum of those over a topic", "그 값의 토픽별 합", "consumergroup", "topic")
	groupLag = lagGauge("lag",
		"The high watermark less the committed offset. Left out while the leader does not answer",
		"하이 워터마크에서 커밋된 오프셋을 뺀 값. 리더가 응답하지 않으면 생략", "consumergroup", "topic", "partition")
	groupLagSum = lagGauge("lag_sum",
		"The sum of those over a topic. Left out if one of them is", "그 값의 토픽별 합. 하나라도 생략되면 함께 생략", "consumergroup", "topic")
)

// Sections is every metric of Kafka's that a node can serve.
var Sections = []Section{
	{"Records", "레코드", append(topicCounters, replicationBytesIn, replicationBytesOut)},
	{"Requests", "요청", []*Metric{
		requests, requestErrors, totalTime.percentiles, totalTime.count, queueTime.percentiles, queueTime.count,
		localTime.percentiles, localTime.count, remoteTime.percentiles, remoteTime.count, sendTime.percentiles, sendTime.count,
	}},
	{"Queues and threads", "큐와 스레드", []*Metric{
		requestQueueSize, responseQueueSize, allHandlers.mean, allHandlers.nanoseconds, brokerHandlers.mean, brokerHandlers.nanoseconds,
		controllerHandlers.mean, controllerHandlers.nanoseconds, networkIdle, delayedOperations, purgatorySize,
	}},
	{"Replication", "복제", []*Metric{
		underReplicatedCount, atMinISRCount, underMinISRCount, reassigningCount, leaderCount, partitionCount, offlineReplicaCount,
		isrShrinks, isrExpands, maxLag,
	}},
	{"Each partition", "파티션별", []*Metric{
		logSize, logStartOffset, logEndOffset, replicasCount, inSyncReplicasCount, underReplicated, atMinISR, underMinISR, lastStableOffsetLag,
	}},
	{"The controller", "컨트롤러", []*Metric{
		activeControllers, offlinePartitions, imbalancedPartitions, activeBrokers, fencedBrokers, globalTopics, globalPartitions,
		eligibleElections, uncleanElections,
	}},
	{"Groups", "그룹", metricsOf(groupCounts)},
	{"Consumer lag", "컨슈머 랙", []*Metric{groupMembers, currentOffset, currentOffsetSum, groupLag, groupLagSum}},
}
