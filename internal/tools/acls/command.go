// Package acls is kafka-acls.sh.
package acls

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"

	"glassbroker/internal/cli"
)

type options struct {
	add, remove, list, force bool

	topics, groups, transactionalIDs, tokens, users []string
	cluster                                         bool
	patternType                                     string

	allowPrincipals, allowHosts, denyPrincipals, denyHosts []string
	operations, listPrincipals                             []string
	producer, consumer, idempotent                         bool
}

// Command is `glass acls`.
func Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "acls",
		Short: "Add, list and remove the ACLs that say who may do what",
		Example: "  glass acls --bootstrap-server localhost:9092 --add --allow-principal User:alice --consumer --topic orders --group billing\n" +
			"  glass acls --bootstrap-server localhost:9092 --list --topic orders --resource-pattern-type match\n" +
			"  glass acls --bootstrap-server localhost:9092 --remove --allow-principal User:alice --operation Read --topic orders",
	}
	o, connection, flags := &options{}, cli.Connect(command), command.Flags()
	controllers := flags.String("bootstrap-controller", "", "controllers to ask in place of brokers, as `HOST:PORT[,...]`")
	flags.BoolVar(&o.add, "add", false, "add ACLs")
	flags.BoolVar(&o.remove, "remove", false, "remove ACLs; with no principal, every ACL of the resources")
	flags.BoolVar(&o.list, "list", false, "list the ACLs of the resources, or all")
	flags.BoolVar(&o.force, "force", false, "remove without asking")
	flags.StringArrayVar(&o.topics, "topic", nil, "a `TOPIC`, or '*' for every one")
	flags.StringArrayVar(&o.groups, "group", nil, "a `GROUP`, or '*' for every one")
	flags.StringArrayVar(&o.transactionalIDs, "transactional-id", nil, "a transactional `ID`, or '*' for every one")
	flags.StringArrayVar(&o.tokens, "delegation-token", nil, "a delegation `TOKEN`, on Apache Kafka")
	flags.StringArrayVar(&o.users, "user-principal", nil, "a `PRINCIPAL` as a resource, for delegation tokens on Apache Kafka")
	flags.BoolVar(&o.cluster, "cluster", false, "the cluster itself")
	flags.StringVar(&o.patternType, "resource-pattern-type", "literal",
		"how names are meant: `TYPE` is literal or prefixed, and for --list and --remove also any (either) or match (all that apply to the name)")
	flags.StringArrayVar(&o.allowPrincipals, "allow-principal", nil, "a `PRINCIPAL` to allow, such as User:alice or 'User:*'")
	flags.StringArrayVar(&o.allowHosts, "allow-host", nil, "allow only from this IP `ADDRESS`")
	flags.StringArrayVar(&o.denyPrincipals, "deny-principal", nil, "a `PRINCIPAL` to deny, whatever else allows it")
	flags.StringArrayVar(&o.denyHosts, "deny-host", nil, "deny only from this IP `ADDRESS`")
	flags.StringArrayVar(&o.operations, "operation", nil, "an `OPERATION`, such as Read, Write, Create, Delete, Alter or Describe (default All)")
	flags.StringArrayVar(&o.listPrincipals, "principal", nil, "with --list, only the ACLs that name this `PRINCIPAL`")
	flags.BoolVar(&o.producer, "producer", false, "Write, Describe and Create on the topics; Write and Describe on the transactional ids")
	flags.BoolVar(&o.consumer, "consumer", false, "Read and Describe on the topics; Read on the groups")
	flags.BoolVar(&o.idempotent, "idempotent", false, "with --producer, IdempotentWrite on the cluster, which brokers before 2.8 need")

	command.RunE = func(*cobra.Command, []string) error {
		if *controllers != "" && connection.BootstrapServer != "" {
			return usage("Only one of --bootstrap-server or --bootstrap-controller must be specified")
		}
		if err := o.check(flags.Changed); err != nil {
			return err
		}
		plan, err := o.plan(command.ErrOrStderr())
		if err != nil {
			return err
		}
		server, closeServer, err := connection.BrokerOrController(command.Context(), *controllers)
		if err != nil {
			return err
		}
		defer closeServer()
		t := &tool{options: o, server: server, in: bufio.NewScanner(command.InOrStdin()), out: command.OutOrStdout()}
		err = t.run(command.Context(), plan)
		if _, refused := errors.AsType[*kerr.Error](err); refused {
			fmt.Fprintln(t.out, "Error while executing ACL command:", cli.Exception(err, ""))
			return cli.ExitCode(1)
		}
		return err
	}
	return command
}

// usage is a complaint in Kafka's words, which are sentences.
func usage(format string, args ...any) error { return fmt.Errorf(format, args...) }

var exclusive = [][]string{
	{"list", "producer", "consumer", "allow-host", "allow-principal", "deny-host", "deny-principal"},
	{"producer", "operation", "deny-principal", "deny-host"},
	{"consumer", "operation", "deny-principal", "deny-host"},
}

func (o *options) check(given func(flag string) bool) error {
	if o.add && o.remove || o.list == (o.add || o.remove) {
		return usage("Command must include exactly one action: --list, --add, --remove.")
	}
	for _, row := range exclusive {
		for _, other := range row[1:] {
			if given(row[0]) && given(other) {
				return usage(`Option "[%s]" can't be used with option "[%s]"`, row[0], other)
			}
		}
	}
	nobody := o.allowPrincipals == nil && o.denyPrincipals == nil
	switch {
	case o.listPrincipals != nil && !o.list:
		return usage("The --principal option is only available if --list is set")
	case o.producer && o.topics == nil:
		return usage("With --producer you must specify a --topic")
	case o.idempotent && !o.producer:
		return usage("The --idempotent option is only available if --producer is set")
	case o.consumer && (o.topics == nil || o.groups == nil || !o.producer && (o.cluster || o.transactionalIDs != nil)):
		return usage("With --consumer you must specify a --topic and a --group and no --cluster or --transactional-id option should be specified.")
	case o.add && nobody:
		return usage("You must specify one of: --allow-principal, --deny-principal when trying to add ACLs.")

	// Kafka's tool passes over these flags, and so removes every ACL of the resource.
	case o.allowHosts != nil && o.allowPrincipals == nil:
		return usage("--allow-host needs an --allow-principal")
	case o.denyHosts != nil && o.denyPrincipals == nil:
		return usage("--deny-host needs a --deny-principal")
	case o.remove && nobody && (o.operations != nil || o.producer || o.consumer):
		return usage("Name whose ACLs to remove, with --allow-principal or --deny-principal. To remove all of a resource's, name only the resource.")
	}
	return nil
}
