//go:build external

package glasstest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestTheSpringExampleIsTestedWithTheJUnitExtension(t *testing.T) {
	t.Parallel()
	project, temporary := t.TempDir(), t.TempDir()
	example := filepath.Join(harness.Root(), "examples", "spring")
	harness.Run(t, "", "cp", "-R", filepath.Join(example, "pom.xml"), filepath.Join(example, "src"), project)

	// Not harness.Run, whose patience is too short for Maven's first downloads.
	maven := exec.CommandContext(t.Context(), "mvn", "--batch-mode", "--file", project, "verify",
		"-Dglass="+harness.Glass(t), "-DargLine=-Djava.io.tmpdir="+temporary)
	maven.Env = append(os.Environ(), "KAFKA_NUM_IO_THREADS=not for the broker")
	output, err := maven.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "Tests run: 5, Failures: 0, Errors: 0, Skipped: 0")

	left, err := filepath.Glob(filepath.Join(temporary, "glassbroker*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}
