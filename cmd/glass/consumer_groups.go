package main

import "glassbroker/internal/tools/consumergroups"

func init() { addScript(consumergroups.Command()) }
