package main

import "glassbroker/internal/tools/server"

func init() { addCommand(server.HealthCommand()) }
