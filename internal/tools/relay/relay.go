// Package relay is `glass relay`, which stands for the network in lab 20: it passes
// bytes between two ports of this machine, and prints the text among them.
package relay

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
)

// shortestText keeps most numbers from passing for text.
const shortestText = 3

// Command is `glass relay`.
func Command() *cobra.Command {
	return &cobra.Command{
		Use:     "relay PORT BROKER_PORT",
		Short:   "Pass connections from one loopback port to another, and print the text that crosses",
		Example: "  glass relay 9093 9092",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			var ports []uint64
			for _, arg := range args {
				port, err := strconv.ParseUint(arg, 10, 16)
				if err != nil || port == 0 || slices.Contains(ports, port) {
					return fmt.Errorf("give two different port numbers, not %q: the relay works only on 127.0.0.1", args)
				}
				ports = append(ports, port)
			}
			listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", ports[0]))
			if err != nil {
				return err
			}
			defer listener.Close()
			return serve(listener, fmt.Sprint("127.0.0.1:", ports[1]), log.New(command.OutOrStdout(), "", 0))
		},
	}
}

func serve(listener net.Listener, broker string, out *log.Logger) error {
	out.Printf("relaying %s to %s", listener.Addr(), broker)
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		go relay(client, broker, out)
	}
}

func relay(client net.Conn, address string, out *log.Logger) {
	defer client.Close()
	broker, err := net.Dial("tcp", address)
	if err != nil {
		out.Print(err)
		return
	}
	go func() {
		defer broker.Close()
		_, _ = io.Copy(broker, io.TeeReader(client, witness{"client", out})) // either side may hang up
	}()
	_, _ = io.Copy(client, io.TeeReader(broker, witness{"broker", out}))
}

// witness prints a line for each read, before the bytes are passed on.
type witness struct {
	speaker string
	out     *log.Logger
}

func (w witness) Write(crossing []byte) (int, error) {
	texts := bytes.FieldsFunc(crossing, func(r rune) bool { return r < ' ' || r > '~' })
	texts = slices.DeleteFunc(texts, func(text []byte) bool { return len(text) < shortestText })
	w.out.Printf("%s %4d bytes: %s", w.speaker, len(crossing), bytes.Join(texts, []byte(" ")))
	return len(crossing), nil
}
