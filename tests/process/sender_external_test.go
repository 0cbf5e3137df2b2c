//go:build external

package process

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/tests/harness"
)

// Lab 22 says that Crc32Partitioner does what librdkafka does. kcat is librdkafka.
func TestTheSendersCrc32PartitionerAgreesWithLibrdkafka(t *testing.T) {
	t.Parallel()
	const partitions = 7
	address := harness.Broker(t).Address
	conn := harness.Dial(t, address)
	var lines strings.Builder
	for i := range 50 {
		fmt.Fprintf(&lines, "고객-%d:tea\n", i)
	}
	place := func(program string, arguments ...string) map[string]int32 {
		topic := conn.Topic(partitions)
		harness.Run(t, lines.String(), program, append(arguments, topic)...)
		placed := map[string]int32{}
		for partition := range int32(partitions) {
			for _, record := range conn.ReadAll(topic, partition) {
				placed[string(record.Key)] = partition
			}
		}
		assert.Len(t, placed, 50)
		return placed
	}
	glass := harness.Glass(t)
	byKcat := place("kcat", "-P", "-K:", "-b", address, "-t")
	assert.Equal(t, byKcat, place(glass, "sender", "--bootstrap-server", address, "--command-property", "partitioner.class=Crc32Partitioner", "--topic"))
	byJavasHash := place(glass, "sender", "--bootstrap-server", address, "--topic")
	assert.NotEqual(t, byKcat, byJavasHash)
	assert.Equal(t, byJavasHash, place("kcat", "-P", "-K:", "-X", "partitioner=murmur2_random", "-b", address, "-t"))
}
