package main

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/internal/korean"
	"glassbroker/internal/source"
)

// quotedFiles lists the files that the Korean pages take snippets from.
func quotedFiles(t *testing.T, root fs.FS) (files []string) {
	pages, err := filesUnder(root, nil)
	require.NoError(t, err)
	for _, page := range pages {
		if _, isKorean := twinOf(page); !isKorean {
			continue
		}
		text, err := fs.ReadFile(root, page)
		require.NoError(t, err)
		for _, m := range parse(string(text)).markers {
			if m.kind == "snippet" {
				name, _, _ := strings.Cut(m.argument, " ")
				q, err := quoteOf(root, name)
				require.NoError(t, err, page)
				files = append(files, q.file)
			}
		}
	}
	return files
}

func TestTheCoreAndAllThatIsQuotedHaveTheirKorean(t *testing.T) {
	root := os.DirFS("../..")
	transcripts, err := fs.Glob(root, "broker/*/testdata/*.txt")
	require.NoError(t, err)
	wanted := append(quotedFiles(t, root), transcripts...)
	var catalogues []string
	visit := func(file string, _ fs.DirEntry, err error) error {
		if path.Base(file) == korean.CatalogueName {
			catalogues = append(catalogues, file)
		}
		if path.Base(file) == "doc.go" {
			list, err := source.ReadingList(root, path.Dir(file))
			require.NoError(t, err)
			for _, listed := range list {
				if listed.Core {
					wanted = append(wanted, listed.File, file)
				}
			}
		}
		return err
	}
	for _, folder := range []string{"broker", "client", "examples", "internal", "labs"} {
		require.NoError(t, fs.WalkDir(root, folder, visit))
	}
	require.Contains(t, wanted, "broker/logs/doc.go")
	require.Contains(t, wanted, "broker/groups/testdata/member-joins.txt")
	require.Contains(t, wanted, "client/pollloop/poll.go")
	if err := korean.Check(root, wanted, catalogues); err != nil {
		t.Errorf("edit the catalogues as follows, and then run make chapters\n%v", err)
	}
}
