package main

import "glassbroker/internal/tools/topics"

func init() { addScript(topics.Command()) }
