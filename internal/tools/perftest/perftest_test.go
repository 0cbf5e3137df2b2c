package perftest

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSummaryIsKafkas(t *testing.T) {
	var s stats
	for i := range 1000 {
		s.add(1<<20, time.Duration(999-i)*time.Millisecond)
	}
	assert.Equal(t, "1000 records sent, 500.000000 records/sec (500.00 MB/sec), 499.50 ms avg latency, 999.00 ms max latency, "+
		"500 ms 50th, 950 ms 95th, 990 ms 99th, 999 ms 99.9th.", s.summary(2*time.Second))
}

func TestEveryWayOfSavingThePayloadGivesTheSameValues(t *testing.T) {
	o := options{payloadFile: filepath.Join(t.TempDir(), "values.txt")}
	for _, text := range []string{"a\n가\n", "a\r\n가", "\ufeffa\n\n가\n", "\xff\xfea\x00\r\x00\n\x00\x00\xac"} {
		require.NoError(t, os.WriteFile(o.payloadFile, []byte(text), 0o644))
		values, err := o.values()
		require.NoError(t, err)
		assert.ElementsMatch(t, [][]byte{[]byte("a"), []byte("가")}, values, "%q", text)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for flags, complaint := range map[string]string{
		"--num-records 1 --record-size 1":                           "throughput",
		"--num-records 1 --throughput -1":                           "one of --record-size and --payload-file",
		"--num-records 0 --throughput -1 --record-size 1":           "--num-records must be",
		"--num-records 1 --throughput -1 --record-size -1":          "--record-size must be",
		"--num-records 1 --throughput -1 --payload-file /dev/null ": "no lines",
	} {
		command := Command()
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		command.SetArgs(strings.Fields("--bootstrap-server 127.0.0.1:1 --topic t " + flags))
		assert.ErrorContains(t, command.Execute(), complaint, flags)
	}
}
