package security

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/broker/metadata"
	"glassbroker/broker/wire"
)

// Kafka's bounds on how often a password is hashed.
const (
	MinIterations = 4096
	MaxIterations = 16384
)

// SCRAMMechanisms has their names by the numbers that requests give them.
var SCRAMMechanisms = map[int8]string{1: "SCRAM-SHA-256", 2: "SCRAM-SHA-512"}

// CheckUser refuses a name or a mechanism that no credential can have.
func CheckUser(name, mechanism string) error {
	switch {
	case name == "":
		return wire.Errorf(kerr.UnacceptableCredential, "Username must not be empty")
	case !utf8.ValidString(name):
		return wire.Errorf(kerr.UnacceptableCredential, "Username must be UTF-8")
	case scramHashes[mechanism] == nil:
		return wire.Errorf(kerr.UnsupportedSaslMechanism, "Unknown SCRAM mechanism")
	}
	return nil
}

// CheckIterations refuses a credential that is too cheap to guess at, or too dear to log in with.
func CheckIterations(iterations int32) error {
	switch {
	case iterations < MinIterations:
		return wire.Errorf(kerr.UnacceptableCredential, "Too few iterations")
	case iterations > MaxIterations:
		return wire.Errorf(kerr.UnacceptableCredential, "Too many iterations")
	}
	return nil
}

// CredentialOf does the tool's half of the work too. With no salt it picks one.
func CredentialOf(mechanism, password string, salt []byte, iterations int32) (metadata.Credential, error) {
	if len(salt) == 0 {
		salt = []byte(rand.Text())
	}
	newHash := scramHashes[mechanism]
	salted, err := pbkdf2.Key(newHash, password, salt, int(iterations), newHash().Size())
	return NewCredential(mechanism, salt, salted, iterations), err
}

func (l *Listener) newConversation(mechanism string) conversation {
	if mechanism == "PLAIN" {
		return plain{passwords: l.passwords}
	}
	return newSCRAM(mechanism, func(user string) (metadata.Credential, bool) {
		users := l.ownUsers // nodes must log in to each other before any of them can read the metadata
		image := l.image()
		if image != nil {
			users = image.Access.Users
		}
		credential, found := users[user][mechanism]
		return credential, found
	})
}
