package consoleproducer

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestARecordTakesMoreRoomTheLaterItJoinsItsBatch(t *testing.T) {
	first := &kgo.Record{Value: []byte("1234"), Timestamp: time.UnixMilli(0)}
	later := &kgo.Record{Value: []byte("1234"), Timestamp: time.UnixMilli(64)}
	assert.Equal(t, 11, sizeAfter(nil, first))
	assert.Equal(t, 12, sizeAfter([]*kgo.Record{first}, later))
	assert.Equal(t, 13, sizeAfter(slices.Repeat([]*kgo.Record{first}, 64), later))
	assert.Equal(t, 109, sizeAfter(nil, &kgo.Record{Value: make([]byte, 100)}))
}
