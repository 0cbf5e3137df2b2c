package playground

import (
	"context"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/internal/live"
)

const steadyInterval = 500 * time.Millisecond

// stream is "Keep producing".
type stream struct {
	stop  context.CancelFunc
	ended <-chan struct{}

	mu       sync.Mutex // guards the rest
	status   streamStatus
	reported map[failure]time.Time
}

// streamStatus is a stream's settings, and how far it has come.
type streamStatus struct {
	Topic string `json:"topic"`
	Key   string `json:"key"`
	Value string `json:"value"`
	Acks  string `json:"acks"`

	Running      bool `json:"running"`
	Sent         int  `json:"sent"`
	Acknowledged int  `json:"acknowledged"`
	Failed       int  `json:"failed"`
}

func (s *stream) describe() *streamStatus {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	select {
	case <-s.ended:
	default:
		status.Running = true
	}
	return &status
}

func (s *stream) running() bool { return s != nil && s.describe().Running }

func (p *producer) startStream(a live.Action) error {
	client, err := p.client(a)
	if err != nil {
		return err
	}
	if p.stream.running() {
		return live.Textf("A stream is running already.", "이미 연속 전송 중입니다.")
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &stream{stop: stop, ended: ctx.Done(), reported: map[failure]time.Time{}}
	s.status = streamStatus{Topic: a.Topic, Key: a.Key, Value: a.Value, Acks: a.Acks}
	p.stream = s
	p.watcher.Note(live.Textf("You started a stream of two records a second to %s (acks=%s).",
		"%s 토픽에 초당 레코드 2개씩 연속 전송을 시작했습니다(acks=%s).", a.Topic, a.Acks))
	go func() {
		defer stop()
		if !p.prepare(a.Topic) {
			return
		}
		go p.flow(ctx, s, client, a)
		if p.topics.awaitGone(ctx, a.Topic) {
			p.watcher.Warn(live.Textf("The stream to %s has stopped: the topic was deleted.", "%s 토픽이 삭제되어 연속 전송을 멈췄습니다.", a.Topic))
		}
	}()
	return nil
}

func (p *producer) stopStream() error {
	if !p.stream.running() {
		return live.Textf("No stream is running.", "연속 전송 중이 아닙니다.")
	}
	p.stream.stop()
	p.watcher.Note(live.Textf("You stopped the stream after %d record(s).", "레코드 %d개를 보낸 뒤 연속 전송을 멈췄습니다.", p.stream.describe().Sent))
	return nil
}

func (p *producer) flow(ctx context.Context, s *stream, client *kgo.Client, a live.Action) {
	done := func(record *kgo.Record, err error) {
		if err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.status.Acknowledged++
		} else if f := p.failureOf(record, err); s.fail(f) {
			p.explain(f, 1)
		}
	}
	for ctx.Err() == nil {
		s.mu.Lock()
		s.status.Sent++
		s.mu.Unlock()
		client.TryProduce(context.Background(), p.record(a), done)
		time.Sleep(steadyInterval)
	}
}

// fail counts a record, and reports whether to tell of it. Each would be a line every half second.
func (s *stream) fail(f failure) (isNews bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Failed++
	if time.Since(s.reported[f]) < time.Minute {
		return false
	}
	s.reported[f] = time.Now()
	return true
}
