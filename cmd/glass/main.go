// Glass is the one binary: the broker, Kafka's command-line tools and the labs.
//
// Each command lives in internal/ and is hooked in by a small file in this
// folder. Started under another name, such as kafka-topics.sh, the binary is
// that command.
package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glassbroker/internal/cli"
)

const (
	scriptGroup = "scripts"
	ownGroup    = "own"
)

var root = newRoot()

func newRoot() *cobra.Command {
	command := &cobra.Command{
		Use:     "glass",
		Short:   "A Kafka broker that you can see through, with its tools and labs",
		Example: "  glass server-start -daemon\n  glass topics --bootstrap-server localhost:9092 --list",
	}
	command.CompletionOptions.HiddenDefaultCmd = true
	command.AddGroup(
		&cobra.Group{ID: scriptGroup, Title: "Kafka's scripts (glass topics is kafka-topics.sh):"},
		&cobra.Group{ID: ownGroup, Title: "Glassbroker's own commands:"},
	)
	command.SetHelpCommandGroupID(ownGroup)
	return command
}

// addScript adds a command that stands for Kafka's kafka-NAME.sh.
func addScript(command *cobra.Command) {
	command.GroupID = scriptGroup
	command.Version = version // every one of Kafka's scripts takes --version
	command.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(command)
}

// addCommand adds a command that Kafka has no script for.
func addCommand(command *cobra.Command) {
	command.GroupID = ownGroup
	root.AddCommand(command)
}

func main() {
	os.Exit(cli.Run(root, arguments(os.Args)))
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
