package book

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/internal/cli"
)

func editionOf(t *testing.T, code string) *edition {
	b, err := realBook()
	require.NoError(t, err)
	return b.editions[code]
}

func TestThePartsHoldEveryChapterOnceAndInOrder(t *testing.T) {
	for _, code := range []string{"en", "ko"} {
		e := editionOf(t, code)
		var listed []*document
		for _, part := range e.Parts {
			listed = append(listed, part.Chapters...)
		}
		assert.True(t, slices.Equal(e.Chapters, listed), code)
		assert.Greater(t, len(e.Parts), 1, code)
		assert.Len(t, e.Paths, 2, code)
	}
}

func TestTheReadingListHasEveryFileToRead(t *testing.T) {
	e := editionOf(t, "en")
	var want []string
	for _, file := range e.paths {
		if path.Base(file) == "doc.go" && strings.HasPrefix(file, "broker/") {
			p, err := readPackage(e.files, path.Dir(file))
			require.NoError(t, err)
			want = append(want, p.files[1:]...)
		}
	}
	require.NotEmpty(t, want)
	assert.Subset(t, e.coreFiles(), want, "broker/doc.go leaves a package out of its order")
	for _, code := range []string{"en", "ko"} {
		for _, s := range editionOf(t, code).readingList().Stages {
			for _, p := range s.Packages {
				for _, file := range p.Read {
					assert.NotEmpty(t, file.Purpose, file.Path)
				}
			}
		}
	}
}

func TestAChapterThatExplainsAFunctionNamesIt(t *testing.T) {
	pages, links := pagesOf(t), 0
	for _, code := range []string{"en", "ko"} {
		e, texts := editionOf(t, code), map[string]string{}
		for _, chapter := range e.Chapters {
			texts[chapter.Path] = textOf(pages[chapter.Path])
		}
		for _, symbol := range e.index.Symbols {
			for _, l := range e.explaining(symbol) {
				page, _, _ := strings.Cut(l.Path, "#")
				assert.True(t, strings.Contains(texts[page], path.Ext(symbol.Name)[1:]), "%s does not name %s", page, symbol.Name)
				links++
			}
		}
	}
	assert.Greater(t, links, 100)
}

func TestEveryClientSettingHasAMeaningAndADefault(t *testing.T) {
	var names []string
	for _, s := range clientSettings() {
		names = append(names, s.name)
		assert.NotContains(t, []string{s.initial, s.english, s.korean}, "", s.name)
	}
	assert.ElementsMatch(t, cli.JavaNames, names)
	assert.Contains(t, between(pagesOf(t)["ko/settings.html"], `<tr id="linger.ms">`, "</tr>")[0], "기본값: 5<")
}

func TestEveryProblemHasMessagesAndAChapter(t *testing.T) {
	english, korean := editionOf(t, "en").doc("problems"), editionOf(t, "ko").doc("problems")
	require.Len(t, korean.sections, len(english.sections))
	for i, s := range english.sections {
		assert.Equal(t, s.names, korean.sections[i].names, s.Title)
		if s.level == 3 {
			assert.NotEmpty(t, s.names, s.Title)
			assert.Regexp(t, `Cause: .+ Cure: .+ Read: Chapter \d`, s.prose)
		}
	}
}
