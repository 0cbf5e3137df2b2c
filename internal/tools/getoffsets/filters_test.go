package getoffsets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichPartitionsTheFlagsChoose(t *testing.T) {
	for o, want := range map[options]string{
		{}:                                  "a0 a1 a2 ab0 ab1 ab2",
		{topic: "a"}:                        "a0 a1 a2",
		{topic: "a.*", partitions: "0, 2,"}: "a0 a2 ab0 ab2",
		{topic: "a, ab", partitions: "1"}:   "a1 ab1",
		{topicPartitions: "a:1-,ab:-1"}:     "a1 a2 ab0",
		{topicPartitions: ":1-2,ab"}:        "a1 ab0 ab1 ab2",
		{topicPartitions: "a:0,"}:           "a0",
		{topic: "a", topicPartitions: "a"}:  "--topic-partitions cannot be used with --topic or --partitions",
		{topicPartitions: "a:one"}:          "one is not a partition number, or a range such as 0-3",
		{partitions: "0-2"}:                 "--partitions expects a comma separated list of numeric partition ids, but received: 0-2",
	} {
		filters, err := o.filters()
		if err != nil {
			assert.EqualError(t, err, want)
			continue
		}
		var chosen []string
		for _, topic := range []string{"a", "ab"} {
			for partition := range int32(3) {
				if slices.ContainsFunc(filters, func(f filter) bool { return f.matches(topic, partition) }) {
					chosen = append(chosen, fmt.Sprint(topic, partition))
				}
			}
		}
		assert.Equal(t, want, strings.Join(chosen, " "), "%+v", o)
	}
}
