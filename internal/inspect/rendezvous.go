package inspect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// A broker's socket is /tmp/glass-inspect-PID-RANDOM/socket. It is not under
// TMPDIR, which two shells may disagree on. The random part keeps another user
// from taking the name first.
const (
	parent     = "/tmp"
	prefix     = "glass-inspect-"
	socketName = "socket"
)

func listen() (socket net.Listener, folder string, err error) {
	removeLeftovers()
	folder, err = os.MkdirTemp(parent, fmt.Sprintf("%s%d-", prefix, os.Getpid())) // mode 0700
	if err != nil {
		return nil, "", err
	}
	if socket, err = net.Listen("unix", filepath.Join(folder, socketName)); err != nil {
		return nil, "", errors.Join(err, os.Remove(folder))
	}
	return socket, folder, nil
}

// removeLeftovers tidies up after this user's brokers that were killed with -9.
func removeLeftovers() {
	folders, _ := filepath.Glob(filepath.Join(parent, prefix+"*")) // the pattern is well formed
	for _, folder := range folders {
		var pid int
		_, nameErr := fmt.Sscanf(filepath.Base(folder), prefix+"%d-", &pid)
		info, statErr := os.Lstat(folder)
		if nameErr != nil || statErr != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = os.Remove(filepath.Join(folder, socketName))
			_ = os.Remove(folder)
		}
	}
}

// dial connects to the process's socket. Anybody can make a folder with the
// right name, so the kernel is asked who is really at the other end.
func dial(ctx context.Context, pid int) (net.Conn, error) {
	paths, _ := filepath.Glob(filepath.Join(parent, fmt.Sprintf("%s%d-*", prefix, pid), socketName))
	for _, path := range paths {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if err != nil {
			continue // left by an earlier process with the same id
		}
		if leadsTo(conn.(*net.UnixConn), pid) {
			return conn, nil
		}
		_ = conn.Close()
	}
	switch err := syscall.Kill(pid, 0); {
	case errors.Is(err, syscall.ESRCH):
		return nil, fmt.Errorf("there is no process %d", pid)
	case errors.Is(err, syscall.EPERM):
		return nil, fmt.Errorf("process %d belongs to another user: run this as that user", pid)
	default:
		return nil, fmt.Errorf("process %d is not a Glassbroker. For Apache Kafka, use the JDK's jstack, and lsof", pid)
	}
}

func leadsTo(conn *net.UnixConn, pid int) (same bool) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) {
			peer, err := peerPID(int(descriptor))
			same = err == nil && peer == pid
		})
	}
	return same
}
