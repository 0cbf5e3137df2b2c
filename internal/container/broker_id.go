package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

// chooseBrokerID does for a broker on ZooKeeper that has no id what Kafka 3.9
// does: it keeps the id in its data folder, and a new one gets the next above 1000.
func (p *planner) chooseBrokerID(ctx context.Context, folder string) error {
	connect := p.get("zookeeper.connect")
	written := cmp.Or(p.get("node.id"), p.get("broker.id"), "-1")
	if connect == "" || written != "-1" || strings.EqualFold(p.get("broker.id.generation.enable"), "false") {
		return nil
	}
	p.foreign = true
	reserved := p.number("reserved.broker.max.id", 1000)
	p.take(variableOf("reserved.broker.max.id"))
	p.take(variableOf("broker.id.generation.enable"))

	identityFile := filepath.Join(folder, "meta.properties")
	if exists(identityFile) {
		// Kafka's own folder has a broker.id. The node refuses it, and says what to do.
		identity := newSettings(identityFile, nil, nil)
		p.set("broker.id", cmp.Or(identity.get("node.id"), identity.get("broker.id")))
		return nil
	}
	patience := time.Duration(p.number("zookeeper.connection.timeout.ms", p.number("zookeeper.session.timeout.ms", 18_000))) * time.Millisecond
	sequence, err := nextInSequence(ctx, connect, patience)
	if err != nil {
		return fmt.Errorf("no broker.id is set, and ZooKeeper at %s gave none within %s: %w. Start ZooKeeper before the brokers", connect, events.Text(patience), err)
	}
	id := reserved + int64(sequence)
	p.set("broker.id", strconv.FormatInt(id, 10))
	p.note(events.Server.Info("broker-id-generated", "No broker.id is set, so ZooKeeper gave this broker {id}. Its data folder keeps that id", "id", id))
	return nil
}

// number is a setting that is one. The node reports one that is not.
func (p *planner) number(name string, otherwise int64) int64 {
	number, err := strconv.ParseInt(p.get(name), 10, 64)
	if err != nil {
		return otherwise
	}
	return number
}

// nextInSequence writes to /brokers/seqid. Each write raises a znode's version
// by one, so no two brokers see the same number.
func nextInSequence(ctx context.Context, connect string, patience time.Duration) (int32, error) {
	servers, chroot, _ := strings.Cut(connect, "/")
	znode := path.Join("/", chroot, "brokers", "seqid")
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		// A new connection each time, since ZooKeeper's container may not have a name in DNS yet.
		version, err := raiseVersion(ctx, config.Split(servers), znode)
		if err == nil {
			return version, nil
		}
		select {
		case <-ctx.Done():
			return 0, err
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func raiseVersion(ctx context.Context, servers []string, znode string) (int32, error) {
	conn, _, err := zk.Connect(servers, 6*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	parent := ""
	for name := range strings.SplitSeq(znode[1:], "/") {
		parent += "/" + name
		_, err := conn.Create(parent, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll))
		if err != nil && !errors.Is(err, zk.ErrNodeExists) {
			return 0, err
		}
	}
	stat, err := conn.Set(znode, nil, -1)
	if err != nil {
		return 0, err
	}
	return stat.Version, nil
}
