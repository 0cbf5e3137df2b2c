package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"glassbroker"
	"glassbroker/internal/cli"
	"glassbroker/internal/lab"
)

func labCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lab [N]",
		Short: "Run a lab, or list them",
		Long: `Run a lab, or list them. These variables change how it runs:

  GLASS_LANG=ko|en   the language, in place of the locale's
  STEP=1             wait before each command
  KEEP=1             end in a shell, with the cluster still up
  WATCH=1            show the cluster on the live view, at GLASS_LISTEN if that is set
  TOOLS=kafka        use Apache Kafka's tools, from KAFKA_HOME or ./.kafka
  BROKER=kafka       use Apache Kafka's broker, from the same place`,
		Example: "  glass lab\n  glass lab 1\n  KEEP=1 glass lab replication",
		Args:    cobra.MaximumNArgs(1),
		RunE:    runLab,

		ValidArgsFunction: completeLab,
	}
}

func runLab(command *cobra.Command, args []string) error {
	language := lab.LanguageOf(os.Getenv)
	if len(args) == 0 {
		return lab.List(glassbroker.Files, os.Stdout, language)
	}
	chosen, err := lab.Find(glassbroker.Files, args[0], language)
	if err != nil {
		return err
	}
	options, err := lab.FromEnvironment(glassbroker.Files, scriptNames(command.Root()))
	if err != nil {
		return err
	}
	status, err := lab.Run(command.Context(), chosen, options)
	if err == nil && status != 0 {
		return cli.ExitCode(status)
	}
	return err
}

func completeLab(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if labs, err := lab.All(glassbroker.Files); err == nil && len(args) == 0 {
		for _, each := range labs {
			names = append(names, cobra.CompletionWithDesc(each.Name, fmt.Sprint("lab ", each.Number)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
