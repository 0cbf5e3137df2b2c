package certs

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"
)

func run(folder string, args ...string) error {
	command := Command()
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	command.SetArgs(append([]string{"--dir", folder}, args...))
	return command.Execute()
}

func read(t *testing.T, folder, name string) []byte {
	content, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return content
}

func TestALaterRunSignsWithTheSameAuthority(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, run(folder, "broker=localhost,127.0.0.1"))
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(read(t, folder, "ca.pem")))
	require.NoError(t, run(folder, "--password", "changeit", "alice"))

	broker, err := tls.X509KeyPair(read(t, folder, "broker.pem"), read(t, folder, "broker.pem"))
	require.NoError(t, err)
	for host, valid := range map[string]bool{"localhost": true, "127.0.0.1": true, "broker": false} {
		_, err := broker.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
		assert.Equal(t, valid, err == nil, "%s: %v", host, err)
	}
	_, alice, _, err := pkcs12.DecodeChain(read(t, folder, "alice.p12"), "changeit")
	require.NoError(t, err)
	_, err = alice.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	require.NoError(t, err)
	trusted, err := pkcs12.DecodeTrustStore(read(t, folder, "ca.p12"), "changeit")
	require.NoError(t, err)
	assert.NoError(t, alice.CheckSignatureFrom(trusted[0]))

	for _, name := range []string{"ca.key", "broker.pem", "alice.p12"} {
		info, err := os.Stat(filepath.Join(folder, name))
		require.NoError(t, err)
		assert.Equal(t, private, info.Mode().Perm(), name)
	}
}

func TestAMistakeWritesNothing(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, run(folder, "alice"))
	before := read(t, folder, "alice.pem")
	for arg, complaint := range map[string]string{
		"alice":                 "alice.pem exists",
		"Bob":                   "named twice",
		"CA":                    "authority's own name",
		"../broker":             "cannot name a certificate",
		"broker=localhost:9092": "Leave out any port",
		"broker=":               "not a host name",
		"--password=":           "is empty",
	} {
		require.ErrorContains(t, run(folder, "bob", arg), complaint)
		assert.NoFileExists(t, filepath.Join(folder, "bob.pem"))
	}
	assert.Equal(t, before, read(t, folder, "alice.pem"))

	require.NoError(t, os.Remove(filepath.Join(folder, "ca.key")))
	assert.ErrorContains(t, run(folder, "bob"), "cannot sign as")
}
