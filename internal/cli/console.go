package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// OldName lets a flag be given under a name that tutorials still use.
func OldName(flags *pflag.FlagSet, old, current string) {
	flags.Var(flags.Lookup(current).Value, old, "")
	flags.Lookup(old).Hidden = true
	flags.Lookup(old).Deprecated = "use --" + current + " instead"
}

// UntilSignal runs a tool that works until it is stopped. The first SIGINT or
// SIGTERM cancels its context, so that it can finish in good order, and a
// second one kills it. As with the JVM, the exit code is 128 plus the signal.
func UntilSignal(command *cobra.Command, run func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(command.Context())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		select {
		case received := <-signals:
			cancel(ExitCode(128 + received.(syscall.Signal)))
		case <-ctx.Done():
		}
		signal.Stop(signals)
	}()
	err := run(ctx)
	if err == nil || errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}

// WarnIfMisspelt speaks up before a producer or a consumer uses a topic that
// does not exist, since the broker may create it and so hide the slip.
func WarnIfMisspelt(ctx context.Context, out io.Writer, client *kgo.Client, topic string) {
	if hint := DidYouMean(topic, []string{OffsetsTopic}); hint != "" {
		Log(out, "WARN", "%q is not the topic of the commits.%s", topic, hint)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
	response, err := request.RequestWith(ctx, client)
	if err == nil && len(response.Topics) == 1 && response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code {
		Log(out, "WARN", "{%s=UNKNOWN_TOPIC_OR_PARTITION}: the topic does not exist yet. "+
			"The broker creates it now if auto.create.topics.enable is true.%s", topic, TopicHint(ctx, client, topic))
	}
}

// JavaError is a failure that the Java client reports with an exception of its
// own, and not with one of the broker's error codes.
type JavaError struct{ Class, Text string }

func (e JavaError) Error() string { return e.Text }

// Timeout is Java's TimeoutException.
func Timeout(format string, args ...any) error {
	return JavaError{"org.apache.kafka.common.errors.TimeoutException", fmt.Sprintf(format, args...)}
}

// InvalidTopic is how Java's producer and consumer refuse an illegal name.
func InvalidTopic(topic string) error {
	return JavaError{ExceptionName(kerr.InvalidTopicException), "Invalid topics: [" + topic + "]"}
}
