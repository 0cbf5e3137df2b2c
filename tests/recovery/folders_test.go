package recovery

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/tests/harness"
)

// path names something in the data folder that a node is set to use.
func (s *scene) path(id int32, names ...string) string {
	folder := cmp.Or(s.Node(id).Settings["log.dirs"], s.Node(id).DataDir())
	return filepath.Join(folder, filepath.Join(names...))
}

func (s *scene) glob(pattern string) []string {
	s.t.Helper()
	files, err := filepath.Glob(pattern)
	require.NoError(s.t, err)
	return files
}

func (s *scene) segments(id int32, partition string) []string {
	return s.glob(s.path(id, partition, "*.log"))
}

func (s *scene) read(file string) []byte {
	s.t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(s.t, err)
	return data
}

func (s *scene) overwrite(file string, data []byte) {
	s.t.Helper()
	require.FileExists(s.t, file)
	require.NoError(s.t, os.WriteFile(file, data, 0o644))
}

// valuesIn decodes files of batches.
func (s *scene) valuesIn(files []string) (values []string) {
	s.t.Helper()
	for _, file := range files {
		batches := kmsg.FetchResponseTopicPartition{RecordBatches: s.read(file)}
		values = append(values, harness.Values(harness.Records(s.t, batches))...)
	}
	return values
}

// flipByte damages a record in the first batch of a segment.
func (s *scene) flipByte(segment string) {
	s.t.Helper()
	data := s.read(segment)
	data[100] ^= 0xff
	s.overwrite(segment, data)
}

func (s *scene) remove(paths ...string) {
	s.t.Helper()
	for _, path := range paths {
		require.NoError(s.t, os.RemoveAll(path))
	}
}

// removeSegment removes a segment with its indexes.
func (s *scene) removeSegment(segment string) {
	s.t.Helper()
	s.remove(s.glob(strings.TrimSuffix(segment, "log") + "*")...)
}

// moveAway moves a file or a folder out of the data folder, and returns where it is now.
func (s *scene) moveAway(path string) string {
	s.t.Helper()
	moved := filepath.Join(s.t.TempDir(), filepath.Base(path))
	require.NoError(s.t, os.Rename(path, moved))
	return moved
}

// backUp copies a folder with its files' times, as cp -a does.
func (s *scene) backUp(folder string) string {
	s.t.Helper()
	backup := filepath.Join(s.t.TempDir(), filepath.Base(folder))
	require.NoError(s.t, os.CopyFS(backup, os.DirFS(folder)))
	require.NoError(s.t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Chtimes(filepath.Join(backup, name), info.ModTime(), info.ModTime())
	}))
	return backup
}

// restore puts what moveAway or backUp returned in the place of whatever is at a path.
func (s *scene) restore(backup, path string) {
	s.t.Helper()
	s.remove(path)
	require.NoError(s.t, os.Rename(backup, path))
}

// contents returns the segments of a broker's two partitions, by path.
func (s *scene) contents(id int32) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	for _, name := range []string{partition, offsetsPartition} {
		for _, segment := range s.segments(id, name) {
			files[segment] = string(s.read(segment))
		}
	}
	require.NotEmpty(s.t, files)
	return files
}

// useBlankFolder is what a relative log.dirs does in another working directory.
func (s *scene) useBlankFolder(ids ...int32) {
	for _, id := range ids {
		s.Node(id).Settings["log.dirs"] = filepath.Join(s.Node(id).Dir, "elsewhere")
	}
}

func (s *scene) useOwnFolder(ids ...int32) {
	for _, id := range ids {
		s.Node(id).Settings["log.dirs"] = s.Node(id).DataDir()
	}
}
