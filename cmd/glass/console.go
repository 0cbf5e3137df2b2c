package main

import (
	"glassbroker/internal/tools/consoleconsumer"
	"glassbroker/internal/tools/consoleproducer"
	"glassbroker/internal/tools/worker"
)

func init() {
	addScript(consoleproducer.Command())
	addScript(consoleconsumer.Command())
	addCommand(worker.Command())
}
