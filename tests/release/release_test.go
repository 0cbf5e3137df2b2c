//go:build external

// Package release tests what a user gets without a checkout: an archive, or an installed glass.
package release

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

// try runs a command in a folder. It may be a whole build, or a whole lab.
func try(t *testing.T, folder string, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = folder
	command.Env = append(command.Environ(), "GLASS_LANG=en", "BROKER=", "TOOLS=", "MAKEFLAGS=")
	output, err := command.CombinedOutput()
	return string(output), err
}

func run(t *testing.T, folder string, words ...string) string {
	t.Helper()
	output, err := try(t, folder, words...)
	require.NoError(t, err, output)
	return output
}

// clone has only what is committed.
func clone(t *testing.T) string {
	folder := t.TempDir()
	run(t, folder, "git", "clone", "--quiet", "--depth", "1", "file://"+harness.Root(), ".")
	return folder
}

func names(t *testing.T, folder string) (all []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func runsLab2InAnEmptyFolder(t *testing.T, glass string) {
	empty := t.TempDir()
	assert.Contains(t, run(t, empty, glass, "lab", "2"), "✓")
	assert.Empty(t, names(t, empty))
}

func TestAnUnpackedArchiveRunsALab(t *testing.T) {
	t.Parallel()
	source, unpacked, platform := clone(t), t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	run(t, source, "make", "dist", "PLATFORMS="+platform)
	archives, err := filepath.Glob(filepath.Join(source, "dist", "glassbroker-*-"+platform+".tar.gz"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	content, err := os.ReadFile(archives[0])
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), filepath.Base(archives[0])), run(t, source, "cat", "dist/SHA256SUMS"))

	run(t, unpacked, "tar", "-xzf", archives[0])
	require.NoError(t, os.RemoveAll(source))
	require.Len(t, names(t, unpacked), 1)
	home := filepath.Join(unpacked, names(t, unpacked)[0])
	assert.FileExists(t, filepath.Join(home, "config", "server.properties"))
	assert.Contains(t, run(t, home, "bin/kafka-topics.sh", "--help"), "--bootstrap-server")
	runsLab2InAnEmptyFolder(t, filepath.Join(home, "bin", "glass"))
	hasANoticeForEachLibrary(t, home)
}

func TestTheBundleIsMadeWithoutAnEngineAndItsStepsWork(t *testing.T) {
	t.Parallel()
	source, home, platform := clone(t), t.TempDir(), runtime.GOOS+"-"+runtime.GOARCH
	bundle := filepath.Join(source, "dist", "workshop")
	require.NoError(t, os.MkdirAll(bundle, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(bundle, "glassbroker-0.0.1-"+platform+".tar.gz"), nil, 0o644))
	run(t, source, "sh", "-c", `printf '#!/bin/sh\nexit 1\n' >"$0/docker" && chmod +x "$0/docker" && PATH=$0:$PATH make workshop-bundle PLATFORMS=$1`,
		t.TempDir(), platform)
	assert.Contains(t, run(t, bundle, "cat", "SHA256SUMS"), platform+".tar.gz")

	start := run(t, bundle, "cat", "START.txt")
	named := regexp.MustCompile(`book/\S+\.html`).FindAllString(start, -1)
	for _, file := range append(named, "worksheets/two-hours.ko.html", "worksheets/operators-answers.en.html") {
		assert.FileExists(t, filepath.Join(bundle, file))
	}
	// The doctor itself would look at ports that other tests may have.
	steps := strings.Join(regexp.MustCompile(`(?m)^    [a-z].*`).FindAllString(start, -1), "\n")
	steps = strings.NewReplacer("linux-amd64", platform, "glass doctor", "command -v glass; glass lab 1").Replace(steps)
	output := run(t, bundle, "env", "HOME="+home, "bash", "-e", "-c", steps)
	assert.Contains(t, output, filepath.Join(home, "glass", "bin", "glass"))
	assert.Contains(t, output, " 0 failed")
}

// hasANoticeForEachLibrary asks the binary itself what went into it.
func hasANoticeForEachLibrary(t *testing.T, home string) {
	notices := run(t, home, "cat", "THIRD-PARTY-NOTICES.txt")
	built, err := buildinfo.ReadFile(filepath.Join(home, "bin", "glass"))
	require.NoError(t, err)
	require.NotEmpty(t, built.Deps)
	for _, library := range built.Deps {
		assert.True(t, strings.Contains(notices, "======== "+library.Path+"@"+library.Version+"/"), library.Path)
	}
	for _, text := range []string{"standard library", "The Go Authors", "Mozilla Public License", "/zstd/internal/xxhash/LICENSE.txt"} {
		assert.True(t, strings.Contains(notices, text), text)
	}
}

func TestAnInstallRunsALabAndShadowsNothing(t *testing.T) {
	t.Parallel()
	source, prefix := clone(t), filepath.Join(t.TempDir(), "my tools")
	bin := filepath.Join(prefix, "bin")
	require.NoError(t, os.MkdirAll(bin, 0o755))
	for _, theirs := range []string{"glass", "jstack", "kafka-topics.sh"} {
		require.NoError(t, os.WriteFile(filepath.Join(bin, theirs), []byte("theirs"), 0o755))
	}
	output, err := try(t, source, "make", "install", "PREFIX="+prefix)
	require.Error(t, err)
	require.Contains(t, output, "left as it is")
	require.NoError(t, os.Remove(filepath.Join(bin, "glass")))

	run(t, source, "make", "install", "PREFIX="+prefix)
	// Once more, over itself, and with a ~ that no shell has expanded.
	run(t, source, "env", "HOME="+filepath.Dir(prefix), "scripts/install.sh", "install", "~/my tools")
	assert.NoDirExists(t, filepath.Join(source, "~"))
	assert.Equal(t, []string{"glass", "jstack", "kafka-topics.sh"}, names(t, bin))
	assert.Equal(t, "theirstheirs", run(t, bin, "cat", "jstack", "kafka-topics.sh"))

	// The install must stand with its source gone from where it was built.
	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(source, moved))
	glass := filepath.Join(bin, "glass")
	runsLab2InAnEmptyFolder(t, glass)
	assert.Regexp(t, `^Glassbroker \d+\.\d+\.\d+ `, run(t, bin, glass, "version"))
	assert.Contains(t, run(t, prefix, "lib/glassbroker/bin/kafka-topics.sh", "--help"), "--bootstrap-server")
	assert.Contains(t, run(t, prefix, "bash", "-c", ". share/bash-completion/completions/glass && complete -p glass"), "__start_glass")
	assert.Contains(t, run(t, bin, glass, "__complete", "topics", "--boot"), "--bootstrap-server")
	assert.Contains(t, run(t, bin, glass, "__complete", "lab", "ord"), "ordering\t")

	run(t, moved, "make", "uninstall", "PREFIX="+prefix)
	assert.ElementsMatch(t, []string{"./bin/jstack", "./bin/kafka-topics.sh"}, strings.Fields(run(t, prefix, "find", ".", "!", "-type", "d")))
}
