package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"glassbroker/internal/tools/zookeeper"
)

// ZooKeeper is an ensemble of real ZooKeeper servers, which need Java. It grants
// any session timeout from half a second up.
type ZooKeeper struct {
	Addresses []string // for clients, by server

	dir       string
	installed zookeeper.Installation
	servers   []*Process
	ports     Ports
}

// StartZooKeeper starts an ensemble in a folder, and returns once it serves. It
// fetches ZooKeeper first if it must.
func StartZooKeeper(ctx context.Context, dir string, size int) (z *ZooKeeper, err error) {
	z = &ZooKeeper{dir: dir, servers: make([]*Process, size)}
	if z.installed, err = zookeeper.Install(ctx, os.Stderr); err == nil {
		err = z.layOut()
	}
	if err == nil {
		err = z.Start(ctx)
	}
	if err != nil {
		z.Close()
		return nil, err
	}
	return z, nil
}

// Connect is the ensemble as zookeeper.connect, to which a chroot may be added.
func (z *ZooKeeper) Connect() string { return strings.Join(z.Addresses, ",") }

func (z *ZooKeeper) file(server int, name string) string {
	return filepath.Join(z.dir, fmt.Sprint("zookeeper-", server+1), name)
}

func (z *ZooKeeper) layOut() error {
	shared := "tickTime=250\ninitLimit=240\nsyncLimit=120\nmaxSessionTimeout=600000\nmaxClientCnxns=0\nclientPortAddress=127.0.0.1\n"
	for i := range z.servers {
		client, err1 := z.ports.reserveAddress()
		follow, err2 := z.ports.reserveAddress()
		elect, err3 := z.ports.reserveAddress()
		if err := errors.Join(err1, err2, err3); err != nil {
			return err
		}
		z.Addresses = append(z.Addresses, client)
		if len(z.servers) > 1 {
			shared += fmt.Sprintf("server.%d=%s:%s\n", i+1, follow, portOf(elect))
		}
	}
	for i, address := range z.Addresses {
		settings := fmt.Sprintf("%sclientPort=%s\ndataDir=%s\n", shared, portOf(address), z.file(i, ""))
		err := errors.Join(os.MkdirAll(z.file(i, ""), 0o755),
			os.WriteFile(z.file(i, "myid"), fmt.Append(nil, i+1), 0o644),
			os.WriteFile(z.file(i, "zookeeper.properties"), []byte(settings), 0o644))
		if err != nil {
			return err
		}
	}
	return nil
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// Start starts the servers that are not running, and waits until all serve.
func (z *ZooKeeper) Start(ctx context.Context) error {
	for i, server := range z.servers {
		if !server.Running() {
			if err := z.launch(i); err != nil {
				return err
			}
		}
	}
	for i, address := range z.Addresses {
		if err := Wait(ctx, func() error { return checkServing(address) }); err != nil {
			return fmt.Errorf("ZooKeeper did not start (see %s): %w", z.file(i, "output.log"), err)
		}
	}
	return nil
}

func (z *ZooKeeper) launch(server int) error {
	output, err := os.OpenFile(z.file(server, "output.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer output.Close()
	command := z.installed.Server(z.file(server, "zookeeper.properties"))
	command.Stdout, command.Stderr = output, output
	z.servers[server], err = StartProcess(command)
	return err
}

// checkServing sends srvr, one of ZooKeeper's four-letter commands.
func checkServing(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.WriteString(conn, "srvr")
	if err := errors.Join(err, conn.SetDeadline(time.Now().Add(2*time.Second))); err != nil {
		return err
	}
	answer, err := io.ReadAll(conn)
	if !strings.Contains(string(answer), "Mode: ") {
		return errors.Join(fmt.Errorf("%s answers %q", address, answer), err)
	}
	return nil
}

// Close kills the servers and gives up their ports. It leaves their folders.
func (z *ZooKeeper) Close() {
	for _, server := range z.servers {
		server.Kill()
	}
	z.ports.Release()
}
