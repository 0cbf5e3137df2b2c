package main

import "glassbroker/internal/tools/getoffsets"

func init() { addScript(getoffsets.Command()) }
