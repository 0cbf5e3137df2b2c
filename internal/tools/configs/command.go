// Package configs is kafka-configs.sh, for topics, brokers, groups, client ids and users.
package configs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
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
	users   = "users"
	groups  = "groups"
)

var kinds = []string{topics, brokers, clients, users, groups}

// entity is what the command is about. With neither a name nor isDefault, it is
// every entity of its kind.
type entity struct {
	kind, name string
	isDefault  bool
}

func (e entity) singular() string { return strings.TrimSuffix(e.kind, "s") }

func (e entity) isEvery() bool { return e.name == "" && !e.isDefault }

func (e entity) hasQuotas() bool { return e.kind == clients || e.kind == users }

type tool struct {
	entity
	// entities begins with that entity. A quota may have a second: a user with a client id.
	entities    []entity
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
		Short: "Show and change the settings of topics, brokers and groups, quotas, and users' SCRAM passwords",
		Example: "  glass configs --bootstrap-server localhost:9092 --describe --all --topic test\n" +
			"  glass configs --bootstrap-server localhost:9092 --alter --topic test --add-config retention.ms=60000\n" +
			"  glass configs --bootstrap-server localhost:9092 --alter --client slow --add-config consumer_byte_rate=1024\n" +
			"  glass configs --bootstrap-server localhost:9092 --alter --user alice --add-config 'SCRAM-SHA-512=[password=alice-secret]'",
	}
	t, connection, flags := &tool{}, cli.Connect(command), command.Flags()
	describe := flags.Bool("describe", false, "show the settings that were changed, and where each value comes from")
	alter := flags.Bool("alter", false, "change settings")
	flags.BoolVar(&t.all, "all", false, "with --describe, show every setting")
	flags.StringArrayVar(&t.add, "add-config", nil, "settings to give, as a `LIST` such as a=1,b=[x,y]")
	flags.StringVar(&t.addFile, "add-config-file", "", "a properties `FILE` of settings to give")
	flags.StringSliceVar(&t.remove, "delete-config", nil, "settings to take away, as `NAMES` with commas between")
	flags.StringArray("entity-type", nil, "the `KIND`: topics, brokers, clients, users or groups")
	var names []entity // in the order given, which pairs each with its --entity-type
	flags.Func("entity-name", "the topic's, the group's or the user's `NAME`, the broker's id or the client id", func(name string) error {
		names = append(names, entity{name: name})
		return nil
	})
	flags.BoolFunc("entity-default", "every broker, every client id or every user", func(string) error {
		names = append(names, entity{isDefault: true})
		return nil
	})
	flags.StringArray("topic", nil, "short for --entity-type topics --entity-name `NAME`")
	flags.StringArray("broker", nil, "short for --entity-type brokers --entity-name `ID`")
	flags.StringArray("client", nil, "short for --entity-type clients --entity-name `ID`")
	flags.StringArray("user", nil, "short for --entity-type users --entity-name `NAME`")
	flags.StringArray("group", nil, "short for --entity-type groups --entity-name `NAME`")
	flags.Bool("user-defaults", false, "short for --entity-type users --entity-default")
	flags.Bool("broker-defaults", false, "short for --entity-type brokers --entity-default")
	flags.Bool("client-defaults", false, "short for --entity-type clients --entity-default")

	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if *describe == *alter {
			return errors.New("Command must include exactly one action: --describe, --alter")
		}
		if t.entities, err = chooseEntities(command, names); err != nil {
			return err
		}
		t.entity = t.entities[0]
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
func chooseEntities(command *cobra.Command, names []entity) ([]entity, error) {
	values := func(flag string) []string {
		given, _ := command.Flags().GetStringArray(flag)
		return given
	}
	longKinds := values("entity-type")
	var chosen []entity
	for i, kind := range longKinds {
		next := entity{}
		if i < len(names) {
			next = names[i]
		}
		next.kind = kind
		chosen = append(chosen, next)
	}
	for _, kind := range kinds {
		for _, name := range values(entity{kind: kind}.singular()) {
			chosen = append(chosen, entity{kind: kind, name: name})
		}
	}
	for _, kind := range kinds {
		if command.Flags().Changed(entity{kind: kind}.singular() + "-defaults") {
			chosen = append(chosen, entity{kind: kind, isDefault: true})
		}
	}
	short := chosen[len(longKinds):]
	switch {
	case len(chosen) == 0:
		return nil, errors.New("At least one entity type must be specified")
	case len(names) > len(longKinds) || len(chosen) > 2 || len(chosen) == 2 && chosen[0].kind == chosen[1].kind:
		return nil, errors.New("Name one topic, one broker, one group, one client id or one user, or the default of a kind")
	case len(chosen) == 2 && (!chosen[0].hasQuotas() || !chosen[1].hasQuotas()):
		return nil, errors.New("Only 'users' and 'clients' entity types may be specified together")
	case slices.ContainsFunc(slices.Concat(names, short), entity.isEvery):
		return nil, errors.New("The entity name cannot be empty. To specify the default, use --entity-default")
	}
	return chosen, nil
}

//nolint:staticcheck // Kafka's words
func (t *tool) checkFlags(alter bool) error {
	action := map[bool]string{true: "--alter", false: "--describe"}[alter]
	_, notNumber := strconv.ParseUint(t.name, 10, 31)
	changes := len(t.add) > 0 || len(t.remove) > 0 || t.addFile != ""
	switch {
	case !slices.Contains(kinds, t.kind):
		return fmt.Errorf("Invalid entity type %s, the entity type must be one of %s.%s", t.kind, strings.Join(kinds, ", "), cli.DidYouMean(t.kind, kinds))
	case (t.kind == topics || t.kind == groups) && t.isDefault:
		return fmt.Errorf("--entity-default must not be specified with %s of %s", action, t.kind)
	case t.kind == brokers && t.name != "" && notNumber != nil:
		return fmt.Errorf("The entity name for brokers must be a valid integer broker id, but it is: %s", t.name)
	case alter && slices.ContainsFunc(t.entities, entity.isEvery):
		return fmt.Errorf("An entity name must be specified with --alter of %s", t.kind)
	case alter && !changes:
		return errors.New("At least one of --add-config, --add-config-file, or --delete-config must be specified with --alter")
	case !alter && changes:
		return errors.New("--add-config, --add-config-file and --delete-config go with --alter, not with --describe")
	}
	return nil
}

// withoutSecrets joins the arguments, each cut off where a password begins. Kafka's tool repeats them whole.
func withoutSecrets(args []string) string {
	var shown []string
	for _, arg := range args {
		if at := secret.FindStringIndex(arg); at != nil {
			arg = arg[:at[1]] + "[hidden]"
		}
		shown = append(shown, arg)
	}
	return strings.Join(shown, " ")
}

var secret = regexp.MustCompile(`(password|jaas\.config|keystore\.key|secret)\s*=`)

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
		withoutSecrets(args), cli.Exception(err, ""))
}
