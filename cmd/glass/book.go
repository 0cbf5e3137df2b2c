package main

import (
	"os"

	"glassbroker"
	"glassbroker/internal/book"
	"glassbroker/internal/lab"
)

func init() {
	addCommand(book.Command(glassbroker.Files, func() string { return string(lab.LanguageOf(os.Getenv)) }))
}
