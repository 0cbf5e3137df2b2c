package container

import (
	"strconv"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"glassbroker/broker/events"
)

const (
	// goShare leaves room for what Go does not count: the program itself, the
	// kernel's socket buffers, and the health check.
	goShare = 0.6
	// Go needs room for garbage too, so requests may hold one part in this many.
	requestParts = 3

	// The node's own defaults, which suit a container that has more.
	usualRequestBudget  = 512 << 20
	usualLargestRequest = 100 << 20
)

// limitGoToContainer makes Go collect garbage before the kernel would kill it, and
// returns Go's limit. GOMEMLIMIT, if it is set, stays as it is.
func limitGoToContainer() int64 {
	limit, _ := memlimit.Set(memlimit.WithRatio(goShare)) // with no cgroup to read, there is no limit
	return limit
}

// fitMemory shrinks what requests may hold to what Go's limit can bear.
func (p *planner) fitMemory(goLimit int64) {
	const budgetName, largestName = "queued.max.request.bytes", "socket.request.max.bytes"
	budget := goLimit / requestParts
	if budget <= 0 || budget >= usualRequestBudget || p.get(budgetName) != "" {
		return
	}
	if budget < usualLargestRequest {
		p.setDefault(largestName, strconv.FormatInt(budget, 10))
	}
	// The largest request must fit, and the user may have asked for a larger one.
	budget = max(budget, p.number(largestName, usualLargestRequest))
	p.setDefault(budgetName, strconv.FormatInt(budget, 10))
	p.note(events.Server.Info("memory-limited", "Go keeps within {limit} MiB, of which requests may hold {budget} MiB", "limit", goLimit>>20, "budget", budget>>20))
}
