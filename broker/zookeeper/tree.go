package zookeeper

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/metadata"
)

// Kafka's paths, and below /glassbroker what Kafka has no znode for.
const (
	controllerPath  = "/controller"
	epochPath       = "/controller_epoch"
	brokerIDsPath   = "/brokers/ids"
	topicsPath      = "/brokers/topics"
	configPath      = "/config"
	clusterIDPath   = "/cluster/id"
	producerIDsPath = "/latest_producer_id_block"

	ownPath           = "/glassbroker"         // the format's version
	registrationsPath = "/glassbroker/brokers" // outlive a session, to tell a wiped disk
	counterPath       = "/glassbroker/requests"
	journalPath       = "/glassbroker/journal"
	sealPath          = "/glassbroker/journal/sealed"
)

// prepare creates the chroot and the znodes that everything else hangs from.
func (s *Store) prepare() error {
	format := encode(map[string]int{"format": metadata.FormatVersion})
	// In this order, a cluster that is being founded right now passes.
	founded, _, err := s.conn.Exists(s.root + epochPath)
	if err != nil {
		return fmt.Errorf("zookeeper.connect=%s: %w", s.cfg.ZooKeeperConnect, err)
	}
	stored, _, err := s.conn.Get(s.root + ownPath)
	switch {
	case errors.Is(err, zk.ErrNoNode) && founded:
		return fmt.Errorf("ZooKeeper at %s holds a cluster of Apache Kafka, which this broker cannot join: "+
			"end zookeeper.connect with a chroot that is not in use, such as /glass", s.cfg.ZooKeeperConnect)
	case err == nil && string(stored) != format:
		if err := s.upgrade(string(stored), format); err != nil {
			return err
		}
	case err != nil && !errors.Is(err, zk.ErrNoNode):
		return err
	}
	for _, w := range []znodeChange{
		{Path: ownPath, Data: format}, {Path: registrationsPath}, {Path: counterPath}, {Path: journalPath},
		{Path: epochPath, Data: "0"}, {Path: brokerIDsPath}, {Path: topicsPath}, {Path: "/cluster"}, {Path: "/consumers"},
		{Path: configPath + "/topics"}, {Path: configPath + "/brokers"}, {Path: configPath + "/clients"},
		{Path: configPath + "/groups"}, {Path: configPath + "/users"}, {Path: accessPath},
	} {
		if err := s.create(s.root+w.Path, w.Data); err != nil {
			return fmt.Errorf("cannot create %s in ZooKeeper: %w", s.root+w.Path, err)
		}
	}
	return nil
}

// upgrade marks the tree of an earlier format as ours, so that an earlier version
// no longer starts on it. Its znodes can be read as they are.
func (s *Store) upgrade(stored, format string) error {
	var own struct{ Format int }
	if err := decode(ownPath, stored, &own); err != nil {
		return err
	}
	if err := metadata.CheckFormat(own.Format); err != nil {
		return fmt.Errorf("%s in ZooKeeper says %q: %w", ownPath, stored, err)
	}
	_, err := s.conn.Set(s.root+ownPath, []byte(format), anyVersion)
	return err
}

// create makes a znode and its parents, unless they exist.
func (s *Store) create(path, data string) error {
	_, err := s.conn.Create(path, []byte(data), zk.FlagPersistent, anyone)
	if errors.Is(err, zk.ErrNoNode) {
		if err = s.create(path[:strings.LastIndex(path, "/")], ""); err == nil {
			return s.create(path, data)
		}
	}
	if errors.Is(err, zk.ErrNodeExists) {
		return nil
	}
	return err
}

// tree is the data of some znodes, by path.
type tree map[string]string

// readTree reads every znode that holds metadata, many at a time: each is a
// round trip, and a partition has two.
func (s *Store) readTree() (tree, error) {
	all := tree{}
	var failure error
	var mu sync.Mutex // guards all and failure
	var reading sync.WaitGroup
	turns := make(chan struct{}, 32)
	var read func(path string)
	read = func(path string) {
		var children []string
		turns <- struct{}{}
		data, stat, err := s.conn.Get(s.root + path)
		if err == nil && stat.NumChildren > 0 {
			children, _, err = s.conn.Children(s.root + path)
		}
		<-turns
		for _, child := range children {
			reading.Go(func() { read(path + "/" + child) })
		}
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			all[path] = string(data)
		} else if !errors.Is(err, zk.ErrNoNode) {
			failure = fmt.Errorf("cannot read %s in ZooKeeper: %w", path, err)
		}
	}
	for _, path := range []string{topicsPath, configPath, clusterIDPath, producerIDsPath, ownPath} {
		reading.Go(func() { read(path) })
	}
	reading.Wait()
	return all, failure
}

func (t tree) apply(w znodeChange) {
	if w.Delete {
		delete(t, w.Path)
	} else {
		t[w.Path] = w.Data
	}
}

// children returns the names directly below a path, in order.
func (t tree) children(parent string) (names []string) {
	for path := range t {
		if name, below := strings.CutPrefix(path, parent+"/"); below && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// difference returns the writes that turn one tree into another. A parent is
// created before its children, and deleted after them.
func difference(from, to tree) (writes []znodeChange) {
	for _, path := range slices.Sorted(maps.Keys(to)) {
		if data, exists := from[path]; !exists || data != to[path] {
			writes = append(writes, znodeChange{Path: path, Data: to[path]})
		}
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(from))) {
		if _, stays := to[path]; !stays {
			writes = append(writes, znodeChange{Path: path, Delete: true})
		}
	}
	return writes
}
