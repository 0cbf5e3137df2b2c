package process

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/certs"
	"glassbroker/internal/cluster"
	"glassbroker/internal/container"
	"glassbroker/tests/harness"
)

// securedScene is a node with a listener of each kind, and a folder of stores that the tools run in.
type securedScene struct {
	*testing.T
	folder    string
	addresses map[string]string // by listener
}

// Lines of a client's properties.
const (
	trustsPEM   = "ssl.truststore.type=PEM\nssl.truststore.location=ca.pem\n"
	overSSL     = "security.protocol=SSL\n" + trustsPEM
	bobsLogin   = "sasl.mechanism=PLAIN\n" + `sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="bob" password="bob-secret";` + "\n"
	alicesLogin = "sasl.mechanism=SCRAM-SHA-512\n" + `sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="alice" password="alice-secret";` + "\n"
	asBob       = "security.protocol=SASL_PLAINTEXT\n" + bobsLogin
	asAlice     = "security.protocol=SASL_SSL\n" + trustsPEM + alicesLogin
	asCarol     = overSSL + "ssl.keystore.type=PEM\nssl.keystore.location=carol.pem\n"
)

func newSecuredScene(t *testing.T) securedScene {
	c := harness.New(t, cluster.Spec{})
	node := c.Node(1)
	s := securedScene{T: t, folder: t.TempDir(), addresses: map[string]string{"PLAINTEXT": node.Address, "CONTROLLER": node.ControllerAddress}}
	harness.Run(t, "", harness.Glass(t), "certs", "--dir", s.folder, "--password", "changeit", "node=127.0.0.1", "named=localhost", "carol")
	harness.Run(t, "", harness.Glass(t), "certs", "--dir", s.path("other"), "carol")
	authority, err := certs.ParseAuthority([]byte(s.read("ca.pem")), []byte(s.read("ca.key")))
	require.NoError(t, err)
	expired, err := authority.IssueUntil(time.Now().Add(-time.Hour), "expired", "127.0.0.1")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.path("expired.pem"), expired.PEM(), 0o600))

	var ports cluster.Ports
	t.Cleanup(ports.Release)
	protocols := "PLAINTEXT:PLAINTEXT,CONTROLLER:SSL"
	for name, protocol := range map[string]string{"BOB": "SASL_PLAINTEXT", "ALICE": "SASL_SSL", "MUTUAL": "SSL", "NAMED": "SSL", "EXPIRED": "SSL"} {
		port, err := ports.Reserve()
		require.NoError(t, err)
		s.addresses[name] = cluster.Loopback(port)
		node.Settings["listeners"] += "," + name + "://" + s.addresses[name]
		protocols += "," + name + ":" + protocol
	}
	maps.Copy(node.Settings, map[string]string{
		"listener.security.protocol.map": protocols,
		"ssl.keystore.type":              "PEM", "ssl.keystore.location": s.path("node.pem"),
		"ssl.truststore.type": "PEM", "ssl.truststore.location": s.path("ca.pem"),
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users":           "User:ANONYMOUS;User:CN=node;User:CN=carol;User:bob",

		"listener.name.bob.sasl.enabled.mechanisms":          "PLAIN",
		"listener.name.bob.plain.sasl.jaas.config":           `org.apache.kafka.common.security.plain.PlainLoginModule required user_bob="bob-secret";`,
		"listener.name.alice.sasl.enabled.mechanisms":        "SCRAM-SHA-256,SCRAM-SHA-512",
		"listener.name.alice.scram-sha-256.sasl.jaas.config": "org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.alice.scram-sha-512.sasl.jaas.config": "org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"listener.name.mutual.ssl.client.auth":               "required",
		"listener.name.controller.ssl.client.auth":           "required",
		"listener.name.named.ssl.keystore.location":          s.path("named.pem"),
		"listener.name.expired.ssl.keystore.location":        s.path("expired.pem"),
	})
	require.NoError(t, c.Start(harness.Context(t)))
	s.addresses["NAMED by its name"] = strings.Replace(s.addresses["NAMED"], "127.0.0.1", "localhost", 1)
	s.administer("topics --create --topic orders --partitions 1")
	s.administer("configs --alter --user alice --add-config SCRAM-SHA-256=[iterations=8192,password=alice-secret]")
	s.administer("configs --alter --user alice --add-config SCRAM-SHA-512=[password=alice-secret]")
	s.await("ALICE", asAlice, "doctor", `can reach every broker`)
	return s
}

func (s securedScene) path(name string) string { return filepath.Join(s.folder, name) }

func (s securedScene) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	require.NoError(s, err)
	return string(text)
}

