package live

import (
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
	"glassbroker/internal/inspect"
)

// A broker does not know where a consumer begins, or why: the client decides. But it
// asks first. OffsetFetch gives it the commit, and ListOffsets the start or the end of
// the log. The answer that its first good Fetch repeats is the one that it went by.

// The times that ListOffsets takes for the ends of a log.
const (
	latest   = -1
	earliest = -2
)

// Beginning is where a consumer began to read a partition.
type Beginning struct {
	Time      int64  `json:"time"`
	Partition string `json:"partition"`
	Offset    int64  `json:"offset"`
	Reason    Reason `json:"reason"`
	Why       Text   `json:"why"`

	fetch *line
}

// Reason is the kind of a Beginning.
type Reason string

// The reasons.
const (
	AtCommit   Reason = "commit"
	NoCommit   Reason = "no-commit"
	OutOfRange Reason = "out-of-range"
	Chosen     Reason = "chosen"
)

// approach is what a consumer has been told of a partition that it is about to read.
type approach struct {
	commit   *inspect.Part // with offset -1 if there is none
	listed   []inspect.Part
	epochEnd *inspect.Part
	refused  *inspect.Part // a fetch that was out of range
}

type reading struct {
	approach *approach // nil while it reads on
	before   bool      // it has read this partition already
}

// beginnings looks at the requests that began before a moment by which every node has reported.
func (k *client) beginnings(settled time.Time) (all []Beginning) {
	whole := !k.has(func(c *connection) bool { return c.gaps })
	readings := map[metadata.TopicPartition]*reading{}
	for _, l := range k.lines() {
		if l.Began.After(settled) {
			break
		}
		for _, part := range l.Parts {
			if readings[part.TopicPartition] == nil {
				readings[part.TopicPartition] = &reading{approach: &approach{}}
			}
			r := readings[part.TopicPartition]
			if l.API != "Fetch" || part.Error != "" || part.Offset < 0 || r.approach == nil {
				r.hear(l, part)
				continue
			}
			// That nothing explains an offset is news only if nothing has been missed.
			if reason, why, explained := r.approach.explain(part.Offset); explained || whole && !r.before {
				all = append(all, Beginning{l.Began.UnixMilli(), events.Text(part.TopicPartition), part.Offset, reason, why, l})
			}
			*r = reading{before: true}
		}
	}
	return all
}

func (r *reading) hear(l *line, part inspect.Part) {
	switch {
	case l.API == "Fetch" && part.Error == "OFFSET_OUT_OF_RANGE":
		refusal := &approach{refused: &part}
		if r.approach != nil {
			refusal.commit = r.approach.commit
		}
		r.approach = refusal
	case l.Assigned && r.approach == nil: // an assignment may be sent twice
		r.approach = &approach{}
	case part.Error != "" || r.approach == nil:
	case l.API == "OffsetFetch":
		r.approach.commit = &part
	case l.API == "ListOffsets":
		r.approach.listed = append(r.approach.listed, part)
	case l.API == "OffsetForLeaderEpoch":
		r.approach.epochEnd = &part
	}
}

func (a *approach) explain(offset int64) (reason Reason, why Text, explained bool) {
	place, listed := a.listedAs(offset)
	committed := a.commit != nil && a.commit.Offset >= 0
	switch {
	case a.refused != nil && listed && committed && a.commit.Offset == a.refused.Offset:
		return OutOfRange, Textf("Its group's commit, offset %d, is out of range, so the client fell back on auto.offset.reset and asked for %s.",
			"그룹의 커밋된 오프셋(%d)이 로그의 범위를 벗어나, 클라이언트가 auto.offset.reset에 따라 %s 위치를 조회했습니다.", a.refused.Offset, place), true
	case a.refused != nil && listed:
		return OutOfRange, Textf("Offset %d is out of range, so the client fell back on auto.offset.reset and asked for %s.",
			"읽으려던 오프셋(%d)이 로그의 범위를 벗어나, 클라이언트가 auto.offset.reset에 따라 %s 위치를 조회했습니다.", a.refused.Offset, place), true
	case committed && a.commit.Offset == offset:
		return AtCommit, Textf("That is its group's commit, so auto.offset.reset plays no part.",
			"그룹의 커밋된 오프셋입니다. auto.offset.reset은 적용되지 않습니다."), true
	case committed && a.epochEnd != nil && a.epochEnd.Offset == offset && offset < a.commit.Offset:
		return OutOfRange, Textf("Its group's commit, offset %d, lies past the end of its leader epoch, so the client went back to that end.",
			"그룹의 커밋된 오프셋(%d)이 해당 리더 에포크의 끝보다 뒤에 있어, 클라이언트가 그 끝으로 돌아갔습니다.", a.commit.Offset), true
	case committed && listed:
		return Chosen, Textf("Its group has a commit, offset %d, but the application asked for %s.",
			"그룹에 커밋된 오프셋(%d)이 있지만 애플리케이션이 %s 위치를 조회했습니다.", a.commit.Offset, place), true
	case a.commit != nil && listed:
		return NoCommit, Textf("Its group has no commit there, so the client asked for %s, as auto.offset.reset or a seek told it to.",
			"그룹에 커밋된 오프셋이 없어, 클라이언트가 auto.offset.reset 또는 seek 호출에 따라 %s 위치를 조회했습니다.", place), true
	case listed:
		return Chosen, Textf("The client asked for %s.", "클라이언트가 %s 위치를 조회했습니다.", place), true
	}
	return Chosen, Textf("No broker gave it that offset: the application chose it, as with seek.",
		"브로커가 알려 준 오프셋이 아닙니다. 애플리케이션이 seek 등으로 직접 정했습니다."), false
}

// listedAs names the last thing that the client asked for and was given this offset.
func (a *approach) listedAs(offset int64) (name Text, found bool) {
	for _, part := range a.listed {
		if part.Offset == offset {
			name, found = placeOf(part.Asked), true
		}
	}
	return name, found
}

func placeOf(asked int64) Text {
	switch {
	case asked == latest:
		return Text{"the end of the log (latest)", "로그 끝(latest)"}
	case asked == earliest:
		return Text{"the start of the log (earliest)", "로그 시작(earliest)"}
	case asked < 0:
		return Textf("the special time %d", "특수 타임스탬프 %d", asked)
	}
	return Textf("the first record since %s", "%s 이후 첫 레코드", time.UnixMilli(asked).Format(time.DateTime))
}
