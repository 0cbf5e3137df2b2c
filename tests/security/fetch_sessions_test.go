package security

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

func fetchSessions(t *testing.T, s *stage) {
	admin := s.admin(t)
	topic := admin.Create(harness.NewTopic("in-a-session", 1, 1))
	right := acl("erin", "Read topic "+topic)
	addACLs(admin, right, acl("frank", "Read topic "+topic))
	erin, frank := s.as(t, "SASL_SSL", "erin"), s.as(t, "SASL_SSL", "frank")

	opening := harness.Fetch(topic, 0, 0)
	opening.SessionEpoch = 0
	next := kmsg.NewPtrFetchRequest()
	next.SessionID, next.SessionEpoch = harness.Ask(erin, 12, opening).SessionID, 1
	require.NotZero(t, next.SessionID)
	if !harness.OnKafka() { // there, whoever knows the id may use the session
		harness.Code(t, kerr.FetchSessionIDNotFound, harness.Ask(frank, 12, next).ErrorCode)
		opening.SessionID = next.SessionID
		harness.Ask(frank, 12, opening) // and this does not close it
	}
	// No request names the partition from here on.
	fetch := func() kmsg.FetchResponseTopicPartition {
		response := harness.Ask(erin, 12, next)
		next.SessionEpoch++
		harness.OK(t, response.ErrorCode)
		require.Len(t, response.Topics, 1)
		return response.Topics[0].Partitions[0]
	}
	admin.Append(topic, "a")
	assert.Len(t, harness.Records(t, fetch()), 1)

	harness.Ask(admin, 3, deleteACLsOf("erin"))
	harness.WaitFor(t, "the refusal", kerr.TopicAuthorizationFailed.Code, func() int16 { return erin.Fetch(topic, 0).ErrorCode })
	refused := fetch()
	harness.Code(t, kerr.TopicAuthorizationFailed, refused.ErrorCode)
	assert.Empty(t, refused.RecordBatches)

	addACLs(admin, right)
	assert.Len(t, harness.Records(t, fetch()), 1)
}
