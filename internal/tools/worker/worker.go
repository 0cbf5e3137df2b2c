package worker

import (
	"context"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/client/pollloop"
)

type worker struct {
	report
	topic      string
	commit     string
	copyTo     string
	waitFor    string
	workMillis uint
	crashAfter uint
	maxRecords uint

	producer       producer
	records, polls uint
}

// run is the loop that every consumer application has.
func (w *worker) run(ctx context.Context, consumer *pollloop.Consumer) error {
	consumer.Subscribe(w.topic)
	for w.maxRecords == 0 || w.records < w.maxRecords {
		records, err := consumer.Poll(ctx)
		if err != nil {
			return err
		}
		w.polls++
		w.say("poll records=%d", len(records))

		// A failed commit is printed by the listener, and the next Poll rejoins.
		if w.commit == "before" {
			_ = consumer.CommitSync()
		}
		for _, record := range records {
			w.process(ctx, record)
		}
		switch w.commit {
		case "sync":
			_ = consumer.CommitSync()
		case "async":
			consumer.CommitAsync()
		}
	}
	return nil
}

func (w *worker) process(ctx context.Context, record *kgo.Record) {
	time.Sleep(time.Duration(w.workMillis) * time.Millisecond)
	w.awaitFile(ctx)
	w.sayRecord("processed", record)
	if w.records++; w.records == w.crashAfter {
		w.say("crashed")
		os.Exit(137) // as after kill -9
	}
}

// awaitFile is work that takes as long as a lab wants, or until the worker is told to stop.
func (w *worker) awaitFile(ctx context.Context) {
	for w.waitFor != "" && ctx.Err() == nil {
		if _, err := os.Stat(w.waitFor); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}