// run runs one of our tools, and returns both of its streams.
func (s securedScene) run(listener, properties, line string) (printed string, status int) {
	return s.runProgram([]string{harness.Glass(s)}, listener, properties, line)
}

func (s securedScene) runProgram(program []string, listener, properties, line string) (printed string, status int) {
	require.NoError(s, os.WriteFile(s.path("client.properties"), []byte(properties), 0o600))
	flag := "--bootstrap-server"
	if listener == "CONTROLLER" {
		flag = "--bootstrap-controller"
	}
	arguments := append(strings.Fields(line), flag, s.addresses[listener], "--command-config", "client.properties")
	command := exec.CommandContext(harness.Context(s), program[0], append(program[1:], arguments...)...)
	command.Dir, command.Stdin = s.folder, strings.NewReader("hello\n")
	output, _ := command.CombinedOutput()
	return string(output), command.ProcessState.ExitCode()
}

func (s securedScene) administer(line string) string {
	s.Helper()
	printed, status := s.run("PLAINTEXT", "", line)
	require.Zero(s, status, printed)
	return printed
}

// await repeats a command until it prints that, since a broker hears of a change after the controller has answered.
func (s securedScene) await(listener, properties, line, pattern string) {
	s.Helper()
	harness.Wait(s, func() error {
		if printed, _ := s.run(listener, properties, line); !assert.Regexp(new(assert.CollectT), pattern, printed) {
			return fmt.Errorf("%s prints %q, and not %q", line, printed, pattern)
		}
		return nil
	})
}

func TestToolsOnASecuredNode(t *testing.T) {
	t.Parallel()
	s := newSecuredScene(t)
	for _, part := range []struct {
		name string
		test func(securedScene)
	}{
		{"every tool connects", everyToolConnects}, {"every form of the settings", everyFormOfTheSettings},
		{"a rejection ends a tool", aRejectionEndsATool}, {"the doctor names each mismatch", theDoctorNamesEachMismatch},
		{"ACLs", aclsAreManagedAndMet}, {"users", usersAreManaged},
	} {
		t.Run(part.name, func(t *testing.T) { part.test(securedScene{t, s.folder, s.addresses}) })
	}
}

func everyToolConnects(s securedScene) {
	require.NoError(s, os.WriteFile(s.path("none.json"), []byte(`{"version":1,"partitions":[{"topic":"orders","partition":0,"offset":0}]}`), 0o600))
	for _, line := range []string{
		"console-producer --topic orders --sync", "sender --topic orders", "wire --topic orders",
		"producer-perf-test --topic orders --num-records 1 --record-size 1 --throughput -1",
		"console-consumer --topic orders --from-beginning --max-messages 1", "consumer-perf-test --topic orders --num-records 1",
		"topics --list", "configs --describe --topic orders", "acls --list", "consumer-groups --list", "groups --list", "transactions list",
		"get-offsets", "delete-records --offset-json-file none.json", "log-dirs --describe", "reassign-partitions --list",
		"leader-election --election-type preferred --all-topic-partitions", "metadata-quorum describe --status",
		"features describe --node-id 1", "broker-api-versions", "cluster cluster-id", "doctor",
	} {
		printed, status := s.run("MUTUAL", asCarol, line)
		assert.Zero(s, status, "%s\n%s", line, printed)
		assert.NotRegexp(s, "WARN|ERROR", printed, line)
	}
	for _, line := range []string{"metadata-quorum describe --status", "features describe", "acls --list"} {
		printed, status := s.run("CONTROLLER", asCarol, line)
		assert.Zero(s, status, "%s\n%s", line, printed)
	}
	ready := exec.CommandContext(harness.Context(s), harness.Glass(s), "cub", "kafka-ready", "-b", s.addresses["MUTUAL"], "-c", "client.properties", "1", "60")
	ready.Dir = s.folder
	assert.NoError(s, ready.Run())
	printed, _ := s.run("MUTUAL", asCarol, "wire --topic orders")
	assert.Contains(s, printed, `value = "hello"`, "it shows the bytes as they are before TLS")
}

func everyFormOfTheSettings(s securedScene) {
	inline := func(file string) string { return strings.ReplaceAll(s.read(file), "\n", " \\\n") + "\n" }
	for _, form := range []struct{ listener, properties string }{
		{"BOB", asBob},
		{"ALICE", strings.Replace(asAlice, "SHA-512", "SHA-256", 1)},
		{"MUTUAL", "security.protocol=ssl\nssl.truststore.location=ca.p12\nssl.truststore.password=changeit\n" +
			"ssl.keystore.type=PKCS12\nssl.keystore.location=carol.p12\nssl.keystore.password=changeit\nssl.enabled.protocols=TLSv1.2"},
		{"MUTUAL", strings.Replace(asCarol, "ssl.truststore.location=ca.pem\n", "ssl.truststore.certificates="+inline("ca.pem"), 1)},
		{"NAMED", overSSL + "ssl.endpoint.identification.algorithm="},
	} {
		printed, status := s.run(form.listener, form.properties, "cluster cluster-id")
		assert.Zero(s, status, printed)
		assert.Regexp(s, `^Cluster ID: \S+\n$`, printed)
	}
}

