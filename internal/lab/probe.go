package lab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"glassbroker/internal/cluster"
)

var probe = cluster.Probe{ClientID: "lab-runner"}

func (s *session) runningBrokers() []*node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.away || n.address == "" })
}

// unready says what these nodes still lack, or nil.
func (s *session) unready(ctx context.Context, nodes []*node) error {
	for _, n := range nodes {
		if n.address == "" {
			if err := probe.CheckController(ctx, n.controller); err != nil {
				return err
			}
			continue
		}
		for _, witness := range s.runningBrokers() {
			if err := probe.CheckBroker(ctx, witness.address, n.number); err != nil {
				return fmt.Errorf("broker %s: %w", witness.id, err)
			}
		}
	}
	return nil
}

// partition answers only when the running brokers agree, so that the command
// which follows a wait sees the same whichever of them it asks.
func (s *session) partition(ctx context.Context, field, topic, index string) string {
	var views []string
	for _, broker := range s.runningBrokers() {
		view := "?"
		if metadata, err := probe.Metadata(ctx, broker.address, topic); err == nil && len(metadata.Topics) == 1 {
			for _, p := range metadata.Topics[0].Partitions {
				if fmt.Sprint(p.Partition) == index {
					view = joinIDs(map[string][]int32{"leader": {p.Leader}, "replicas": p.Replicas, "isr": p.ISR}[field])
				}
			}
		}
		views = append(views, view)
	}
	if views = slices.Compact(views); len(views) != 1 {
		return "?"
	}
	return views[0]
}

func joinIDs(ids []int32) string {
	var texts []string
	for _, id := range ids {
		if id >= 0 {
			texts = append(texts, strconv.Itoa(int(id)))
		}
	}
	if len(texts) == 0 {
		return "none"
	}
	return strings.Join(texts, ",")
}
