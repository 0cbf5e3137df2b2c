//go:build external

package book

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	e := editionOf(t, "en")
	var said bytes.Buffer
	for _, file := range e.paths {
		if path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") {
			said.WriteString(e.sources[file].text)
		}
	}
	jars, err := filepath.Glob(filepath.Join(harness.KafkaHome(t), "libs", "kafka*.jar"))
	require.NoError(t, err)
	for _, jar := range jars {
		said.Write(classesOf(t, jar))
	}
	for _, s := range e.doc("problems").sections {
		for _, message := range s.names {
			for part := range strings.SplitSeq(message, " … ") {
				assert.True(t, bytes.Contains(said.Bytes(), []byte(part)), "nothing says %q", part)
			}
		}
	}
}

// classesOf unpacks a jar. A class file holds its names and its strings as plain text.
func classesOf(t *testing.T, jar string) []byte {
	archive, err := zip.OpenReader(jar)
	require.NoError(t, err)
	defer archive.Close()
	var classes []byte
	for _, file := range archive.File {
		if path.Ext(file.Name) == ".class" {
			class, err := fs.ReadFile(archive, file.Name)
			require.NoError(t, err)
			classes = append(classes, class...)
		}
	}
	return classes
}
