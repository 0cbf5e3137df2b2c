package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"golang.org/x/term"

	"glassbroker/broker/metadata"
)

// OldName lets a flag be given under a name that tutorials still use.
func OldName(flags *pflag.FlagSet, old, current string) {
	flags.Var(flags.Lookup(current).Value, old, "")
	flags.Lookup(old).Hidden = true
	flags.Lookup(old).Deprecated = "use --" + current + " instead"
}

// IsTerminal reports whether a person is at the other end of a stream.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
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
	if hint := DidYouMean(topic, []string{metadata.OffsetsTopic}); hint != "" {
		Log(out, "WARN", "%q is not the topic of the commits.%s", topic, hint)
		return
	}
	if hint := DidYouMean(topic, []string{metadata.TransactionStateTopic}); hint != "" {
		Log(out, "WARN", "%q is not the topic of the transaction coordinators.%s", topic, hint)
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

// Serves reports whether the cluster has an API.
func Serves(ctx context.Context, client *kgo.Client, api kmsg.Key) (bool, error) {
	request := kmsg.ApiVersionsRequest{ClientSoftwareName: "glass", ClientSoftwareVersion: "1", NodeID: -1}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return false, err
	}
	return kversion.FromApiVersionsResponse(response).HasKey(api.Int16()), kerr.ErrorForCode(response.ErrorCode)
}

// TopicsByName keeps a client to the versions that name a topic and do not give
// its id. kgo would cling to the old id of a topic that is deleted and made again.
func TopicsByName() kgo.Opt {
	versions := kversion.Stable()
	lastByName := map[kmsg.Key]int16{kmsg.Produce: 12, kmsg.Fetch: 12, kmsg.OffsetCommit: 9, kmsg.OffsetFetch: 9, kmsg.TxnOffsetCommit: 5}
	for api, last := range lastByName {
		versions.SetMaxKeyVersion(api.Int16(), last)
	}
	return kgo.MaxVersions(versions)
}
