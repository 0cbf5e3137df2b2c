//go:build external

package book

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/internal/tools/examples"
	"glassbroker/tests/harness"
)

func TestClientDefaultsAreKafkas(t *testing.T) {
	printed := harness.Run(t, "", "java", "-cp", filepath.Join(harness.KafkaHome(t), "libs", "*"), filepath.Join(harness.Root(), "internal/book/testdata/Defaults.java"))
	kafkas := map[string]string{}
	for line := range strings.Lines(printed) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		kafkas[name] = value
	}
	for _, s := range clientSettings() {
		// A client that is given no id makes one up.
		assert.Equal(t, kafkas[s.name], strings.Replace(s.initial, "generated", "unset", 1), s.name)
	}
}

func TestProblemsQuoteKafkaOrTheBroker(t *testing.T) {
	var said bytes.Buffer
	folders := []string{filepath.Join(harness.KafkaHome(t), "libs")}
	for _, ours := range []string{"broker", "client", "internal"} {
		folders = append(folders, filepath.Join(harness.Root(), ours))
	}
	// Spring, Streams and Connect are in the examples' builds.
	install := examples.InstallCommand(glassbroker.Files)
	var installed strings.Builder
	install.SetOut(&installed)
	install.SetArgs([]string{})
	require.NoError(t, install.ExecuteContext(t.Context()))
	for line := range strings.Lines(installed.String()) {
		_, folder, _ := strings.Cut(strings.TrimSpace(line), " is in ")
		folders = append(folders, filepath.Join(folder, "target"))
	}
	for _, folder := range folders {
		collectText(t, os.DirFS(folder), &said)
	}
	e := editionOf(t, "en")
	for _, s := range e.doc("problems").sections {
		for _, message := range s.names {
			for part := range strings.SplitSeq(message, " … ") {
				assert.True(t, bytes.Contains(said.Bytes(), []byte(part)), "nothing says %q", part)
			}
		}
	}
}

var jarWithMessages = regexp.MustCompile(`^(kafka|connect|spring-kafka|shop).*\.jar$`)

// collectText reads Go source and Java classes, in jars too. A class file holds its names and its strings as plain text.
func collectText(t *testing.T, files fs.FS, said *bytes.Buffer) {
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		isJar := jarWithMessages.MatchString(path.Base(name))
		isCode := path.Ext(name) == ".class" || path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
		if err != nil || !isJar && !isCode {
			return err
		}
		content, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		if isCode {
			said.Write(content)
			return nil
		}
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		require.NoError(t, err)
		collectText(t, archive, said)
		return nil
	})
	require.NoError(t, err)
}
