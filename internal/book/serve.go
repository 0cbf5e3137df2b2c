package book

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Handler serves the book. It reads files when the first request comes.
func Handler(files fs.FS) http.Handler {
	opened := sync.OnceValues(func() (*book, error) { return open(files) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b, err := opened()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		b.serve(w, r)
	})
}

func (b *book) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "The book can only be read.", http.StatusMethodNotAllowed)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	page, found := b.pages[name]
	switch {
	case b.pages[name+"/index.html"] != nil:
		// http.Redirect would make this absolute, and lose the prefix that the book is mounted under.
		w.Header().Set("Location", name[strings.LastIndex(name, "/")+1:]+"/")
		w.WriteHeader(http.StatusFound)
		return
	case !found:
		root := cmp.Or(strings.Repeat("../", strings.Count(name, "/")), "./")
		page = func() ([]byte, error) { return b.execute("missing.html", root) }
	}
	content, err := page()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Cache-Control", "no-cache") // the next build may serve another text at this address
	if !found {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(http.StatusNotFound)
		_, _ = w.Write(content) // a reader who has left needs no page
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// marker is a file that only a written book has.
const marker = "assets/book.css"

// Write saves the book in a folder that is new, is empty or holds an earlier
// book, and returns the number of files. It deletes nothing.
func Write(files fs.FS, folder string) (int, error) {
	entries, _ := os.ReadDir(folder) // a missing folder is made below, where any other problem shows too
	if _, err := os.Stat(filepath.Join(folder, marker)); err != nil && hasVisible(entries) {
		return 0, fmt.Errorf("%s holds other files, which the book could overwrite; name a new or an empty folder", folder)
	}
	b, err := open(files)
	if err != nil {
		return 0, err
	}
	// The marker goes first, so that a run that is interrupted can be repeated.
	if err := b.save(folder, marker); err != nil {
		return 0, err
	}
	for name := range b.pages {
		if err := b.save(folder, name); err != nil {
			return 0, err
		}
	}
	return len(b.pages), nil
}

// hasVisible overlooks .git and the like: the book has no such names.
func hasVisible(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") })
}

func (b *book) save(folder, name string) error {
	content, err := b.pages[name]()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	target := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}
