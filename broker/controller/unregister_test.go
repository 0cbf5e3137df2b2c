package controller

import (
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/broker/metadata"
)

// Broker 3 has every committed record. Whatever takes the id 2 may have none.
func TestABrokerThatWasUnregisteredDoesNotLeadFromTheELR(t *testing.T) {
	b := leftOneByOne(t, "2")
	require.NoError(t, b.decide(func(d *Decision) error { return d.Unregister(2) }))
	require.Equal(t, []int32{2, 3}, b.state().ELR)

	b.restart(2, func(r *metadata.Registration) { r.HasLogs = true })
	require.True(t, b.image.Alive(2))
	require.Equal(t, metadata.NoLeader, b.state().Leader)
	require.Equal(t, []int32{3}, b.state().ELR)
}
