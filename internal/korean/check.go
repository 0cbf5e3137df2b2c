package korean

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Check reports each passage of the wanted files that has no Korean, and each entry of
// these catalogues that translates nothing. Other files may be translated or not.
func Check(root fs.FS, wanted, catalogues []string) error {
	names := map[string]bool{}
	for _, file := range slices.Concat(wanted, catalogues) {
		names[CatalogueOf(file)] = true
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(names)) {
		problems = append(problems, checkCatalogue(root, name, wanted))
	}
	return errors.Join(problems...)
}

// Load reads the catalogue for a file. A package that has none stays in English.
func Load(root fs.FS, file string) (*Catalogue, error) {
	text, err := fs.ReadFile(root, CatalogueOf(file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(string(text)), nil
}

// untranslated is a passage that has no Korean.
type untranslated struct{ place, english string }

func checkCatalogue(root fs.FS, name string, wanted []string) error {
	c, err := Load(root, name)
	if err != nil {
		return err
	}
	missing, leftOver, err := c.compare(root, path.Dir(name), wanted)
	if err != nil {
		return err
	}
	var problems []error
	report := func(format string, values ...any) { problems = append(problems, fmt.Errorf(format, values...)) }
	for _, problem := range c.malformed {
		report("%s:%s", name, problem)
	}
	for _, e := range c.entries {
		if !slices.Equal(factsOf(e.english), factsOf(e.korean)) {
			report("%s:%d: the two texts must have the same {facts}\nen: %s\nko: %s", name, e.line, e.english, e.korean)
		}
	}
	for _, m := range missing {
		i := mostAlike(leftOver, m.english)
		if i < 0 {
			report("%s: %s has no Korean; add\nen: %s\nko: ", name, m.place, m.english)
			continue
		}
		e := leftOver[i]
		leftOver = slices.Delete(leftOver, i, i+1)
		report("%s:%d: the English at %s has changed; bring both lines up to date\nwas %s\nen: %s\nko: %s", name, e.line, m.place, e.english, m.english, e.korean)
	}
	for _, e := range leftOver {
		report("%s:%d: nothing says this any more; remove\nen: %s\nko: %s", name, e.line, e.english, e.korean)
	}
	return errors.Join(problems...)
}

// compare goes through a package's files and its transcripts.
func (c *Catalogue) compare(root fs.FS, folder string, wanted []string) (missing []untranslated, leftOver []*entry, err error) {
	files, _ := fs.Glob(root, folder+"/*.*") // the patterns are well formed
	transcripts, _ := fs.Glob(root, folder+"/testdata/*.txt")
	used := map[*entry]bool{}
	reported := map[string]bool{}
	for _, file := range slices.Concat(files, transcripts) {
		text, err := fs.ReadFile(root, file)
		if err != nil {
			return nil, nil, err
		}
		for _, p := range passagesOf(file, string(text)) {
			korean, e := c.find(p)
			used[e] = true
			if korean == "" && slices.Contains(wanted, file) && !reported[p.english] {
				reported[p.english] = true
				missing = append(missing, untranslated{place: fmt.Sprintf("%s:%d", file, p.line+1), english: p.english})
			}
		}
	}
	return missing, slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return used[e] }), nil
}

// mostAlike finds the entry that a text was reworded from: the one that shares the most
// words with it, and at least half. It returns -1 if there is none.
func mostAlike(entries []*entry, english string) int {
	best, bestShare := -1, 0.5
	words := strings.Fields(english)
	for i, e := range entries {
		old := strings.Fields(e.english)
		shared := 0
		for _, word := range words {
			if slices.Contains(old, word) {
				shared++
			}
		}
		if share := float64(2*shared) / float64(len(words)+len(old)); share >= bestShare {
			best, bestShare = i, share
		}
	}
	return best
}
