package harness

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Run runs a program with some input, and returns its standard output. The
// program must succeed.
func Run(t testing.TB, input, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(Context(t), program, arguments...)
	command.Stdin = strings.NewReader(input)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", command, output, &stderr)
	return string(output)
}

// KafkaTool returns the path of one of Apache Kafka's tools, such as "topics".
func KafkaTool(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(KafkaHome(t), "bin", "kafka-"+name+".sh")
}
