// Package sender is the producer application of lab 22. It prints when each send
// returns and what its callback is told. labs/java/Sender.java is the same
// program on the official Java client.
package sender

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"glassbroker/broker/events"
	"glassbroker/client/sender"
	"glassbroker/internal/cli"
)

const largestValue = 100 << 20

type program struct {
	topic      string
	recordSize int
	noClose    bool

	mu     sync.Mutex // callbacks print too
	out    io.Writer
	failed bool
}

// Command is `glass sender`.
func Command() *cobra.Command {
	var (
		p          program
		properties []string
	)
	command := &cobra.Command{
		Use:   "sender",
		Short: "Run a producer that prints when each send returns, and what its callback is told",
		Long:  "Sends each line of standard input, KEY:VALUE or just VALUE, as Java's producer would. It exits with 1 if a record failed.",
		Example: "  printf 'ann:tea\\nbob:jam\\n' | glass sender --bootstrap-server localhost:9092 --topic orders \\\n" +
			"    --command-property linger.ms=1000",
	}
	connection := cli.Connect(command)
	flags := command.Flags()
	flags.StringVar(&p.topic, "topic", "", "the `TOPIC` to write to")
	flags.StringArrayVar(&properties, "command-property", nil, "a producer property, as `KEY=VALUE`")
	flags.IntVar(&p.recordSize, "record-size", 0, "pad each value with spaces to so many `BYTES`")
	flags.BoolVar(&p.noClose, "no-close", false, "exit at the end of the input without closing the producer, which can lose records")

	command.RunE = func(*cobra.Command, []string) error {
		if p.topic == "" {
			return cli.Missing("topic")
		}
		if p.recordSize < 0 || p.recordSize > largestValue {
			return fmt.Errorf("--record-size must be from 0 to %d", largestValue)
		}
		all, err := connection.Properties(cli.Properties{"client.id": "sender"}, properties)
		if err != nil {
			return err
		}
		read := all.Read()
		settings := sender.ReadSettings(read)
		if err := read.Finish(command.ErrOrStderr()); err != nil {
			return err
		}
		producer, err := sender.New(settings, command.ErrOrStderr())
		if err != nil {
			return err
		}
		p.out = command.OutOrStdout()
		return p.run(producer, command.InOrStdin())
	}
	return command
}

func (p *program) run(producer *sender.Producer, input io.Reader) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, largestValue)
	for lines.Scan() {
		p.send(producer, lines.Text())
	}
	if !p.noClose {
		producer.Close()
		p.say("closed")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than %d bytes, so neither it nor the rest was sent", largestValue)
	}
	if lines.Err() == nil && p.failed {
		return cli.ExitCode(1)
	}
	return lines.Err()
}

func (p *program) send(producer *sender.Producer, line string) {
	record := sender.Record{Topic: p.topic}
	key, value, hasKey := strings.Cut(line, ":")
	if hasKey {
		record.Key = []byte(key)
	} else {
		value = line
	}
	record.Value = []byte(value + strings.Repeat(" ", max(0, p.recordSize-len(value))))

	name := events.Text(line)
	start := time.Now()
	producer.Send(record, func(result sender.Result) {
		took := time.Since(start).Milliseconds()
		if result.Err == nil {
			p.say("callback %s ms=%d written %s-%d offset=%d", name, took, p.topic, result.Partition, result.Offset)
			return
		}
		class := cli.ExceptionName(result.Err)
		p.say("callback %s ms=%d failed %s: %s", name, took, class[strings.LastIndex(class, ".")+1:], cli.Message(result.Err, ""))
		p.mu.Lock()
		defer p.mu.Unlock()
		p.failed = true
	})
	p.say("send %s ms=%d returned", name, time.Since(start).Milliseconds())
}

func (p *program) say(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.out, format+"\n", args...)
}
