package quorum

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/events"
	"glassbroker/broker/security"
)

var errClosed = errors.New("the quorum was closed")

// Store is one voter. It implements metadata.Store.
type Store struct {
	cfg       *config.Broker
	dialer    security.Dialer
	folder    *datadir.Folder
	voters    []int32 // ids, in order
	disk      *disk
	transport *transport
	advice    events.Once

	mu       sync.Mutex
	progress map[int32]Replica // what each node last told this voter as its leader

	// raft is nil until this voter may take part, and then joined is closed.
	raft   atomic.Pointer[raft.Raft]
	joined chan struct{}

	// ctx ends, with the cause, when the store is closed or cannot go on.
	ctx        context.Context
	stop       context.CancelCauseFunc
	background sync.WaitGroup
}

// Open starts a voter on the data folder. It does not wait for the others.
func Open(cfg *config.Broker, folder *datadir.Folder, dialer security.Dialer) (*Store, error) {
	s := &Store{dialer: dialer, cfg: cfg, folder: folder, joined: make(chan struct{}), progress: map[int32]Replica{}}
	for _, voter := range cfg.Voters {
		s.voters = append(s.voters, voter.ID)
	}
	slices.Sort(s.voters)
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	var err error
	s.disk, err = openDisk(folder.MetadataPath(), s.voters, s.stop)
	if err != nil {
		return nil, err
	}
	s.transport = newTransport(s)
	s.background.Go(func() {
		if err := s.run(); err != nil {
			s.stop(err)
		}
	})
	return s, nil
}

// run is a voter's life: it earns the right to vote, and then follows Raft.
func (s *Store) run() error {
	if err := s.join(); err != nil {
		return err
	}
	node, err := raft.NewRaft(s.raftSettings(), newMachine(s.folder, s.stop), s.disk, s.disk, s.disk.snapshots, s.transport)
	if err != nil {
		return fmt.Errorf("cannot load the metadata log in %s: %w", s.disk.path, err)
	}
	observations := make(chan raft.Observation, 64)
	node.RegisterObserver(raft.NewObserver(observations, false, nil))
	s.raft.Store(node)
	close(s.joined)

	s.background.Go(func() { s.prompt(node) })
	s.narrate(observations)
	return node.Shutdown().Error()
}

func (s *Store) raftSettings() *raft.Config {
	settings := raft.DefaultConfig()
	settings.LocalID = serverID(s.cfg.NodeID)
	settings.Logger = hclog.NewNullLogger() // elections.go says what matters
	settings.HeartbeatTimeout = s.fetchTimeout()
	if len(s.voters) == 1 {
		settings.HeartbeatTimeout = time.Hour // nobody to hear from, so no reason to wake
	}
	settings.LeaderLeaseTimeout = settings.HeartbeatTimeout
	settings.ElectionTimeout = max(s.cfg.QuorumElectionTimeout, settings.HeartbeatTimeout+1) // room for prompt
	settings.CommitTimeout = settings.HeartbeatTimeout / 10
	return settings
}

// fetchTimeout is how long a voter may be silent before the others give up on it.
// Raft refuses to run on much less than the floor.
func (s *Store) fetchTimeout() time.Duration {
	return max(s.cfg.QuorumFetchTimeout, 10*time.Millisecond)
}

// Close stops the voter. A leader first hands over, which spares the others the
// wait for a timeout.
func (s *Store) Close() error {
	if successor, found := s.successor(); found {
		transfer := s.raft.Load().LeadershipTransferToServer(serverID(successor), serverAddress(successor))
		waiting, done := context.WithTimeout(s.ctx, s.fetchTimeout())
		go func() {
			_ = transfer.Error() // if it fails, an ordinary election follows
			done()
		}()
		<-waiting.Done()
	}
	s.stop(errClosed)
	s.background.Wait()
	return errors.Join(s.transport.Close(), s.disk.Close())
}

// pause waits before another try, and reports whether the store is still open.
func (s *Store) pause() bool {
	select {
	case <-time.After(50 * time.Millisecond):
		return true
	case <-s.ctx.Done():
		return false
	}
}

// Raft knows a voter by its node id alone, even where it expects an address.
// Addresses are looked up in the configuration when dialling, so a voter can
// move to another host or port without a change to the log.
func serverID(id int32) raft.ServerID           { return raft.ServerID(strconv.Itoa(int(id))) }
func serverAddress(id int32) raft.ServerAddress { return raft.ServerAddress(serverID(id)) }

// nodeID undoes either of them. Raft's "nobody" becomes Kafka's -1.
func nodeID[Name ~string](name Name) int32 {
	id, err := strconv.ParseInt(string(name), 10, 32)
	if err != nil {
		return -1
	}
	return int32(id)
}
