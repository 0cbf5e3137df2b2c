// Package storage is kafka-storage.sh, as far as Kafka's quickstart uses it. A
// node formats a blank folder by itself, so all that this adds is the choice of
// the cluster's id, and its first SCRAM users.
package storage

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"glassbroker/broker"
	"glassbroker/broker/config"
	"glassbroker/broker/datadir"
	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
	"glassbroker/internal/cli"
)

// Command returns the tool.
func Command() *cobra.Command {
	command := &cobra.Command{Use: "storage", Short: "Give a data folder its cluster id before the first start (optional)"}
	command.AddCommand(formatCommand(), &cobra.Command{
		Use:     "random-uuid",
		Short:   "Print a new cluster id",
		Example: "  glass storage random-uuid",
		Args:    cobra.NoArgs,
		Run:     func(command *cobra.Command, _ []string) { fmt.Fprintln(command.OutOrStdout(), metadata.NewUUID()) },
	})
	return command
}

func formatCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "format",
		Short:   "Bind a node's blank data folder to a cluster; it never erases anything",
		Example: `  glass storage format --standalone -t "$(glass storage random-uuid)" -c config/server.properties`,
		Args:    cli.NoArgs,
	}
	flags := command.Flags()
	id := flags.StringP("cluster-id", "t", "", "the cluster's `ID`, the same for all of its nodes")
	file := flags.StringP("config", "c", "", "the node's settings `FILE`")
	standalone := flags.BoolP("standalone", "s", false, "check that this node is the only voter")
	ignoreFormatted := flags.BoolP("ignore-formatted", "g", false, "do not fail if the folder already belongs to this cluster")

	scram := flags.StringArrayP("add-scram", "S", nil, "a `USER` that a new cluster begins with, as 'SCRAM-SHA-256=[name=alice,password=secret]'")

	//nolint:staticcheck // Kafka's words
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case *id == "":
			return cli.Missing("cluster-id")
		case *file == "":
			return cli.Missing("config")
		}
		users, err := parseUsers(*scram)
		if err != nil {
			return err
		}
		cfg, _, err := config.Load(*file, append(os.Environ(), "CLUSTER_ID="+*id), nil)
		if err != nil {
			return err
		}
		if *standalone && (!cfg.IsController || len(cfg.Voters) != 1) {
			return fmt.Errorf("--standalone is for a controller that is the only voter, and %s does not describe one", *file)
		}
		slog.SetDefault(slog.New(slog.DiscardHandler)) // the folder's own event would repeat the line below
		folder, err := datadir.OpenNode(cfg)
		if err != nil {
			return err
		}
		defer folder.Close()
		said := "Formatting metadata directory " + cmp.Or(cfg.MetadataLogDir, cfg.LogDir) + " for cluster " + cfg.ClusterID + "."
		if folder.ClusterID() != "" {
			if !*ignoreFormatted {
				return fmt.Errorf("Log directory %s is already formatted. Use --ignore-formatted to ignore this directory and format the others.", cfg.LogDir)
			}
			said = "All of the log directories are already formatted."
		} else if err := mark(folder.Path, users); err != nil {
			return err
		}
		if err := folder.JoinCluster(cfg.ClusterID, "--cluster-id"); err != nil {
			return err
		}
		fmt.Fprintln(command.OutOrStdout(), said)
		return nil
	}
	return command
}

// mark leaves in a blank folder what the node that founds the cluster will look for.
func mark(folder string, users []metadata.UserRecord) error {
	if len(users) > 0 {
		if err := security.WriteFirstUsers(folder, users); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(folder, broker.FormattedMark), nil, 0o644)
}
