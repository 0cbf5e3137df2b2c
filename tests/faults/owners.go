package main

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// serverSideGroup speaks the consumer protocol, in which partitions change hands one by one.
const serverSideGroup = "server-side"

// holding is a time in which a member had a partition, in its own eyes and in the coordinator's.
//
// One that is cut off goes on reading after it has been removed, on any Kafka. So a holding
// does not last until the member lets go, but until it sent the last commit that was accepted:
// that proves that it was in the group all along.
type holding struct {
	Member      string
	Partition   partition
	From, Until time.Time // Until is zero before the first such commit
}

// owner notes the holdings of one client.
type owner struct {
	*recorder
	held map[partition]int // indexes into Holdings, under the recorder's lock
}

func (r *recorder) newOwner() *owner { return &owner{r, map[partition]int{}} }

// options choose the consumer protocol. Without JoinGroup, the client cannot fall back to the classic one unnoticed.
func (o *owner) options() []kgo.Opt {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.JoinGroup.Int16(), -1)
	return []kgo.Opt{
		kgo.ServerSideBalancer(), kgo.MaxVersions(versions),
		kgo.OnPartitionsAssigned(o.assigned), kgo.OnPartitionsRevoked(o.revoked), kgo.OnPartitionsLost(o.lost),
	}
}

func (o *owner) assigned(_ context.Context, client *kgo.Client, added map[string][]int32) {
	member, _ := client.GroupMetadata()
	o.mu.Lock()
	defer o.mu.Unlock()
	for topic, indexes := range added {
		for _, index := range indexes {
			p := partition{topic, index}
			o.held[p] = len(o.Holdings)
			o.Holdings = append(o.Holdings, holding{Member: member, Partition: p, From: time.Now()})
		}
	}
}

func (o *owner) revoked(_ context.Context, _ *kgo.Client, gone map[string][]int32) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for topic, indexes := range gone {
		for _, index := range indexes {
			delete(o.held, partition{topic, index})
		}
	}
}

func (o *owner) lost(context.Context, *kgo.Client, map[string][]int32) {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.held)
}

// confirm notes that a commit which was sent at that time has been accepted.
func (o *owner) confirm(sent time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, i := range o.held {
		if sent.After(o.Holdings[i].From) {
			o.Holdings[i].Until = sent
		}
	}
}

func confirmed(holdings []holding) []holding {
	return slices.DeleteFunc(slices.Clone(holdings), func(h holding) bool { return h.Until.IsZero() })
}

// Nobody gets a partition while another has it.
func (f findings) checkOwners(holdings []holding) {
	latest := map[partition]holding{}
	for _, h := range confirmed(holdings) {
		before := latest[h.Partition]
		if h.From.Before(before.Until) {
			f.add(twoOwners, "%s got %v, and %s still had it %v later", h.Member, h.Partition, before.Member, before.Until.Sub(h.From))
		}
		if h.Until.After(before.Until) {
			latest[h.Partition] = h
		}
	}
}
