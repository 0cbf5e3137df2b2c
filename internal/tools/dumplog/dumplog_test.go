package dumplog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/broker/records"
)

func TestWhatIsWrongWithAFileIsSaid(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "00000000000000000000"
	batch := records.NewBatch([]records.Record{{Key: []byte("k"), Value: []byte("v\xff")}}, time.UnixMilli(1000))
	flipped := slices.Clone(batch)
	flipped[len(batch)-2]++
	for file, data := range map[string][]byte{
		name + ".log":       slices.Concat(batch, flipped, batch[:30]),
		name + ".index":     {0, 0, 0, 5, 0, 0, 0, 71, 0, 0, 0, 4, 0, 0, 0, 72},
		name + ".timeindex": {0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0},
		name + ".snapshot":  {0, 1, 2},
		name + ".txnindex":  {0, 0, 1},
		"7.log":             slices.Concat(batch, make([]byte, 100)),
	} {
		require.NoError(t, os.WriteFile(file, data, 0o644))
	}
	for arguments, wanted := range map[string][]string{
		name + ".log --print-data-log": {
			"isvalid: true\n| offset: 0 CreateTime: 1000 keySize: 1 valueSize: 2 sequence: -1 headerKeys: [] key: k payload: v\uFFFD\n",
			"isvalid: false", "Found 30 invalid bytes at the end of " + name + ".log", "0 is followed by 0",
		},
		name + ".log --offsets-decoder":      {"Error at offset 0, skipping."},
		name + ".index":                      {"Mismatches in :", "Index offset: 5, log offset: 0"},
		name + ".index --index-sanity-check": {"entry 1 of the index is out of order"},
		name + ".timeindex":                  {"Index timestamp: 9, log timestamp: 1000"},
		name + ".snapshot":                   {"not an intact producer snapshot"},
		name + ".txnindex":                   {"not an intact transaction index"},
		"7.log":                              {"7.log is damaged at position 71"},
		"8.log":                              {"no such file"},
		"server.log":                         {"not named after an offset"},
		"7.log 8.log":                        {"Try: --files 7.log,8.log"},
		filepath.Dir(t.TempDir()):            {"is a folder"},
	} {
		var out strings.Builder
		command := Command()
		command.SetOut(&out)
		command.SetErr(&out)
		command.SetArgs(strings.Fields("--files " + arguments))
		_ = command.Execute() // an error is printed too
		for _, want := range wanted {
			assert.Contains(t, out.String(), want)
		}
	}
}
