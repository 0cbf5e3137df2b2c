package zookeeper

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"
)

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
