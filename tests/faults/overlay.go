package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"glassbroker/tests/harness"
)

// edit replaces a piece of the broker's source, for one build.
type edit struct{ file, old, replacement string }

// The logs' disk is replaced whole, by testdata/troubled_disk.go. The quorum's
// belongs to a library, so only its appends are made to fail.
var troubledQuorum = edit{"broker/quorum/disk.go",
	"err := d.BoltStore.StoreLogs(entries)",
	`err := errors.New("no space left on device"); if logs.Trouble() != "full" { err = d.BoltStore.StoreLogs(entries) }`}

// build makes dir/glass with a troubled disk and the given bugs. The compiler
// reads the changed files from dir, and the checkout stays as it is.
func build(ctx context.Context, dir string, planted []bug) (binary string, err error) {
	sources, err := editedSources(planted)
	if err != nil {
		return "", err
	}
	overlay := map[string]string{}
	for file, text := range sources {
		copied := filepath.Join(dir, strings.ReplaceAll(file, "/", "-"))
		overlay[filepath.Join(harness.Root(), file)] = copied
		if err := os.WriteFile(copied, []byte(text), 0o644); err != nil {
			return "", err
		}
	}
	list, _ := json.Marshal(map[string]any{"Replace": overlay}) // strings always encode
	listFile, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "glass")
	if err := os.WriteFile(listFile, list, 0o644); err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-w", "-overlay", listFile, "-o", binary, "./cmd/glass")
	command.Dir = harness.Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building glass: %w\n%s", err, output)
	}
	return binary, nil
}

// editedSources returns the text of each file that differs from the checkout's.
func editedSources(planted []bug) (map[string]string, error) {
	disk, err := os.ReadFile(filepath.Join(harness.Root(), "tests/faults/testdata/troubled_disk.go"))
	if err != nil {
		return nil, err
	}
	sources := map[string]string{"broker/logs/troubled_disk.go": string(disk)}
	edits := []edit{troubledQuorum}
	for _, b := range planted {
		folder := filepath.Dir(b.file)
		sources[folder+"/planted.go"] = fmt.Sprintf(plantedSource, filepath.Base(folder))
		edits = append(edits, edit{b.file, b.old, strings.ReplaceAll(b.replacement, "PLANTED", fmt.Sprintf("(planted == %q)", b.name))})
	}
	for _, e := range edits {
		if sources[e.file] == "" {
			text, err := os.ReadFile(filepath.Join(harness.Root(), e.file))
			if err != nil {
				return nil, err
			}
			sources[e.file] = string(text)
		}
		if count := strings.Count(sources[e.file], e.old); count != 1 {
			return nil, fmt.Errorf("%s has %q %d times, not once: bring the edit in tests/faults up to date", e.file, e.old, count)
		}
		sources[e.file] = strings.Replace(sources[e.file], e.old, e.replacement, 1)
	}
	return sources, nil
}

// One build holds every bug, and the name that it is started under wakes one.
const plantedSource = `package %s

import ("os"; "path/filepath")

var planted = filepath.Base(os.Args[0])
`
