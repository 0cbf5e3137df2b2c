package cli

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// runTool runs a tool that reads its properties and prints what it was given.
func runTool(args ...string) (output string, code int) {
	tool := &cobra.Command{Use: "tool"}
	connection := Connect(tool)
	topic := tool.Flags().String("topic", "", "")
	tool.RunE = func(*cobra.Command, []string) error {
		properties, err := connection.Properties(nil, nil)
		if err != nil {
			return err
		}
		read := properties.Read()
		CommonOptions(read)
		tool.Println(*topic, properties)
		return read.Finish(tool.ErrOrStderr())
	}
	root := &cobra.Command{Use: "glass"}
	root.AddCommand(tool)
	var out bytes.Buffer
	root.SetOut(&out)
	root.SetErr(&out)
	code = Run(root, append([]string{"tool"}, args...))
	return out.String(), code
}

func saved(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "client.properties")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func TestMistakesAreNamedAndExitWithOne(t *testing.T) {
	for want, args := range map[string][]string{
		`Missing required argument "[bootstrap-server]"`:                     {},
		"boostrap-server is not a recognized option. Did you mean --bootstr": {"--boostrap-server", "a:1"},
		"topik is not a recognized option. Did you mean --topic?":            {"-topik", "a"},
		"type --topic with two hyphens":                                      {"—topic", "a"},
		`"b:2" belongs to no option`:                                         {"--bootstrap-server", "a:1,", "b:2"},
		"Invalid url in bootstrap.servers: localhost.":                       {"--bootstrap-server", "localhost"},
		"zookeeper is not a recognized option":                               {"--zookeeper", "localhost:2181"},
		"Did you mean bootstrap.servers?":                                    {"--command-config", saved(t, "boostrap.servers=a:1")},
		"for configuration security.protocol":                                {"--command-config", saved(t, "bootstrap.servers=a:1\nsecurity.protocol=TLS")},
		"Invalid value 3s for configuration request.timeout.ms":              {"--command-config", saved(t, "bootstrap.servers=a:1\nrequest.timeout.ms=3s")},
		"no such file": {"--command-config", "absent"},
	} {
		output, code := runTool(args...)
		assert.Contains(t, output, want)
		assert.Equal(t, 1, code, want)
	}
}

func TestOneDashIsAsGoodAsTwo(t *testing.T) {
	output, code := runTool("-bootstrap-server=PLAINTEXT://a:1, b:2", "-topic", "-topic")
	assert.Equal(t, "-topic map[bootstrap.servers:PLAINTEXT://a:1, b:2]\n", output)
	assert.Zero(t, code)
}

func TestAFileAsAnEditorSavesIt(t *testing.T) {
	output, code := runTool("--command-config", saved(t, "\ufeffbootstrap.servers = a:1  \r\n# 주석\r\nclient.id=${me}\r\n"))
	assert.Equal(t, " map[bootstrap.servers:a:1   client.id:${me}]\n", output)
	assert.Zero(t, code)
}

func TestNoPropertyIsIgnoredInSilence(t *testing.T) {
	for name, want := range map[string]string{
		"auto.commit.reset": "Did you mean auto.offset.reset?",
		"boostrap.servers":  "Did you mean bootstrap.servers?",
		"max.pol.records":   "Did you mean max.poll.records?",
		"send.buffer.bytes": "is one of Kafka's, but has no effect here.",
		"colour":            "isn't a known config.\n",
	} {
		var warnings bytes.Buffer
		require.NoError(t, Properties{name: "x"}.Read().Finish(&warnings))
		assert.Contains(t, warnings.String(), want)
	}
}

func TestTheCommandToTypeInsteadOfZooKeeper(t *testing.T) {
	for _, old := range [][]string{{"--zookeeper", "z:2181/kafka"}, {"--zookeeper=z:2181"}} {
		err := insteadOfZooKeeper(append(append([]string{"kafka-topics.sh"}, old...), "--topic", "it's $HOME"))
		assert.ErrorContains(t, err, `kafka-topics.sh --bootstrap-server localhost:9092 --topic 'it'\''s $HOME'`)
	}
}

func TestErrorsHaveJavasNames(t *testing.T) {
	const prefix = "org.apache.kafka.common.errors."
	assert.Equal(t, prefix+"TopicExistsException: Topic 'a' already exists.", Exception(kerr.TopicAlreadyExists, "Topic 'a' already exists."))
	assert.Equal(t, prefix+"InvalidTopicException", ExceptionName(kerr.InvalidTopicException))
	assert.Equal(t, prefix+"NotEnoughReplicasException", ExceptionName(fmt.Errorf("sending: %w", kerr.NotEnoughReplicas)))
	assert.Equal(t, prefix+"TimeoutException", ExceptionName(context.DeadlineExceeded))
	assert.Equal(t, prefix+"TimeoutException", Exception(Timeout(""), ""))
}

func TestDialNamesTheAddressThatDoesNotAnswer(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, err = Dial(t.Context(), kgo.SeedBrokers(listener.Addr().String()))
	assert.ErrorContains(t, err, "Connection to "+listener.Addr().String()+" could not be established")
}

func TestMistakesInSecurityPropertiesAreNamedWithoutTheSecret(t *testing.T) {
	t.Setenv("KAFKA_OPTS", "")
	const (
		sasl   = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"
		module = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required"
		entry  = module + ` username="bob" password="hunter2";`
	)
	for _, example := range []struct {
		properties, want string
		fails            bool
	}{
		{"security.protocol=SASL_SSL\n" + entry, "set sasl.mechanism to one of", true},
		{sasl, "needs sasl.jaas.config", true},
		{sasl + "sasl.password=hunter2", "Did you mean sasl.jaas.config?", true},
		{sasl + strings.TrimSuffix(entry, ";"), "semicolon", true},
		{sasl + module + "\npassword=\"hunter2\";", "End the line before it with a backslash", true},
		{sasl + module + ` user_bob="hunter2";`, "a username and a password", true},
		{"security.protocol=SSL\nssl.keystore.key=-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("hunter2", 9), "with a backslash", true},
		{"security.protocol=SSL\nssl.truststore.location=absent.jks", "ssl.truststore.location=absent.jks", true},
		{"security.protocol=SSL\nssl.enabled.protocols=TLSv1.1", "List TLSv1.2 or TLSv1.3", true},
		{"ssl.truststore.password=hunter2", "with security.protocol=PLAINTEXT, nothing is encrypted", false},
		{"security.protocol=SSL\n" + entry, "with security.protocol=SSL, the client does not log in", false},
	} {
		properties, err := LoadProperties(nil, saved(t, example.properties), nil)
		require.NoError(t, err)
		settings := properties.Read()
		ReadSecurity(settings)
		var said bytes.Buffer
		err = settings.Finish(&said)
		assert.Equal(t, example.fails, err != nil, example.properties)
		assert.Contains(t, fmt.Sprint(&said, err), example.want)
		assert.NotContains(t, fmt.Sprint(&said, err), "hunter2")
	}
}

func TestALoginMayComeFromAJAASFile(t *testing.T) {
	file := saved(t, `KafkaClient { org.apache.kafka.common.security.scram.ScramLoginModule required username="alice" password="p"; };`)
	t.Setenv("KAFKA_OPTS", "-Xmx1g -Djava.security.auth.login.config="+file)
	settings := Properties{"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "SCRAM-SHA-256"}.Read()
	assert.Equal(t, "alice", ReadSecurity(settings).User)
	assert.NoError(t, settings.Finish(t.Output()))
}
