// Package configs is kafka-configs.sh, for topics, brokers and client ids.
package configs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

const (
	topics  = "topics"
	brokers = "brokers"
	clients = "clients"
)

// entity is what the command is about. With neither a name nor isDefault, it is
// every entity of its kind.
type entity struct {
	kind, name string
	isDefault  bool
}

func (e entity) singular() string { return strings.TrimSuffix(e.kind, "s") }

type tool struct {
	entity
	all         bool
	add, remove []string
	addFile     string

	client      *kgo.Client
	out, errOut io.Writer
}

// Command returns the tool.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "configs",
		Short: "Show and change the settings of topics and brokers, and clients' quotas",
		Example: "  glass configs --bootstrap-server localhost:9092 --describe --all --topic test\n" +
			"  glass configs --bootstrap-server localhost:9092 --alter --topic test --add-config retention.ms=60000\n" +
			"  glass configs --bootstrap-server localhost:9092 --alter --client slow --add-config consumer_byte_rate=1024",
	}
	t, connection, flags := &tool{}, cli.Connect(command), command.Flags()
	describe := flags.Bool("describe", false, "show the settings that were changed, and where each value comes from")
	alter := flags.Bool("alter", false, "change settings")
	flags.BoolVar(&t.all, "all", false, "with --describe, show every setting")
	flags.StringArrayVar(&t.add, "add-config", nil, "settings to give, as a `LIST` such as a=1,b=[x,y]")
	flags.StringVar(&t.addFile, "add-config-file", "", "a properties `FILE` of settings to give")
	flags.StringSliceVar(&t.remove, "delete-config", nil, "settings to take away, as `NAMES` with commas between")
	flags.StringArray("entity-type", nil, "the `KIND`: topics, brokers or clients")
	flags.StringArray("entity-name", nil, "the topic's `NAME`, the broker's id or the client id")
	flags.Bool("entity-default", false, "every broker, or every client id")
	flags.StringArray("topic", nil, "short for --entity-type topics --entity-name `NAME`")
	flags.StringArray("broker", nil, "short for --entity-type brokers --entity-name `ID`")
	flags.StringArray("client", nil, "short for --entity-type clients --entity-name `ID`")
	flags.Bool("broker-defaults", false, "short for --entity-type brokers --entity-default")
	flags.Bool("client-defaults", false, "short for --entity-type clients --entity-default")

	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if *describe == *alter {
			return errors.New("Command must include exactly one action: --describe, --alter")
		}
		if t.entity, err = chooseEntity(command); err != nil {
			return err
		}
		if err := t.checkFlags(*alter); err != nil {
			return err
		}
		if t.client, err = connection.Client(command.Context()); err != nil {
			return err
		}
		defer t.client.Close()
		t.out, t.errOut = command.OutOrStdout(), command.ErrOrStderr()
		if *alter {
			return asJava(t.alter(command.Context()))
		}
		return asJava(t.describe(command.Context()))
	}
	return command
}

//nolint:staticcheck // Kafka's words
func chooseEntity(command *cobra.Command) (entity, error) {
	values := func(flag string) []string {
		given, _ := command.Flags().GetStringArray(flag)
		return given
	}
	var chosen []entity
	names, isDefault := values("entity-name"), command.Flags().Changed("entity-default")
	for _, kind := range values("entity-type") {
		chosen = append(chosen, entity{kind, strings.Join(names, ""), isDefault})
	}
	long := len(chosen) > 0
	for _, kind := range []string{topics, brokers, clients} {
		flag := entity{kind: kind}.singular()
		for _, name := range values(flag) {
			chosen, names = append(chosen, entity{kind: kind, name: name}), append(names, name)
		}
		if command.Flags().Changed(flag + "-defaults") {
			chosen = append(chosen, entity{kind: kind, isDefault: true})
		}
	}
	switch {
	case len(chosen) == 0:
		return entity{}, errors.New("At least one entity type must be specified")
	case len(chosen) > 1 || len(names) > 1 || isDefault && (!long || len(names) > 0) || !long && len(values("entity-name")) > 0:
		return entity{}, errors.New("Name one topic, one broker or one client id, or the default for brokers or for clients")
	case slices.Contains(names, ""):
		return entity{}, errors.New("The entity name cannot be empty. To specify the default, use --entity-default")
	}
	return chosen[0], nil
}

//nolint:staticcheck // Kafka's words
func (t *tool) checkFlags(alter bool) error {
	action := map[bool]string{true: "--alter", false: "--describe"}[alter]
	_, notNumber := strconv.ParseUint(t.name, 10, 31)
	changes := len(t.add) > 0 || len(t.remove) > 0 || t.addFile != ""
	switch kinds := []string{topics, brokers, clients}; {
	case !slices.Contains(kinds, t.kind):
		return fmt.Errorf("Invalid entity type %s, the entity type must be one of %s.%s", t.kind, strings.Join(kinds, ", "), cli.DidYouMean(t.kind, kinds))
	case t.kind == topics && t.isDefault:
		return fmt.Errorf("--entity-default must not be specified with %s of topics", action)
	case t.kind == brokers && t.name != "" && notNumber != nil:
		return fmt.Errorf("The entity name for brokers must be a valid integer broker id, but it is: %s", t.name)
	case alter && t.name == "" && !t.isDefault:
		return fmt.Errorf("An entity name must be specified with --alter of %s", t.kind)
	case alter && !changes:
		return errors.New("At least one of --add-config, --add-config-file, or --delete-config must be specified with --alter")
	case !alter && changes:
		return errors.New("--add-config, --add-config-file and --delete-config go with --alter, not with --describe")
	}
	return nil
}

// asJava words a broker's refusal as Kafka's tool does, without the stack trace.
func asJava(err error) error {
	if _, fromBroker := errors.AsType[*kerr.Error](err); !fromBroker {
		return err
	}
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "configs" {
		args = args[1:]
	}
	//nolint:staticcheck // Kafka's words
	return fmt.Errorf("Error while executing config command with args '%s'\njava.util.concurrent.ExecutionException: %s",
		strings.Join(args, " "), cli.Exception(err, ""))
}
