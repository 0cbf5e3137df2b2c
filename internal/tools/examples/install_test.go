package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// machine has an empty cache, and only the programs that a test gives it.
type machine struct {
	t     *testing.T
	bin   string
	files fstest.MapFS
}

const workingMaven = "/bin/mkdir target && /bin/cp pom.xml target/built"

func newMachine(t *testing.T) machine {
	m := machine{t: t, bin: t.TempDir(), files: fstest.MapFS{"examples/streams/pom.xml": {Data: []byte("first")}}}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("JAVA_HOME", "")
	t.Setenv("PATH", m.bin)
	m.give("java", "exit 0")
	return m
}

func (m machine) give(program, script string) {
	require.NoError(m.t, os.WriteFile(filepath.Join(m.bin, program), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

// install returns what the build was made from.
func (m machine) install(name string) (built, progress string, err error) {
	var out, log strings.Builder
	command := InstallCommand(m.files)
	command.SetArgs([]string{name})
	command.SetOut(&out)
	command.SetErr(&log)
	if err := command.Execute(); err != nil {
		return "", log.String(), err
	}
	folder := strings.TrimPrefix(strings.TrimSpace(out.String()), name+" is in ")
	text, err := os.ReadFile(filepath.Join(folder, "target", "built"))
	return string(text), log.String(), err
}

func TestAnExampleIsBuiltOnceAndAgainWhenItChanges(t *testing.T) {
	m := newMachine(t)
	m.give("mvn", workingMaven)
	_, _, err := m.install("streams")
	require.NoError(t, err)

	require.NoError(t, os.Remove(filepath.Join(m.bin, "mvn")))
	built, progress, err := m.install("streams")
	require.NoError(t, err)
	assert.Equal(t, "first", built)
	assert.Empty(t, progress)

	m.files["examples/streams/pom.xml"].Data = []byte("second")
	_, _, err = m.install("streams")
	require.ErrorContains(t, err, "takes Maven")
	m.give("mvn", workingMaven)
	built, _, err = m.install("streams")
	require.NoError(t, err)
	assert.Equal(t, "second", built)
}

func TestAFailedBuildIsShownAndNotKept(t *testing.T) {
	m := newMachine(t)
	m.give("mvn", "/bin/mkdir target; echo no network; exit 1")
	_, progress, err := m.install("streams")
	require.ErrorContains(t, err, "the build failed")
	assert.Contains(t, progress, "no network")

	m.give("mvn", workingMaven)
	built, _, err := m.install("streams")
	require.NoError(t, err)
	assert.Equal(t, "first", built)
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	m := newMachine(t)
	_, _, err := m.install("../streams")
	require.ErrorContains(t, err, "choose among poison-pill, streams, connect")
	m.give("java", "exit 1")
	_, _, err = m.install("streams")
	require.ErrorContains(t, err, "Install Java 17")
}
