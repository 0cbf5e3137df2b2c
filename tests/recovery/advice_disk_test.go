package recovery

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/tests/harness"
)

// A leader whose disk refuses writes stays the leader. The manual gives two ways out.
func TestAdviceOnALeaderThatCannotWrite(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(*testing.T){
		"the disk takes writes again": func(t *testing.T) {
			s := newScene(t, separate(t, 2))
			s.remove(s.blockNextSegment())
			s.requireWhole()
		},
		"the leader is stopped": func(t *testing.T) {
			s := newScene(t, separate(t, 2))
			leader := s.leader(topic)
			s.blockNextSegment()
			s.stop(leader)
			s.requireWhole()
		},
	})
}

// blockNextSegment puts a folder where the leader's next file belongs, and returns it.
func (s *scene) blockNextSegment() string {
	s.t.Helper()
	leader := s.leader(topic)
	obstacle := s.path(leader, partition, fmt.Sprintf("%020d.log", len(s.records)))
	require.NoError(s.t, os.MkdirAll(obstacle+"/not empty", 0o755))
	refused := harness.Dial(s.t, s.Node(leader).Address).Produce(topic, harness.NewBatch("refused"))
	harness.Code(s.t, kerr.KafkaStorageError, refused.ErrorCode)
	require.Equal(s.t, leader, s.leader(topic))
	return obstacle
}
