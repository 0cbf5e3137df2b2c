package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/config"
)

// Connection holds the flags with which every tool finds its cluster.
type Connection struct {
	// BootstrapServer may be set by a tool that has another flag for it, such
	// as --bootstrap-controller.
	BootstrapServer string
	ConfigFile      string

	zookeeper string
	command   *cobra.Command
}

// Connect gives a command --bootstrap-server and --command-config, and a
// --zookeeper that says what to type today.
func Connect(command *cobra.Command) *Connection {
	c := &Connection{command: command}
	flags := command.PersistentFlags()
	flags.StringVar(&c.BootstrapServer, "bootstrap-server", "", "the brokers to ask first, as `HOST:PORT[,...]`")
	flags.StringVar(&c.ConfigFile, "command-config", "", "a `FILE` of client properties")
	flags.StringVar(&c.zookeeper, "zookeeper", "", "removed from Kafka: prints the command to use instead")
	flags.Lookup("zookeeper").Hidden = true
	if command.Args == nil && !command.HasSubCommands() {
		command.Args = NoArgs
	}
	// Before the tool's own checks, which would complain of something less useful.
	command.PersistentPreRunE = func(*cobra.Command, []string) error {
		if c.zookeeper != "" {
			return insteadOfZooKeeper(os.Args)
		}
		return nil
	}
	return c
}

// Admin connects an admin client. The caller closes it.
func (c *Connection) Admin(ctx context.Context) (*kadm.Client, error) {
	client, err := c.Client(ctx)
	if err != nil {
		return nil, err
	}
	return kadm.NewClient(client), nil
}

// Client connects a client for an admin tool. The caller closes it.
func (c *Connection) Client(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	properties, err := c.Properties(Properties{"client.id": "adminclient-1"}, nil)
	if err != nil {
		return nil, err
	}
	settings := properties.Read()
	common := CommonOptions(settings)
	// As in Java, time alone ends the retries. To kgo, no time at all would mean for ever.
	common = append(common,
		kgo.RetryTimeout(max(time.Millisecond, settings.Millis("default.api.timeout.ms", time.Minute))),
		kgo.RequestRetries(math.MaxInt32))
	if err := settings.Finish(c.command.ErrOrStderr()); err != nil {
		return nil, err
	}
	return Dial(ctx, append(common, options...)...)
}

// Properties lays the file over a tool's defaults, and key=value pairs from
// the command line over both.
func (c *Connection) Properties(defaults Properties, pairs []string) (Properties, error) {
	properties, err := LoadProperties(defaults, c.ConfigFile, pairs)
	if err != nil {
		return nil, err
	}
	if c.BootstrapServer != "" {
		properties["bootstrap.servers"] = c.BootstrapServer
	}
	if properties["bootstrap.servers"] == "" {
		for name := range properties {
			if config.Nearest(name, JavaNames) == "bootstrap.servers" || mixUps[name] == "bootstrap.servers" {
				return nil, fmt.Errorf("%w. %s", Missing("bootstrap-server"), explainUnused(name, nil))
			}
		}
		return nil, Missing("bootstrap-server")
	}
	return properties, nil
}

// CommonOptions reads the properties that all of Java's clients share. Where kgo
// takes a narrower range than Java, a value is brought within it, never refused.
func CommonOptions(settings *Settings) []kgo.Opt {
	backoff := settings.LongMillis("retry.backoff.ms", 100*time.Millisecond)
	maxBackoff := settings.LongMillis("retry.backoff.max.ms", time.Second)
	return append(ReadSecurity(settings).Options(),
		kgo.SeedBrokers(seeds(settings)...),
		kgo.ClientID(clientID(settings)),
		kgo.RequestTimeoutOverhead(min(15*time.Minute, max(100*time.Millisecond, settings.Millis("request.timeout.ms", 30*time.Second)))),
		kgo.DialTimeout(settings.LongMillis("socket.connection.setup.timeout.ms", 10*time.Second)),
		kgo.MetadataMaxAge(min(time.Hour, max(time.Second, settings.LongMillis("metadata.max.age.ms", 5*time.Minute)))),
		// kgo would wait five seconds before it asks again who leads a partition.
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return min(maxBackoff, backoff<<min(max(tries-1, 0), 10)) }),
		kgo.DisableClientMetrics(),
	)
}

// FetchSize reads fetch.max.bytes. kgo reads no response of more than 1 GiB, and must be
// told to read one of more than 100 MiB.
func FetchSize(settings *Settings) []kgo.Opt {
	const headers = 1 << 20
	size := min(settings.Int("fetch.max.bytes", 50<<20, 0), 1<<30-headers)
	return []kgo.Opt{kgo.FetchMaxBytes(int32(size)), kgo.BrokerMaxReadBytes(int32(max(size+headers, 100<<20)))}
}

func clientID(settings *Settings) string {
	const longest = 256
	id := settings.Text("client.id", "")
	if len(id) <= longest {
		return id
	}
	settings.Warn("Only the first %d bytes of client.id are sent.", longest)
	return strings.ToValidUTF8(id[:longest], "")
}

// seeds returns the bootstrap addresses in random order, which is how the Java
// client tries them.
func seeds(settings *Settings) []string {
	addresses := settings.List("bootstrap.servers", "")
	for i, address := range addresses {
		if _, rest, hasListener := strings.Cut(address, "://"); hasListener {
			addresses[i] = rest
		}
		_, port, _ := net.SplitHostPort(addresses[i])
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			settings.Refuse("bootstrap.servers", "Invalid url in bootstrap.servers: "+address+". Write HOST:PORT, such as localhost:9092")
		}
	}
	rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	return addresses
}

// patience lets a broker that was started a moment ago open its port. Kafka's
// tools go on for a minute, or for ever.
const patience = 3 * time.Second

// Dial makes a client, and returns it once one of its bootstrap brokers answers.
func Dial(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(append(slices.Clone(options), kgo.WithHooks(watchForRejection(ctx)))...)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if err = greetSeeds(ctx, client); err == nil {
			return client, nil
		}
		if rejected, ok := errors.AsType[rejection](err); ok {
			client.Close()
			return nil, rejected
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			client.Close()
			return nil, fmt.Errorf("no broker answers:\n%w\nIs the broker running, and is that the address of one of its listeners? "+
				"`glass doctor --bootstrap-server HOST:PORT` checks each step", err)
		}
	}
}

// Greeting is an ApiVersions request for whichever node hears it. One made as a
// literal would be meant for node 0, and Kafka would refuse it.
func Greeting() *kmsg.ApiVersionsRequest {
	greeting := kmsg.NewPtrApiVersionsRequest()
	greeting.ClientSoftwareName, greeting.ClientSoftwareVersion = "glass", "1"
	return greeting
}

func greetSeeds(ctx context.Context, client *kgo.Client) error {
	addresses, _ := client.OptValue(kgo.SeedBrokers).([]string)
	var failures []error
	for i, seed := range client.SeedBrokers() {
		_, err := seed.Request(ctx, Greeting())
		if err == nil {
			return nil
		}
		if rejected := asRejection(addresses[i], err); rejected != nil {
			return rejected
		}
		failures = append(failures, fmt.Errorf("  Connection to %s could not be established: %w", addresses[i], err))
	}
	return errors.Join(failures...)
}
