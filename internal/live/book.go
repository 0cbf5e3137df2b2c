package live

import (
	"io/fs"
	"net/http"
	"path"
	"strings"

	"glassbroker/internal/book"
)

// chapter is what the page needs for a link.
type chapter struct {
	Folder string `json:"folder"`
	Title  Text   `json:"title"`
}

// mountBook serves the book under /book/, and returns its chapters by number.
func mountBook(mux *http.ServeMux, files fs.FS) (chapters []chapter, err error) {
	mux.Handle("GET /book/", http.StripPrefix("/book", book.Handler(files)))
	folders, err := fs.Glob(files, "chapters/[0-9][0-9]-*")
	for _, folder := range folders {
		title := func(language string) string {
			text, _ := fs.ReadFile(files, folder+"/"+language+".md") // the chapters' own tests see to it
			heading, _, _ := strings.Cut(string(text), "\n")
			return strings.TrimPrefix(heading, "# ")
		}
		chapters = append(chapters, chapter{path.Base(folder), Text{title("en"), title("ko")}})
	}
	return chapters, err
}
