package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"glassbroker/internal/cluster"
)

// node is one server of the lab's cluster.
type node struct {
	id                  string
	number              int32  // the id again
	address, controller string // each is "" without that role
	away                bool   // stopped or frozen, so not to be asked anything
}

func (s *session) path(name string) string { return filepath.Join(s.folder, name) }

func (s *session) node(id string) (*node, error) {
	for _, n := range s.nodes {
		if n.id == id {
			return n, nil
		}
	}
	return nil, fmt.Errorf("the lab has declared no node %s", id)
}

func (s *session) bootstrap() string {
	var addresses []string
	for _, n := range s.nodes {
		if n.address != "" {
			addresses = append(addresses, n.address)
		}
	}
	return strings.Join(addresses, ",")
}

// declare takes ids and NAME=VALUE settings, and writes each node's file. New
// voters begin a new cluster, which the brokers declared after them join.
func (s *session) declare(roles string, arguments []string) error {
	var nodes []*node
	var settings, voters []string
	for _, argument := range arguments {
		if strings.Contains(argument, "=") {
			settings = append(settings, argument)
			continue
		}
		number, err := strconv.ParseInt(argument, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is neither a node's id nor NAME=VALUE", argument)
		}
		n := &node{id: argument, number: int32(number), away: true}
		var err1, err2 error
		if roles != "controller" {
			n.address, err1 = s.reserveAddress(9092)
		}
		if roles != "broker" {
			n.controller, err2 = s.reserveAddress(9192)
			voters = append(voters, n.id+"@"+n.controller)
		}
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		nodes = append(nodes, n)
	}
	if len(voters) > 0 {
		s.voters, s.nodes = strings.Join(voters, ","), nil
	}
	s.nodes = append(s.nodes, nodes...)

	var rows []string
	for _, n := range nodes {
		folder := s.path("node-" + n.id)
		address := n.address
		if address == "" {
			address = n.controller
		}
		err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o755),
			os.WriteFile(filepath.Join(folder, "address"), []byte(address+"\n"), 0o644),
			s.writeSettings(n.id, s.baseSettings(n, settings), settings))
		if err != nil {
			return err
		}
		rows = append(rows, fmt.Sprintf("%-27s %s  %s", "node-"+n.id+"/server.properties", address, roles))
	}
	s.screen.file(rows, settings)
	return nil
}

// reservePort counts up from the usual port for a reader at a terminal, who may
// want to type it.
func (s *session) reservePort(usual int) (int, error) {
	if s.interactive() {
		return s.ports.ReserveFrom(usual)
	}
	return s.ports.Reserve()
}

func (s *session) reserveAddress(usual int) (string, error) {
	port, err := s.reservePort(usual)
	return cluster.Loopback(port), err
}

func (s *session) baseSettings(n *node, given []string) []string {
	lines := cluster.Place{
		ID: n.number, Address: n.address, ControllerAddress: n.controller, DataDir: s.path("node-" + n.id + "/data"),
		Brokers: strings.Count(s.bootstrap(), ",") + 1, Voters: s.voters,
		OnZooKeeper: slices.ContainsFunc(given, func(line string) bool { return strings.HasPrefix(line, "zookeeper.connect=") }),
	}.Settings()
	if n.address != "" {
		lines = append(lines, "group.initial.rebalance.delay.ms=0")
	}
	return lines
}

func (s *session) configure(arguments []string) error {
	if len(arguments) < 2 {
		return errors.New("configure takes a node's id and settings")
	}
	name := "node-" + arguments[0] + "/server.properties"
	text, err := os.ReadFile(s.path(name))
	if err != nil {
		return err
	}
	shown := slices.Clone(arguments[1:])
	for i, change := range shown {
		if !strings.Contains(change, "=") {
			shown[i] = "# " + change + s.pick(" is removed", " 삭제")
		}
	}
	s.screen.file([]string{name}, shown)
	return s.writeSettings(arguments[0], strings.Split(strings.TrimSpace(string(text)), "\n"), arguments[1:])
}

// writeSettings lets each change replace the line of its name. A name alone only removes it.
func (s *session) writeSettings(id string, lines, changes []string) error {
	for _, change := range changes {
		name, _, hasValue := strings.Cut(change, "=")
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, name+"=") })
		if hasValue {
			lines = append(lines, change)
		}
	}
	return os.WriteFile(s.path("node-"+id+"/server.properties"), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}

// ready waits for nodes that were just started, and writes down their pids.
func (s *session) ready(ctx context.Context, ids []string) error {
	list := strings.Join(ids, ", ")
	if len(ids) == 1 {
		s.beginWait(s.Language.sprintf("node %s is up", "노드 %s 시작됨", list))
	} else {
		s.beginWait(s.Language.sprintf("nodes %s are up", "노드 %s 시작됨", list))
	}
	var nodes []*node
	for _, id := range ids {
		n, err := s.node(id)
		if err != nil {
			return err
		}
		n.away, nodes = false, append(nodes, n)
	}
	for {
		problem := s.unready(ctx, nodes)
		if problem == nil {
			break
		}
		for _, id := range ids {
			if _, err := os.Stat(s.path("node-" + id + "/status")); err == nil && serverPID(s.path("node-"+id)) == 0 {
				printed, _ := os.ReadFile(s.path("node-" + id + "/console.log"))
				return failure{s.Language.sprintf("Node %s stopped while starting.", "노드 %s: 시작하다가 종료되었습니다.", id),
					[][2]string{{s.pick("last seen", "마지막 출력"), string(printed)}}}
			}
		}
		if err := s.notYet(ctx, [2]string{s.pick("last seen", "마지막 상태"), problem.Error()}); err != nil {
			return err
		}
	}
	s.endWait()
	for _, id := range ids {
		// A daemon has a pid that the script never saw.
		if pid := serverPID(s.path("node-" + id)); pid != 0 {
			if err := os.WriteFile(s.path("node-"+id+"/pid"), []byte(strconv.Itoa(pid)+"\n"), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
