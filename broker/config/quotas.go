package config

// The quotas, which are kept for a user, a client id, or both.
const (
	ProducerByteRate = "producer_byte_rate"
	ConsumerByteRate = "consumer_byte_rate"
)

// Quotas declares them. They are never in a file, so no struct has a field for them.
var Quotas = []Setting{
	{
		Name: ProducerByteRate, Type: long, Allowed: Allowed{Min: new(int64(1))}, Lab: 6,
		English: "Bytes a second that one user or client id may send to each broker.",
		Korean:  "사용자나 클라이언트 ID 하나가 브로커마다 1초에 보낼 수 있는 바이트 수",
	},
	{
		Name: ConsumerByteRate, Type: long, Allowed: Allowed{Min: new(int64(1))}, Lab: 6,
		English: "Bytes a second that one user or client id may fetch from each broker.",
		Korean:  "사용자나 클라이언트 ID 하나가 브로커마다 1초에 가져갈 수 있는 바이트 수",
	},
}
