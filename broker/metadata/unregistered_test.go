package metadata

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUnregisteredBrokerIsRememberedUntilItReturns(t *testing.T) {
	before := new(Image).Apply([]Record{{Broker: &Broker{ID: 2}}})
	gone := before.Apply([]Record{{Broker: UnregisteredBroker(2)}})
	back := gone.Apply([]Record{{Broker: &Broker{ID: 2}}})
	for _, image := range []*Image{gone, Restore(gone.Version, gone.Records())} {
		assert.Empty(t, image.Brokers)
		assert.True(t, image.Unregistered[2])
	}
	for _, image := range []*Image{before, back} {
		assert.Len(t, image.Brokers, 1)
		assert.Empty(t, image.Unregistered)
	}
}
