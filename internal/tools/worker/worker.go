package worker

import (
	"context"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/pollloop"
)

type worker struct {
	report
	topic      string
	commit     string
	copyTo     string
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
			w.process(record)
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

func (w *worker) process(record *kgo.Record) {
	time.Sleep(time.Duration(w.workMillis) * time.Millisecond)
	w.sayRecord("processed", record)
	if w.records++; w.records == w.crashAfter {
		w.say("crashed")
		os.Exit(137) // as after kill -9
	}
}