func aRejectionEndsATool(s securedScene) {
	s.await("NAMED", overSSL+"max.block.ms=500", "sender --topic orders", `(?s)SslAuthenticationException.*TimeoutException`)
	for _, line := range []string{"get-offsets", "console-producer --topic orders", "console-consumer --topic orders --from-beginning"} {
		for _, example := range []struct{ listener, properties, want string }{
			{"BOB", strings.Replace(asBob, "bob-secret", "a-guess", 1), "SaslAuthenticationException: Authentication failed: Invalid username or password"},
			{"BOB", "security.protocol=SASL_PLAINTEXT\n" + alicesLogin, "UnsupportedSaslMechanismException"},
			{"NAMED by its name", overSSL, `(?s)Connection to node 1 \(127.0.0.1:\d+\) failed authentication.*SslAuthenticationException`},
			{"NAMED", "security.protocol=SSL\nssl.endpoint.identification.algorithm=", "SslAuthenticationException"},
		} {
			printed, status := s.run(example.listener, example.properties, line)
			assert.Equal(s, 1, status, line)
			assert.Regexp(s, example.want, printed, line)
			assert.NotContains(s, printed, "a-guess")
		}
	}
}

func theDoctorNamesEachMismatch(s securedScene) {
	for _, example := range []struct{ listener, properties, want string }{
		{"ALICE", "", "speaks SASL_SSL, and the client has security.protocol=PLAINTEXT"},
		{"ALICE", overSSL, "set security.protocol=SASL_SSL and sasl.mechanism=SCRAM-SHA-256 or SCRAM-SHA-512"},
		{"BOB", "", "speaks SASL_PLAINTEXT, and the client has security.protocol=PLAINTEXT"},
		{"BOB", asAlice, "speaks SASL_PLAINTEXT, and the client has security.protocol=SASL_SSL"},
		{"PLAINTEXT", overSSL, "speaks PLAINTEXT, and the client has security.protocol=SSL"},
		{"PLAINTEXT", asBob, "speaks PLAINTEXT, and the client has security.protocol=SASL_PLAINTEXT"},
		{"ALICE", asAlice + bobsLogin, "does not have the client's mechanism, PLAIN. Set sasl.mechanism=SCRAM-SHA-256 or SCRAM-SHA-512"},
		{"ALICE", strings.Replace(asAlice, "alice-secret", "a-guess", 1), "does not know the user alice with this password"},
		{"ALICE", asAlice + "ssl.truststore.location=other/ca.pem", "does not trust the authority"},
		{"NAMED by its name", overSSL, `(?s)ok +metadata.*advertises.*The certificate is for localhost, and the client dialled 127.0.0.1`},
		{"EXPIRED", overSSL, "CN=expired is valid only from"},
		{"MUTUAL", "", "wants TLS with a client certificate"},
		{"MUTUAL", overSSL, "wants a client certificate .* and the client has none"},
		{"MUTUAL", asCarol + "ssl.keystore.location=other/carol.pem", "does not accept the client's certificate"},
		{"MUTUAL", asCarol + asAlice, "has no SASL"},
	} {
		printed, status := s.run(example.listener, example.properties, "doctor")
		assert.Equal(s, 1, status, printed)
		assert.Regexp(s, example.want, printed)
	}
}

