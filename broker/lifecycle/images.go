package lifecycle

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
	"glassbroker/broker/peers"
)

// published is the image that requests see. replaced is closed when there is a
// newer one, which is Go's way of waking everyone who waits (Java's notifyAll).
type published struct {
	image    *metadata.Image
	replaced chan struct{}
}

// pull is a long poll for whatever follows the given image.
func (m *Manager) pull(ctx context.Context, channel *peers.Channel, image *metadata.Image) (*metadata.Image, error) {
	wanted := kmsg.FetchSnapshotRequestTopicPartition{Position: image.Version}
	reply, err := channel.Request(ctx, &kmsg.FetchSnapshotRequest{
		ReplicaID: m.Self.ID,
		Topics:    []kmsg.FetchSnapshotRequestTopic{{Partitions: []kmsg.FetchSnapshotRequestTopicPartition{wanted}}},
	})
	if err != nil {
		return nil, err
	}
	response := reply.(*kmsg.FetchSnapshotResponse)
	var update metadata.Update
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 ||
		json.Unmarshal(response.Topics[0].Partitions[0].Bytes, &update) != nil {
		return nil, errors.New("the controller's metadata cannot be read: a broker of this project cannot join a cluster of Apache Kafka")
	}
	return image.Follow(update), nil
}

// Image returns the metadata as this broker knows it. Until the broker has
// joined, that is an empty cluster.
func (m *Manager) Image() *metadata.Image {
	if current := m.current.Load(); current != nil {
		return current.image
	}
	return &metadata.Image{}
}

// Await waits for an image that satisfies reached. Join must have registered.
func (m *Manager) Await(ctx context.Context, reached func(*metadata.Image) bool) error {
	for current := m.current.Load(); !reached(current.image); current = m.current.Load() {
		select {
		case <-current.replaced:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// publish applies an image to the replicas and the groups, and then lets requests see it.
func (m *Manager) publish(image *metadata.Image) error {
	if err := m.Folder.JoinCluster(image.ClusterID, "the active controller"); err != nil {
		return err
	}
	self := image.Brokers[m.Self.ID]
	if self.Incarnation != m.Self.Incarnation {
		return m.superseded()
	}
	m.Apply(image)
	m.nameIdleSettings(image)
	previous := m.current.Swap(&published{image, make(chan struct{})})
	close(previous.replaced)
	// The controller may be waiting to hear that we have caught up, or how long our logs are.
	if !self.ShuttingDown && (self.Fenced || len(m.LogReports()) > 0) {
		m.beat()
	}
	return nil
}
