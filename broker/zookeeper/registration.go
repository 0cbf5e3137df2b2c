package zookeeper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// brokerZnode is /brokers/ids/N. Incarnation is the one field that Kafka lacks.
type brokerZnode struct {
	Features    struct{}          `json:"features"`
	Protocols   map[string]string `json:"listener_security_protocol_map"`
	Endpoints   []string          `json:"endpoints"`
	Rack        string            `json:"rack,omitempty"`
	JMXPort     int               `json:"jmx_port"`
	Port        int32             `json:"port"`
	Host        string            `json:"host"`
	Version     int               `json:"version"`
	Timestamp   int64             `json:"timestamp,string"`
	Incarnation metadata.UUID     `json:"incarnation"`
}

func brokerPath(id int32) string { return fmt.Sprint(brokerIDsPath, "/", id) }

// Register says that this broker is alive, for as long as its session is.
//
// Nobody has to notice a crash and report it. The broker stops answering
// ZooKeeper, its session expires, the znode goes with it, and the controller's
// watch fires.
//
// In Kafka: KafkaZkClient.registerBroker. Lab 16.
func (s *Store) Register(ctx context.Context, broker metadata.Broker) error {
	own := brokerZnode{Protocols: map[string]string{}, Rack: broker.Rack, JMXPort: -1, Version: 5, Incarnation: broker.Incarnation}
	for _, endpoint := range broker.Endpoints {
		own.Protocols[endpoint.Listener] = string(s.cfg.Protocol(endpoint.Listener))
		own.Endpoints = append(own.Endpoints, endpoint.Listener+"://"+endpoint.Address())
	}
	own.Host, own.Port = broker.Endpoints[0].Host, broker.Endpoints[0].Port

	s.registers.Store(true)
	changed, err := s.claimID(ctx, own)
	if err != nil {
		return err
	}
	s.background.Go(func() {
		// A broker that was frozen or cut off has been taken for dead. It comes back.
		var said events.Once
		for ; s.ctx.Err() == nil; changed, err = s.claimID(s.ctx, own) {
			var again <-chan time.Time
			if err != nil {
				said.Log("", events.Server.Error("zookeeper-registration-failed", "This broker cannot register again: {cause}", "cause", err))
				again = time.After(time.Second)
			}
			select {
			case <-changed:
			case <-again:
			case <-s.ctx.Done():
			}
		}
	})
	return nil
}

// claimID creates this broker's znode, and returns a watch on it.
func (s *Store) claimID(ctx context.Context, own brokerZnode) (<-chan zk.Event, error) {
	path := s.root + brokerPath(s.cfg.NodeID)
	for {
		var data []byte
		var stat *zk.Stat
		var changed <-chan zk.Event
		err := s.retry(ctx, func() (err error) {
			own.Timestamp = time.Now().UnixMilli()
			if _, err = s.conn.Create(path, []byte(encode(own)), zk.FlagEphemeral, anyone); err == nil {
				events.Server.Info("zookeeper-registered", "Created the ephemeral znode {path}; this broker counts as alive while its session lasts", "path", path).Log()
			} else if !errors.Is(err, zk.ErrNodeExists) {
				return err
			}
			if data, stat, changed, err = s.conn.GetW(path); errors.Is(err, zk.ErrNoNode) {
				return zk.ErrSessionExpired // its holder's did, between the two requests
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("cannot create %s in ZooKeeper: %w", path, err)
		}
		if stat.EphemeralOwner == s.conn.SessionID() {
			return changed, nil
		}
		if err := s.awaitPredecessor(ctx, own, data, changed); err != nil {
			return nil, err
		}
	}
}

// awaitPredecessor deals with a znode that another session holds. If it has this
// broker's own addresses, it is probably left from before a crash, and will go.
func (s *Store) awaitPredecessor(ctx context.Context, own brokerZnode, data []byte, gone <-chan zk.Event) error {
	var holder brokerZnode
	if json.Unmarshal(data, &holder) == nil && slices.Equal(holder.Endpoints, own.Endpoints) {
		events.Server.Warn("zookeeper-awaits-expiry", "The session of an earlier process still holds {path}; waiting up to zookeeper.session.timeout.ms ({timeout}) for it to expire",
			"path", brokerPath(s.cfg.NodeID), "timeout", s.cfg.ZooKeeperSessionTimeout).Log()
		select {
		case <-gone:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2*s.cfg.ZooKeeperSessionTimeout + 10*time.Second): // ZooKeeper rounds a timeout up
		}
	}
	return fmt.Errorf("broker.id=%d is taken: the broker at %s holds %s in ZooKeeper (NodeExists); give each broker an id of its own",
		s.cfg.NodeID, events.Text(strings.Join(holder.Endpoints, ",")), brokerPath(s.cfg.NodeID))
}

// liveBrokers returns who is registered, and a watch that fires when that changes.
func (s *Store) liveBrokers() (map[int32]metadata.UUID, <-chan zk.Event, error) {
	names, _, changed, err := s.conn.ChildrenW(s.root + brokerIDsPath)
	if err != nil {
		return nil, nil, err
	}
	alive := map[int32]metadata.UUID{}
	for _, name := range names {
		var broker brokerZnode
		id, err := strconv.ParseInt(name, 10, 32)
		if err == nil {
			err = s.read(brokerPath(int32(id)), &broker)
		}
		if interrupted(err) {
			return nil, nil, err
		}
		if err == nil { // otherwise it has just gone, or is not a broker's
			alive[int32(id)] = broker.Incarnation
		}
	}
	return alive, changed, nil
}

func (s *Store) read(path string, value any) error {
	data, _, err := s.conn.Get(s.root + path)
	if err != nil {
		return fmt.Errorf("cannot read %s in ZooKeeper: %w", path, err)
	}
	return decode(path, string(data), value)
}
