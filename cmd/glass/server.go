package main

import "glassbroker/internal/tools/server"

func init() {
	addScript(server.StartCommand())
	addScript(server.StopCommand())
}
