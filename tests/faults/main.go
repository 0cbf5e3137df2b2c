// Faults runs a cluster of real processes under producers, consumer groups and
// transactions, does to it what happens to servers, and checks all that the
// clients saw.
//
//	the cluster   stage.go, network.go, disk.go, overlay.go
//	the clients   producers.go, consumers.go, owners.go, copier.go, history.go
//	the faults    run.go, faults.go, cuts.go
//	losing data   outage.go, losses.go, backups.go, copies.go
//	the verdict   recovery.go, audit.go, checker.go, checker_transactions.go, bugs.go
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

func main() {
	store := flag.String("store", "raft", "where the metadata is kept: raft, or zookeeper (needs Java)")
	count := flag.Int("faults", len(faults), "how many faults to inflict")
	seed := flag.Uint64("seed", rand.Uint64N(1_000_000), "decides the faults")
	only := flag.String("only", "", "the kinds of fault, or with -bugs the bugs, with commas between (default all)")
	plant := flag.Bool("bugs", false, "plant bugs in the broker, and expect the checker to catch each")
	flag.DurationVar(&suspicion, "timeout", suspicion, "the cluster's session timeout; raise it on a very busy machine")
	flag.Parse()
	menu, planted := faults, bugs
	var err error
	if *plant {
		planted, err = choose("bug", *only, bugs, func(b bug) string { return b.name })
	} else {
		menu, err = chooseFaults(*only)
	}
	if *store != "raft" && *store != "zookeeper" || *count < 1 || suspicion < time.Second || suspicion > 10*time.Second || flag.NArg() > 0 {
		err = errors.New("-store is raft or zookeeper, -faults is at least 1, -timeout is from 1s to 10s, and there are no other arguments")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	dir, err := os.MkdirTemp("", "glass-faults-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	r := run{spec: cluster.Spec{Dir: dir}, seed: *seed, menu: menu, count: *count, auditEvery: 20, patience: harness.Patience, log: os.Stdout}
	if *plant {
		err = catchBugs(ctx, r, planted)
	} else {
		err = findNothing(ctx, r, *store)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%v\nThe seed was %d. The nodes' logs and data are kept in %s\n", err, *seed, dir)
		os.Exit(1)
	}
	_ = os.RemoveAll(dir)
}

func chooseFaults(names string) ([]fault, error) {
	return choose("fault", names, faults, func(f fault) string { return f.name })
}

func choose[T any](kind, names string, all []T, nameOf func(T) string) (chosen []T, err error) {
	if names == "" {
		return all, nil
	}
	var known []string
	for _, one := range all {
		known = append(known, nameOf(one))
	}
	for name := range strings.SplitSeq(names, ",") {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no %s named %q; there are %s", kind, name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func findNothing(ctx context.Context, r run, store string) (err error) {
	fmt.Printf("%d faults on %s with seed %d, in %s\n", r.count, store, r.seed, r.spec.Dir)
	if r.spec.Glass, err = build(ctx, r.spec.Dir, nil); err != nil {
		return err
	}
	if store == "zookeeper" {
		ensemble, err := cluster.StartZooKeeper(ctx, r.spec.Dir, 1)
		if err != nil {
			return err
		}
		defer ensemble.Close()
		r.spec.ZooKeeper = ensemble.Connect()
	}
	began := time.Now()
	res, err := r.execute(ctx)
	if err != nil {
		return err
	}
	outcomes, read := map[outcome]int{}, 0
	for _, s := range res.Sends {
		outcomes[s.Outcome]++
	}
	for _, p := range res.Polls {
		read += len(p.Records)
	}
	fmt.Printf("%d faults in %v: %d records acknowledged, %d refused and %d unknown; %d read; %d offsets committed or read back\n",
		res.inflicted, time.Since(began).Round(time.Second), outcomes[acknowledged], outcomes[refused], outcomes[unknown], read, len(res.Commits))
	fmt.Printf("%d times a member of the consumer protocol got a partition and went on to commit\n", len(confirmed(res.Holdings)))
	fmt.Println(strings.Join(summarize(res.Transactions), "\n"))
	for _, what := range slices.Sorted(maps.Keys(res.destroyed)) {
		fmt.Printf("%6d %s\n", res.destroyed[what], what)
	}
	if len(res.findings) > 0 {
		return fmt.Errorf("the checker found:\n%v", res.findings)
	}
	fmt.Println("Nothing found.")
	return nil
}

func (f findings) String() string {
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(f)) {
		lines = append(lines, fmt.Sprintf("  %s (%d): %s", kind, len(f[kind]), f[kind][0]))
	}
	return strings.Join(lines, "\n")
}

// catchBugs gives each bug a cluster, and repeats the fault that exposes it until
// the checker has seen it.
func catchBugs(ctx context.Context, r run, planted []bug) error {
	binary, err := build(ctx, r.spec.Dir, bugs)
	if err != nil {
		return err
	}
	errs, slots := make([]error, len(planted)), make(chan struct{}, 3)
	var trials sync.WaitGroup
	for i, b := range planted {
		slots <- struct{}{}
		trials.Go(func() {
			errs[i] = catchBug(ctx, r, binary, b)
			<-slots
		})
	}
	trials.Wait()
	return errors.Join(errs...)
}

func catchBug(ctx context.Context, r run, binary string, b bug) (err error) {
	r.spec = cluster.Spec{Dir: filepath.Join(r.spec.Dir, b.name+".cluster"), Glass: filepath.Join(r.spec.Dir, b.name)}
	r.count, r.auditEvery, r.patience, r.sought, r.log = 30, 1, 10*suspicion, b.seenAs, io.Discard
	r.menu, err = chooseFaults(b.exposedBy)
	if err := errors.Join(err, os.Link(binary, r.spec.Glass)); err != nil {
		return err
	}
	res, err := r.execute(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", b.name, err)
	}
	if len(res.findings[b.seenAs]) == 0 {
		return fmt.Errorf("%s was not caught as %q in %d faults\n%v", b.name, b.seenAs, res.inflicted, res.findings)
	}
	fmt.Printf("%s was caught after %d × %s:\n%v\n", b.name, res.inflicted, b.exposedBy, res.findings)
	return nil
}
