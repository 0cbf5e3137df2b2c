package main

import "glassbroker/internal/tools/configs"

func init() { addScript(configs.Command()) }
