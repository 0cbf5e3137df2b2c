// Command worksheets is make worksheets. For each plan of docs/LANGUAGE/plans.md it writes a
// worksheet and its answer key, as pages to print, from the labs, chapters and incidents
// that the plan's timetable names.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed sheet.html
var sheetTemplate string

// language is "en" or "ko".
type language string

var languages = []language{"en", "ko"}

// Say picks one of a text's two forms.
func (l language) Say(english, korean string) string {
	if l == "ko" {
		return korean
	}
	return english
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: worksheets FOLDER, at the top of the repository")
		os.Exit(2)
	}
	if err := write(os.DirFS("."), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("The worksheets and their answer keys are in", os.Args[1])
}

func write(root fs.FS, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, l := range languages {
		plans, err := readPlans(root, l)
		if err != nil {
			return err
		}
		for _, p := range plans {
			name := filepath.Join(folder, p.name)
			err := errors.Join(
				sheet{p, l, false}.write(fmt.Sprintf("%s.%s.html", name, l)),
				sheet{p, l, true}.write(fmt.Sprintf("%s-answers.%s.html", name, l)))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

type sheet struct {
	Plan     plan
	Language language
	IsKey    bool
}

func (s sheet) write(file string) error {
	var page strings.Builder
	if err := template.Must(template.New("").Parse(sheetTemplate)).Execute(&page, s); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(page.String()), 0o644)
}
