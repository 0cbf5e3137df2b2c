package admin

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sys/unix"

	"glassbroker/broker/metadata"
	"glassbroker/broker/threads"
)

// DescribeLogDirs reports the size of each replica on this broker, which is where
// admin consoles get a topic's size from. Version 4 adds the disk's free space,
// and 5 says whether the folder is cordoned, which it never is here.
func (h *Handlers) DescribeLogDirs(r *threads.Request, request *kmsg.DescribeLogDirsRequest) {
	folder := kmsg.NewDescribeLogDirsResponseDir()
	folder.Dir = h.LogDir
	var disk unix.Statfs_t
	if unix.Statfs(folder.Dir, &disk) == nil {
		block := uint64(disk.Bsize)
		folder.TotalBytes, folder.UsableBytes = int64(disk.Blocks*block), int64(disk.Bavail*block)
	}
	wanted := func(tp metadata.TopicPartition) bool {
		return request.Topics == nil || slices.ContainsFunc(request.Topics, func(topic kmsg.DescribeLogDirsRequestTopic) bool {
			return topic.Topic == tp.Topic && slices.Contains(topic.Partitions, tp.Partition)
		})
	}
	for _, replica := range h.Replicas.Statuses() {
		if !wanted(replica.TopicPartition) {
			continue
		}
		if last := len(folder.Topics) - 1; last < 0 || folder.Topics[last].Topic != replica.Topic {
			folder.Topics = append(folder.Topics, kmsg.DescribeLogDirsResponseDirTopic{Topic: replica.Topic})
		}
		topic := &folder.Topics[len(folder.Topics)-1]
		topic.Partitions = append(topic.Partitions, kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: replica.Partition, Size: replica.Size})
	}
	r.Reply(&kmsg.DescribeLogDirsResponse{Dirs: []kmsg.DescribeLogDirsResponseDir{folder}})
}
