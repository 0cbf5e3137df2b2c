// Bench measures this broker beside Apache Kafka and kfake, and prints Markdown tables.
// docs/en/performance.md has the method and the results.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// What Kafka's own bin/kafka-server-start.sh gives the JVM. Our launcher's
// defaults are for a quick start, and would slow Kafka down.
const (
	usualHeap = "-Xmx1G -Xms1G"
	usualJVM  = "-server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35 " +
		"-XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -Djava.awt.headless=true"
)

var (
	pairs       = flag.Int("runs", 9, "measured runs for each side; a confidence interval needs 6")
	scale       = flag.Float64("scale", 1, "multiplies the size of every run, and the warm-up")
	glass       = flag.String("glass", "bin/glass", "the `binary` to measure")
	against     = flag.String("against", "", "another glass `binary`, to measure in place of Kafka")
	kfakeBinary = flag.String("kfake", "bin/bench/kfake", "the `binary` of tests/bench/kfake")
	kafkaHome   = flag.String("kafka", cmp.Or(os.Getenv("KAFKA_HOME"), ".kafka"), "Apache Kafka's `folder`")
	parent      = flag.String("dir", os.TempDir(), "a `folder` on the disk to be measured, with 12 GB free")
)

func main() {
	log.SetFlags(log.Ltime)
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: bench [FLAG]... [ROWS]...\nrows:", names())
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []string) error {
	for _, name := range chosen {
		if !slices.Contains(names(), name) {
			return fmt.Errorf("there are no rows named %q: choose from %v", name, names())
		}
	}
	if *pairs < 1 || *scale <= 0 {
		return errors.New("-runs and -scale must be above 0")
	}
	dir, err := os.MkdirTemp(*parent, "glass-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the figures matter more
	dir, err = filepath.Abs(dir)
	if err = errors.Join(err, os.Setenv("KAFKA_HEAP_OPTS", usualHeap), os.Setenv("KAFKA_JVM_PERFORMANCE_OPTS", usualJVM)); err != nil {
		return err
	}
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()

	b := newBench(dir)
	defer b.stop()
	for _, s := range scenarios {
		if len(chosen) > 0 && !slices.Contains(chosen, s.name) {
			continue
		}
		log.Println("measuring", s.name)
		ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
		err := s.measure(ctx, b)
		cancel()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func names() (all []string) {
	for _, s := range scenarios {
		all = append(all, s.name)
	}
	return all
}

func scaled[T int | time.Duration](size T) T { return max(1, T(float64(size)**scale)) }
