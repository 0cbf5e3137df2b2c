package security

import (
	"crypto/hmac"
	"errors"
	"fmt"

	"github.com/xdg-go/scram"

	"glassbroker/broker/metadata"
)

// scramHashes has the hash function of each SCRAM mechanism.
var scramHashes = map[string]scram.HashGeneratorFcn{"SCRAM-SHA-256": scram.SHA256, "SCRAM-SHA-512": scram.SHA512}

// scramConversation lets a client prove that it knows a password without sending it (RFC 5802).
//
//	client ── alice, and a random nonce ──────────────────────▶ broker
//	       ◀─ a longer nonce, alice's salt and iterations ────
//	       ── a proof, from the password and all of the above ▶
//	       ◀─ a proof that the broker has alice's credential ──
//
// The nonces are new each time, so a proof that was overheard opens no other connection.
//
// In Kafka: ScramSaslServer. Lab 20.
type scramConversation struct {
	*scram.ServerConversation
}

func newSCRAM(mechanism string, find func(user string) (metadata.Credential, bool)) conversation {
	server, _ := scramHashes[mechanism].NewServer(func(user string) (scram.StoredCredentials, error) { // it cannot fail
		credential, found := find(user)
		if !found {
			return scram.StoredCredentials{}, errNoSuchUser
		}
		factors := scram.KeyFactors{Salt: string(credential.Salt), Iters: int(credential.Iterations)}
		return scram.StoredCredentials{KeyFactors: factors, StoredKey: credential.StoredKey, ServerKey: credential.ServerKey}, nil
	})
	return scramConversation{server.NewConversation()}
}

func (c scramConversation) step(token []byte) (answer []byte, user string, err error) {
	text, err := c.Step(string(token))
	switch {
	case errors.Is(err, errNoSuchUser):
		return nil, "", errNoSuchUser
	case text == scram.ErrInvalidProof:
		return nil, "", fmt.Errorf("the password of %q is wrong", c.Username())
	case err != nil:
		// The library's own words quote the token, which may be anything, even a password.
		return nil, "", errors.New("its token does not follow SCRAM; librdkafka before 2.6.1 has such a fault")
	case c.AuthzID() != "" && c.AuthzID() != c.Username():
		return nil, "", fmt.Errorf("%q asked to act as another user", c.Username())
	case c.Valid():
		return []byte(text), c.Username(), nil
	}
	return []byte(text), "", nil
}

// NewCredential returns what the cluster stores of a password. The tool that sets a password
// has already salted it, by hashing it so many times, so no broker ever sees the password.
//
// Logging in takes the client key. Only its hash is kept, so a stolen copy of the metadata is no key.
func NewCredential(mechanism string, salt, saltedPassword []byte, iterations int32) metadata.Credential {
	newHash := scramHashes[mechanism]
	key := func(name string) []byte {
		mac := hmac.New(newHash, saltedPassword)
		mac.Write([]byte(name))
		return mac.Sum(nil)
	}
	storedKey := newHash()
	storedKey.Write(key("Client Key"))
	return metadata.Credential{Iterations: iterations, Salt: salt, StoredKey: storedKey.Sum(nil), ServerKey: key("Server Key")}
}
