package config

import "time"

// Topic is the settings in force for one topic: its own, and the broker's where it
// has none. Each has one name on a topic, and another on a broker as the default for
// its topics. Both can change while the cluster runs.
//
// The fields are declarations, as Broker's are. The two limits on timestamps are
// numbers because a Duration ends at 292 years, and a timestamp does not.
type Topic struct {
	// Whether old segments are deleted, each key keeps only its last value, or both.
	// 오래된 세그먼트 삭제(delete), 키마다 마지막 값만 유지(compact), 또는 둘 다
	_ noField `onTopic:"cleanup.policy" name:"log.cleanup.policy" type:"list" default:"delete" oneOf:"compact,delete" lab:"5"`

	// How old a segment's newest record may get before the segment is deleted; -1 is for ever.
	// 세그먼트의 마지막 레코드가 이만큼 오래되면 세그먼트 삭제. -1은 무제한
	Retention time.Duration `onTopic:"retention.ms" name:"log.retention.ms" type:"long" min:"-1" lab:"5"`

	// How much of each partition is kept; -1 is all of it.
	// 파티션마다 보존하는 크기. -1은 무제한
	RetentionBytes int64 `onTopic:"retention.bytes" name:"log.retention.bytes" type:"long" default:"-1" lab:"5"`

	// The size at which a new segment starts.
	// 새 세그먼트로 넘어가는 크기
	SegmentBytes int64 `onTopic:"segment.bytes" name:"log.segment.bytes" type:"int" default:"1073741824" min:"1048576" lab:"5"`

	// The age at which a new segment starts.
	// 새 세그먼트로 넘어가는 시간
	SegmentAge time.Duration `onTopic:"segment.ms" name:"log.roll.ms" type:"long" min:"1" lab:"5"`

	// The most that is taken off that age at random, so that partitions do not all roll at once.
	// 파티션들이 한꺼번에 새 세그먼트로 넘어가지 않도록 그 시간에서 무작위로 빼는 최대 시간
	SegmentJitter time.Duration `onTopic:"segment.jitter.ms" name:"log.roll.jitter.ms" type:"long" min:"0" lab:"5"`

	// The size of an index at which a new segment starts.
	// 새 세그먼트로 넘어가는 인덱스 크기
	IndexBytes int `onTopic:"segment.index.bytes" name:"log.index.size.max.bytes" type:"int" default:"10485760" min:"4" lab:"5"`

	// For tests: takes the place of segment.bytes, and may be under 1 MB.
	// 테스트용. segment.bytes 대신 적용하며 1MB 미만도 가능
	_ noField `onTopic:"internal.segment.bytes" type:"int" lab:"5"`

	// Bytes of batches between two entries of the index.
	// 인덱스 항목 사이의 간격(바이트)
	IndexIntervalBytes int `onTopic:"index.interval.bytes" name:"log.index.interval.bytes" type:"int" default:"4096" min:"0" lab:"5"`

	// How long compaction keeps a tombstone.
	// 컴팩션이 툼스톤을 남겨 두는 시간
	DeleteRetention time.Duration `onTopic:"delete.retention.ms" name:"log.cleaner.delete.retention.ms" type:"long" default:"86400000" min:"0" lab:"5"`

	// How old a record must be before compaction may remove it.
	// 레코드가 컴팩션 대상이 되기까지의 최소 시간
	MinCompactionLag time.Duration `onTopic:"min.compaction.lag.ms" name:"log.cleaner.min.compaction.lag.ms" type:"long" default:"0" min:"0" lab:"5"`

	// How long a record may wait for compaction, however little of the log is new.
	// 새 레코드의 비율과 관계없이 레코드가 컴팩션을 기다리는 최대 시간
	MaxCompactionLag time.Duration `onTopic:"max.compaction.lag.ms" name:"log.cleaner.max.compaction.lag.ms" type:"long" default:"9223372036854775807" min:"1" lab:"5"`

	// The share of a log that must be new before it is compacted again.
	// 컴팩션을 다시 하기 위해 필요한 새 레코드의 비율
	MinCleanableDirtyRatio float64 `onTopic:"min.cleanable.dirty.ratio" name:"log.cleaner.min.cleanable.ratio" type:"double" default:"0.5" min:"0" max:"1" lab:"5"`

	// The codec on disk. With producer, each batch stays as it came.
	// 디스크에 저장할 때의 압축 코덱. producer는 받은 그대로 저장
	Compression string `onTopic:"compression.type" name:"compression.type" type:"string" default:"producer" oneOf:"uncompressed,zstd,lz4,snappy,gzip,producer" lab:"6"`

	// How hard the broker compresses when compression.type is gzip.
	// compression.type이 gzip일 때 브로커의 압축 레벨
	GzipLevel int `onTopic:"compression.gzip.level" name:"compression.gzip.level" type:"int" default:"-1" oneOf:"-1,1,2,3,4,5,6,7,8,9" lab:"6"`

	// The same for lz4. As in Kafka, 9 is the fast method, and any other is the thorough one.
	// lz4의 압축 레벨. 카프카와 같이 9는 빠른 방식, 나머지는 고압축 방식
	LZ4Level int `onTopic:"compression.lz4.level" name:"compression.lz4.level" type:"int" default:"9" min:"1" max:"17" lab:"6"`

	// The same for zstd, in four steps: under 3, from 3, from 6 and from 10.
	// zstd의 압축 레벨. 3 미만, 3부터, 6부터, 10부터의 네 단계
	ZstdLevel int `onTopic:"compression.zstd.level" name:"compression.zstd.level" type:"int" default:"3" min:"-131072" max:"22" lab:"6"`

	// The largest batch, after compression.
	// 배치 하나의 최대 크기(압축 후)
	MaxMessageBytes int `onTopic:"max.message.bytes" name:"message.max.bytes" type:"int" default:"1048588" min:"0" lab:"5"`

	// The largest record inside a compressed batch, once it is decompressed.
	// 압축된 배치 안 레코드 하나의 최대 크기(압축 해제 후)
	MaxRecordBytes int `onTopic:"max.decompressed.message.bytes" name:"max.decompressed.message.bytes" type:"int" default:"2147483639" min:"1" max:"2147483639" lab:"5"`

	// Whether a record's time is the producer's or the broker's.
	// 레코드의 시각으로 프로듀서와 브로커 중 어느 쪽 시계를 쓸지
	_ noField `onTopic:"message.timestamp.type" name:"log.message.timestamp.type" type:"string" default:"CreateTime" oneOf:"CreateTime,LogAppendTime" lab:"5"`

	// How far in the past a producer's timestamp may be.
	// 프로듀서의 타임스탬프가 브로커 시각보다 과거일 수 있는 한도
	TimestampBeforeMaxMs int64 `onTopic:"message.timestamp.before.max.ms" name:"log.message.timestamp.before.max.ms" type:"long" default:"9223372036854775807" min:"0" lab:"5"`

	// How far in the future it may be.
	// 프로듀서의 타임스탬프가 브로커 시각보다 미래일 수 있는 한도
	TimestampAfterMaxMs int64 `onTopic:"message.timestamp.after.max.ms" name:"log.message.timestamp.after.max.ms" type:"long" default:"3600000" min:"0" lab:"5"`

	// Records between syncs. Setting it also stops acks=all from waiting for the leader's sync.
	// fsync 사이의 레코드 수. 지정하면 acks=all이 리더의 fsync를 기다리지 않음
	FlushMessages int64 `onTopic:"flush.messages" name:"log.flush.interval.messages" type:"long" default:"9223372036854775807" min:"1" lab:"13"`

	// The longest that a record waits for a sync. Setting it does not stop acks=all from waiting for one.
	// 레코드가 fsync를 기다리는 최대 시간. 지정해도 acks=all은 계속 리더의 fsync를 기다림
	FlushInterval time.Duration `onTopic:"flush.ms" name:"log.flush.interval.ms" type:"long" min:"0" lab:"13"`

	// The smallest ISR that accepts a write with acks=all. The cluster stores one default, and a file can only raise
	// it.
	// acks=all 쓰기를 받아들이는 ISR의 최소 크기. 기본값은 클러스터에 하나만 저장되며 파일로는 올리기만 가능
	MinInSyncReplicas int `onTopic:"min.insync.replicas" name:"min.insync.replicas" type:"int" default:"1" min:"1" lab:"13"`

	// Whether a replica outside the ISR may lead, at the cost of records.
	// 유실을 감수하고 ISR 밖의 레플리카를 리더로 뽑을지 여부
	UncleanLeaderElection bool `onTopic:"unclean.leader.election.enable" name:"unclean.leader.election.enable" type:"boolean" default:"false" lab:"13"`

	// The replicas, as partition:broker or *, that leader.replication.throttled.rate applies to while they lead.
	// 리더일 때 leader.replication.throttled.rate를 적용할 레플리카(파티션:브로커 또는 *)
	_ noField `onTopic:"leader.replication.throttled.replicas" type:"list" lab:"21"`

	// The replicas, as partition:broker or *, that follower.replication.throttled.rate applies to while they follow.
	// 팔로워일 때 follower.replication.throttled.rate를 적용할 레플리카(파티션:브로커 또는 *)
	_ noField `onTopic:"follower.replication.throttled.replicas" type:"list" lab:"21"`

	// These follow from the settings above.
	Delete, Compact bool // cleanup.policy
	LogAppendTime   bool // message.timestamp.type
	FlushBeforeAck  bool // holds unless flush.messages was set at some level
	FlushOnTime     bool // flush.ms is less than for ever
}
