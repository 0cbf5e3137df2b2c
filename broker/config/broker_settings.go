package config

import (
	"time"

	"glassbroker/broker/metadata"
)

// Broker is a node's settings, checked and with every default filled in. It does
// not change after the start: for a dynamic setting, ask InForce.
//
// Each field is the one declaration of its setting: declarations.go reads the tag, and
// the comment as its meaning in English and in Korean. The defaults are Kafka's, apart
// from log.dir, the socket buffers and the limits on connections and on requests'
// memory. roles.go changes a few more for a single node. A count of threads has a
// maximum because Go ends a process that has 10,000 of them.
type Broker struct {
	// The node
	// 노드
	_ section

	// This node's number, unique in the cluster. The data folder remembers it.
	// 클러스터 안에서 유일한 노드 번호. 데이터 폴더에도 기록
	NodeID int32 `name:"node.id" type:"int" min:"0" lab:"6" read:"by hand"`

	// The older name of node.id. If both are set they must agree.
	// node.id의 예전 이름. 둘 다 쓰면 값이 같아야 함
	_ noField `name:"broker.id" type:"int" min:"-1" lab:"6"`

	// Whether this node keeps records, votes on metadata, or does both.
	// 레코드 보관(broker), 메타데이터 투표(controller) 중 이 노드가 맡는 역할
	_ noField `name:"process.roles" type:"list" oneOf:"broker,controller" lab:"15"`

	// The rack or zone that this broker is in. Replicas are spread over racks.
	// 브로커가 있는 랙(rack)이나 가용 영역. 레플리카를 여러 랙에 나누어 배치
	Rack string `name:"broker.rack" type:"string" lab:"14"`

	// The one folder for records and metadata. It is not where server.log goes.
	// 레코드와 메타데이터를 두는 폴더 하나. server.log의 위치와는 무관
	LogDir string `name:"log.dirs" type:"list" lab:"5" read:"by hand"`

	// The same folder, used when log.dirs is not set.
	// log.dirs가 없을 때 쓰는 폴더
	_ noField `name:"log.dir" type:"list" default:"./data" lab:"5"`

	// Another folder for a controller's metadata log. A log that is already in log.dirs stays there until you move it.
	// 컨트롤러의 메타데이터 로그를 따로 둘 폴더. 이미 log.dirs에 있는 로그는 직접 옮기기 전까지 그대로 사용
	MetadataLogDir string `name:"metadata.log.dir" type:"string" lab:"15" read:"by hand"`

	// Where to serve metrics for Prometheus, as host:port. Off when not set. Whoever can connect may read them.
	// 프로메테우스용 메트릭을 제공할 주소(host:port). 없으면 꺼짐. 접속할 수 있으면 누구나 읽을 수 있음
	MetricsAddress string `name:"metrics.address" type:"string" lab:"21"`

	// Listeners
	// 리스너
	_ section

	// Where to bind, as NAME://host:port. No host means every interface.
	// 바인딩할 주소(NAME://host:port). 호스트를 비우면 모든 인터페이스
	Listeners []metadata.Endpoint `name:"listeners" type:"list" default:"PLAINTEXT://:9092" lab:"3" read:"by hand"`

	// What clients are told to dial. Without it, the addresses in listeners.
	// 클라이언트에 알리는 주소. 없으면 listeners의 주소
	Advertised []metadata.Endpoint `name:"advertised.listeners" type:"list" lab:"3" read:"by hand"`

	// Each listener's protocol, as NAME:PROTOCOL. Every listener that is not named after its protocol needs one.
	// 리스너별 프로토콜(NAME:PROTOCOL). 이름이 프로토콜과 다른 리스너는 반드시 지정
	_ noField `name:"listener.security.protocol.map" type:"string" default:"SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT" lab:"3"`

	// The listener through which brokers reach each other.
	// 브로커끼리 통신할 때 쓰는 리스너
	InterBrokerListener string `name:"inter.broker.listener.name" type:"string" lab:"3" read:"by hand"`

	// The name of that listener when inter.broker.listener.name is not set.
	// inter.broker.listener.name이 없을 때 그 리스너의 이름
	_ noField `name:"security.inter.broker.protocol" type:"string" default:"PLAINTEXT" oneOf:"PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL" lab:"3"`

	// The listeners that belong to the controller. Clients are not told about them.
	// 컨트롤러 전용 리스너. 클라이언트에는 알리지 않음
	ControllerListeners []string `name:"controller.listener.names" type:"list" lab:"15" read:"by hand"`

	// How long a silent connection stays open; -1 is for ever.
	// 요청이 없는 연결을 유지하는 시간. -1은 무제한
	ConnectionsMaxIdle time.Duration `name:"connections.max.idle.ms" type:"long" default:"600000" min:"-1" lab:"3"`

	// The largest request. A larger one closes its connection.
	// 요청 하나의 최대 크기. 넘으면 연결 종료
	SocketRequestMaxBytes int `name:"socket.request.max.bytes" type:"int" default:"104857600" min:"1" lab:"3"`

	// The most connections to each listener.
	// 리스너 하나가 받는 최대 연결 수
	MaxConnections int `name:"max.connections" type:"int" default:"10000" min:"1" lab:"3"`

	// Each socket's send buffer; -1 lets the kernel tune it.
	// 소켓의 송신 버퍼 크기. -1은 커널이 자동 조절
	SocketSendBufferBytes int `name:"socket.send.buffer.bytes" type:"int" default:"-1" min:"-1" lab:"3"`

	// Each socket's receive buffer; -1 lets the kernel tune it.
	// 소켓의 수신 버퍼 크기. -1은 커널이 자동 조절
	SocketReceiveBufferBytes int `name:"socket.receive.buffer.bytes" type:"int" default:"-1" min:"-1" lab:"3"`

	// Threads
	// 스레드
	_ section

	// Threads that read requests and write responses, for each listener.
	// 요청을 읽고 응답을 쓰는 스레드 수(리스너마다)
	NetworkThreads int `name:"num.network.threads" type:"int" default:"3" min:"1" max:"1024" lab:"4" dynamic:"true"`

	// Threads that handle requests, shared by the listeners.
	// 요청을 처리하는 스레드 수(리스너들이 공유)
	IOThreads int `name:"num.io.threads" type:"int" default:"8" min:"1" max:"1024" lab:"4" dynamic:"true"`

	// Requests that may wait for a handler before the network threads stop reading.
	// 핸들러를 기다릴 수 있는 요청 수. 가득 차면 네트워크 스레드가 읽기를 멈춤
	QueuedMaxRequests int `name:"queued.max.requests" type:"int" default:"500" min:"1" max:"1000000" lab:"4"`

	// Memory that requests and unsent responses may hold. One that does not fit closes its connection; -1 is no
	// limit.
	// 요청과 아직 보내지 못한 응답이 차지할 수 있는 메모리. 넘으면 그 연결 종료. -1은 무제한
	QueuedMaxRequestBytes int64 `name:"queued.max.request.bytes" type:"long" default:"536870912" min:"-1" lab:"4"`

	// Threads for scheduled work, such as retention and checkpoints.
	// 보존 검사, 체크포인트 같은 주기 작업을 맡는 스레드 수
	BackgroundThreads int `name:"background.threads" type:"int" default:"10" min:"1" max:"1024" lab:"6" dynamic:"true"`

	// Topics and logs
	// 토픽과 로그
	_ section

	// Whether asking for a topic that does not exist creates it.
	// 없는 토픽을 요청하면 자동으로 만들지 여부
	AutoCreateTopics bool `name:"auto.create.topics.enable" type:"boolean" default:"true" lab:"6"`

	// Whether topics may be deleted.
	// 토픽 삭제 허용 여부
	DeleteTopicEnable bool `name:"delete.topic.enable" type:"boolean" default:"true" lab:"6"`

	// Partitions of a topic that is created without a number.
	// 개수를 정하지 않고 만든 토픽의 파티션 수
	NumPartitions int32 `name:"num.partitions" type:"int" default:"1" min:"1" lab:"2"`

	// Replicas of each partition of such a topic.
	// 개수를 정하지 않고 만든 토픽의 복제 팩터
	DefaultReplicationFactor int16 `name:"default.replication.factor" type:"int" default:"1" min:"1" max:"32767" lab:"12"`

	// Stands in for log.retention.ms when that is not set.
	// log.retention.ms가 없을 때 쓰는 분 단위 값
	_ noField `name:"log.retention.minutes" type:"int" min:"-1" lab:"5"`

	// Stands in for log.retention.ms when neither it nor the minutes are set.
	// 밀리초와 분 단위 값이 모두 없을 때 쓰는 시간 단위 보존 기간
	_ noField `name:"log.retention.hours" type:"int" default:"168" min:"-1" lab:"5"`

	// Stands in for log.roll.ms when that is not set.
	// log.roll.ms가 없을 때 쓰는 시간 단위 값
	_ noField `name:"log.roll.hours" type:"int" default:"168" min:"1" lab:"5"`

	// Stands in for log.roll.jitter.ms when that is not set.
	// log.roll.jitter.ms가 없을 때 쓰는 시간 단위 값
	_ noField `name:"log.roll.jitter.hours" type:"int" default:"0" min:"0" lab:"5"`

	// Stands in for log.flush.interval.ms when that is not set.
	// log.flush.interval.ms가 없을 때 쓰는 값
	_ noField `name:"log.flush.scheduler.interval.ms" type:"long" default:"9223372036854775807" min:"0" lab:"13"`

	// How often to look for segments to delete.
	// 삭제할 세그먼트를 찾는 주기
	RetentionCheckInterval time.Duration `name:"log.retention.check.interval.ms" type:"long" default:"300000" min:"1" lab:"5"`

	// How long after the start the first such look comes.
	// 시작한 뒤 첫 보존 검사까지의 시간
	LogInitialTaskDelay time.Duration `name:"log.initial.task.delay.ms" type:"long" default:"30000" min:"0" lab:"5"`

	// How long compaction rests when it has nothing to do.
	// 컴팩션할 로그가 없을 때 쉬는 시간
	LogCleanerBackoff time.Duration `name:"log.cleaner.backoff.ms" type:"long" default:"15000" min:"1" lab:"5"`

	// How long a silent idempotent producer's sequence numbers are kept.
	// 쓰기가 없는 멱등성 프로듀서의 시퀀스 번호를 기억하는 시간
	ProducerIDExpiration time.Duration `name:"producer.id.expiration.ms" type:"int" default:"86400000" min:"1" lab:"2"`

	// The most that one fetch returns, unless its first batch is larger.
	// fetch 응답 하나의 최대 크기. 첫 배치는 이보다 커도 전달
	FetchMaxBytes int32 `name:"fetch.max.bytes" type:"int" default:"57671680" min:"1024" lab:"8"`

	// The most fetch sessions, in which consumers and followers name only the partitions that have changed; 0 is none.
	// fetch 세션의 최대 수. 세션에서는 컨슈머와 팔로워가 바뀐 파티션만 전달. 0은 사용 안 함
	FetchSessionSlots int `name:"max.incremental.fetch.session.cache.slots" type:"int" default:"1000" min:"0" lab:"12"`

	// How many windows a client's byte rate is measured over.
	// 클라이언트의 전송 속도를 재는 데 쓰는 구간 수
	QuotaWindows int `name:"quota.window.num" type:"int" default:"11" min:"1" max:"1000" lab:"6"`

	// The length of each of those windows.
	// 그 구간 하나의 길이
	QuotaWindow time.Duration `name:"quota.window.size.seconds" type:"int" default:"1" min:"1" max:"86400" lab:"6"`

	// Groups and offsets
	// 그룹과 오프셋
	_ section

	// How long an empty group waits for more members before it first assigns.
	// 빈 그룹이 첫 할당 전에 다른 멤버를 기다리는 시간
	GroupInitialRebalanceDelay time.Duration `name:"group.initial.rebalance.delay.ms" type:"int" default:"3000" min:"0" lab:"7"`

	// The shortest session.timeout.ms that a consumer may ask for.
	// 컨슈머가 요청할 수 있는 session.timeout.ms의 하한
	GroupMinSessionTimeout time.Duration `name:"group.min.session.timeout.ms" type:"int" default:"6000" min:"0" lab:"7"`

	// The longest session.timeout.ms that a consumer may ask for.
	// 컨슈머가 요청할 수 있는 session.timeout.ms의 상한
	GroupMaxSessionTimeout time.Duration `name:"group.max.session.timeout.ms" type:"int" default:"1800000" min:"1" lab:"7"`

	// The most members in one group.
	// 그룹 하나의 최대 멤버 수
	GroupMaxSize int `name:"group.max.size" type:"int" default:"2147483647" min:"1" lab:"7"`

	// Partitions of __consumer_offsets, fixed when it is created.
	// __consumer_offsets의 파티션 수. 토픽을 만들 때 확정
	OffsetsTopicPartitions int32 `name:"offsets.topic.num.partitions" type:"int" default:"50" min:"1" lab:"9"`

	// Its replicas. No group works until that many brokers are up.
	// __consumer_offsets의 복제 팩터. 브로커가 이만큼 모이기 전에는 그룹 사용 불가
	OffsetsTopicReplicationFactor int16 `name:"offsets.topic.replication.factor" type:"short" default:"3" min:"1" lab:"9"`

	// The size of its segments.
	// __consumer_offsets의 세그먼트 크기
	OffsetsTopicSegmentBytes int32 `name:"offsets.topic.segment.bytes" type:"int" default:"104857600" min:"1048576" lab:"9"`

	// How long a commit waits for the in-sync replicas.
	// 오프셋 커밋이 ISR의 복제를 기다리는 시간
	OffsetsCommitTimeout time.Duration `name:"offsets.commit.timeout.ms" type:"int" default:"5000" min:"1" lab:"9"`

	// How long the commits of a group with no members are kept.
	// 멤버가 없는 그룹의 커밋을 보존하는 시간
	OffsetsRetention time.Duration `name:"offsets.retention.minutes" type:"int" default:"10080" min:"1" lab:"10"`

	// How often to look for expired commits.
	// 만료된 커밋을 찾는 주기
	OffsetsRetentionCheckInterval time.Duration `name:"offsets.retention.check.interval.ms" type:"long" default:"600000" min:"1" lab:"10"`

	// The longest note that a commit may carry.
	// 커밋에 덧붙이는 메타데이터의 최대 크기
	OffsetMetadataMaxBytes int `name:"offset.metadata.max.bytes" type:"int" default:"4096" min:"0" lab:"9"`

	// Groups with group.protocol=consumer
	// group.protocol=consumer인 그룹
	_ section

	// How long a member may be silent. A group can have its own consumer.session.timeout.ms.
	// 멤버의 하트비트가 끊긴 뒤 제거하기까지의 시간. 그룹별로는 consumer.session.timeout.ms로 지정
	_ noField `name:"group.consumer.session.timeout.ms" type:"int" default:"45000" min:"1" lab:"19"`

	// The shortest session that a group may have.
	// 그룹별 세션 타임아웃의 하한
	_ noField `name:"group.consumer.min.session.timeout.ms" type:"int" default:"45000" min:"1" lab:"19"`

	// The longest session that a group may have.
	// 그룹별 세션 타임아웃의 상한
	_ noField `name:"group.consumer.max.session.timeout.ms" type:"int" default:"60000" min:"1" lab:"19"`

	// How often members are told to send a heartbeat. A group can have its own consumer.heartbeat.interval.ms.
	// 멤버에게 알려 주는 하트비트 주기. 그룹별로는 consumer.heartbeat.interval.ms로 지정
	_ noField `name:"group.consumer.heartbeat.interval.ms" type:"int" default:"5000" min:"1" lab:"19"`

	// The shortest interval that a group may have.
	// 그룹별 하트비트 주기의 하한
	_ noField `name:"group.consumer.min.heartbeat.interval.ms" type:"int" default:"5000" min:"1" lab:"19"`

	// The longest interval that a group may have.
	// 그룹별 하트비트 주기의 상한
	_ noField `name:"group.consumer.max.heartbeat.interval.ms" type:"int" default:"15000" min:"1" lab:"19"`

	// The least time between two target assignments. A group can have its own consumer.assignment.interval.ms.
	// 목표 할당을 다시 계산하기까지의 최소 간격. 그룹별로는 consumer.assignment.interval.ms로 지정
	_ noField `name:"group.consumer.assignment.interval.ms" type:"int" default:"1000" min:"0" lab:"19" dynamic:"true"`

	// The shortest such time that a group may have.
	// 그룹별 할당 간격의 하한
	_ noField `name:"group.consumer.min.assignment.interval.ms" type:"int" default:"0" min:"0" lab:"19"`

	// The longest such time that a group may have.
	// 그룹별 할당 간격의 상한
	_ noField `name:"group.consumer.max.assignment.interval.ms" type:"int" default:"15000" min:"0" lab:"19"`

	// The most members in one group of this protocol.
	// 이 프로토콜을 쓰는 그룹 하나의 최대 멤버 수
	ConsumerGroupMaxSize int `name:"group.consumer.max.size" type:"int" default:"2147483647" min:"1" lab:"19"`

	// The assignors that a consumer may name in group.remote.assignor. The first is the default.
	// 컨슈머가 group.remote.assignor로 고를 수 있는 파티션 할당 전략. 첫 번째가 기본값
	ConsumerAssignors []string `name:"group.consumer.assignors" type:"list" default:"uniform,range" lab:"19" read:"by hand"`

	// Which way a group that has members may change protocol: bidirectional, upgrade, downgrade or disabled.
	// 멤버가 있는 그룹이 프로토콜을 바꿀 수 있는 방향: bidirectional, upgrade, downgrade, disabled
	ConsumerMigrationPolicy string `name:"group.consumer.migration.policy" type:"string" default:"bidirectional" lab:"19" read:"by hand"`

	// Transactions
	// 트랜잭션
	_ section

	// Partitions of __transaction_state, fixed when it is created.
	// __transaction_state의 파티션 수. 토픽을 만들 때 확정
	TransactionLogPartitions int32 `name:"transaction.state.log.num.partitions" type:"int" default:"50" min:"1" lab:"18"`

	// Its replicas. Unless it is set, a smaller cluster uses all of its brokers, down to offsets.topic.replication.factor.
	// __transaction_state의 복제 팩터. 지정하지 않으면 작은 클러스터에서는 브로커 수만큼(offsets.topic.replication.factor 이상)
	TransactionLogReplicationFactor int16 `name:"transaction.state.log.replication.factor" type:"short" default:"3" min:"1" lab:"18"`

	// Its min.insync.replicas, which is never more than its replicas.
	// __transaction_state의 min.insync.replicas. 복제 팩터가 상한
	TransactionLogMinISR int `name:"transaction.state.log.min.isr" type:"int" default:"2" min:"1" lab:"18"`

	// The size of its segments.
	// __transaction_state의 세그먼트 크기
	TransactionLogSegmentBytes int32 `name:"transaction.state.log.segment.bytes" type:"int" default:"104857600" min:"1048576" lab:"18"`

	// The longest transaction.timeout.ms that a producer may ask for.
	// 프로듀서가 요청할 수 있는 transaction.timeout.ms의 상한
	TransactionMaxTimeout time.Duration `name:"transaction.max.timeout.ms" type:"int" default:"900000" min:"1" lab:"18"`

	// How often to look for transactions that have timed out.
	// 타임아웃된 트랜잭션을 찾는 주기
	TransactionTimeoutCheckInterval time.Duration `name:"transaction.abort.timed.out.transaction.cleanup.interval.ms" type:"int" default:"10000" min:"1" lab:"18"`

	// How long an unused transactional id is kept.
	// 쓰이지 않는 트랜잭션 ID를 보존하는 시간
	TransactionalIDExpiration time.Duration `name:"transactional.id.expiration.ms" type:"int" default:"604800000" min:"1" lab:"18"`

	// How often to look for expired transactional ids.
	// 만료된 트랜잭션 ID를 찾는 주기
	TransactionalIDCheckInterval time.Duration `name:"transaction.remove.expired.transaction.cleanup.interval.ms" type:"int" default:"3600000" min:"1" lab:"18"`

	// Whether a leader asks the coordinator if a producer of the older protocol has added the partition.
	// 이전 프로토콜의 프로듀서가 파티션을 트랜잭션에 추가했는지 리더가 코디네이터에 확인할지 여부
	VerifyTransactionPartitions bool `name:"transaction.partition.verification.enable" type:"boolean" default:"true" lab:"18"`

	// How soon a leader asks again while the producer's last transaction is still being completed.
	// 직전 트랜잭션이 아직 마무리되는 중일 때 리더가 다시 묻기까지의 간격
	AddPartitionsBackoff time.Duration `name:"add.partitions.to.txn.retry.backoff.ms" type:"int" default:"20" min:"1" lab:"18"`

	// How long it goes on asking, before it leaves that to the producer.
	// 프로듀서에게 재시도를 넘기기 전까지 리더가 다시 묻는 시간
	AddPartitionsLongestBackoff time.Duration `name:"add.partitions.to.txn.retry.backoff.max.ms" type:"int" default:"100" min:"0" lab:"18"`

	// Replication
	// 복제
	_ section

	// Threads that copy from each other broker.
	// 다른 브로커 하나에서 복제해 오는 스레드 수
	ReplicaFetchers int `name:"num.replica.fetchers" type:"int" default:"1" min:"1" max:"1024" lab:"12" dynamic:"true"`

	// How long a follower may stay behind before it leaves the ISR.
	// 팔로워가 ISR에서 빠지기 전까지 뒤처질 수 있는 시간
	ReplicaLagTimeMax time.Duration `name:"replica.lag.time.max.ms" type:"long" default:"30000" min:"2" lab:"12"`

	// How long a follower's fetch waits for new records.
	// 팔로워의 fetch가 새 레코드를 기다리는 시간
	ReplicaFetchWaitMax time.Duration `name:"replica.fetch.wait.max.ms" type:"int" default:"500" min:"0" lab:"12"`

	// How long a follower rests after an error.
	// 오류가 난 뒤 팔로워가 쉬는 시간
	ReplicaFetchBackoff time.Duration `name:"replica.fetch.backoff.ms" type:"int" default:"1000" min:"0" lab:"12"`

	// The most that a follower fetches from one partition at a time.
	// 팔로워가 파티션 하나에서 한 번에 가져오는 최대 크기
	ReplicaFetchMaxBytes int32 `name:"replica.fetch.max.bytes" type:"int" default:"1048576" min:"0" lab:"12"`

	// The most that it fetches from all partitions at a time.
	// 팔로워가 모든 파티션에서 한 번에 가져오는 최대 크기
	ReplicaFetchResponseMaxBytes int32 `name:"replica.fetch.response.max.bytes" type:"int" default:"10485760" min:"0" lab:"12"`

	// How long a follower waits for the leader's answer.
	// 팔로워가 리더의 응답을 기다리는 시간
	ReplicaSocketTimeout time.Duration `name:"replica.socket.timeout.ms" type:"int" default:"30000" min:"1" lab:"12"`

	// How often high watermarks are written to disk.
	// 하이 워터마크를 디스크에 기록하는 주기
	HighWatermarkCheckpointInterval time.Duration `name:"replica.high.watermark.checkpoint.interval.ms" type:"long" default:"5000" min:"1" lab:"12"`

	// The bytes a second that this broker sends from the replicas in leader.replication.throttled.replicas. A file cannot set it.
	// leader.replication.throttled.replicas에 지정된 레플리카에서 이 브로커가 보내는 초당 바이트 수. 파일로는 지정 불가
	LeaderThrottledRate int64 `name:"leader.replication.throttled.rate" type:"long" default:"9223372036854775807" min:"0" lab:"21" dynamic:"true"`

	// The bytes a second that it fetches for the replicas in follower.replication.throttled.replicas. A file cannot set it.
	// follower.replication.throttled.replicas에 지정된 레플리카로 이 브로커가 가져오는 초당 바이트 수. 파일로는 지정 불가
	FollowerThrottledRate int64 `name:"follower.replication.throttled.rate" type:"long" default:"9223372036854775807" min:"0" lab:"21" dynamic:"true"`

	// How many windows those two rates are measured over.
	// 위 두 속도를 재는 데 쓰는 구간 수
	ReplicationQuotaWindows int `name:"replication.quota.window.num" type:"int" default:"11" min:"1" max:"1000" lab:"12"`

	// The length of each of those windows.
	// 그 구간 하나의 길이
	ReplicationQuotaWindow time.Duration `name:"replication.quota.window.size.seconds" type:"int" default:"1" min:"1" max:"86400" lab:"12"`

	// Lets a leader send a consumer to an in-sync follower whose broker.rack is the consumer's client.rack.
	// 컨슈머의 client.rack과 broker.rack이 같은 ISR 팔로워에서 읽도록 리더가 컨슈머를 안내
	ReplicaSelector string `name:"replica.selector.class" type:"string" oneOf:"org.apache.kafka.common.replica.RackAwareReplicaSelector" lab:"21"`

	// The controller
	// 컨트롤러
	_ section

	// Every controller, as id@host:port. The same on every node.
	// 모든 컨트롤러(id@host:port). 모든 노드에서 같은 값
	Voters []Voter `name:"controller.quorum.voters" type:"list" lab:"15" read:"by hand"`

	// Controllers as host:port, when voters are not listed. A controller may name only itself.
	// voters가 없을 때 쓰는 컨트롤러 주소(host:port). 컨트롤러에서는 자기 자신만 가능
	_ noField `name:"controller.quorum.bootstrap.servers" type:"list" lab:"15"`

	// How long a candidate waits for votes before it tries again. Unlike in Kafka it is never less than the fetch timeout below, so the default acts as 2000.
	// 후보가 선거를 다시 열기 전까지 표를 기다리는 시간. 카프카와 달리 아래의 fetch 타임아웃보다 짧아지지 않으므로 기본값은 실제로 2000으로 동작
	QuorumElectionTimeout time.Duration `name:"controller.quorum.election.timeout.ms" type:"int" default:"1000" min:"10" lab:"15"`

	// How long a voter goes without the leader before it stands for election.
	// 투표자가 리더의 소식 없이 기다리다 선거에 나서기까지의 시간
	QuorumFetchTimeout time.Duration `name:"controller.quorum.fetch.timeout.ms" type:"int" default:"2000" min:"10" lab:"15"`

	// How often a broker tells the controller that it is alive.
	// 브로커가 컨트롤러에 하트비트를 보내는 주기
	BrokerHeartbeatInterval time.Duration `name:"broker.heartbeat.interval.ms" type:"int" default:"2000" min:"1" lab:"12"`

	// How long the controller goes without a heartbeat before it fences the broker.
	// 하트비트가 끊긴 브로커를 컨트롤러가 펜싱하기까지의 시간
	BrokerSessionTimeout time.Duration `name:"broker.session.timeout.ms" type:"int" default:"9000" min:"1" lab:"12"`

	// How long a starting broker tries to register before it gives up.
	// 시작하는 브로커가 등록을 포기하기까지의 시간
	InitialRegistrationTimeout time.Duration `name:"initial.broker.registration.timeout.ms" type:"int" default:"60000" min:"1" lab:"15"`

	// Whether a stopping broker first hands its partitions to other leaders.
	// 종료 전에 리더 역할을 다른 브로커에 넘길지 여부
	ControlledShutdown bool `name:"controlled.shutdown.enable" type:"boolean" default:"true" lab:"15"`

	// Whether leadership goes back to the preferred replica by itself.
	// 리더를 선호 리더로 자동으로 되돌릴지 여부
	AutoLeaderRebalance bool `name:"auto.leader.rebalance.enable" type:"boolean" default:"true" lab:"15"`

	// How often the controller looks for leadership to give back.
	// 선호 리더로 되돌릴 파티션을 찾는 주기
	LeaderImbalanceCheckInterval time.Duration `name:"leader.imbalance.check.interval.seconds" type:"long" default:"300" min:"1" lab:"15"`

	// ZooKeeper
	// 주키퍼
	_ section

	// Keep metadata in this ensemble instead of a quorum: host:port,host:port/chroot.
	// 쿼럼 대신 메타데이터를 둘 앙상블(host:port,host:port/chroot)
	ZooKeeperConnect string `name:"zookeeper.connect" type:"string" lab:"16" read:"by hand"`

	// How long ZooKeeper keeps a silent broker's ephemeral znodes.
	// 소식이 끊긴 브로커의 임시 노드를 주키퍼가 유지하는 시간
	ZooKeeperSessionTimeout time.Duration `name:"zookeeper.session.timeout.ms" type:"int" default:"18000" min:"1" lab:"16"`

	// How long a starting broker waits for ZooKeeper. Without it, the session timeout.
	// 시작할 때 주키퍼를 기다리는 시간. 없으면 세션 타임아웃
	ZooKeeperConnectTimeout time.Duration `name:"zookeeper.connection.timeout.ms" type:"int" min:"1" lab:"16"`

	// These follow from the settings above. On ZooKeeper every broker may become the
	// controller, so it has both roles.
	IsBroker, IsController bool
	ClusterID              string // from CLUSTER_ID, and empty when the cluster may choose one

	// static is what was written, and defaults is where this node's default is
	// not the declared one. Topic and Describe fall back on them in that order.
	static, defaults map[string]string
	secured          secured
}

// Voter is one member of the controller quorum. A lone voter may have port 0: the one
// that it binds. A broker-only node that has bootstrap servers alone knows no voter's ID.
type Voter struct {
	ID      int32 // -1 when it is not known
	Address string
}
