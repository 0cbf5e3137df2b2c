package security

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/certs"
	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// These share one node, and run in order: each counts the ACLs, and the last looks at all that was logged.
func TestOneSecuredNode(t *testing.T) {
	t.Parallel()
	s := newStage(t, cluster.Spec{Settings: map[string]string{
		"listener.name.sasl_ssl.scram-sha-256.connections.max.reauth.ms":       "3600000",
		"listener.name.sasl_plaintext.scram-sha-256.connections.max.reauth.ms": "1",
	}}, "alice", "bob", "carol", "dave", "erin", "frank").start(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *stage)
	}{
		{"a wrong password", wrongPassword}, {"a stranger's limits", strangersLimits}, {"tokens with no header", bareTokens},
		{"SCRAM users", scramUsers}, {"logging in again", loggingInAgain}, {"certificates", certificates},
		{"records over TLS", recordsOverTLS}, {"which ACL wins", whichACLWins}, {"filters", filters}, {"envelopes", envelopes},
		{"quotas by user", quotasByUser}, {"fetch sessions", fetchSessions}, {"secrets", secrets},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, s) })
	}
}

// said waits for an event, which only this broker has.
func (s *stage) said(t *testing.T, kind string, facts ...harness.Fact) {
	if !harness.OnKafka() {
		harness.EventsOf(t, s.Brokers[0]).Await(kind, facts...)
	}
}

func wrongPassword(t *testing.T, s *stage) {
	for _, listener := range []string{"SASL_PLAINTEXT", "SASL_SSL"} {
		for _, user := range []string{"alice", secret} {
			c := s.dial(t, listener)
			refusal := logIn(c, withPlain(user, passwordOf("bob")))
			harness.Code(t, kerr.SaslAuthenticationFailed, refusal.ErrorCode)
			assert.Equal(t, "Authentication failed: Invalid username or password", *refusal.ErrorMessage)
			c.RequireClosed()
		}
	}
	s.said(t, "authentication-failed", harness.Mentions("cause", `"alice"`))

	c := s.dial(t, "SASL_SSL")
	refusal := harness.Ask(c, 1, &kmsg.SASLHandshakeRequest{Mechanism: "SCRAM-SHA-512"})
	harness.Code(t, kerr.UnsupportedSaslMechanism, refusal.ErrorCode)
	assert.ElementsMatch(t, []string{"PLAIN", "SCRAM-SHA-256"}, refusal.SupportedMechanisms)
	c.RequireClosed()
}

func strangersLimits(t *testing.T, s *stage) {
	for _, listener := range []string{"SASL_PLAINTEXT", "SASL_SSL"} {
		c := s.dial(t, listener)
		require.NoError(t, binary.Write(c, binary.BigEndian, int32(1<<20)))
		c.RequireClosed()

		c = s.dial(t, listener)
		c.Post(12, &kmsg.MetadataRequest{})
		c.RequireClosed()
	}
	s.said(t, "connection-closed", harness.Mentions("cause", "sasl.server.max.receive.size"))

	// Raft's connections share the controller's port, and get no further than anybody else's.
	for _, c := range []*harness.Conn{s.dial(t, "CONTROLLER"), s.as(t, "CONTROLLER", "alice")} {
		_, err := c.Write([]byte("\xffRFT"))
		require.NoError(t, err)
		c.RequireClosed()
	}
	s.said(t, "connection-closed", harness.Is("listener", "CONTROLLER"), harness.Mentions("cause", "before logging in"))
	s.said(t, "connection-closed", harness.Mentions("cause", "User:alice is not in super.users"))
}

func bareTokens(t *testing.T, s *stage) {
	for _, listener := range []string{"SASL_PLAINTEXT", "SASL_SSL"} {
		send := func(token string) *harness.Conn {
			c := s.dial(t, listener)
			harness.OK(t, harness.Ask(c, 0, &kmsg.SASLHandshakeRequest{Mechanism: "PLAIN"}).ErrorCode)
			_, err := c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(token))), token...))
			require.NoError(t, err)
			return c
		}
		send("\x00alice\x00wrong").RequireClosed()
		c := send("\x00alice\x00" + passwordOf("alice"))
		answer := make([]byte, 4)
		_, err := io.ReadFull(c, answer)
		require.NoError(t, err)
		assert.Equal(t, []byte{0, 0, 0, 0}, answer)
		assert.Len(t, c.Metadata().Brokers, 1)
	}
}

