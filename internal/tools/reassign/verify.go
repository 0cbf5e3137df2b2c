package reassign

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"glassbroker/broker/metadata"
)

func (t *tool) verify(ctx context.Context) error {
	wanted, err := readPlan(t.planFile)
	if err != nil {
		return err
	}
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	topics, err := t.admin.ListTopicsWithInternal(ctx, wanted.topics()...)
	if err != nil {
		return err
	}
	fmt.Fprintln(t.out, "Status of partition reassignment:")
	for _, p := range wanted {
		replicas := topics[p.Topic].Partitions[*p.Partition].Replicas
		if _, moving := moves[p.id()]; moving {
			fmt.Fprintf(t.out, "Reassignment of partition %s is still in progress.\n", p.id())
		} else if slices.Equal(replicas, p.Replicas) {
			fmt.Fprintf(t.out, "Reassignment of partition %s is completed.\n", p.id())
		} else {
			fmt.Fprintf(t.out, "There is no active reassignment of partition %s, but replica set is %s rather than %s.\n",
				p.id(), commas(replicas), commas(p.Replicas))
		}
	}
	arrived, err := t.verifyFolders(ctx, wanted)
	if err != nil {
		return err
	}
	if len(moves) > 0 || !arrived {
		return nil
	}
	return t.clearThrottles(ctx, wanted)
}

func (t *tool) list(ctx context.Context) error {
	moves, err := t.underWay(ctx)
	if err != nil {
		return err
	}
	if len(moves) == 0 {
		fmt.Fprintln(t.out, "No partition reassignments found.")
		return nil
	}
	fmt.Fprintln(t.out, "Current partition reassignments:")
	for _, tp := range slices.SortedFunc(maps.Keys(moves), metadata.TopicPartition.Compare) {
		line := fmt.Sprintf("%s: replicas: %s.", tp, commas(moves[tp].Replicas))
		if adding := moves[tp].AddingReplicas; len(adding) > 0 {
			line += " adding: " + commas(adding) + "."
		}
		if removing := moves[tp].RemovingReplicas; len(removing) > 0 {
			line += " removing: " + commas(removing) + "."
		}
		fmt.Fprintln(t.out, line)
	}
	return nil
}
