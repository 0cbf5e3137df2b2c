package proxy

import (
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"strconv"

	"glassbroker/broker/wire"
)

// Caller is the node that opened a connection. The zero value is a client.
type Caller struct {
	Node    int32
	Fetcher bool // it copies records on this connection
}

// A node's id is in the client id of its requests, and in the hello of its voter.
var signature = regexp.MustCompile(`(?:broker-|"From":)(\d+)(-fetcher)?`)

// signedWithin is how much of a first message is read. Both signatures come early in it.
const signedWithin = 256

// Identify waits for a connection's first message, which tells whose it is. It returns
// the connection as if nothing had been read.
func Identify(connection net.Conn) (caller Caller, rewound net.Conn) {
	rewound = Peek(connection, func(start io.Reader) {
		var size [4]byte
		_, err := io.ReadFull(start, size[:])
		if err == nil && string(size[:]) == wire.RaftMagic {
			_, _ = io.ReadFull(start, size[:]) // the pump meets any error again
		}
		message, _ := io.ReadAll(io.LimitReader(start, min(int64(binary.BigEndian.Uint32(size[:])), signedWithin)))
		if match := signature.FindSubmatch(message); match != nil {
			id, _ := strconv.ParseInt(string(match[1]), 10, 32)
			caller = Caller{Node: int32(id), Fetcher: len(match[2]) > 0}
		}
	})
	return caller, rewound
}
