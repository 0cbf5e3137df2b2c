// Command go-clients is the test program for franz-go, sarama and kafka-go. Its
// first argument names the library. The rest are described in tests/clients.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const partitions = 3

type library interface {
	create(ctx context.Context, replicas int) error
	produce(ctx context.Context, codec string) error
	consume(ctx context.Context, group string, committedOnly bool) error
}

// transactional is a library that has a transactional producer. kafka-go has only
// the requests to build one from.
type transactional interface {
	transact(ctx context.Context, id string) error
	copy(ctx context.Context, group, to string) error
}

type target struct {
	brokers []string
	topic   string
}

type record struct{ key, value string }

func main() {
	if err := run(os.Args[1], os.Args[2], target{strings.Split(os.Args[3], ","), os.Args[4]}, os.Args[5:]); err != nil {
		log.Fatal(err)
	}
}

func run(name, verb string, to target, rest []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	client := map[string]library{"franz-go": franzGo(to), "sarama": saramaClient(to), "kafka-go": kafkaGo(to)}[name]
	switch verb {
	case "create":
		replicas, err := strconv.Atoi(rest[0])
		if err != nil {
			return err
		}
		return client.create(ctx, replicas)
	case "produce":
		return client.produce(ctx, rest[0])
	case "consume":
		return client.consume(ctx, rest[0], rest[1] == "read_committed")
	case "transact":
		return client.(transactional).transact(ctx, rest[0])
	case "copy":
		return client.(transactional).copy(ctx, rest[0], rest[1])
	}
	return fmt.Errorf("unknown verb %q", verb)
}

// sendInput hands send the lines of standard input, as many at once as have arrived.
func sendInput(send func([]record) error) error {
	var records []record
	for input := bufio.NewReaderSize(os.Stdin, 1<<16); ; {
		line, err := input.ReadString('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		records = append(records, record{key, value})
		if input.Buffered() == 0 {
			if err := send(records); err != nil {
				return err
			}
			records = nil
		}
	}
}

// transactInput does each line of standard input that names a step, and sends the others.
func transactInput(steps map[string]func() error, send func(record) error) error {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		key, value, isRecord := strings.Cut(input.Text(), " ")
		if isRecord {
			if err := send(record{key, value}); err != nil {
				return err
			}
			continue
		}
		if err := steps[key](); err != nil {
			return err
		}
		fmt.Println(key)
	}
	return input.Err()
}

// insist is the application's own retry, for libraries that give up sooner than
// a cluster takes to notice a dead broker.
func insist(try func() error) (err error) {
	for range 60 {
		if err = try(); err == nil {
			return nil
		}
		log.Print("trying again: ", err)
		time.Sleep(time.Second)
	}
	return err
}

func show(partition int32, offset int64, key, value []byte) {
	fmt.Printf("%d %d %s %s\n", partition, offset, key, value)
}
