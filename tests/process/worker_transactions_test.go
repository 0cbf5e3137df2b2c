package process

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// worker runs glass worker to its end, whatever its exit code.
func (r *pollRig) worker(input string, arguments ...string) (output string, code int) {
	command := exec.CommandContext(harness.Context(r), harness.Glass(r), append([]string{"worker", "--bootstrap-server", r.address}, arguments...)...)
	command.Stdin = strings.NewReader(input)
	printed, _ := command.CombinedOutput() // the exit code says it all
	require.NotNil(r, command.ProcessState)
	return string(printed), command.ProcessState.ExitCode()
}

func TestAWriterAbortsWhatItsInputDoesNotCommit(t *testing.T) {
	for ending, want := range map[string]int{"": 0, "comit\ncommit\n": 1} {
		t.Run(strings.TrimSpace(ending), func(t *testing.T) {
			r := newPollRig(t, 1)
			output, code := r.worker(r.topic+" half\n"+ending, "--transactional-id", r.group)
			assert.Equal(t, want, code, output)
			assert.Contains(t, output, "offset=0 value=half")
			assert.NotContains(t, output, "transaction-committed")

			r.conn.Append(r.topic, "plain")
			// The timeout is shorter than the transaction's, so only the writer can have ended it.
			read := r.console("", "consumer", "--from-beginning", "--isolation-level", "read_committed", "--max-messages", "1", "--timeout-ms", "45000")
			assert.Equal(t, "plain\n", read.stdout)
		})
	}
}

func TestAConsumersPositionMovesPastAMarkerThatItNeverSees(t *testing.T) {
	r := newPollRig(t, 1)
	output, code := r.worker(r.topic+" only\ncommit\n", "--transactional-id", r.group)
	require.Zero(t, code, output)

	p := r.member("isolation.level=read_committed", "auto.offset.reset=earliest", "enable.auto.commit=false")
	assert.Equal(t, []string{"only"}, r.poll(p))
	require.NoError(t, p.CommitSync())
	assert.EqualValues(t, 2, r.committed())
}

func TestTheWorkerRefusesFlagsThatDoNotFit(t *testing.T) {
	r := newPollRig(t, 1)
	for flags, want := range map[string]string{
		"--topic a --group g --copy-to a":                                            "another topic",
		"--topic a --group g --transactional-id t":                                   "add --copy-to",
		"--topic a --group g --copy-to b --commit before":                            "leave out --commit",
		"--topic a --group g --copy-to b --command-property enable.auto.commit=true": "commits by itself",
		"--transactional-id t --crash-after 1":                                       "reads a --topic",
		"--transactional-id t --command-property transactional.id=":                  "must not be empty",
		"--transactional-id t --copy-to b":                                           "topic",
	} {
		output, code := r.worker("", strings.Fields(flags)...)
		assert.NotZero(t, code, flags)
		assert.Contains(t, output, want, flags)
	}
}