func scramUsers(t *testing.T, s *stage) {
	admin := s.admin(t)
	const user = "erin,="
	setPassword(admin, t, user)
	assert.Equal(t, int32(4096), describeUser(admin, user).CredentialInfos[0].Iterations)
	open := s.dial(t, "SASL_SSL")
	harness.OK(t, logIn(open, withSCRAM(user, passwordOf(user))).ErrorCode)
	refusal := logIn(s.dial(t, "SASL_SSL"), withSCRAM(user, "wrong"))
	harness.Code(t, kerr.SaslAuthenticationFailed, refusal.ErrorCode)
	assert.Equal(t, "Authentication failed during authentication due to invalid credentials with SASL mechanism SCRAM-SHA-256", *refusal.ErrorMessage)

	weak, unknown, twice := newPassword(t, "weak", "x"), newPassword(t, "unknown", "x"), newPassword(t, "twice", "x")
	weak.Iterations = 4095
	unknown.Mechanism = 3
	codes := map[string]int16{}
	for _, result := range harness.Ask(admin, 0, &kmsg.AlterUserSCRAMCredentialsRequest{
		Deletions:  []kmsg.AlterUserSCRAMCredentialsRequestDeletion{{Name: user, Mechanism: 1}},
		Upsertions: []kmsg.AlterUserSCRAMCredentialsRequestUpsertion{weak, unknown, twice, twice, newPassword(t, "", "x")},
	}).Results {
		codes[result.User] = result.ErrorCode
	}
	assert.Equal(t, map[string]int16{
		user: 0, "weak": kerr.UnacceptableCredential.Code, "": kerr.UnacceptableCredential.Code,
		"unknown": kerr.UnsupportedSaslMechanism.Code, "twice": kerr.DuplicateResource.Code,
	}, codes)
	harness.WaitFor(t, "the error", kerr.ResourceNotFound.Code, func() int16 { return describeUser(admin, user).ErrorCode })
	harness.WaitFor(t, "the error", kerr.SaslAuthenticationFailed.Code, func() int16 {
		return logIn(s.dial(t, "SASL_SSL"), withSCRAM(user, passwordOf(user))).ErrorCode
	})
	assert.Len(t, open.Metadata().Brokers, 1, "a connection outlives its password")

	// The node's own account is no user, once the metadata can say who is.
	harness.Code(t, kerr.SaslAuthenticationFailed, logIn(s.dial(t, "SASL_SSL"), withSCRAM("admin", passwordOf("admin"))).ErrorCode)
}

func loggingInAgain(t *testing.T, s *stage) {
	setPassword(s.admin(t), t, "frank")
	setPassword(s.admin(t), t, "grace")
	frank := withSCRAM("frank", passwordOf("frank"))
	c := s.dial(t, "SASL_SSL")
	assert.InDelta(t, time.Hour.Milliseconds(), logIn(c, frank).SessionLifetimeMillis, 1000)
	harness.OK(t, logIn(c, frank).ErrorCode)
	assert.Len(t, c.Metadata().Brokers, 1)

	harness.GlassOnly(t, "Kafka takes no new login within a second of the last")
	harness.Code(t, kerr.SaslAuthenticationFailed, logIn(c, withSCRAM("grace", passwordOf("grace"))).ErrorCode)
	c.RequireClosed()

	expired := s.dial(t, "SASL_PLAINTEXT")
	harness.OK(t, logIn(expired, frank).ErrorCode)
	time.Sleep(2 * time.Millisecond) // its login lasts for one
	expired.Post(12, &kmsg.MetadataRequest{})
	expired.RequireClosed()
}

func certificates(t *testing.T, s *stage) {
	admin := s.admin(t)
	topic := admin.Topic(1)
	addACLs(admin, acl("heidi", "Describe topic "+topic))
	other, err := certs.NewAuthority("test")
	require.NoError(t, err)
	describe := func(authority *certs.Authority, name string) (int16, error) {
		c := s.dial(t, "SSL")
		if authority != nil {
			identity, err := authority.Issue(name)
			require.NoError(t, err)
			c = s.dial(t, "SSL", identity.TLS())
		}
		response, err := c.Request(harness.Context(t), &kmsg.MetadataRequest{Version: 12, Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}})
		if err != nil {
			return 0, err
		}
		return response.(*kmsg.MetadataResponse).Topics[0].ErrorCode, nil
	}
	for name, want := range map[string]*kerr.Error{"Heidi": nil, "ivan": kerr.TopicAuthorizationFailed} {
		code, err := describe(s.authority, name)
		require.NoError(t, err)
		harness.Code(t, want, code, name)
	}
	_, err = describe(nil, "")
	assert.Error(t, err, "no certificate")
	_, err = describe(other, "heidi")
	assert.Error(t, err, "another authority's")
	_, err = describe(s.authority, "no rule matches")
	assert.Error(t, err)

	_, err = cluster.Request(harness.Context(t), s.addresses["SASL_SSL"][0], kmsg.NewPtrApiVersionsRequest())
	assert.Error(t, err, "no TLS")
	s.said(t, "connection-closed", harness.Mentions("cause", "security.protocol to SASL_SSL"))
}

