package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
)

// Store is one broker's session with the ensemble. It implements metadata.Store.
type Store struct {
	cfg  *config.Broker
	conn *zk.Conn
	root string // the chroot, or ""

	controller atomic.Pointer[string] // its address, or nil while there is none
	registers  atomic.Bool            // Register has been called
	// lostAt is when the connection was lost, and nil while there is one.
	lostAt atomic.Pointer[time.Time]
	// explained belongs to the client's goroutine, and is new for each outage.
	explained *events.Once
	lastState zk.State

	ctx        context.Context // ends with Close
	stop       context.CancelFunc
	background sync.WaitGroup
}

var anyone = zk.WorldACL(zk.PermAll)

// Open connects to zookeeper.connect, which is host:port,host:port/chroot. Like
// Kafka, it gives ZooKeeper zookeeper.connection.timeout.ms to come up.
func Open(ctx context.Context, cfg *config.Broker) (*Store, error) {
	hosts, chroot, _ := strings.Cut(cfg.ZooKeeperConnect, "/")
	servers := strings.FieldsFunc(hosts, func(r rune) bool { return r == ',' || r == ' ' })
	s := &Store{cfg: cfg, root: strings.TrimSuffix(path.Clean("/"+chroot), "/"), explained: &events.Once{}}
	s.lostAt.Store(new(time.Now()))
	var err error
	s.conn, _, err = zk.Connect(servers, cfg.ZooKeeperSessionTimeout, zk.WithEventCallback(s.narrate), zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithHostProvider(&ensemble{}), zk.WithDialer(dialer(cfg.ZooKeeperSessionTimeout/time.Duration(max(len(servers), 1)))))
	if err != nil {
		return nil, fmt.Errorf("zookeeper.connect=%s: %w", cfg.ZooKeeperConnect, err)
	}
	s.ctx, s.stop = context.WithCancel(context.Background())

	waiting, cancel := context.WithTimeout(ctx, cfg.ZooKeeperConnectTimeout)
	defer cancel()
	if err = s.retry(waiting, s.prepare); errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no ZooKeeper server at %s gave a session within zookeeper.connection.timeout.ms (%s): "+
			"start ZooKeeper before the brokers, and a majority of its servers if it has several", hosts, events.Text(cfg.ZooKeeperConnectTimeout))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.background.Go(s.followController)
	return s, nil
}

// Close ends the session, so this broker's ephemeral znodes vanish at once and
// not after a timeout.
func (s *Store) Close() error {
	s.stop()
	s.conn.Close()
	s.background.Wait()
	return nil
}

// retry runs an attempt once there is a connection, and again whenever the
// connection is what made it fail.
func (s *Store) retry(ctx context.Context, attempt func() error) error {
	for {
		if err := errors.Join(ctx.Err(), s.ctx.Err()); err != nil {
			return err
		}
		if s.lostAt.Load() == nil {
			if err := attempt(); !interrupted(err) {
				return err
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func interrupted(err error) bool {
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, zk.ErrConnectionClosed) || errors.Is(err, zk.ErrNoServer) ||
		errors.Is(err, zk.ErrSessionExpired) || errors.Is(err, zk.ErrSessionMoved) || errors.Is(err, zk.ErrClosing)
}

// narrate explains the life of the session, which is not that of a connection.
// The client moves from server to server, and only the ensemble can end a session.
func (s *Store) narrate(event zk.Event) {
	if event.Type != zk.EventSession {
		return
	}
	switch previous := s.lastState; {
	case event.State == zk.StateHasSession:
		s.explained = &events.Once{}
		s.lostAt.Store(nil)
		events.Server.Info("zookeeper-connected", "Connected to ZooKeeper at {server}", "server", event.Server).Log()
	case event.State == zk.StateExpired:
		events.Server.Warn("zookeeper-session-expired", "ZooKeeper heard nothing for zookeeper.session.timeout.ms ({timeout}) and ended the session, so the cluster took this broker for dead; it starts a new one",
			"timeout", s.cfg.ZooKeeperSessionTimeout).Log()
	case event.State == zk.StateDisconnected && previous == zk.StateHasSession:
		s.lostAt.Store(new(time.Now()))
		if s.ctx.Err() == nil {
			events.Server.Warn("zookeeper-disconnected", "Lost the connection to ZooKeeper at {server}; the session lives on if any server is reached within {timeout}",
				"server", event.Server, "timeout", s.cfg.ZooKeeperSessionTimeout).Log()
		}
	case event.State == zk.StateDisconnected && previous == zk.StateConnected:
		s.explained.Log("", events.Server.Warn("zookeeper-not-serving", "ZooKeeper at {server} is up but gives no session, as happens while its ensemble has no majority or after it has lost its data; partition leaders go on serving, but no metadata can change",
			"server", event.Server))
	case event.State == zk.StateConnecting && previous == zk.StateConnecting:
		s.explained.Log("", events.Server.Warn("zookeeper-unreachable", "A ZooKeeper server does not answer; trying each of {servers} in turn", "servers", s.cfg.ZooKeeperConnect))
	}
	s.lastState = event.State
}

// ensemble implements zk.HostProvider. The client's own looks each name up once,
// and so fails on a container that is not up yet or comes back elsewhere.
type ensemble struct {
	servers      []string
	next, failed int
}

func (e *ensemble) Init(servers []string) error { e.servers = servers; return nil }
func (e *ensemble) Len() int                    { return len(e.servers) }
func (e *ensemble) Connected()                  { e.failed = 0 }

func (e *ensemble) Next() (server string, allFailed bool) {
	allFailed = e.failed > 0 && e.failed%len(e.servers) == 0
	e.next, e.failed = e.next+1, e.failed+1
	return e.servers[e.next%len(e.servers)], allFailed
}

// dialer gives a server its share of the session timeout to answer. The client
// would wait on one frozen server until the healthy ones had ended the session.
func dialer(share time.Duration) zk.Dialer {
	return func(network, address string, _ time.Duration) (net.Conn, error) {
		conn, err := net.DialTimeout(network, address, share)
		if err != nil {
			return nil, err
		}
		return &impatient{conn, time.AfterFunc(share, func() { _ = conn.Close() })}, nil
	}
}

type impatient struct {
	net.Conn
	hangUp *time.Timer
}

func (c *impatient) Read(buffer []byte) (int, error) {
	defer c.hangUp.Stop()
	return c.Conn.Read(buffer)
}