func aclsAreManagedAndMet(s securedScene) {
	const consume = "console-consumer --topic orders --group billing --from-beginning --max-messages 1"
	const orders = "`ResourcePattern(resourceType=TOPIC, name=ord, patternType=PREFIXED)`"
	const entry = "\t(principal=User:alice, host=*, operation=READ, permissionType=ALLOW)\n"
	s.administer("console-producer --topic orders --sync")
	s.await("ALICE", asAlice, "acls --list", `^Error while executing ACL command: \S+ClusterAuthorizationException`)
	s.await("ALICE", asAlice, consume, `TopicAuthorizationException: Not authorized to access topics: \[orders\]`)
	s.await("ALICE", asAlice, "console-producer --topic orders --sync", `AuthorizationException`)

	const read = " --allow-principal User:alice --operation Read --topic ord --resource-pattern-type prefixed"
	assert.Equal(s, "Adding ACLs for resource "+orders+": \n "+entry+"\n", s.administer("acls --add"+read))
	s.await("ALICE", asAlice, consume, `GroupAuthorizationException: Not authorized to access group: billing`)
	assert.Contains(s, s.administer("acls --add"+read), "already exists.")
	s.administer("acls --add --allow-principal User:alice --allow-principal User:dan --consumer --topic other --group billing")
	s.await("ALICE", asAlice, consume, `^hello\n`)
	s.await("CONTROLLER", asCarol, "acls --list --group billing", "User:dan")
	s.await("ALICE", asAlice+"group.protocol=consumer", strings.Replace(consume, "billing", "other", 1), "Not authorized to access group: other")
	assert.Equal(s, "Current ACLs for resource "+orders+":\n"+entry+"\n", s.administer("acls --list --topic orders --resource-pattern-type match"))
	assert.NotContains(s, s.administer("acls --list --principal User:dan"), "alice")

	assert.Contains(s, s.administer("acls --remove --topic other"), "(y/n)") // the answer is not y
	s.administer("acls --remove --force --allow-principal User:dan --consumer --topic other --group billing")
	s.await("PLAINTEXT", "", "acls --list --topic other", `:\n(\t.principal=User:alice.*\n){2}\n$`)
	s.administer("acls --remove --force --topic other --topic orders --group billing --resource-pattern-type match")
	s.await("PLAINTEXT", "", "acls --list", `^$`)
}

func usersAreManaged(s securedScene) {
	assert.Equal(s, "Completed updating config for user alice.\n", s.administer("configs --alter --user alice --add-config producer_byte_rate=1024"))
	s.administer("configs --alter --entity-type clients --entity-name c --entity-type users --entity-default --add-config consumer_byte_rate=2048")
	s.await("PLAINTEXT", "", "configs --describe --entity-type users --entity-type clients",
		"^Quota configs for the default user-principal, client-id 'c' are consumer_byte_rate=2048.0\n$")
	assert.Equal(s, "Quota configs for user-principal 'alice' are producer_byte_rate=1024.0\n"+
		"SCRAM credential configs for user-principal 'alice' are SCRAM-SHA-256=iterations=8192, SCRAM-SHA-512=iterations=4096\n",
		s.administer("configs --describe --entity-type users"))
	assert.Empty(s, s.administer("configs --describe --user nobody"))

	for _, change := range []string{
		"SCRAM-SHA-256=[password=a-secret],SCRAM-SHA-512=[password=a-secret]", "SCRAM-SHA-512=[pasword=a-secret]",
		"SCRAM-SHA-512=[iterations=1,password=a-secret]", "SCRAM-SHA-512=[password=a-secret],producer_byte_rate=1",
	} {
		printed, status := s.run("PLAINTEXT", "", "configs --alter --user dan --add-config "+change)
		assert.Equal(s, 1, status, change)
		assert.NotContains(s, printed, "a-secret")
	}
	s.administer("configs --alter --user alice --delete-config SCRAM-SHA-512")
	s.await("ALICE", asAlice, "topics --list", "SaslAuthenticationException")
}

func TestAContainerWithOnlyMutualTLSMakesItsTopicsAndIsHealthy(t *testing.T) {
	t.Parallel()
	w := newWorkFolder(t)
	output, status := w.glass("certs", "node=127.0.0.1")
	require.Zero(t, status, output)
	server := exec.Command(harness.Glass(t), "server-start")
	server.Dir = w.path
	server.Env = []string{
		container.RootVariable + "=" + w.path, "KAFKA_LOG_DIRS=" + filepath.Join(w.path, "data"), "KAFKA_CREATE_TOPICS=listed:1:1",
		"KAFKA_LISTENERS=SSL://127.0.0.1:0", "KAFKA_SECURITY_INTER_BROKER_PROTOCOL=SSL", "KAFKA_SSL_CLIENT_AUTH=required",
		"KAFKA_SSL_KEYSTORE_TYPE=PEM", "KAFKA_SSL_KEYSTORE_LOCATION=certs/node.pem",
		"KAFKA_SSL_TRUSTSTORE_TYPE=PEM", "KAFKA_SSL_TRUSTSTORE_LOCATION=certs/ca.pem",
	}
	server.Stdout, server.Stderr = t.Output(), t.Output()
	process, err := cluster.StartProcess(server)
	require.NoError(t, err)
	defer process.Kill()
	harness.WaitFor(t, "the health", "node 1 answers on every listener\n", func() string {
		require.True(t, process.Running())
		output, _ := w.glass("health")
		return output
	})
	assert.Contains(t, w.serverLog(), "topic listed is created")
	assert.NotContains(t, w.serverLog(), "connection-closed")
}
