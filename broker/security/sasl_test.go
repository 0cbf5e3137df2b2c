package security

import (
	"log/slog"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
	"glassbroker/broker/metadata"
)

func saslListener(t testing.TB) *Listener {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	credential, err := CredentialOf("SCRAM-SHA-256", "right", nil, MinIterations)
	require.NoError(t, err)
	image := metadata.Restore(1, []metadata.Record{
		{User: &metadata.UserRecord{Name: "alice", Credentials: map[string]metadata.Credential{"SCRAM-SHA-256": credential}}},
	})
	return &Listener{
		Protocol: "SASL_PLAINTEXT", mechanisms: config.Mechanisms, passwords: map[string]string{"alice": "right", "nobody": ""},
		image: func() *metadata.Image { return image },
	}
}

// FuzzSASL sends any tokens. Only PLAIN can be passed without hearing the broker's nonce, and only with the password.
func FuzzSASL(f *testing.F) {
	for _, token := range []string{"\x00alice\x00right", "\x00alice\x00wrong", "root\x00alice\x00right", "\x00nobody\x00", "\x00eve\x00"} {
		f.Add("PLAIN", token, "\x00alice\x00right")
	}
	f.Add("SCRAM-SHA-256", "n,,n=alice,r=abc", "c=biws,r=abc,p=AAAA")
	f.Add("SCRAM-SHA-512", "n,a=bob,n=alice,r=abc,tokenauth=true", "")
	listener := saslListener(f)
	f.Fuzz(func(t *testing.T, mechanism, first, second string) {
		s := listener.Open(netip.IPv6Loopback())
		_, _ = s.Handshake(mechanism, false)
		for _, token := range []string{first, second} {
			if s.Admit(kmsg.SASLAuthenticate) == nil {
				_, _, _ = s.Authenticate([]byte(token))
			}
		}
		knewIt := mechanism == "PLAIN" && strings.TrimPrefix(first, "alice") == "\x00alice\x00right"
		require.Equal(t, knewIt, s.Admit(kmsg.Metadata) == nil)
		require.Equal(t, knewIt, s.Principal() == "User:alice")
	})
}

func TestAProofThatWasOverheardOpensNoOtherConnection(t *testing.T) {
	listener := saslListener(t)
	client, err := scramHashes["SCRAM-SHA-256"].NewClient("alice", "right", "")
	require.NoError(t, err)
	alice := client.NewConversation()
	var overheard []string
	for _, wanted := range []string{"User:alice", Anonymous} {
		s := listener.Open(netip.IPv6Loopback())
		_, err := s.Handshake("SCRAM-SHA-256", false)
		require.NoError(t, err)
		var answer []byte
		for round := range 2 {
			if len(overheard) == round {
				token, err := alice.Step(string(answer))
				require.NoError(t, err)
				overheard = append(overheard, token)
			}
			answer, _, _ = s.Authenticate([]byte(overheard[round]))
		}
		assert.Equal(t, wanted, s.Principal())
	}
}
