package playground

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
	"glassbroker/internal/live"
)

// namedPartitions is how many a note spells out.
const namedPartitions = 6

// report says what came of one press.
func (p *producer) report(a live.Action, results kgo.ProduceResults, took time.Duration) {
	var good []*kgo.Record
	failures := map[failure]int{}
	var order []failure
	for _, result := range results {
		if result.Err == nil {
			good = append(good, result.Record)
			continue
		}
		f := p.failureOf(result.Record, result.Err)
		if failures[f]++; failures[f] == 1 {
			order = append(order, f)
		}
	}
	switch {
	case len(good) == 0:
	case a.Acks == "0":
		p.watcher.Note(live.Textf("You sent %d record(s) to %s. With acks=0, nothing says whether they arrived.",
			"%[2]s 토픽에 레코드 %[1]d개를 보냈습니다. acks=0이므로 도착했는지는 알 수 없습니다.", len(good), a.Topic))
	default:
		p.watcher.Note(live.Textf("You sent %d record(s) to %s, acknowledged within %d ms (acks=%s): %s.",
			"%[2]s 토픽에 보낸 레코드 %[1]d개가 %[3]d ms 안에 성공 응답을 받았습니다(acks=%[4]s): %[5]s.",
			len(good), a.Topic, took.Milliseconds(), a.Acks, places(good)))
	}
	for _, f := range order[:min(len(order), namedPartitions)] {
		p.explain(f, failures[f])
	}
}

// places names the partitions and offsets of acknowledged records.
func places(records []*kgo.Record) (all live.Text) {
	offsets := map[int32][]int64{}
	for _, record := range records {
		offsets[record.Partition] = append(offsets[record.Partition], record.Offset)
	}
	for i, index := range slices.Sorted(maps.Keys(offsets)) {
		if i == namedPartitions {
			return live.Textf("%s, and %d more partition(s)", "%s 외 파티션 %d개", all, len(offsets)-i)
		}
		place := live.Textf("partition %d at %s", "파티션 %d의 %s", index, live.Offsets(slices.Min(offsets[index]), slices.Max(offsets[index])))
		if i > 0 {
			place = live.Textf("%s, %s", "%s, %s", all, place)
		}
		all = place
	}
	return all
}

// failure is what can be said of a record that was not acknowledged.
type failure struct {
	destination string
	refused     string // the error code, if it is certain that the record was not written
	cause       live.Cause
}

func (p *producer) failureOf(record *kgo.Record, err error) failure {
	tp := metadata.TopicPartition{Topic: record.Topic, Partition: record.Partition}
	f := failure{destination: tp.String()}
	if record.Partition < 0 { // the client never learned of any
		f.destination, tp.Partition = record.Topic, 0
	}
	refusal, certain := refusalIn(err)
	if certain {
		f.refused, f.cause = refusal.Code, causeOf(refusal)
		return f
	}
	if f.cause = p.watcher.WhyNoAcknowledgement(tp); f.cause.Chapter == 0 && refusal != nil {
		f.cause = causeOf(refusal)
	}
	return f
}

func (p *producer) explain(f failure, count int) {
	if f.refused != "" {
		p.watcher.Explain(live.Textf("%d record(s) for %s were refused with %s, and not written.",
			"%[2]s에 보낸 레코드 %[1]d개가 %[3]s 오류로 거부되어 기록되지 않았습니다.", count, f.destination, f.refused), f.cause)
		return
	}
	p.watcher.Explain(live.Textf("Whether %d record(s) for %s were written is not known: the producer gave up before an acknowledgement came.",
		"%[2]s에 보낸 레코드 %[1]d개는 기록되었는지 알 수 없습니다. 성공 응답이 오기 전에 프로듀서가 포기했습니다.", count, f.destination), f.cause)
}

// refusalIn returns the broker's answer in an error, if there is one. An answer that the
// client would retry is not certain: an earlier attempt may have got through.
func refusalIn(err error) (refusal *live.Refusal, certain bool) {
	answer, found := errors.AsType[*kerr.Error](err)
	if !found {
		return nil, false
	}
	return live.RefusalNamed(inspect.ErrorName(answer.Message)), !answer.Retriable
}

func causeOf(refusal *live.Refusal) live.Cause {
	return live.Cause{Text: refusal.Means, Chapter: refusal.Chapter}
}
