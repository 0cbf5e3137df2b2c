package main

import "glassbroker/internal/tools/perftest"

func init() { addScript(perftest.Command()) }
