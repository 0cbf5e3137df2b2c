package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each result is what java.util.Properties gives for the same text.
func TestAFileKeepsWhatJavaKeeps(t *testing.T) {
	type values = map[string]string
	for content, want := range map[string]values{
		`key.separator=\t`:                  {"key.separator": "\t"},
		`line.separator=\r\n`:               {"line.separator": "\r\n"},
		"a=, \r\nb=\t x\t":                  {"a": ", ", "b": "x\t"},
		"a=,\\ \nb=2":                       {"a": ", ", "b": "2"},
		`a=\ x`:                             {"a": " x"},
		`a=\u0020`:                          {"a": " "},
		"a=\u3000":                          {"a": "\u3000"},
		`a=\ud83d\ude00 \uD83D\uDE00\ud55c`: {"a": "😀 😀한"},
		"a=\\ud83d\\\n  \\ude00":            {"a": "😀"},
		`a=\\ud83d\\ude00`:                  {"a": `\ud83d\ude00`},
		"a=1 \\\n \t2 \nb=3":                {"a": "1 2 ", "b": "3"},
		"a=1\\\n#2":                         {"a": "1#2"},
		"a=1\\\n\nb=2":                      {"a": "1", "b": "2"},
		"#a=1\\\nb=2":                       {"b": "2"},
		"a=1\\\\\nb=2":                      {"a": `1\`, "b": "2"},
		`a=1\`:                              {"a": "1"},
		"a:1\nb 2\nc\nd = = 4\ne\\=f=5":     {"a": "1", "b": "2", "c": "", "d": "= 4", "e=f": "5"},
		"a=${a}":                            {"a": "${a}"},
	} {
		read, err := parseProperties("f", []byte(content))
		require.NoError(t, err, content)
		got := values{}
		for _, property := range read {
			got[property.Name] = property.Value
		}
		assert.Equal(t, want, got, content)
	}
}

func TestABrokerTrimsWhatTheFileKeeps(t *testing.T) {
	b := mustLoad(t, "broker.rack=\\ud83d\\ude00\\ \nnum.partitions=3\\t\nlog.dirs=a b ")
	assert.Equal(t, "😀", b.Rack)
	assert.EqualValues(t, 3, b.NumPartitions)
	assert.Equal(t, "a b", b.LogDir)
}
