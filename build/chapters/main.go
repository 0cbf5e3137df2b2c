// Chapters keeps the book true to the code. It fills in the snippets and the
// generated tables of the Markdown files, and checks what it cannot fill.
//
//	go run ./build/chapters [-check] [PATH]...
//
// It runs from the repository's root. docs/en/writing.md has the syntax.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	checkOnly := flag.Bool("check", false, "change nothing, and report what is stale")
	flag.Parse()
	write := func(name, text string) error {
		fmt.Println("refreshed", name)
		return os.WriteFile(name, []byte(text), 0o644)
	}
	if *checkOnly {
		write = reportStale
	}
	if err := review(os.DirFS("."), flag.Args(), write); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func reportStale(name, _ string) error {
	return fmt.Errorf("%s: a snippet or a table is stale; run make chapters", name)
}

// review hands each stale page's fresh text to write, and returns every problem.
func review(root fs.FS, paths []string, write func(name, text string) error) error {
	names, err := filesUnder(root, paths)
	problems := []error{err}
	for _, name := range names {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		if path.Ext(name) == ".sh" {
			problems = append(problems, checkLab(root, name, string(text)))
			continue
		}
		fresh, err := fill(root, name, string(text))
		if fresh != string(text) {
			err = errors.Join(err, write(name, fresh))
		}
		problems = append(problems, err, checkLinks(root, name, fresh), checkTwin(root, name, fresh))
	}
	return errors.Join(problems...)
}

// filesUnder lists Markdown files and labs. Without paths it lists the project's own.
func filesUnder(root fs.FS, paths []string) ([]string, error) {
	if len(paths) == 0 {
		for _, pattern := range []string{"*.md", "chapters", "docs", "labs"} {
			found, _ := fs.Glob(root, pattern) // the patterns are well formed
			paths = append(paths, found...)
		}
	}
	var names []string
	for _, start := range paths {
		err := fs.WalkDir(root, filepath.ToSlash(filepath.Clean(start)), func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".md") || path.Base(name) == "lab.sh" {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, errors.New("found no Markdown file and no lab: run this from the repository's root")
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
