package budget

import (
	"fmt"
	"sync/atomic"
)

// Pool is the memory that the requests of some listeners may hold together.
type Pool struct {
	limit int64 // queued.max.request.bytes, or -1
	used  atomic.Int64
}

// NewPool returns a pool of which nothing is used.
func NewPool(limit int64) *Pool { return &Pool{limit: limit} }

// Open returns a budget that holds nothing yet.
func (p *Pool) Open() *Budget { return &Budget{pool: p} }

// Used is how many bytes the pool's budgets hold.
func (p *Pool) Used() int64 { return p.used.Load() }

// IsShort reports whether over half of the pool is used.
func (p *Pool) IsShort() bool { return p.limit > 0 && p.Used() > p.limit/2 }

// resize makes one item of a budget pay for so many bytes. Paying less cannot fail.
func (p *Pool) resize(item *atomic.Int64, bytes int) error {
	charge := int64(max(0, bytes-FreeBytes))
	more := charge - item.Load()
	used := p.used.Add(more)
	if more > 0 && p.limit > 0 && used > p.limit {
		p.used.Add(-more)
		return fmt.Errorf("its request does not fit in the %d bytes that queued.max.request.bytes lets all requests hold", p.limit)
	}
	item.Store(charge)
	return nil
}
