package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		assert.NotEmpty(t, command.Short, command.CommandPath())
		if command.Runnable() {
			assert.NotEmpty(t, command.Example, command.CommandPath())
		}
		for _, child := range command.Commands() {
			check(child)
		}
	}
	check(newRoot())
}

func TestTheProgramsNameChoosesTheCommand(t *testing.T) {
	for name, want := range map[string][]string{
		"bin/kafka-topics.sh": {"topics", "-x"},
		"kafka-topics":        {"topics", "-x"},
		"/usr/bin/jstack":     {"jstack", "-x"},
		"bin/glass":           {"-x"},
		"glass-linux-amd64":   {"-x"},
	} {
		assert.Equal(t, want, arguments([]string{name, "-x"}), name)
	}
}

func TestLinksSurviveAMoveAndNeverReplaceAScript(t *testing.T) {
	scripts := scriptNames(newRoot())
	folder := t.TempDir()
	binary, link := filepath.Join(folder, "glass"), filepath.Join(folder, "kafka-topics.sh")
	require.NoError(t, os.WriteFile(binary, nil, 0o755))

	require.NoError(t, linkScripts(binary, folder, scripts))
	require.NoError(t, linkScripts(binary, folder, scripts), "a second build links again")
	target, err := os.Readlink(link)
	require.NoError(t, err)
	assert.Equal(t, "glass", target)
	assert.NoFileExists(t, filepath.Join(folder, "kafka-version.sh"))

	require.NoError(t, os.Remove(link))
	require.NoError(t, os.WriteFile(link, []byte("Kafka's own"), 0o755))
	assert.ErrorContains(t, linkScripts(binary, folder, scripts), "is not a link")
}
