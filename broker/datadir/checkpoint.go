package datadir

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A checkpoint is a small text file: a version, a count, and that many lines.
const checkpointVersion = "0"

// FormatCheckpoint returns the contents of a checkpoint.
func FormatCheckpoint(lines []string) []byte {
	header := []string{checkpointVersion, strconv.Itoa(len(lines))}
	return []byte(strings.Join(append(header, lines...), "\n") + "\n")
}

// ReadCheckpoint gives each line of a checkpoint to parse.
func ReadCheckpoint(path string, parse func(line string) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return fs.ErrNotExist // Kafka makes these files empty, and a power cut can too
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) < 2 || lines[0] != checkpointVersion || lines[1] != strconv.Itoa(len(lines)-2) || data[len(data)-1] != '\n' {
		return fmt.Errorf("%s is not a whole checkpoint of version %s", path, checkpointVersion)
	}
	for i, line := range lines[2:] {
		if err := parse(line); err != nil {
			return fmt.Errorf("line %d of %s: %w", i+3, path, err)
		}
	}
	return nil
}
