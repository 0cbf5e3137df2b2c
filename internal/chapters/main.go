// Chapters hands over to build/chapters, so that `go run ./internal/chapters`,
// which the manual used to give, still works.
package main

import (
	"fmt"
	"os"
	"os/exec"
)

func main() {
	command := exec.Command("go", append([]string{"run", "-trimpath", "./build/chapters"}, os.Args[1:]...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		if command.ProcessState == nil { // or else it has said why itself
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
}
