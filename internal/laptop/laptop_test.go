package laptop

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/internal/lab"
)

// checkupWith has the real library, a lab 1 of these lines, and no Java.
func checkupWith(t *testing.T, lines string) (*Checkup, *strings.Builder) {
	library, err := fs.ReadFile(glassbroker.Files, "labs/lib.sh")
	require.NoError(t, err)
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("JAVA_HOME", t.TempDir())
	files := fstest.MapFS{
		"labs/lib.sh":          {Data: library},
		"labs/01-first/lab.sh": {Data: []byte(`. "$(dirname "$0")/../lib.sh"` + "\n" + lines + "\nfinish\n")},
	}
	var out strings.Builder
	options := lab.Options{Files: files, Glass: "glass", Broker: "glass", Tools: "glass", Language: "en", Patience: time.Minute, In: os.Stdin}
	return &Checkup{Lab: options, Out: &out}, &out
}

const passing = `expect "it works" "됩니다" 1 is 1`

func TestATakenPortAndNoJavaAreOnlyNotes(t *testing.T) {
	c, out := checkupWith(t, passing)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	c.Ports = map[int]string{port: "another"}

	assert.True(t, c.Run(t.Context()), out)
	assert.Contains(t, out.String(), fmt.Sprintf("note  port      %d is taken. Stop what has it, or use another", port))
	assert.Contains(t, out.String(), "note  java      there is no Java 17")
	left, err := os.ReadDir(os.TempDir())
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestALabThatFailsIsShown(t *testing.T) {
	c, out := checkupWith(t, `expect "loopback answers" "응답" refused is answered`)
	assert.False(t, c.Run(t.Context()))
	assert.Regexp(t, `(?s)FAIL  lab .*loopback answers.*cannot run the labs yet`, out.String())
}

func TestMissingProgramsAndAnUnusableFolderAreNamed(t *testing.T) {
	c, out := checkupWith(t, passing)
	c.Lab.Language = "ko"
	t.Setenv("PATH", t.TempDir())
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "gone"))
	assert.False(t, c.Run(t.Context()))
	assert.Regexp(t, `FAIL  programs  PATH에 없는 프로그램: bash .* ps `, out.String())
	assert.Regexp(t, `FAIL  folder .*gone: no such file or directory\n.*TMPDIR`, out.String())
}

func TestADiskWithTooLittleRoomFails(t *testing.T) {
	c, out := checkupWith(t, passing)
	c.checkRoom(os.TempDir(), 1<<62)
	assert.Regexp(t, `FAIL  folder .* MB free\n.*TMPDIR`, out.String())
}

func TestJavaMustRunAndBeNewEnough(t *testing.T) {
	for script, want := range map[string]string{
		`echo 'openjdk version "17.0.2" 2022-01-18' >&2`:     `ok    java      Java 17\n  note  curl .*\n  ok    lab 16 .*\n  note  lab 23 .* run fetch it`,
		`echo 'java version "1.8.0_402"' >&2`:                `there is no Java 17`,
		`echo 'Unable to locate a Java Runtime' >&2; exit 1`: `there is no Java 17`,
	} {
		c, out := checkupWith(t, passing)
		c.Downloads = []Download{{Labs: "16", IsThere: true}, {Labs: "23", Command: "fetch it"}}
		// Another process writes it, because a file that a fork of this one still has open cannot be run.
		write := `cd "$JAVA_HOME" && mkdir bin && printf '#!/bin/sh\n%s\n' "$0" >bin/java && chmod +x bin/java`
		require.NoError(t, exec.Command("sh", "-c", write, script).Run())
		t.Run("", func(t *testing.T) {
			t.Setenv("PATH", t.TempDir())
			c.checkJava(t.Context())
			assert.Regexp(t, want, out.String())
		})
	}
}
