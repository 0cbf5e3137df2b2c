package security

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func TestARegularExpressionMatchesOnlyTopicsThatTheMemberMaySee(t *testing.T) {
	t.Parallel()
	s := newStage(t, cluster.Spec{}, "alice").start(t)
	admin := s.admin(t)
	admin.Create(harness.NewTopic("orders", 1, 1))
	admin.Create(harness.NewTopic("salaries", 2, 1))
	m := admin.Consumer("billing", "orders", "first")
	addACLs(admin, acl("alice", "Read group billing"), acl("alice", "Read topic orders"))
	m.Conn = s.as(t, "SASL_PLAINTEXT", "alice")
	m.Regex = new("orders|salaries")
	harness.WaitFor(t, "partitions", true, func() bool {
		m.Follow()
		return len(m.Told) > 0
	})
	assert.Equal(t, []int32{0}, m.Partitions())
}
