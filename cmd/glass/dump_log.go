package main

import "glassbroker/internal/tools/dumplog"

func init() { addScript(dumplog.Command()) }
