package main

import (
	"glassbroker/internal/tools/doctor"
	"glassbroker/internal/tools/jstack"
	"glassbroker/internal/tools/profile"
	"glassbroker/internal/tools/requests"
	"glassbroker/internal/tools/sockets"
)

func init() {
	addCommand(jstack.Command())
	addCommand(sockets.Command())
	addCommand(requests.Command())
	addCommand(profile.Command())
	addCommand(doctor.Command())
}
