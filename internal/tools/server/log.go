package server

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	_ "time/tzdata" // so that TZ=Asia/Seoul works on a machine with no zone files

	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	serverLog = "server.log"
	// consoleLog gets what a daemon prints outside its log: thread dumps, and a crash.
	consoleLog = "kafkaServer.out"
)

// inLogFolder names a file in the folder of the application log. That folder has
// nothing to do with log.dirs, where the records are.
func inLogFolder(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("LOG_DIR"), "logs"), name)
}

// applicationLog is server.log and, in the foreground, the terminal.
type applicationLog struct {
	file     *lumberjack.Logger
	console  io.Writer
	complain sync.Once
}

// openLog keeps at most 110 MB: server.log and the ten before it, each of which
// is named for the time when it was put aside.
func openLog(console io.Writer) *applicationLog {
	// A file that lumberjack creates is not opened for appending, and two nodes
	// started from one folder would write over each other's lines. If this fails,
	// the first write will too, and says why.
	if file, err := appendTo(serverLog); err == nil {
		_ = file.Close()
	}
	file := &lumberjack.Logger{Filename: inLogFolder(serverLog), MaxSize: 10, MaxBackups: 10, LocalTime: true}
	return &applicationLog{file: file, console: console}
}

// Write never fails. A full disk or a closed terminal must not silence the other
// place, and is no reason to stop serving records.
func (l *applicationLog) Write(line []byte) (int, error) {
	if _, err := l.file.Write(line); err != nil {
		l.complain.Do(func() {
			fmt.Fprintf(os.Stderr, "%s cannot be written, and LOG_DIR can name another folder for it: %v\n", l.file.Filename, err)
		})
	}
	if l.console != nil {
		_, _ = l.console.Write(line)
	}
	return len(line), nil
}

func (l *applicationLog) Close() error { return l.file.Close() }

func appendTo(name string) (*os.File, error) {
	if err := os.MkdirAll(inLogFolder(""), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(inLogFolder(name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
}
