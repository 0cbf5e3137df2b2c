package process

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheConsoleToolsKeepTheSeparatorsOfAFile(t *testing.T) {
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "tool.properties")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		return path
	}
	r := newPollRig(t, 1, "first")
	produced := r.console("k\tv\n", "producer", "--reader-config", file("key.separator=\\t\nparse.key=true \n"))
	require.Zero(t, produced.code, produced.stderr)
	format := file("key.separator=\\ud83d\\ude00\\ \nprint.key=true\nline.separator=\\n\n")
	consumed := r.console("", "consumer", "--formatter-config", format, "--from-beginning", "--max-messages", "2",
		"--consumer.config", file("auto.offset.reset=earliest \n"))
	assert.Equal(t, "null😀 first\nk😀 v\n", consumed.stdout, consumed.stderr)

	latin1 := r.console("k§v\n", "producer", "--reader-config", file("parse.key=true\nkey.separator=\xa7\n"))
	assert.Contains(t, latin1.stderr, "tool.properties:2: the value of key.separator is not UTF-8")
}
