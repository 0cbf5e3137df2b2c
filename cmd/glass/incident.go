package main

import (
	"os"

	"github.com/spf13/cobra"

	"glassbroker"
	"glassbroker/internal/cli"
	"glassbroker/internal/lab"
)

func incidentCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "incident [N]",
		Short: "Find and mend the fault in a failing cluster, or list the incidents",
		Long: `Start a cluster with an application that is failing, and open a shell beside it.
Find the cause, mend it, and type check. Without N, list the incidents and mark the solved ones.

  GLASS_LANG=ko|en   the language, in place of the locale's
  GLASS_SEED=N       the names and numbers of an earlier run
  WATCH=1            show the cluster on the live view, at GLASS_LISTEN if that is set
  TOOLS=kafka        use Apache Kafka's tools, from KAFKA_HOME or ./.kafka
  BROKER=kafka       use Apache Kafka's broker, from the same place`,
		Example: "  glass incident\n  glass incident 1\n  WATCH=1 glass incident 4",
		Args:    cobra.MaximumNArgs(1),

		ValidArgsFunction: cobra.NoFileCompletions,
	}
	// The commands of an incident's shell, such as check, come back here with their words.
	words := command.Flags().StringArray("word", nil, "")
	command.Flags().Lookup("word").Hidden = true
	command.RunE = func(command *cobra.Command, args []string) error { return runIncident(command, args, *words) }
	return command
}

func runIncident(command *cobra.Command, args, words []string) error {
	language := lab.LanguageOf(os.Getenv)
	if len(args) == 0 {
		return lab.ListIncidents(glassbroker.Incidents, os.Stdout, language)
	}
	incident, err := lab.FindIncident(glassbroker.Incidents, args[0], language)
	if err != nil {
		return err
	}
	options, err := lab.FromEnvironment(glassbroker.Files, scriptNames(command.Root()))
	if err != nil {
		return err
	}
	var status int
	if len(words) > 0 {
		status, err = incident.Do(command.Context(), options, words)
	} else {
		status, err = incident.Run(command.Context(), options)
	}
	if err == nil && status != 0 {
		return cli.ExitCode(status)
	}
	return err
}
