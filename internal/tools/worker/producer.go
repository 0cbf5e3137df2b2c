package worker

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/cli"
)

// producer gives kgo the few calls of Java's KafkaProducer that the worker makes.
// A signal interrupts none of them: a commit that is cut short has no known outcome.
type producer struct {
	client   *kgo.Client
	id       string // transactional.id, or ""
	maxBlock time.Duration
	open     bool
}

func (p *producer) readSettings(read *cli.Settings) []kgo.Opt {
	p.id = read.Text("transactional.id", "")
	p.maxBlock = read.LongMillis("max.block.ms", time.Minute)
	options := append(cli.CommonOptions(read), cli.TopicsByName(), kgo.AllowAutoTopicCreation(), kgo.ProducerLinger(0))
	if p.id == "" && read.Has("transactional.id") {
		read.Refuse("transactional.id", "It must not be empty")
	}
	if p.id == "" {
		return options
	}
	return append(options, kgo.TransactionalID(p.id), kgo.TransactionTimeout(read.Millis("transaction.timeout.ms", time.Minute)))
}

// init is initTransactions: it fences whoever had the id, and aborts what they left open.
func (p *producer) init(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, p.maxBlock)
	defer cancel()
	_, _, err := p.client.ProducerID(ctx)
	return err
}

// send waits for the record's offset. The first one after an end begins a transaction.
func (p *producer) send(record *kgo.Record) error {
	if p.id != "" && !p.open {
		if err := p.client.BeginTransaction(); err != nil {
			return err
		}
		p.open = true
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.maxBlock)
	defer cancel()
	return p.client.ProduceSync(ctx, record).FirstErr()
}

func (p *producer) end(how kgo.TransactionEndTry) error {
	ctx, cancel := context.WithTimeout(context.Background(), p.maxBlock)
	defer cancel()
	p.open = false
	return p.client.EndTransaction(ctx, how)
}

// abandon aborts an open transaction, as Java's close does. If that fails, the timeout will.
func (p *producer) abandon() {
	if p.open {
		_ = p.end(kgo.TryAbort)
	}
}
