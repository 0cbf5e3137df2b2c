package main

import (
	"context"
	"slices"
)

// The faults of the network.

// sever keeps up a cut for as long as during takes.
func (b *blow) sever(covers func(flow) bool, during func()) {
	heal := b.cut(covers)
	during()
	heal(b.random.IntN(2) == 0)
}

// others picks some of the parties that a node talks to, the clients aside.
func (b *blow) others() (ids []int32) {
	for _, node := range b.Brokers {
		ids = append(ids, node.ID)
	}
	if b.Spec.ZooKeeper != "" {
		ids = append(ids, zooKeeper)
	}
	ids = slices.DeleteFunc(ids, func(id int32) bool { return id == b.victim.ID })
	b.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids[:1+b.random.IntN(len(ids))]
}

// cutOneWay makes a node mute or deaf towards some of the others.
func (b *blow) cutOneWay(ctx context.Context) error {
	from, to := []int32{b.victim.ID}, b.others()
	if b.random.IntN(2) == 0 {
		from, to = to, from
	}
	b.say("cut the network from %v to %v", from, to)
	b.sever(func(f flow) bool { return slices.Contains(from, f.from) && slices.Contains(to, f.to) }, func() { b.linger(ctx) })
	return nil
}

// cutTwoWay may spare replication or the metadata, as if each had a network of its own.
func (b *blow) cutTwoWay(ctx context.Context) error {
	id, others, which := b.victim.ID, b.others(), pick(b.random, "whole", "data", "control")
	b.say("cut the %s network between %d and %v", which, id, others)
	b.sever(func(f flow) bool {
		between := f.from == id && slices.Contains(others, f.to) || f.to == id && slices.Contains(others, f.from)
		return between && (which == "whole" || f.control == (which == "control"))
	}, func() { b.linger(ctx) })
	return nil
}

// isolate leaves a node with nobody but the clients, until it has been replaced.
func (b *blow) isolate(ctx context.Context) error {
	id := b.victim.ID
	b.say("cut node %d off from all but the clients", id)
	b.sever(func(f flow) bool { return (f.from == id) != (f.to == id) && f.from != clients && f.to != clients }, func() {
		pause(ctx, suspicion)
		b.linger(ctx)
	})
	return nil
}

// loseAnswers makes clients retry what a broker has done already.
func (b *blow) loseAnswers(ctx context.Context) error {
	id := b.victim.ID
	b.say("cut the network from %d to the clients", id)
	b.sever(func(f flow) bool { return f.from == id && f.to == clients }, func() { b.linger(ctx) })
	return nil
}

// strandFollower kills a leader while the replica that is next in line is alive
// but far behind.
func (b *blow) strandFollower(ctx context.Context) error {
	state := b.before[partition{"three", b.victim.ID - 1}]
	follower := state.Replicas[slices.IndexFunc(state.Replicas, func(id int32) bool { return id != state.Leader })]
	b.say("cut the data network from %d to %d", state.Leader, follower)
	b.victim = b.Node(state.Leader)
	heal := b.cut(func(f flow) bool { return f == flow{state.Leader, follower, false} })
	defer heal(true)
	pause(ctx, 2*suspicion)
	return b.kill(ctx)
}
