//go:build external

package byhand

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestByHandWithJava(t *testing.T) {
	t.Parallel()
	for _, chapter := range needJava {
		t.Run(chapter, func(t *testing.T) {
			t.Parallel()
			followInBothLanguages(t, chapter)
		})
	}
}

func TestApacheKafkaStartsByHand(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	require.NoError(t, os.Symlink(harness.KafkaHome(t), filepath.Join(r.checkout, ".kafka")))
	r.follow(blocksUnder(t, "01-quickstart", "en", "Starting it by hand"), []promise{
		{}, // it only writes the file that the next block formats by
		prints(`Formatting .*data-kafka/records`),
		{}, // it returns once server.log says so
		prints(`Created topic test`, `hello\n`),
	})
}
