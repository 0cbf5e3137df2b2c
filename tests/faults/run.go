package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"glassbroker/internal/cluster"
	"glassbroker/tests/harness"
)

// run is one cluster's ordeal. Its seed fixes the faults, their order and their
// lengths. What each meets depends on timing too.
type run struct {
	spec       cluster.Spec
	seed       uint64
	menu       []fault
	count      int
	auditEvery int
	patience   time.Duration // of an audit, for a recovery
	sought     anomaly       // if set, no other finding ends a run that can go on
	log        io.Writer
}

type result struct {
	findings
	history
	inflicted int
	destroyed map[string]int
}

// execute stops at the first audit that finds anything. An error means that the
// run could not be made.
func (r run) execute(ctx context.Context) (res result, err error) {
	s, err := newStage(r.spec)
	if err != nil {
		return res, err
	}
	defer s.closeProxies()
	defer s.Close()
	starting, cancel := context.WithTimeout(ctx, harness.Patience)
	defer cancel()
	if err := s.open(starting); err != nil {
		return res, err
	}
	stopClients := s.startClients(ctx, r.seed)
	defer stopClients()

	random := rand.New(rand.NewPCG(r.seed, 0))
	deck := r.deal(random)
	for audited := 0; len(deck) > 0 && !r.endsAt(res.findings); {
		size := 1
		if len(r.menu) > 1 {
			size = min(len(deck), pick(random, 1, 2, 2, 3, 3))
		}
		err := r.round(ctx, s, deck[:size], res.inflicted, random)
		deck, res.inflicted = deck[size:], res.inflicted+size
		if err != nil || len(deck) == 0 || res.inflicted-audited >= r.auditEvery {
			res.findings, audited = s.audit(ctx, r.patience), res.inflicted
		}
		if err != nil {
			res.add(noRecovery, "%v", err)
			break
		}
	}
	res.history, res.destroyed = s.snapshot(), s.copies.tally
	if ctx.Err() != nil || len(res.findings) == 0 {
		return res, ctx.Err()
	}
	text, err := json.MarshalIndent(res.history, "", " ")
	return res, errors.Join(err, os.WriteFile(filepath.Join(r.spec.Dir, "history.json"), text, 0o644))
}

func (r run) endsAt(found findings) bool {
	if r.sought == "" {
		return len(found) > 0
	}
	return len(found[r.sought]) > 0
}

// deal shuffles the menu again and again, so that a short run has every kind too.
func (r run) deal(random *rand.Rand) (deck []fault) {
	for len(deck) < r.count {
		for _, i := range random.Perm(len(r.menu)) {
			deck = append(deck, r.menu[i])
		}
	}
	return deck[:r.count]
}

// round waits for the cluster to be whole, and then inflicts faults that overlap.
func (r run) round(ctx context.Context, s *stage, together []fault, done int, random *rand.Rand) error {
	waiting, cancel := context.WithTimeout(ctx, harness.Patience)
	defer cancel()
	before, err := s.awaitRecovery(waiting)
	if err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(ctx, brokerCount*harness.Patience) // a rolling restart waits for each
	defer cancel()
	s.copies.beginRound(before)
	var blows []*blow
	for i, f := range together {
		b := &blow{stage: s, random: rand.New(rand.NewPCG(random.Uint64(), 0)), before: before, victim: pick(random, s.Brokers...)}
		b.say = func(format string, facts ...any) {
			fmt.Fprintf(r.log, "%s %4d %-16s %s\n", time.Now().Format("15:04:05.000"), done+i+1, f.name, fmt.Sprintf(format, facts...))
		}
		blows = append(blows, b)
		if f.prepare != nil {
			if err := f.prepare(b); err != nil {
				return err
			}
		}
	}
	errs := make([]error, len(together))
	var running sync.WaitGroup
	for i, f := range together {
		delay := time.Duration(random.Int64N(int64(suspicion))) * time.Duration(i)
		running.Go(func() {
			pause(ctx, delay)
			errs[i] = f.inflict(blows[i], ctx)
			if errs[i] != nil {
				blows[i].say("failed: %v", errs[i])
				cancel() // the others may be waiting for a node that this one has left down
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func (s *stage) startClients(ctx context.Context, seed uint64) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	start := func(client func(*rand.Rand)) {
		seed++
		random := rand.New(rand.NewPCG(seed, 1))
		running.Go(func() { client(random) })
	}
	start(func(random *rand.Rand) { s.produce(ctx, "idempotent", random) })
	start(func(random *rand.Rand) { s.count(ctx, random) })
	for _, node := range s.Brokers {
		start(func(random *rand.Rand) { s.produceTo(ctx, node.ID, random) })
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		for range 2 {
			start(func(random *rand.Rand) { s.consume(ctx, group, random) })
		}
	}
	start(func(random *rand.Rand) { s.copyAs(ctx, oldCopier, random) })
	start(func(random *rand.Rand) { s.copyAs(ctx, newCopier, random) })
	start(func(random *rand.Rand) { s.readCommitted(ctx, random) })
	return func() {
		cancel()
		running.Wait()
	}
}
