package proxy

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
)

// Pump carries one direction of a connection. When it returns, both are closed.
type Pump func(to io.Writer, from io.Reader)

// Relay joins a caller to a target, and returns when either direction has ended.
func Relay(caller net.Conn, target string, requests, responses Pump) {
	defer caller.Close()
	callee, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer callee.Close()
	ended := make(chan struct{}, 2)
	run := func(pump Pump, to, from net.Conn) {
		pump(to, from)
		ended <- struct{}{}
	}
	go run(requests, callee, caller)
	go run(responses, caller, callee)
	<-ended
}

// Bytes calls pass before it hands on whatever has arrived, the end of the connection
// included: that is also a packet. pass holds it back by blocking, and loses it along
// with the connection by returning false.
func Bytes(pass func() bool) Pump {
	return func(to io.Writer, from io.Reader) {
		buffer := make([]byte, 16<<10)
		for {
			count, err := from.Read(buffer)
			if !pass() || err != nil {
				return
			}
			if _, err := to.Write(buffer[:count]); err != nil {
				return
			}
		}
	}
}

// Frames is Bytes for messages that follow a four-byte size, as Kafka's and
// ZooKeeper's do. pass sees each whole, without its size.
func Frames(pass func(frame []byte) bool) Pump {
	return func(to io.Writer, from io.Reader) {
		size := make([]byte, 4)
		for {
			if _, err := io.ReadFull(from, size); err != nil {
				return
			}
			frame := make([]byte, binary.BigEndian.Uint32(size))
			if _, err := io.ReadFull(from, frame); err != nil || !pass(frame) {
				return
			}
			if _, err := (&net.Buffers{size, frame}).WriteTo(to); err != nil {
				return
			}
		}
	}
}

// Peek lets look read the start of a connection, and returns the connection as if
// nothing had been read.
func Peek(caller net.Conn, look func(io.Reader)) net.Conn {
	var seen bytes.Buffer
	look(io.TeeReader(caller, &seen))
	return rewound{caller, io.MultiReader(&seen, caller)}
}

type rewound struct {
	net.Conn
	whole io.Reader
}

func (r rewound) Read(buffer []byte) (int, error) { return r.whole.Read(buffer) }
