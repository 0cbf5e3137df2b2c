package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type process struct {
	pid, parent, group int
	state, command     string
}

// processes asks ps, which Linux and macOS both have. A zombie counts as gone,
// unless it has threads left that may still hold its ports and locks.
func processes() ([]process, error) {
	listing, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,ppid=,pgid=,stat=,args=").Output()
	if err != nil {
		return nil, fmt.Errorf("labs need ps: %w", err)
	}
	var all []process
	for line := range strings.Lines(string(listing)) {
		p := process{command: line}
		_, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &p.state)
		if err == nil && (p.state[0] != 'Z' || strings.Contains(p.state, "l")) {
			all = append(all, p)
		}
	}
	return all, nil
}

// servesFrom knows a server by its properties file, whose full path lies in the lab's folder.
// Only the path from that folder's random name on is compared. What comes before may not
// be ASCII, and ps prints such letters differently in each locale.
func (p process) servesFrom(folder string) bool {
	folder = folder[max(0, strings.LastIndex(folder, "/"+folderPrefix)):]
	return slices.ContainsFunc([]string{" server-start ", " kafka.Kafka ", ".QuorumPeerMain "}, func(program string) bool {
		_, arguments, found := strings.Cut(p.command, program)
		return found && strings.Contains(arguments, folder+"/")
	})
}

func serverPID(nodeFolder string) int {
	all, _ := processes()
	for _, p := range all {
		if p.servesFrom(nodeFolder) {
			return p.pid
		}
	}
	return 0
}

// killDaemons ends the servers that left the lab's process group: those started
// with -daemon, and those started by hand under KEEP=1.
func killDaemons(folder string) error {
	var killed []int
	return awaitGone(func(p process) bool {
		if p.servesFrom(folder) {
			_ = syscall.Kill(p.pid, syscall.SIGKILL) // fails only if it has just gone
			killed = append(killed, p.pid)
		}
		return slices.Contains(killed, p.pid)
	})
}

func awaitGone(doomed func(process) bool) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if all, err := processes(); err != nil || !slices.ContainsFunc(all, doomed) {
			return err
		}
	}
	return errors.New("a process of the lab has outlived SIGKILL")
}

// signal takes names and pids in turn, and returns once the signal has had its effect.
func (s *session) signal(ctx context.Context, name string, targets []string) error {
	var names, pids []string
	for target := range slices.Chunk(targets, 2) {
		names, pids = append(names, target[0]), append(pids, target[1])
		if n, err := s.node(target[0]); err == nil {
			n.away = name != "CONT"
			names[len(names)-1] = s.pick("node ", "노드 ") + n.id
		}
	}
	flag := map[string]string{"TERM": "", "KILL": "-9 ", "STOP": "-STOP ", "CONT": "-CONT "}[name]
	s.command(ctx, "kill "+flag+strings.Join(pids, " "), strings.Join(names, ", "))

	all, err := processes()
	if err != nil {
		return err
	}
	family := descendants(all, pids)
	number := map[string]syscall.Signal{"TERM": syscall.SIGTERM, "KILL": syscall.SIGKILL, "STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT}[name]
	s.watch.signalling(name, targets)
	for _, pid := range family {
		_ = syscall.Kill(pid, number) // fails only if it has just gone
	}
	pending := func(p process) bool {
		return slices.Contains(family, p.pid) && name != "CONT" && (name != "STOP" || p.state[0] != 'T')
	}
	s.beginWait("SIG" + name)
	defer s.screen.rest()
	for {
		if all, err := processes(); err != nil || !slices.ContainsFunc(all, pending) {
			return err
		}
		if err := s.notYet(ctx); err != nil {
			return err
		}
	}
}

// descendants includes the roots, so that a spawned pipeline is signalled whole.
func descendants(all []process, roots []string) []int {
	var family []int
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			if !slices.Contains(family, p.pid) && (slices.Contains(roots, strconv.Itoa(p.pid)) || slices.Contains(family, p.parent)) {
				family, grown = append(family, p.pid), true
			}
		}
	}
	return family
}

// awaitExit returns the status that lib.sh writes down when a background process ends.
func (s *session) awaitExit(ctx context.Context, name, statusFile string) (string, error) {
	if n, err := s.node(name); err == nil {
		n.away, name = true, s.pick("node ", "노드 ")+name
	}
	s.beginWait(s.Language.sprintf("%s has exited", "%s 종료됨", name))
	for {
		if text, _ := os.ReadFile(statusFile); len(text) > 0 {
			status := strings.TrimSpace(string(text))
			s.waitingFor += s.pick(" with status ", ", 종료 코드 ") + status
			s.endWait()
			return status, nil
		}
		if err := s.notYet(ctx); err != nil {
			return "", err
		}
	}
}
