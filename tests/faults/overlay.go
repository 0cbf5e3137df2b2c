package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"glassbroker/tests/harness"
)

// edit replaces a piece of the broker's source, for one build. The piece must occur
// once in all of broker/, so it is found again when it moves to another file.
type edit struct{ old, replacement string }

// The logs' disk is replaced whole, by testdata/troubled_disk.go. The quorum's
// belongs to a library, so only its appends are made to fail.
var troubledQuorum = edit{
	"return d.BoltStore.StoreLogs(entries)",
	`if datadir.Trouble() == "full" { return errors.New("no space left on device") }; return d.BoltStore.StoreLogs(entries)`,
}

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
	sources, err := brokerSources()
	if err != nil {
		return nil, err
	}
	edited := map[string]string{"broker/datadir/troubled_disk.go": string(disk)}
	file, err := troubledQuorum.apply(sources)
	if err != nil {
		return nil, err
	}
	edited[file] = sources[file]
	for _, b := range planted {
		b.replacement = strings.ReplaceAll(b.replacement, "PLANTED", fmt.Sprintf("(planted == %q)", b.name))
		file, err := b.apply(sources)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", b.name, err)
		}
		edited[file] = sources[file]
		folder := filepath.Dir(file)
		edited[folder+"/planted.go"] = fmt.Sprintf(plantedSource, filepath.Base(folder))
	}
	return edited, nil
}

// apply changes the one file that has the old text, and returns its name.
func (e edit) apply(sources map[string]string) (file string, err error) {
	count := 0
	for name, text := range sources {
		if strings.Contains(text, e.old) {
			file = name
			count += strings.Count(text, e.old)
		}
	}
	if count != 1 {
		return "", fmt.Errorf("broker/ has %q %d times, not once: bring the edit in tests/faults up to date", e.old, count)
	}
	sources[file] = strings.Replace(sources[file], e.old, e.replacement, 1)
	return file, nil
}

func brokerSources() (map[string]string, error) {
	checkout := os.DirFS(harness.Root())
	sources := map[string]string{}
	err := fs.WalkDir(checkout, "broker", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(checkout, file)
		sources[file] = string(text)
		return err
	})
	return sources, err
}

// One build holds every bug, and the name that it is started under wakes one.
const plantedSource = `package %s

import ("os"; "path/filepath")

var planted = filepath.Base(os.Args[0])
`
