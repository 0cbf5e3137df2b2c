package main

import (
	"glassbroker/internal/tools/metadatalog"
	"glassbroker/internal/tools/metadataquorum"
)

func init() {
	addScript(metadataquorum.Command())
	addCommand(metadatalog.Command())
}
