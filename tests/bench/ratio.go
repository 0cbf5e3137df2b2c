package main

import (
	"math"
	"slices"
)

// ratio is one side's figure over the other's, taken within each pair of runs.
// The machine's speed drifts, and two runs that follow each other share most of it.
type ratio struct {
	median    float64
	low, high float64 // a 95% confidence interval for the median; NaN with under six pairs
}

func ratioOf(first, second []float64) ratio {
	pairs := make([]float64, len(first))
	for i := range pairs {
		pairs[i] = first[i] / second[i]
	}
	slices.Sort(pairs)
	r := ratio{median: median(pairs), low: math.NaN(), high: math.NaN()}
	if rank := intervalRank(len(pairs)); rank > 0 {
		r.low, r.high = pairs[rank-1], pairs[len(pairs)-rank]
	}
	return r
}

// intervalRank is the greatest k for which the k-th lowest and the k-th highest of so many
// samples enclose the true median 95 times in 100, or 0. Each sample falls below that
// median as a coin falls heads, whatever their distribution, so one stalled run does no harm.
func intervalRank(samples int) (k int) {
	exactly := math.Pow(0.5, float64(samples)) // the chance of exactly k heads
	for atMost := exactly; atMost <= 0.025; atMost += exactly {
		exactly *= float64(samples-k) / float64(k+1)
		k++
	}
	return k
}

// isLevel says that the runs do not tell the two sides apart.
func (r ratio) isLevel() bool { return r.low <= 1 && 1 <= r.high }

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
