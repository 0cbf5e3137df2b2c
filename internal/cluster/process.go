package cluster

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"sync"
)

// launching is held while a process is being started.
var launching sync.Mutex

// Process is a child process. On Linux it dies with this one.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
	err     error // set before exited is closed
}

// StartProcess starts a command that may outlast its caller's next step: a node,
// or a client that runs beside the cluster.
func StartProcess(command *exec.Cmd) (*Process, error) {
	p := &Process{command: command, exited: make(chan struct{})}
	dieWithParent(command)
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that forked, so that must live on.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		launching.Lock()
		err := command.Start()
		launching.Unlock()
		started <- err
		if err == nil {
			p.err = command.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Running reports whether the process has yet to exit. A nil one has.
func (p *Process) Running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal.
func (p *Process) Signal(signal os.Signal) error {
	if p == nil {
		return os.ErrProcessDone
	}
	return p.command.Process.Signal(signal)
}

// Wait returns how the process ended, or ctx's error if it has not.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.exited:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Kill is kill -9. It returns when the process is gone.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.Signal(os.Kill) // it fails only if the process has just ended
		<-p.exited
	}
}
