package consumer

import (
	"cmp"
	"slices"
	"sort"
)

// assignUniform gives each member about as many partitions as any other, and moves as few
// as it can: a partition that moves stands still for a while, and its reader's caches go cold.
//
// In Kafka: UniformAssignor. Lab 19.
func assignUniform(subscribers []subscriber, topics []topic) map[string]Partitions {
	// 1. Each member keeps what it had, if that exists and it still wants it.
	drafts, unowned := keep(subscribers, topics)
	slices.SortStableFunc(drafts, func(a, b *draft) int { return cmp.Compare(len(a.partitions), len(b.partitions)) })

	// 2. Each of the rest goes to whoever has the fewest, of those that want its topic.
	for _, p := range unowned {
		taker := slices.IndexFunc(drafts, func(d *draft) bool { return d.topics[p.TopicID] })
		drafts.give(taker, p)
	}

	// 3. Those with the most give to those with the fewest, until no move makes it more even.
	for drafts.level() {
	}
	return drafts.targets()
}

// draft is one member's target, while it is being worked out.
type draft struct {
	subscriber
	partitions []Partition
}

// byLoad is every member's draft, always in order from the fewest partitions to the most.
type byLoad []*draft

// level moves partitions, always from the fullest draft that can give one, and reports whether it moved any.
// A draft that cannot give may be able to after other moves, which is why this is repeated.
func (drafts byLoad) level() (moved bool) {
	stuck := map[*draft]bool{}
	for giver := len(drafts) - 1; giver > 0; {
		switch {
		case stuck[drafts[giver]]:
			giver--
		case drafts.moveOne(giver):
			moved = true
		default:
			stuck[drafts[giver]] = true
		}
	}
	return moved
}

// moveOne takes a partition from one draft for the emptiest that wants it. With a
// difference of only one, the two would just change places.
func (drafts byLoad) moveOne(giver int) bool {
	from := drafts[giver]
	for taker := 0; len(drafts[taker].partitions)+1 < len(from.partitions); taker++ {
		for i, p := range slices.Backward(from.partitions) {
			if drafts[taker].topics[p.TopicID] {
				drafts.take(giver, i)
				drafts.give(taker, p)
				return true
			}
		}
	}
	return false
}

// give adds a partition to a draft. To keep the order, the draft first changes places with the last of its size.
func (drafts byLoad) give(taker int, p Partition) {
	d := drafts[taker]
	last := drafts.firstWith(len(d.partitions)+1) - 1
	drafts[taker] = drafts[last]
	drafts[last] = d
	d.partitions = append(d.partitions, p)
}

// take is the reverse of give.
func (drafts byLoad) take(giver, index int) {
	d := drafts[giver]
	first := drafts.firstWith(len(d.partitions))
	drafts[giver] = drafts[first]
	drafts[first] = d
	d.partitions = slices.Delete(d.partitions, index, index+1)
}

// firstWith finds, by binary search, the first draft that has at least so many partitions.
func (drafts byLoad) firstWith(size int) int {
	return sort.Search(len(drafts), func(i int) bool { return len(drafts[i].partitions) >= size })
}
