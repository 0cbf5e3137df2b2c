package main

import (
	"github.com/spf13/cobra"

	"glassbroker"
	"glassbroker/internal/cli"
	"glassbroker/internal/lab"
	"glassbroker/internal/laptop"
	"glassbroker/internal/tools/doctor"
	"glassbroker/internal/tools/examples"
	"glassbroker/internal/tools/zookeeper"
)

// doctorCommand examines a cluster, or with no flag at all this machine. It is put
// together here, so that the tool does not depend on the labs.
func doctorCommand() *cobra.Command {
	command := doctor.Command()
	command.Short = "Check that this machine can run the labs, or find out why a client cannot reach a cluster"
	command.Example = "  glass doctor\n" + command.Example
	examineCluster := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().NFlag() > 0 {
			return examineCluster(command, args)
		}
		return examineLaptop(command)
	}
	return command
}

func examineLaptop(command *cobra.Command) error {
	options, err := lab.FromEnvironment(glassbroker.Files, scriptNames(command.Root()))
	if err != nil {
		return err
	}
	const elsewhere = "glass playground --port 19092"
	checkup := laptop.Checkup{
		Lab: options, Out: command.OutOrStdout(),
		Ports: map[int]string{
			8080: "glass book --listen 8081", 8090: "glass playground --listen 8091",
			9092: elsewhere, 9093: elsewhere, 9094: elsewhere,
		},
		Downloads: []laptop.Download{
			{Labs: "16", Command: "glass zookeeper-install", IsThere: zookeeper.IsInstalled()},
			{Labs: "23,24", Command: "glass examples-install", IsThere: examples.AreInstalled(glassbroker.Files)},
		},
	}
	if !checkup.Run(command.Context()) {
		return cli.ExitCode(1)
	}
	return nil
}