func recordsOverTLS(t *testing.T, s *stage) {
	topic := s.admin(t).Topic(1)
	c := s.as(t, "SASL_SSL", "admin")
	values := []string{"small", strings.Repeat("large ", 100_000), "last"}
	for _, value := range values {
		c.Append(topic, value)
	}
	assert.Equal(t, values, harness.Values(c.ReadAll(topic, 0)))
}

func whichACLWins(t *testing.T, s *stage) {
	admin := s.admin(t)
	for _, name := range []string{"shop.orders", "shop.cards", "shed"} {
		admin.Create(harness.NewTopic(name, 1, 1))
	}
	deny, elsewhere := acl("alice", "Read topic shop.cards"), acl("carol", "All topic *")
	deny.PermissionType = kmsg.ACLPermissionTypeDeny
	elsewhere.Host = "192.0.2.1"
	here := acl("dave", "AlterConfigs topic *")
	here.Host = "127.0.0.0/8"
	addACLs(admin, acl("alice", "Read topic shop.*"), deny, acl("*", "Write topic shed"), elsewhere, here, acl("dave", "Describe topic *"))
	operations := func(user, topic string) (names []string) {
		described := harness.Ask(s.as(t, "SASL_SSL", user), 12, &kmsg.MetadataRequest{
			Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}, IncludeTopicAuthorizedOperations: true,
		}).Topics[0]
		for operation := kmsg.ACLOperationRead; operation <= kmsg.ACLOperationIdempotentWrite && described.ErrorCode == 0; operation++ {
			if described.AuthorizedOperations&(1<<operation) != 0 {
				names = append(names, operation.String())
			}
		}
		return names
	}
	assert.Equal(t, []string{"READ", "DESCRIBE"}, operations("alice", "shop.orders"))
	assert.Equal(t, []string{"DESCRIBE"}, operations("alice", "shop.cards"), "denying Read does not deny Describe")
	assert.Equal(t, []string{"WRITE", "DESCRIBE"}, operations("alice", "shed"))
	assert.Empty(t, operations("carol", "shop.orders"))
	assert.Equal(t, []string{"DESCRIBE", "DESCRIBE_CONFIGS", "ALTER_CONFIGS"}, operations("dave", "shop.cards"))

	alice := s.as(t, "SASL_SSL", "alice")
	harness.Code(t, kerr.TopicAuthorizationFailed, alice.Fetch("shop.cards", 0).ErrorCode)
	s.said(t, "denied-by-acl", harness.Is("principal", "User:alice"), harness.Is("resource", "topic shop.cards"))
	harness.Code(t, kerr.TopicAuthorizationFailed, alice.Produce("shop.orders", harness.NewBatch("x")).ErrorCode)
	assert.Zero(t, admin.Offset("shop.orders", -1))
	s.said(t, "authorization-failed", harness.Is("acl", "--add --allow-principal User:alice --operation Write --topic shop.orders"))

	harness.OK(t, alice.Fetch("shop.orders", 0).ErrorCode)
	assert.Len(t, harness.Ask(admin, 3, deleteACLsOf("alice")).Results[0].MatchingACLs, 2)
	harness.WaitFor(t, "the error on an open connection", kerr.TopicAuthorizationFailed.Code, func() int16 { return alice.Fetch("shop.orders", 0).ErrorCode })
}

