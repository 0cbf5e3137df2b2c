package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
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
		var vacated <-chan zk.Event
		err := s.retry(ctx, func() error {
			taken, holder, changed, err := s.conn.ExistsW(s.root + controllerPath)
			if err != nil || taken && holder.EphemeralOwner != s.conn.SessionID() {
				vacated = changed
				return err
			}
			if won, err = s.elect(taken); err == nil {
				err = won.open()
			}
			return err
		})
		switch {
		case errors.Is(err, errFenced): // another broker was quicker
		case err != nil:
			return nil, err
		case vacated == nil:
			return won, nil
		default:
			select {
			case <-vacated:
			case <-ctx.Done():
			case <-s.ctx.Done():
			}
		}
	}
}

// elect creates /controller and raises /controller_epoch, both or neither. The
// version that the epoch's znode gets is the winner's key to every later write.
//
// The znode may be this session's already: its last term ended, or the answer to
// its last try was lost. Then it starts over, in a new epoch.
func (s *Store) elect(ownAlready bool) (*term, error) {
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
	if ownAlready {
		// The epoch was read after the owner, so make sure that it still is the owner.
		if _, holder, err := s.conn.Exists(s.root + controllerPath); err != nil || holder.EphemeralOwner != s.conn.SessionID() {
			return nil, errFenced
		}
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

// ControllerAddress is the controller's address on the inter-broker listener, as
// last heard. It asks nobody, so brokers keep their controller while ZooKeeper is down.
func (s *Store) ControllerAddress() (string, error) {
	if address := s.controller.Load(); address != nil {
		return *address, nil
	}
	return "", fmt.Errorf("/controller names no registered broker with a listener called %s (inter.broker.listener.name)", s.cfg.InterBrokerListener)
}

// followController keeps that address up to date.
func (s *Store) followController() {
	for s.ctx.Err() == nil {
		var elected, registered <-chan zk.Event
		var address *string
		err := s.retry(s.ctx, func() (err error) {
			var controller controllerZnode
			var broker brokerZnode
			if elected, err = s.readAndWatch(controllerPath, &controller); err == nil {
				registered, err = s.readAndWatch(brokerPath(controller.BrokerID), &broker)
			}
			for _, endpoint := range broker.Endpoints {
				if rest, found := strings.CutPrefix(endpoint, s.cfg.InterBrokerListener+"://"); found {
					address = &rest
				}
			}
			return err
		})
		s.controller.Store(address)
		var again <-chan time.Time
		if err != nil && elected == nil {
			again = time.After(time.Second)
		}
		select {
		case <-elected:
		case <-registered:
		case <-again:
		case <-s.ctx.Done():
		}
	}
}

// readAndWatch returns a watch even for a znode that does not exist yet.
func (s *Store) readAndWatch(path string, value any) (<-chan zk.Event, error) {
	_, _, changed, err := s.conn.ExistsW(s.root + path)
	if err != nil {
		return nil, err
	}
	return changed, s.read(path, value)
}
