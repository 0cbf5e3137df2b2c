package doctor

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// No answer that the doctor asks for comes near this.
const largestResponse = 1 << 20

var (
	errAddress    = errors.New("an address is host:port")
	errNotKafka   = errors.New("what answers there does not speak Kafka's protocol as this client does")
	errController = errors.New("this is a controller's listener")
)

// connection is a bare socket. A client library would retry and move on to other
// addresses, and so hide the very step that fails.
type connection struct {
	net.Conn
	timeout time.Duration
}

func split(address string) (host, port string, err error) {
	if _, rest, hasListenerName := strings.Cut(address, "://"); hasListenerName {
		address = rest // Java's clients allow PLAINTEXT:// in front
	}
	return net.SplitHostPort(address)
}

// hostOf takes an address that has been resolved.
func hostOf(address string) string {
	host, _, _ := split(address)
	return host
}

func resolve(ctx context.Context, address string, timeout time.Duration) ([]string, error) {
	host, port, err := split(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" {
		return nil, errAddress
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := net.DefaultResolver.LookupHost(ctx, host)
	for i, ip := range found {
		found[i] = net.JoinHostPort(ip, port)
	}
	return found, err
}

// connect tries each of a name's addresses, as clients do, and reports the first failure.
func connect(ctx context.Context, candidates []string, timeout time.Duration) (_ *connection, first error) {
	for _, candidate := range candidates {
		conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, "tcp", candidate)
		if err == nil {
			return &connection{conn, timeout}, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

func (c *connection) isLoopback() bool { return c.RemoteAddr().(*net.TCPAddr).IP.IsLoopback() }

func (c *connection) metadata() (*kmsg.MetadataResponse, error) {
	versions, err := ask[*kmsg.ApiVersionsResponse](c, &kmsg.ApiVersionsRequest{Version: 0})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(versions.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool { return api.ApiKey == kmsg.Metadata.Int16() }) {
		return nil, errController
	}
	return ask[*kmsg.MetadataResponse](c, &kmsg.MetadataRequest{Version: 4, Topics: []kmsg.MetadataRequestTopic{}})
}

// askAboutItself relies on a broker describing no settings but its own. Nothing
// else in the protocol tells which broker is at the other end.
func (c *connection) askAboutItself(nodeID int32) error {
	_, err := c.setting(nodeID, "node.id")
	return err
}

// setting returns one of a broker's settings, or "" if it has no value.
func (c *connection) setting(nodeID int32, name string) (string, error) {
	response, err := ask[*kmsg.DescribeConfigsResponse](c, &kmsg.DescribeConfigsRequest{
		Version: 1,
		Resources: []kmsg.DescribeConfigsRequestResource{{
			ResourceType: kmsg.ConfigResourceTypeBroker, ResourceName: fmt.Sprint(nodeID), ConfigNames: []string{name},
		}},
	})
	if err != nil {
		return "", err
	}
	if len(response.Resources) != 1 {
		return "", errNotKafka
	}
	for _, setting := range response.Resources[0].Configs {
		if setting.Name == name && setting.Value != nil {
			return *setting.Value, nil
		}
	}
	return "", kerr.ErrorForCode(response.Resources[0].ErrorCode)
}

// ask takes only versions that are not flexible, whose response header is the
// correlation id alone.
func ask[R kmsg.Response](c *connection, request kmsg.Request) (R, error) {
	response := request.ResponseKind().(R)
	body, err := c.exchange(kmsg.NewRequestFormatter(kmsg.FormatterClientID("glass-doctor")).AppendRequest(nil, request, 0))
	if err == nil {
		err = response.ReadFrom(body)
	}
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w: %w", errNotKafka, err)
	}
	return response, err
}

func (c *connection) exchange(request []byte) (body []byte, err error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return nil, err
	}
	if _, err := c.Write(request); err != nil {
		return nil, err
	}
	start := make([]byte, 4)
	if _, err := io.ReadFull(c, start); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(start)
	if size < 4 || size > largestResponse {
		return nil, fmt.Errorf("its answer begins with %q", start)
	}
	frame := make([]byte, size)
	_, err = io.ReadFull(c, frame)
	return frame[4:], err
}
