package main

import "glassbroker/internal/tools/deleterecords"

func init() { addScript(deleterecords.Command()) }
