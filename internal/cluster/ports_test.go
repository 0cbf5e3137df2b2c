package cluster

import (
	"net"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reserved(t *testing.T) (*Ports, int) {
	ports := new(Ports)
	t.Cleanup(ports.Release)
	port, err := ports.Reserve()
	require.NoError(t, err)
	return ports, port
}

func TestAPortStaysReservedWhileNothingListensOnIt(t *testing.T) {
	_, port := reserved(t)
	assert.NoError(t, checkFree(port), "a node can bind it")

	var second Ports
	defer second.Release()
	assert.ErrorIs(t, second.lock(port), syscall.EADDRINUSE, "another cluster cannot have it")
	next, err := second.ReserveFrom(port)
	require.NoError(t, err)
	assert.Greater(t, next, port, "nor can a lab that counts up from it")
}

// This is all that finds a server on *:PORT on a Mac. Linux refuses the bind too.
func TestAPortThatAnswersIsNotSilent(t *testing.T) {
	_, port := reserved(t)
	require.NoError(t, checkSilent(port))
	server, err := net.Listen("tcp", Loopback(port))
	require.NoError(t, err)
	defer server.Close()
	assert.ErrorContains(t, checkSilent(port), Loopback(port))
}

func TestAPortThatAnswersOnAnotherAddressIsTaken(t *testing.T) {
	ports, port := reserved(t)
	server, err := net.Listen("tcp", net.JoinHostPort("::1", strconv.Itoa(port)))
	if err != nil {
		t.Skip("this machine has no IPv6 loopback: ", err)
	}
	defer server.Close()
	require.NoError(t, checkBindable(port), "binding alone does not see the server")

	ports.Release()
	next, err := ports.ReserveFrom(port)
	require.NoError(t, err)
	assert.Greater(t, next, port)
}
