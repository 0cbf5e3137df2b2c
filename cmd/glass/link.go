package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "link DIR",
		Short:   "Make the kafka-*.sh names of this binary in a folder",
		Example: "  glass link bin",
		Hidden:  true,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			return linkScripts(binary, args[0], scriptNames(command.Root()))
		},
	}
}

func linkScripts(binary, folder string, names []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	// A link to a neighbour is relative, so that the folder can be moved or packed.
	if sameFile(binary, filepath.Join(folder, filepath.Base(binary))) {
		binary = filepath.Base(binary)
	}
	for _, name := range names {
		script := name + ".sh"
		if !strings.HasPrefix(script, "zookeeper-") {
			script = "kafka-" + script
		}
		link := filepath.Join(folder, script)
		if existing, err := os.Lstat(link); err == nil {
			if existing.Mode()&os.ModeSymlink == 0 {
				return fmt.Errorf("%s exists and is not a link, so it is left as it is", link)
			}
			if err := os.Remove(link); err != nil {
				return err
			}
		}
		if err := os.Symlink(binary, link); err != nil {
			return err
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
