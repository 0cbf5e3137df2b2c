package consoleproducer

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cli"
)

// records describes what the reader makes of some input.
func records(t *testing.T, input string, properties cli.Properties) (described []string) {
	read := properties.Read()
	r := &reader{syntax: readSyntax(read), limit: 20, prompt: io.Discard}
	require.NoError(t, read.Finish(io.Discard))
	lines := make(chan line)
	go r.readAll(strings.NewReader(input), lines)
	field := func(data []byte) string {
		if data == nil {
			return "null"
		}
		return fmt.Sprintf("%q", data)
	}
	for next := range lines {
		if next.err != nil {
			return append(described, next.err.Error())
		}
		text := field(next.record.Key) + " " + field(next.record.Value)
		for _, header := range next.record.Headers {
			text += " " + header.Key + "=" + field(header.Value)
		}
		described = append(described, text)
	}
	return described
}

func TestEveryWayOfSavingAFileGivesTheSameRecords(t *testing.T) {
	for _, input := range []string{
		"a\n\n가\n", "a\n\n가", "a\r\n\r\n가\r\n", "a\r\r가\r", "\ufeffa\n\n가\n", "\xff\xfea\x00\r\x00\n\x00\r\x00\n\x00\x00\xac",
	} {
		assert.Equal(t, []string{`null "a"`, `null ""`, `null "가"`}, records(t, input, nil), "%q", input)
	}
	assert.Empty(t, records(t, "", nil))
}

func TestALineOverTheLimitIsNotKept(t *testing.T) {
	assert.Equal(t, []string{"null null", `null "b"`}, records(t, strings.Repeat("a", 21)+"\nb", nil))
}

func TestKeysHeadersAndNulls(t *testing.T) {
	all := cli.Properties{"parse.key": "true", "parse.headers": "TRUE ", "key.separator": " ", "null.marker": "~"}
	assert.Equal(t, []string{`"k" "v w" a="1" b="2:3"`, `null null h=null`, `"" ""`}, records(t, "a:1,b:2:3\tk v w\nh:~\t~ ~\n~\t ", all))
	assert.Equal(t, []string{"org.apache.kafka.common.KafkaException: No headers delimiter found on line number 1: 'k v'"}, records(t, "k v\nmore", all))
	assert.Contains(t, records(t, "h\tk v", all)[0], "No header key separator found in pair 'h'")

	all["ignore.error"] = "true"
	assert.Equal(t, []string{`null "v"`, `"k" "v" h=null`}, records(t, "v\nh\tk v", all))
}

func TestSettingsThatContradictEachOther(t *testing.T) {
	for want, properties := range map[string]cli.Properties{
		"idempotent producer":            {"acks": "1", "enable.idempotence": "true"},
		"linger.ms + request.timeout.ms": {"delivery.timeout.ms": "10"},
		"one of: all, -1, 0, 1":          {"acks": "2"},
		"RoundRobinPartitioner":          {"partitioner.class": "com.example.Mine"},
	} {
		read := properties.Read()
		readSettings(read)
		assert.ErrorContains(t, read.Finish(io.Discard), want)
	}
}
