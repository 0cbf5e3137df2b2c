package deleterecords

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADoubtfulFileDeletesNothing(t *testing.T) {
	for text, want := range map[string]string{
		``:                                 "not the JSON that is expected",
		`{“partitions”: []}`:               "not the JSON that is expected",
		`{"partition": []}`:                `"partitions" is missing`,
		`{"version": 2, "partitions": []}`: "version 2",
		`{"partitions": [{"topic": "a", "partiton": 3, "offset": 5}]}`:                                               "entry 1 needs",
		`{"partitions": [{"topic": "a", "partition": 3, "offset": 5}, {"topic": "a", "partition": 3, "offset": 9}]}`: "duplicate topic partitions: a-3",
	} {
		_, err := parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
