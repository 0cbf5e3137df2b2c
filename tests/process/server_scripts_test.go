package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// workFolder is where somebody types commands. Whatever is left running in it is
// killed when the test ends.
type workFolder struct {
	t    *testing.T
	path string
}

func newWorkFolder(t *testing.T) workFolder {
	harness.GlassOnly(t, "Kafka's -daemon does not wait, and its stop script signals every broker")
	return workFolder{t, t.TempDir()}
}

func (w workFolder) glass(arguments ...string) (output string, status int) {
	command := exec.CommandContext(harness.Context(w.t), harness.Glass(w.t), arguments...)
	command.Dir, command.Env = w.path, []string{}
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

func (w workFolder) daemon(overrides ...string) (output string, pid int) {
	arguments := []string{"server-start", "-daemon", "--override", "listeners=PLAINTEXT://127.0.0.1:0"}
	for _, override := range overrides {
		arguments = append(arguments, "--override", override)
	}
	output, status := w.glass(arguments...)
	require.Zero(w.t, status, output)
	pid, err := strconv.Atoi(regexp.MustCompile(`pid is (\d+)`).FindStringSubmatch(output)[1])
	require.NoError(w.t, err)
	process, err := os.FindProcess(pid) // a handle, which cannot reach a later owner of the number
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = process.Kill() })
	return output, pid
}

func (w workFolder) serverLog() string {
	log, err := os.ReadFile(filepath.Join(w.path, "logs", "server.log"))
	require.NoError(w.t, err)
	return string(log)
}

func daemonAddress(output string) string {
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(output)
}

func TestADaemonServesAsSoonAsTheCommandReturns(t *testing.T) {
	w := newWorkFolder(t)
	output, _ := w.daemon("num.partitons=3")
	assert.Contains(t, output, "Did you mean num.partitions?")
	assert.Contains(t, output, "logs/server.log")
	assert.Len(t, harness.Dial(t, daemonAddress(output)).Metadata().Brokers, 1)

	output, status := w.glass("server-stop")
	assert.Zero(t, status, output)
	w.daemon() // the data folder is free again
	assert.Equal(t, 2, strings.Count(w.serverLog(), " started: "))
}

func TestADaemonThatFailsSaysWhyAndNamesItsLog(t *testing.T) {
	w := newWorkFolder(t)
	output, status := w.glass("server-start", "-daemon", "--override", "listeners=INSIDE://9092", "--override", "num.io.threads=0")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "logs/server.log")
	for _, cause := range []string{"Write INSIDE://:9092", "num.io.threads=0"} {
		assert.Contains(t, output, cause)
		assert.Contains(t, w.serverLog(), cause)
	}
	assert.NoDirExists(t, filepath.Join(w.path, "data"))
}

func TestServerStopStopsOnlyTheNodeThatIsMeant(t *testing.T) {
	w, elsewhere := newWorkFolder(t), newWorkFolder(t)
	first, firstPID := w.daemon("node.id=1", "log.dirs=one")
	w.daemon("node.id=2", "log.dirs=two")

	output, status := elsewhere.glass("server-stop")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "No kafka server to stop")
	output, status = w.glass("server-stop")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "Several nodes are running")
	output, _ = w.glass("server-stop", "--node-id=2")
	assert.Equal(t, "Node 2 has stopped.\n", output)
	assert.Len(t, harness.Dial(t, daemonAddress(first)).Metadata().Brokers, 1)

	// The file that a crash leaves behind names nobody.
	require.NoError(t, syscall.Kill(firstPID, syscall.SIGKILL))
	harness.WaitFor(t, "nothing to stop", true, func() bool {
		output, _ := w.glass("server-stop", "--node-id=9")
		return strings.Contains(output, "No running node writes to")
	})
}

func TestAFormattedFolderChoosesTheClustersID(t *testing.T) {
	w := newWorkFolder(t)
	id, _ := w.glass("storage", "random-uuid")
	id = strings.TrimSpace(id)
	format := []string{"storage", "format", "--standalone", "-t", id, "-c", filepath.Join(harness.Root(), "config", "server.properties")}
	output, status := w.glass(format...)
	require.Zero(t, status, output)
	output, status = w.glass(format...)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "already formatted")

	output, _ = w.daemon()
	assert.Equal(t, &id, harness.Dial(t, daemonAddress(output)).Metadata().ClusterID)
}
