package zookeeper

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Lead waits for /controller to be free, and races the other brokers for it.
//
// This is all the electing that ZooKeeper does for Kafka, and it does not know
// that it is doing it. Partition leaders are then chosen by the winner.
//
// In Kafka: KafkaController.elect. Lab 16.
func (s *Store) Lead(ctx context.Context) (metadata.Term, error) {
	for {
		won, obstacle, err := s.race(ctx) // calls elect, if /controller is free
		switch {
		case errors.Is(err, errFenced): // another broker was quicker
		case err != nil:
			return nil, err
		case obstacle == nil:
			return won, nil
		default:
			select {
			case <-obstacle: // a watch: ZooKeeper says when the znode has gone
			case <-ctx.Done():
			case <-s.ctx.Done():
			}
		}
	}
}

// elect creates /controller and raises /controller_epoch, both or neither. The
// version that the epoch's znode gets is the winner's key to every later write.
//
// The winner then reads everything back from ZooKeeper. It starts with nothing, so
// failover takes longer the more partitions there are. That is the cost that KRaft
// removed: there a follower already has the image (KIP-500).
//
// In Kafka: KafkaZkClient.registerControllerAndIncrementControllerEpoch.
func (s *Store) elect() (*term, error) {
	epoch, znodeVersion, err := s.readEpoch()
	if err != nil {
		return nil, err
	}
	epoch++
	raiseEpoch := &zk.SetDataRequest{Path: s.root + epochPath, Data: fmt.Append(nil, epoch), Version: znodeVersion}
	create := &zk.CreateRequest{Path: s.root + controllerPath, Data: s.controllerData(), Acl: anyone, Flags: zk.FlagEphemeral}
	if err := s.claim(raiseEpoch, create); err != nil {
		return nil, err
	}
	events.Controller.Info("controller-znode-created",
		"Broker {broker} was the first to create /controller, and raised /controller_epoch to {epoch}",
		"broker", s.cfg.NodeID, "epoch", epoch).Log()
	return &term{store: s, epoch: epoch, epochVersion: znodeVersion + 1}, nil
}
