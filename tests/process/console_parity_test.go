//go:build external

package process

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/tests/harness"
)

// The same input through our tools and through Kafka's gives the same output,
// down to the partition that each key hashes to.
func TestTheConsoleToolsReadAndPrintAsKafkasDo(t *testing.T) {
	const input = "a:1,b:2\tkim\tpaid\nNULL\t이\t한글\r\nh:NULL\tpark\tNULL\nh:\t\t\nh:x:y\tchoi\ttab\tinside\nNULL\tlee\tlast"
	var producing, consuming []string
	for _, property := range []string{"parse.key=true", "parse.headers=true", "null.marker=NULL"} {
		producing = append(producing, "--reader-property", property)
	}
	for _, property := range []string{"print.partition=true", "print.offset=true", "print.headers=true", "print.key=true", "key.separator= | "} {
		consuming = append(consuming, "--formatter-property", property)
	}
	consuming = append(consuming, "--from-beginning", "--max-messages", "6")

	r := newPollRig(t, 5)
	r.console(input, "producer", producing...)
	ours := r.console("", "consumer", consuming...).stdout

	common := []string{"--bootstrap-server", r.address, "--topic", r.conn.Topic(5)}
	harness.Run(t, input, harness.KafkaTool(t, "console-producer"), slices.Concat(common, producing)...)
	kafkas := harness.Run(t, "", harness.KafkaTool(t, "console-consumer"), slices.Concat(common, consuming)...)
	assert.Equal(t, 6, strings.Count(ours, "\n"))
	assert.ElementsMatch(t, strings.Split(kafkas, "\n"), strings.Split(ours, "\n"))
}
