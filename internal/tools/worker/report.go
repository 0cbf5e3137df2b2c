package worker

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"glassbroker/broker/events"
	"glassbroker/client/pollloop"
	"glassbroker/internal/cli"
)

// report prints what the consumer does. The labs read these lines, and
// Worker.java prints the same ones.
type report struct {
	out     io.Writer
	name    string
	fetches int
}

func (r *report) say(format string, args ...any) {
	fmt.Fprintln(r.out, time.Now().Format("15:04:05.000"), r.name, fmt.Sprintf(format, args...))
}

func (r *report) sayRecord(verb string, record *kgo.Record) {
	r.say("%s %s-%d offset=%d value=%s", verb, record.Topic, record.Partition, record.Offset, events.Text(string(record.Value)))
}

func (r *report) Assigned(added, owned []pollloop.Partition, generation int32) {
	r.say("assigned %s generation=%d owns=%s", list(added), generation, list(owned))
}

func (r *report) Revoked(partitions []pollloop.Partition) { r.say("revoked %s", list(partitions)) }

func (r *report) Lost(partitions []pollloop.Partition) { r.say("lost %s", list(partitions)) }

func (r *report) Started(partition pollloop.Partition, offset int64) {
	r.say("starts %s offset=%d", partition, offset)
}

func (r *report) Fetched(int) { r.fetches++ }

func (r *report) Committed(offsets map[pollloop.Partition]int64, err error) {
	if err != nil {
		r.say("commit-failed %s", exception(err))
		return
	}
	r.say("committed %s", listOffsets(offsets))
}

func listOffsets(offsets map[pollloop.Partition]int64) string {
	var pairs []string
	for _, partition := range slices.SortedFunc(maps.Keys(offsets), pollloop.Partition.Compare) {
		pairs = append(pairs, fmt.Sprintf("%s=%d", partition, offsets[partition]))
	}
	return strings.Join(pairs, ",")
}

func list(partitions []pollloop.Partition) string {
	var names []string
	for _, partition := range partitions {
		names = append(names, partition.String())
	}
	return cmp.Or(strings.Join(names, ","), "-")
}

// exception is the Java class of an error, without its package.
func exception(err error) string {
	class := cli.ExceptionName(err)
	return class[strings.LastIndex(class, ".")+1:]
}
