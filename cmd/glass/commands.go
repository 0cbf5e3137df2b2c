package main

import (
	"os"

	"github.com/spf13/cobra"

	"glassbroker"
	"glassbroker/internal/book"
	"glassbroker/internal/container/cub"
	"glassbroker/internal/container/probes"
	"glassbroker/internal/lab"
	"glassbroker/internal/playground"
	"glassbroker/internal/tools/acls"
	"glassbroker/internal/tools/certs"
	"glassbroker/internal/tools/configs"
	"glassbroker/internal/tools/consoleconsumer"
	"glassbroker/internal/tools/consoleproducer"
	"glassbroker/internal/tools/consumergroups"
	"glassbroker/internal/tools/consumerperf"
	"glassbroker/internal/tools/deleterecords"
	"glassbroker/internal/tools/dumplog"
	"glassbroker/internal/tools/examples"
	"glassbroker/internal/tools/features"
	"glassbroker/internal/tools/getoffsets"
	"glassbroker/internal/tools/groups"
	"glassbroker/internal/tools/jstack"
	"glassbroker/internal/tools/leaderelection"
	"glassbroker/internal/tools/logdirs"
	"glassbroker/internal/tools/metadatalog"
	"glassbroker/internal/tools/metadataquorum"
	"glassbroker/internal/tools/metrics"
	"glassbroker/internal/tools/perftest"
	"glassbroker/internal/tools/profile"
	"glassbroker/internal/tools/reassign"
	"glassbroker/internal/tools/relay"
	"glassbroker/internal/tools/requests"
	"glassbroker/internal/tools/sender"
	"glassbroker/internal/tools/server"
	"glassbroker/internal/tools/sockets"
	"glassbroker/internal/tools/storage"
	"glassbroker/internal/tools/topics"
	"glassbroker/internal/tools/transactions"
	"glassbroker/internal/tools/wire"
	"glassbroker/internal/tools/worker"
	"glassbroker/internal/tools/zookeeper"
)

// The groups of the help page.
const (
	scriptGroup = "scripts" // it stands for Kafka's kafka-NAME.sh, and gets a link of that name
	ownGroup    = "own"     // Kafka has no script for it
)

type row struct {
	group   string
	command *cobra.Command
}

// commands is the table of everything that glass can be asked to do.
func commands() []row {
	return []row{
		{scriptGroup, server.StartCommand()},
		{scriptGroup, server.StopCommand()},
		{scriptGroup, storage.Command()},
		{scriptGroup, topics.Command()},
		{scriptGroup, configs.Command()},
		{scriptGroup, acls.Command()},
		{scriptGroup, consoleproducer.Command()},
		{scriptGroup, consoleconsumer.Command()},
		{scriptGroup, consumergroups.Command()},
		{scriptGroup, groups.Command()},
		{scriptGroup, transactions.Command()},
		{scriptGroup, getoffsets.Command()},
		{scriptGroup, deleterecords.Command()},
		{scriptGroup, dumplog.Command()},
		{scriptGroup, logdirs.Command()},
		{scriptGroup, leaderelection.Command()},
		{scriptGroup, reassign.Command()},
		{scriptGroup, metadataquorum.Command()},
		{scriptGroup, features.Command()},
		{scriptGroup, probes.VersionsCommand()},
		{scriptGroup, probes.ClusterCommand()},
		{scriptGroup, perftest.Command()},
		{scriptGroup, consumerperf.Command()},
		{scriptGroup, zookeeper.StartCommand()},
		{scriptGroup, zookeeper.StopCommand()},
		{scriptGroup, zookeeper.ShellCommand()},

		// Learning.
		{ownGroup, labCommand()},
		{ownGroup, incidentCommand()},
		{ownGroup, book.Command(glassbroker.Files, language)},
		{ownGroup, playground.Command(glassbroker.Files)},
		{ownGroup, worker.Command()},
		{ownGroup, sender.Command()},

		// Looking inside.
		{ownGroup, server.HealthCommand()},
		{ownGroup, doctorCommand()},
		{ownGroup, wire.Command()},
		{ownGroup, relay.Command()},
		{ownGroup, metadatalog.Command()},
		{ownGroup, jstack.Command()},
		{ownGroup, sockets.Command()},
		{ownGroup, requests.Command()},
		{ownGroup, metrics.Command()},
		{ownGroup, profile.Command()},

		// Installing.
		{ownGroup, certs.Command()},
		{ownGroup, zookeeper.InstallCommand()},
		{ownGroup, examples.InstallCommand(glassbroker.Files)},
		{ownGroup, linkCommand()},
		{ownGroup, cub.Command()},
		{ownGroup, completionCommand()},
		{ownGroup, versionCommand()},
	}
}

// scriptNames lists the commands that stand for Kafka's scripts.
func scriptNames(root *cobra.Command) []string {
	var names []string
	for _, command := range root.Commands() {
		if command.GroupID == scriptGroup {
			names = append(names, command.Name())
		}
	}
	return names
}

func language() string { return string(lab.LanguageOf(os.Getenv)) }
