package admin

import (
	"cmp"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/broker/threads"
	"glassbroker/broker/wire"
)

// AlterReplicaLogDirs puts replicas in one of a broker's data folders. There is only one
// here, so nothing ever has to move. But the rollback file of kafka-reassign-partitions.sh
// names each replica's folder, and the tool asks until the replica has arrived there.
func (h *Handlers) AlterReplicaLogDirs(r *threads.Request, request *kmsg.AlterReplicaLogDirsRequest) {
	response := &kmsg.AlterReplicaLogDirsResponse{}
	refused := r.Session.Authorize(security.Alter, security.Cluster)
	for _, folder := range request.Dirs {
		for _, topic := range folder.Topics {
			results := kmsg.AlterReplicaLogDirsResponseTopic{Topic: topic.Topic}
			for _, partition := range topic.Partitions {
				err := cmp.Or(refused, h.checkLogDir(folder.Dir, metadata.TopicPartition{Topic: topic.Topic, Partition: partition}))
				results.Partitions = append(results.Partitions,
					kmsg.AlterReplicaLogDirsResponseTopicPartition{Partition: partition, ErrorCode: wire.Code(err)})
			}
			response.Topics = append(response.Topics, results)
		}
	}
	r.Reply(response)
}

func (h *Handlers) checkLogDir(folder string, tp metadata.TopicPartition) error {
	if folder != h.LogDir {
		return kerr.LogDirNotFound
	}
	_, err := h.Replicas.Partition(tp)
	if errors.Is(err, kerr.NotLeaderForPartition) {
		return kerr.ReplicaNotAvailable // it may be on its way
	}
	return err
}
