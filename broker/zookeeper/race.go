package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-zookeeper/zk"
)

// controllerZnode is /controller.
type controllerZnode struct {
	Version              int   `json:"version"`
	BrokerID             int32 `json:"brokerid"`
	Timestamp            int64 `json:"timestamp,string"`
	KRaftControllerEpoch int   `json:"kraftControllerEpoch"`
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

// race tries once to become the controller, through any loss of the connection. It
// returns a term, or a watch on what stands in the way, or errFenced.
func (s *Store) race(ctx context.Context) (won *term, obstacle <-chan zk.Event, err error) {
	err = s.retry(ctx, func() (err error) {
		obstacle, err = s.watchObstacle()
		if obstacle != nil || err != nil {
			return err
		}
		won, err = s.elect()
		if err != nil {
			return err
		}
		return won.open(ctx)
	})
	return won, obstacle, err
}

func (s *Store) readEpoch() (epoch, znodeVersion int32, err error) {
	data, stat, err := s.conn.Get(s.root + epochPath)
	if err != nil {
		return 0, 0, fmt.Errorf("cannot read %s in ZooKeeper: %w", epochPath, err)
	}
	err = decode(epochPath, string(data), &epoch)
	return epoch, stat.Version, err
}

// claim sends the two requests of an election as one transaction.
//
// /controller may be this session's already: its last term ended, or the response to
// its last try was lost. Then it is deleted first, and the session starts over.
func (s *Store) claim(raiseEpoch *zk.SetDataRequest, create *zk.CreateRequest) error {
	requests := []any{raiseEpoch}
	taken, holder, err := s.conn.Exists(create.Path)
	if err != nil {
		return err
	}
	if taken && holder.EphemeralOwner == s.conn.SessionID() {
		requests = append(requests, &zk.DeleteRequest{Path: create.Path, Version: anyVersion})
	}
	_, err = s.conn.Multi(append(requests, create)...)
	if errors.Is(err, zk.ErrNodeExists) || errors.Is(err, zk.ErrBadVersion) || errors.Is(err, zk.ErrNoNode) {
		return errFenced
	}
	return err
}

func (s *Store) controllerData() []byte {
	return []byte(encode(controllerZnode{Version: 2, BrokerID: s.cfg.NodeID, Timestamp: time.Now().UnixMilli(), KRaftControllerEpoch: -1}))
}
