//go:build external

package stores

import (
	"encoding/binary"
	"io"
	"net"
)

// relay passes frames with a four-byte size between a client and a server. Each
// direction's filter sees a frame first, and hangs up by returning false.
func relay(client net.Conn, address string, request, response func(frame []byte) bool) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	pass := func(from, to net.Conn, allow func([]byte) bool) {
		defer to.Close()
		for size := make([]byte, 4); ; {
			if _, err := io.ReadFull(from, size); err != nil {
				return
			}
			frame := make([]byte, binary.BigEndian.Uint32(size))
			if _, err := io.ReadFull(from, frame); err != nil || !allow(frame) {
				return
			}
			if _, err := (&net.Buffers{size, frame}).WriteTo(to); err != nil {
				return
			}
		}
	}
	go pass(client, server, request)
	pass(server, client, response)
}
