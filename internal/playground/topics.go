package playground

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/config"
	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/cluster"
	"glassbroker/internal/live"
)

const mostNewPartitions = 1000

// topics creates them when a button is pressed, and at no other time. A client that
// may create topics by asking about them would bring back each one that is deleted.
type topics struct {
	admin   *kgo.Client
	watcher *live.Watcher

	mu  sync.Mutex
	ids map[string]metadata.UUID // as the producers last knew them
}

func checkTopic(name string) error {
	if config.CheckTopicName(name) != nil {
		return live.Textf("“%s” is no topic name: use 1 to 249 ASCII letters, digits, dots, underscores and hyphens.",
			"토픽 이름으로 쓸 수 없습니다: “%s”. 영문자, 숫자, 마침표, 밑줄, 하이픈만 1~249자 쓸 수 있습니다.", events.Text(name))
	}
	return nil
}

// create takes -1 for the brokers' defaults.
func (t *topics) create(ctx context.Context, name string, partitions, replicas int) error {
	_, err := kadm.NewClient(t.admin).CreateTopic(ctx, int32(partitions), int16(replicas), nil, name)
	return err
}

func (t *topics) pressCreate(a live.Action) error {
	if err := checkTopic(a.Topic); err != nil {
		return err
	}
	if a.Partitions < 1 || a.Partitions > mostNewPartitions || a.Replicas < 1 || a.Replicas > mostBrokers {
		return live.Textf("A topic takes 1 to %d partitions, and 1 to %d replicas.", "파티션은 1~%d개, 레플리카는 1~%d개로 지정하세요.", mostNewPartitions, mostBrokers)
	}
	t.watcher.Note(live.Textf("You asked for topic %s, with %d partition(s) and %d replica(s) of each.",
		"%s 토픽 생성을 요청했습니다. 파티션은 %d개, 복제 팩터는 %d입니다.", a.Topic, a.Partitions, a.Replicas))
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), deliveryTimeout)
		defer cancel()
		if err := t.create(ctx, a.Topic, a.Partitions, a.Replicas); err != nil {
			t.explain(a.Topic, err)
		}
	}()
	return nil
}

// ensure creates a topic that a form names, if there is none. If it cannot, the timeline says why.
func (t *topics) ensure(name string) (exists bool) {
	ctx, cancel := context.WithTimeout(context.Background(), deliveryTimeout)
	defer cancel()
	err := cluster.Wait(ctx, func() error {
		if _, exists := t.watcher.TopicID(name); exists {
			return nil
		}
		err := t.create(ctx, name, -1, -1)
		if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			cancel()
			return err
		}
		return errNotSeenYet
	})
	if err != nil {
		t.explain(name, err)
	}
	return err == nil
}

var errNotSeenYet = errors.New("the nodes have yet to report it")

func (t *topics) explain(name string, err error) {
	if refusal, certain := refusalIn(err); certain {
		t.watcher.Explain(live.Textf("Topic %s was not created: %s.", "%s 토픽을 만들지 못했습니다: %s.", name, refusal.Code), causeOf(refusal))
		return
	}
	t.watcher.Explain(live.Textf("Whether topic %s will be created is not known: no answer came in time.",
		"%s 토픽이 만들어질지는 알 수 없습니다. 제때 응답이 오지 않았습니다.", name), t.watcher.WhyNoChange())
}

// isNew reports whether a name stands for another topic than when it was last asked.
func (t *topics) isNew(name string) bool {
	id, _ := t.watcher.TopicID(name)
	t.mu.Lock()
	defer t.mu.Unlock()
	old, known := t.ids[name]
	t.ids[name] = id
	return known && old != id
}

// awaitGone returns true once a topic has been deleted, and false when ctx ends.
func (t *topics) awaitGone(ctx context.Context, name string) bool {
	id, _ := t.watcher.TopicID(name)
	for {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(steadyInterval):
		}
		if now, _ := t.watcher.TopicID(name); now != id {
			return true
		}
	}
}
