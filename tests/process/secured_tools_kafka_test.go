//go:build external

package process

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// Both sets of tools use the same JKS stores, made by keytool.
func TestKafkasToolsManageACLsAndUsers(t *testing.T) {
	t.Parallel()
	s := newSecuredScene(t)
	for _, line := range []string{
		"-importcert -noprompt -file ca.pem -keystore ca.jks -storetype JKS -storepass changeit",
		"-importkeystore -srckeystore carol.p12 -srcstorepass changeit -destkeystore carol.jks -deststoretype JKS -deststorepass changeit",
	} {
		keytool := exec.CommandContext(harness.Context(t), "keytool", strings.Fields(line)...)
		keytool.Dir = s.folder
		output, err := keytool.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	const withJKS = "security.protocol=SSL\nssl.truststore.location=ca.jks\nssl.truststore.password=changeit\n" +
		"ssl.keystore.location=carol.jks\nssl.keystore.password=changeit\n"
	acls := []string{harness.KafkaTool(t, "acls")}
	configs := []string{harness.KafkaTool(t, "configs")}
	kafkas := func(tool []string, line string) string {
		printed, status := s.runProgram(tool, "MUTUAL", withJKS, line)
		require.Zero(t, status, printed)
		return printed
	}
	requireSame := func(tool []string, name, line string) {
		ours, _ := s.run("MUTUAL", withJKS, name+" "+line)
		lines := func(text string) []string { return slices.Sorted(strings.Lines(text)) } // Kafka's come in no order
		assert.Equal(t, lines(kafkas(tool, line)), lines(ours), line)
	}
	const produce = "console-producer --topic orders --sync"

	kafkas(configs, "--alter --user alice --add-config SCRAM-SHA-512=[password=a-new-one]")
	alice := strings.Replace(asAlice, "alice-secret", "a-new-one", 1)
	s.await("ALICE", alice, produce, "AuthorizationException")
	requireSame(configs, "configs", "--describe --entity-type users")

	kafkas(acls, "--add --allow-principal User:alice --producer --consumer --topic orders --group billing --transactional-id teller")
	s.await("ALICE", alice, produce, "^$")
	kafkas(acls, "--add --deny-principal User:alice --deny-host 127.0.0.1 --operation Write --topic ord --resource-pattern-type prefixed")
	s.await("ALICE", alice, produce, "AuthorizationException")
	requireSame(acls, "acls", "--list")
	kafkas(acls, "--remove --force --topic ord --resource-pattern-type prefixed")
	s.await("ALICE", alice, produce, "^$")
}
