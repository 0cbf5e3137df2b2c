package groups

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata from what the rules do now")

// TestTranscripts plays each line of a transcript that starts with "> ", and
// checks that the indented lines beneath it are what happened. See stage.do and mixedStage.do.
//
// After a change of behaviour: go test ./broker/groups -update, and read the diff.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			var got strings.Builder
			print := func(line string) { fmt.Fprintf(&got, "    %s\n", line) }
			do := newStage(t, print).do
			if strings.HasPrefix(filepath.Base(file), "consumer-") {
				do = newMixedStage(t, print).do
			}
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, " ") {
					got.WriteString(line)
				}
				if command, ok := strings.CutPrefix(line, "> "); ok {
					do(command)
				}
			}
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(got.String()), 0o644))
				return
			}
			require.Equal(t, string(want), got.String())
		})
	}
}
