package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// controllerZnode is /controller.
type controllerZnode struct {
	Version              int   `json:"version"`
	BrokerID             int32 `json:"brokerid"`
	Timestamp            int64 `json:"timestamp,string"`
	KRaftControllerEpoch int   `json:"kraftControllerEpoch"`
}

// Lead waits for /controller to be free, and races the other brokers for it.
//
// This is all the electing that ZooKeeper does for Kafka, and it does not know
// that it is doing it. Partition leaders are then chosen by the winner.
//
// In Kafka: KafkaController.elect. Lab 16.
func (s *Store) Lead(ctx context.Context) (metadata.Term, error) {
	for {
		var won *term
		var obstacle <-chan zk.Event
		err := s.retry(ctx, func() (err error) {
			if obstacle, err = s.watchObstacle(); obstacle != nil || err != nil {
				return err
			}
			if won, err = s.elect(); err != nil {
				return err
			}
			return won.open(ctx)
		})
		switch {
		case errors.Is(err, errFenced): // another broker was quicker
		case err != nil:
			return nil, err
		case obstacle == nil:
			return won, nil
		default:
			select {
			case <-obstacle:
			case <-ctx.Done():
			case <-s.ctx.Done():
			}
		}
	}
}

// watchObstacle returns a watch on whatever keeps this broker out of the race, or
// nil. After an expiry it must register first, or as the controller it would
// find itself dead and give up its own place in every ISR.
func (s *Store) watchObstacle() (<-chan zk.Event, error) {
	if s.registers.Load() {
		_, own, changed, err := s.conn.ExistsW(s.root + brokerPath(s.cfg.NodeID))
		if err != nil || own.EphemeralOwner != s.conn.SessionID() {
			return changed, err
		}
	}
	taken, holder, changed, err := s.conn.ExistsW(s.root + controllerPath)
	if err != nil || taken && holder.EphemeralOwner != s.conn.SessionID() {
		return changed, err
	}
	return nil, nil
}

// elect creates /controller and raises /controller_epoch, both or neither. The
// version that the epoch's znode gets is the winner's key to every later write.
//
// The znode may be this session's already: its last term ended, or the answer to
// its last try was lost. Then it starts over, in a new epoch.
func (s *Store) elect() (*term, error) {
	data, stat, err := s.conn.Get(s.root + epochPath)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s in ZooKeeper: %w", epochPath, err)
	}
	var epoch int32
	if err := decode(epochPath, string(data), &epoch); err != nil {
		return nil, err
	}
	epoch++
	requests := []any{&zk.SetDataRequest{Path: s.root + epochPath, Data: []byte(strconv.Itoa(int(epoch))), Version: stat.Version}}
	taken, holder, err := s.conn.Exists(s.root + controllerPath)
	if err != nil {
		return nil, err
	}
	if taken && holder.EphemeralOwner == s.conn.SessionID() {
		requests = append(requests, &zk.DeleteRequest{Path: s.root + controllerPath, Version: anyVersion})
	}
	claim := encode(controllerZnode{2, s.cfg.NodeID, time.Now().UnixMilli(), -1})
	_, err = s.conn.Multi(append(requests, &zk.CreateRequest{Path: s.root + controllerPath, Data: []byte(claim), Acl: anyone, Flags: zk.FlagEphemeral})...)
	if errors.Is(err, zk.ErrNodeExists) || errors.Is(err, zk.ErrBadVersion) || errors.Is(err, zk.ErrNoNode) {
		return nil, errFenced
	}
	if err != nil {
		return nil, err
	}
	events.Controller.Info("controller-znode-created", "Broker {broker} was the first to create /controller, and raised /controller_epoch to {epoch}",
		"broker", s.cfg.NodeID, "epoch", epoch).Log()
	return &term{store: s, epoch: epoch, epochVersion: stat.Version + 1}, nil
}
