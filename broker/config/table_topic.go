package config

// TopicSetting is a setting that a topic has under one name, and that a broker
// has under another as the default for its topics. Both can change at any time.
type TopicSetting struct {
	OnTopic string
	Setting
}

const largestLong = "9223372036854775807"

// TopicSettings is the part of the table that can change while the cluster runs.
var TopicSettings = []TopicSetting{
	{"cleanup.policy", Setting{"log.cleanup.policy", list, "delete", oneOf("compact", "delete"), 5,
		"Whether old segments are deleted, each key keeps only its last value, or both.",
		"오래된 세그먼트 삭제(delete), 키마다 마지막 값만 유지(compact), 또는 둘 다"}},
	{"retention.ms", Setting{"log.retention.ms", long, "", atLeast(-1), 5,
		"How old a segment's newest record may get before the segment is deleted; -1 is for ever.",
		"세그먼트의 마지막 레코드가 이만큼 오래되면 세그먼트 삭제. -1은 무제한"}},
	{"retention.bytes", Setting{"log.retention.bytes", long, "-1", anything, 5,
		"How much of each partition is kept; -1 is all of it.",
		"파티션마다 보존하는 크기. -1은 무제한"}},
	{"segment.bytes", Setting{"log.segment.bytes", integer, "1073741824", atLeast(1 << 20), 5,
		"The size at which a new segment starts.",
		"새 세그먼트로 넘어가는 크기"}},
	{"segment.ms", Setting{"log.roll.ms", long, "", atLeast(1), 5,
		"The age at which a new segment starts.",
		"새 세그먼트로 넘어가는 시간"}},
	{"index.interval.bytes", Setting{"log.index.interval.bytes", integer, "4096", atLeast(0), 5,
		"Bytes of batches between two entries of the index.",
		"인덱스 항목 사이의 간격(바이트)"}},
	{"delete.retention.ms", Setting{"log.cleaner.delete.retention.ms", long, "86400000", atLeast(0), 5,
		"How long compaction keeps a tombstone.",
		"컴팩션이 툼스톤을 남겨 두는 시간"}},
	{"min.compaction.lag.ms", Setting{"log.cleaner.min.compaction.lag.ms", long, "0", atLeast(0), 5,
		"How old a record must be before compaction may remove it.",
		"레코드가 컴팩션 대상이 되기까지의 최소 시간"}},
	{"max.compaction.lag.ms", Setting{"log.cleaner.max.compaction.lag.ms", long, largestLong, atLeast(1), 5,
		"How long a record may wait for compaction, however little of the log is new.",
		"새 레코드의 비율과 관계없이 레코드가 컴팩션을 기다리는 최대 시간"}},
	{"min.cleanable.dirty.ratio", Setting{"log.cleaner.min.cleanable.ratio", double, "0.5", between(0, 1), 5,
		"The share of a log that must be new before it is compacted again.",
		"컴팩션을 다시 하기 위해 필요한 새 레코드의 비율"}},
	{"compression.type", Setting{"compression.type", text, "producer", oneOf("uncompressed", "zstd", "lz4", "snappy", "gzip", "producer"), 6,
		"The codec on disk. With producer, each batch stays as it came.",
		"디스크에 저장할 때의 압축 코덱. producer는 받은 그대로 저장"}},
	{"max.message.bytes", Setting{"message.max.bytes", integer, "1048588", atLeast(0), 5,
		"The largest batch, after compression.",
		"배치 하나의 최대 크기(압축 후)"}},
	{"message.timestamp.type", Setting{"log.message.timestamp.type", text, "CreateTime", oneOf("CreateTime", "LogAppendTime"), 5,
		"Whether a record's time is the producer's or the broker's.",
		"레코드의 시각으로 프로듀서와 브로커 중 어느 쪽 시계를 쓸지"}},
	{"message.timestamp.before.max.ms", Setting{"log.message.timestamp.before.max.ms", long, largestLong, atLeast(0), 5,
		"How far in the past a producer's timestamp may be.",
		"프로듀서의 타임스탬프가 브로커 시각보다 과거일 수 있는 한도"}},
	{"message.timestamp.after.max.ms", Setting{"log.message.timestamp.after.max.ms", long, "3600000", atLeast(0), 5,
		"How far in the future it may be.",
		"프로듀서의 타임스탬프가 브로커 시각보다 미래일 수 있는 한도"}},
	{"flush.messages", Setting{"log.flush.interval.messages", long, largestLong, atLeast(1), 13,
		"Records between syncs. Setting it also stops acks=all from waiting for the leader's sync.",
		"fsync 사이의 레코드 수. 지정하면 acks=all이 리더의 fsync를 기다리지 않음"}},
	{"min.insync.replicas", Setting{"min.insync.replicas", integer, "1", atLeast(1), 13,
		"The smallest ISR that accepts a write with acks=all. The cluster stores one default, and a file can only raise it.",
		"acks=all 쓰기를 받아들이는 ISR의 최소 크기. 기본값은 클러스터에 하나만 저장되며 파일로는 올리기만 가능"}},
	{"unclean.leader.election.enable", Setting{"unclean.leader.election.enable", boolean, "false", anything, 13,
		"Whether a replica outside the ISR may lead, at the cost of records.",
		"유실을 감수하고 ISR 밖의 레플리카를 리더로 뽑을지 여부"}},
}

// The quotas, which are kept for a client id or for every client.
const (
	ProducerByteRate = "producer_byte_rate"
	ConsumerByteRate = "consumer_byte_rate"
)

// Quotas is the last part of the table. They are never in a file.
var Quotas = []Setting{
	{ProducerByteRate, long, "", atLeast(1), 6,
		"Bytes a second that one client id may send to each broker.",
		"클라이언트 ID 하나가 브로커마다 1초에 보낼 수 있는 바이트 수"},
	{ConsumerByteRate, long, "", atLeast(1), 6,
		"Bytes a second that one client id may fetch from each broker.",
		"클라이언트 ID 하나가 브로커마다 1초에 가져갈 수 있는 바이트 수"},
}
