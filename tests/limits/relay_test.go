package limits

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// exchange is one request on its way from a broker to its controller.
type exchange struct {
	request    []byte
	controller net.Conn
}

func (e exchange) is(key kmsg.Key) bool { return binary.BigEndian.Uint16(e.request) == uint16(key) }

// send hands the request on. If that fails, so will receive.
func (e exchange) send() { _ = writeFrame(e.controller, e.request) }

// receive returns the controller's response, or nil.
func (e exchange) receive() []byte { return readFrame(e.controller) }

// pass leaves the exchange as it would have been.
func (e exchange) pass() []byte {
	e.send()
	return e.receive()
}

// answer returns a response of a flexible version in the controller's place.
func (e exchange) answer(response kmsg.Response) []byte {
	response.SetVersion(int16(binary.BigEndian.Uint16(e.request[2:])))
	header := append([]byte(nil), e.request[4:8]...) // the correlation id
	header = append(header, 0)                       // no tagged fields
	return response.AppendTo(header)
}

// startRelayed starts a broker that reaches its controller only through respond,
// which returns the response to each request, or nil to hang up on the broker.
func startRelayed(t *testing.T, respond func(exchange) []byte) (broker, controller *cluster.Node) {
	harness.GlassOnly(t, "its brokers talk to their controller differently")
	c := harness.New(t, cluster.Spec{Controllers: 1})
	broker, controller = c.Brokers[0], c.Controllers[0]
	proxy := harness.Proxy(t, func(caller net.Conn) { relay(t, caller, controller.ControllerAddress, respond) })
	broker.Settings["controller.quorum.voters"] = fmt.Sprintf("%d@%s", controller.ID, proxy.Address)
	require.NoError(t, c.Start(harness.Context(t)))
	return broker, controller
}

func relay(t *testing.T, broker net.Conn, controllerAddress string, respond func(exchange) []byte) {
	defer broker.Close()
	controller, err := net.Dial("tcp", controllerAddress)
	if err != nil {
		return
	}
	defer controller.Close()
	for request := readFrame(broker); request != nil; request = readFrame(broker) {
		response := respond(exchange{request: request, controller: controller})
		if response == nil || writeFrame(broker, response) != nil {
			break
		}
	}
	_ = broker.Close()
	<-t.Context().Done() // the controller may have yet to read what it was sent
}

// readFrame returns nil when the connection has ended.
func readFrame(conn net.Conn) []byte {
	var size uint32
	if binary.Read(conn, binary.BigEndian, &size) != nil {
		return nil
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(conn, frame); err != nil {
		return nil
	}
	return frame
}

func writeFrame(conn net.Conn, frame []byte) error {
	_, err := conn.Write(append(claim(len(frame)), frame...))
	return err
}
