package main

import (
	"glassbroker"
	"glassbroker/internal/playground"
)

func init() { addCommand(playground.Command(glassbroker.Files)) }
