package security

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
)

// plain is the simplest mechanism (RFC 4616). Its one token is the password itself:
//
//	whom to act as, usually empty │ 0 │ alice │ 0 │ alice's password
//
// SASL encrypts nothing, so without TLS anybody on the way can read that.
//
// In Kafka: PlainSaslServer. Lab 20.
type plain struct {
	passwords map[string]string // by user, from the JAAS entry
}

func (p plain) step(token []byte) (answer []byte, user string, err error) {
	parts := strings.Split(string(token), "\x00")
	if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
		return nil, "", errors.New("its token is not a name and a password")
	}
	actAs := parts[0]
	user = parts[1]
	password := parts[2]
	right, known := p.passwords[user]
	matches := sameSecret(password, right)
	switch {
	case !known:
		return nil, "", errNoSuchUser
	case !matches:
		return nil, "", fmt.Errorf("the password of %q is wrong", user)
	case actAs != "" && actAs != user:
		return nil, "", fmt.Errorf("%q asked to act as another user", user)
	}
	return nil, user, nil
}

// An unknown name is not repeated: it is often a password, typed into the wrong field.
var errNoSuchUser = errors.New("no user of that name has a password for this mechanism")

// sameSecret takes as long for a near miss as for a wild guess. With ==, the time
// would tell how many of the first letters were right.
func sameSecret(a, b string) bool {
	hashA := sha256.Sum256([]byte(a))
	hashB := sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}
