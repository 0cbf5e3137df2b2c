package main

import (
	"errors"
	"os"
)

// wakeMemory passes half as much again as a run will write through the page cache.
//
// A virtual machine's host takes back memory that lies unused, and the first
// write to such a page costs several times the usual. Left to chance, that falls
// on one side, and can put a broker 30% behind a copy of itself.
func wakeMemory(folder string, bytes int) error {
	file, err := os.CreateTemp(folder, "wake-")
	if err != nil {
		return err
	}
	block := make([]byte, 1<<20)
	for left := bytes + bytes/2; left > 0 && err == nil; left -= len(block) {
		_, err = file.Write(block)
	}
	return errors.Join(err, os.Remove(file.Name()), file.Close())
}
