package main

import "glassbroker/internal/tools/storage"

func init() { addScript(storage.Command()) }
