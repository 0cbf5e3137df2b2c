package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// rejection is a failure to authenticate, by either side. Trying again cannot cure it, so
// Java's clients give up at once. kgo would try for as long as it may.
type rejection struct{ address, exception string }

func (r rejection) Error() string {
	return fmt.Sprintf("Connection to %s failed authentication.\n%s\n"+
		"`glass doctor`, with the same --bootstrap-server and --command-config, says what to change", r.address, r.exception)
}

// asRejection returns nil for any other failure to connect.
func asRejection(address string, err error) error {
	_, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case distrusted || IsTLSAlert(err):
		return rejection{address, "org.apache.kafka.common.errors.SslAuthenticationException: SSL handshake failed: " + err.Error()}
	case errors.Is(err, kerr.SaslAuthenticationFailed), errors.Is(err, kerr.UnsupportedSaslMechanism), errors.Is(err, kerr.IllegalSaslState):
		code, _ := errors.AsType[*kerr.Error](err)
		_, brokersWords, _ := strings.Cut(err.Error(), code.Error()+": ") // kgo puts them after its own
		return rejection{address, Exception(err, brokersWords)}
	}
	return nil
}

// IsTLSAlert reports whether the other end has refused, in TLS's own terms.
func IsTLSAlert(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "remote error"
}

type abortKey struct{}

// abortable is the context of a whole command. A rejection ends it, whatever the tool is waiting for.
func abortable() (context.Context, context.CancelCauseFunc) {
	ctx, abort := context.WithCancelCause(context.Background())
	return context.WithValue(ctx, abortKey{}, abort), abort
}

// rejectionWatcher hears of connections to advertised addresses. Dial speaks for the bootstrap list.
type rejectionWatcher struct{ abort context.CancelCauseFunc }

func watchForRejection(ctx context.Context) rejectionWatcher {
	abort, _ := ctx.Value(abortKey{}).(context.CancelCauseFunc)
	return rejectionWatcher{abort}
}

func (w rejectionWatcher) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if w.abort == nil || broker.NodeID < 0 {
		return
	}
	node := fmt.Sprintf("node %d (%s)", broker.NodeID, net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))))
	if rejected := asRejection(node, err); rejected != nil {
		w.abort(rejected)
	}
}

// LogRejections is for a client that goes on trying, as Java's producer does. It gives the first cause.
func LogRejections(out io.Writer) kgo.Opt { return kgo.WithHooks(&rejectionLogger{out: out}) }

type rejectionLogger struct {
	out  io.Writer
	said sync.Once
}

func (l *rejectionLogger) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if rejected := asRejection(net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port))), err); rejected != nil {
		l.said.Do(func() { Log(l.out, "ERROR", "%v", rejected) })
	}
}
