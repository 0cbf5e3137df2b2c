package main

import "glassbroker/internal/tools/zookeeper"

func init() {
	addScript(zookeeper.StartCommand())
	addScript(zookeeper.StopCommand())
	addScript(zookeeper.ShellCommand())
	addCommand(zookeeper.InstallCommand())
}
