package storage

import (
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPasswordAndItsSaltedFormMakeOneCredential(t *testing.T) {
	salted, err := pbkdf2.Key(sha512.New, "a,b]", []byte("salt"), 8192, sha512.Size)
	require.NoError(t, err)
	users, err := parseUsers([]string{
		`SCRAM-SHA-512=[name=alice,iterations=8192,salt="c2FsdA==",password="a,b]"]`,
		`SCRAM-SHA-512=[name="alice", iterations=8192,salt=c2FsdA==,saltedpassword=` + base64.StdEncoding.EncodeToString(salted) + `]`,
	})
	require.NoError(t, err)
	assert.Equal(t, "alice", users[0].Name)
	assert.Equal(t, users[0], users[1])
}

func TestAWrongUserIsRefusedAndNotRepeated(t *testing.T) {
	for _, argument := range []string{
		"PLAIN=[name=a,password=s3cr3t]", "SCRAM-SHA-256=[password=s3cr3t]", "SCRAM-SHA-256=[name=a]", "SCRAM-SHA-256=[name=a,pasword=s3cr3t]",
		"SCRAM-SHA-256=[name=a,password=s3cr3t,iterations=1]", "SCRAM-SHA-256=[name=a,password=x,s3cr3t]", "SCRAM-SHA-256=[name=a,saltedpassword=s3cr3t==]",
	} {
		_, err := parseUsers([]string{argument})
		require.Error(t, err, argument)
		assert.NotContains(t, err.Error(), "s3cr3t")
	}
}
