package main

import (
	"glassbroker/internal/tools/leaderelection"
	"glassbroker/internal/tools/reassign"
)

func init() {
	addScript(leaderelection.Command())
	addScript(reassign.Command())
}