func filters(t *testing.T, s *stage) {
	admin := s.admin(t)
	addACLs(admin, acl("judy", "Read group ab"), acl("judy", "Read group ab*"), acl("judy", "Read group a*"),
		acl("judy", "Read group *"), acl("judy", "Read group abc*"))
	for kind, want := range map[kmsg.ACLResourcePatternType]int{
		kmsg.ACLResourcePatternTypeLiteral: 1, kmsg.ACLResourcePatternTypePrefixed: 1,
		kmsg.ACLResourcePatternTypeAny: 2, kmsg.ACLResourcePatternTypeMatch: 4,
	} {
		filter := anyACL()
		filter.ResourceType = kmsg.ACLResourceTypeGroup
		filter.ResourceName = new("ab")
		filter.ResourcePatternType = kind
		assert.Equal(t, want, countACLs(admin, filter), kind)
	}
	noColon := acl("", "Read topic x")
	noColon.Principal = "judy"
	unnamed := acl("judy", "Read topic x")
	unnamed.ResourceName = ""
	results := harness.Ask(admin, 3, &kmsg.CreateACLsRequest{Creations: []kmsg.CreateACLsRequestCreation{
		noColon, unnamed, acl("judy", "Alter cluster ours"), acl("judy", "Read group ab"),
	}}).Results
	for i, want := range []*kerr.Error{kerr.InvalidRequest, kerr.InvalidRequest, kerr.InvalidRequest, nil} {
		harness.Code(t, want, results[i].ErrorCode, i)
	}
	assert.Len(t, harness.Ask(admin, 3, deleteACLsOf("judy")).Results[0].MatchingACLs, 5)
	judys := anyACL()
	judys.Principal = new("User:judy")
	harness.WaitFor(t, "what is left", 0, func() int { return countACLs(admin, judys) })
}

// A broker is a super user, and its envelope must not lend that to the client inside.
func envelopes(t *testing.T, s *stage) {
	broker := s.as(t, "CONTROLLER", "admin")
	list := &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: harness.PatienceMillis}
	garbled := envelopeFor("admin", list)
	garbled.RequestPrincipal = []byte{0, 0, 9}
	harness.Code(t, kerr.PrincipalDeserializationFailure, harness.Ask(broker, 0, garbled).ErrorCode)
	harness.Code(t, kerr.ClusterAuthorizationFailed, harness.Ask(s.as(t, "SASL_SSL", "bob"), 0, list).ErrorCode)
}

func quotasByUser(t *testing.T, s *stage) {
	admin := s.admin(t)
	topic := admin.Topic(1)
	addACLs(admin, acl("bob", "Write topic "+topic), acl("carol", "Write topic "+topic))
	type part = kmsg.AlterClientQuotasRequestEntryEntity
	limit := func(rate float64, entity ...part) {
		harness.OK(t, harness.Ask(admin, 1, &kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{{
			Entity: entity, Ops: []kmsg.AlterClientQuotasRequestEntryOp{{Key: "producer_byte_rate", Value: rate}},
		}}}).Entries[0].ErrorCode)
	}
	bob := part{Type: "user", Name: new("bob")}
	limit(1e9, bob, part{Type: "client-id", Name: new("trusted")})
	limit(1000, bob)
	described := func(strict bool) int {
		return len(harness.Ask(admin, 1, &kmsg.DescribeClientQuotasRequest{
			Components: []kmsg.DescribeClientQuotasRequestComponent{{EntityType: "user", Match: bob.Name}}, Strict: strict,
		}).Entries)
	}
	harness.WaitFor(t, "bob's quotas", 2, func() int { return described(false) })
	assert.Equal(t, 1, described(true))
	pause := func(user, clientID string, bytes int) int32 {
		c := s.as(t, "SASL_SSL", user)
		c.ClientID = clientID
		return harness.Ask(c, 11, harness.Produce(topic, 0, harness.NewBatch(strings.Repeat("x", bytes)).Bytes())).ThrottleMillis
	}
	harness.WaitFor(t, "bob being paused", true, func() bool { return pause("bob", "one", 100_000) > 0 })
	assert.Positive(t, pause("bob", "another", 1), "a new client id does not help")
	assert.Zero(t, pause("bob", "trusted", 100_000))
	assert.Zero(t, pause("carol", "one", 100_000))
}

func secrets(t *testing.T, s *stage) {
	described := harness.Ask(s.admin(t), 4, &kmsg.DescribeConfigsRequest{
		Resources: []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: "1"}}, IncludeSynonyms: true,
	})
	text, err := json.Marshal(described)
	require.NoError(t, err)
	assert.NotContains(t, string(text), secret)
	assert.Regexp(t, `"Name":"ssl.keystore.password","Value":null,[^{]*"IsSensitive":true`, string(text))

	harness.GlassOnly(t, "its tools show credentials")
	node := s.Brokers[0]
	state, err := inspectState(t, node)
	require.NoError(t, err)
	assert.Contains(t, state, "frank")
	require.NoError(t, node.Stop(harness.Context(t)))
	log := harness.Run(t, "", harness.Glass(t), "metadata-log", node.DataDir())
	assert.Contains(t, log, "frank")
	for name, shown := range map[string]string{"the log": node.Output(), "the live view": state, "metadata-log": log} {
		assert.NotRegexp(t, fmt.Sprintf(`(?i)%s|"salt"|storedKey|serverKey`, secret), shown, name)
	}
}
