package threads

import (
	"container/heap"
	"time"
)

// nextOverdue takes an operation whose time is up, or else sets the alarm again.
func (p *Purgatory[K]) nextOverdue() *operation[K] {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.alarmAt = time.Time{}
	if len(p.deadlines) == 0 {
		return nil
	}
	if first := p.deadlines[0].deadline; first.After(time.Now()) {
		p.wakeReaperBy(first)
		return nil
	}
	return heap.Pop(&p.deadlines).(*operation[K])
}

// wakeReaperBy only ever makes the alarm earlier. Most operations complete long
// before their deadline, and one early wake-up is cheaper than a reset for each.
func (p *Purgatory[K]) wakeReaperBy(deadline time.Time) {
	if p.alarmAt.IsZero() || deadline.Before(p.alarmAt) {
		p.alarmAt = deadline
		p.alarm.Reset(time.Until(deadline))
	}
}

func (p *Purgatory[K]) addDeadline(waiting *operation[K]) {
	heap.Push(&p.deadlines, waiting)
	p.wakeReaperBy(waiting.deadline)
}

func (p *Purgatory[K]) removeDeadline(waiting *operation[K]) {
	if waiting.position != removed {
		heap.Remove(&p.deadlines, waiting.position)
	}
}

func (p *Purgatory[K]) expireNow(waiting *operation[K]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if waiting.position != removed {
		p.removeDeadline(waiting)
		waiting.deadline = time.Now()
		p.addDeadline(waiting)
	}
}

// deadlines is a priority queue, earliest first. Kafka uses a timing wheel,
// which is cheaper once hundreds of thousands of requests are waiting.
type deadlines[K comparable] []*operation[K]

const removed = -1

func (d deadlines[K]) Len() int           { return len(d) }
func (d deadlines[K]) Less(i, j int) bool { return d[i].deadline.Before(d[j].deadline) }

func (d deadlines[K]) Swap(i, j int) {
	d[i], d[j] = d[j], d[i]
	d[i].position, d[j].position = i, j
}

func (d *deadlines[K]) Push(element any) {
	waiting := element.(*operation[K])
	waiting.position = len(*d)
	*d = append(*d, waiting)
}

func (d *deadlines[K]) Pop() any {
	end := len(*d) - 1
	last := (*d)[end]
	(*d)[end], *d, last.position = nil, (*d)[:end], removed
	return last
}
