// Glass is the one binary: the broker, Kafka's command-line tools and the labs.
//
// Each command lives in internal/ and has a row in commands.go. Started under
// another name, such as kafka-topics.sh, the binary is that command.
package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
)

func main() {
	os.Exit(cli.Run(newRoot(), arguments(os.Args)))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:     "glass",
		Short:   "A Kafka broker that you can see through, with its tools and labs",
		Version: version,
		Example: "  glass server-start -daemon\n  glass topics --bootstrap-server localhost:9092 --list",
	}
	root.CompletionOptions.HiddenDefaultCmd = true
	root.AddGroup(
		&cobra.Group{ID: scriptGroup, Title: "Kafka's scripts (glass topics is kafka-topics.sh):"},
		&cobra.Group{ID: ownGroup, Title: "Glassbroker's own commands:"},
	)
	root.SetHelpCommandGroupID(ownGroup)
	for _, row := range commands() {
		row.command.GroupID = row.group
		if row.group == scriptGroup {
			row.command.Version = version // every one of Kafka's scripts takes --version
			row.command.SetVersionTemplate("{{.Version}}\n")
		}
		root.AddCommand(row.command)
	}
	return root
}

// arguments turns "kafka-topics.sh --list" into "topics --list". Any other
// name, such as that of a renamed download, is glass itself.
func arguments(commandLine []string) []string {
	name := strings.TrimSuffix(filepath.Base(commandLine[0]), ".sh")
	tool, isScript := strings.CutPrefix(name, "kafka-")
	if isScript || name == "jstack" || strings.HasPrefix(name, "zookeeper-") {
		return slices.Concat([]string{tool}, commandLine[1:])
	}
	return commandLine[1:]
}
