package profile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"glassbroker/broker/threads"
)

var (
	// A thread's name is its kind, then numbers, then perhaps a listener's name in capitals.
	afterKind = regexp.MustCompile(`(-[0-9]+)*(-[A-Z].*)?$`)
	// These may nest, and have slashes of their own.
	typeArguments = regexp.MustCompile(`\[[^][]*\]`)
)

// kindOf is the name of the sample's thread, without what tells it from its siblings.
func kindOf(sample *profile.Sample) string {
	names := sample.Label[threads.Label]
	if len(names) == 0 {
		return "Go runtime and libraries"
	}
	return afterKind.ReplaceAllString(names[0], "")
}

// functionOf is the innermost function that a reader can find in broker/.
// The very innermost is nearly always the same system call stub.
func functionOf(sample *profile.Sample) string {
	outermost := "unknown"
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if outermost = line.Function.Name; strings.HasPrefix(outermost, "glassbroker/") {
				return shortName(outermost)
			}
		}
	}
	return outermost
}

func shortName(function string) string {
	for typeArguments.MatchString(function) {
		function = typeArguments.ReplaceAllString(function, "")
	}
	return path.Base(function)
}

type tally map[string]time.Duration

func (t tally) largestFirst() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
}

func printSummary(out io.Writer, samples *profile.Profile, top int) {
	var total time.Duration
	kinds, functions := tally{}, map[string]tally{}
	for _, sample := range samples.Sample {
		kind, cpu := kindOf(sample), time.Duration(sample.Value[1]) // a count, then nanoseconds
		if functions[kind] == nil {
			functions[kind] = tally{}
		}
		total += cpu
		kinds[kind] += cpu
		functions[kind][functionOf(sample)] += cpu
	}
	fmt.Fprintf(out, "%d ms of CPU in %.1f s\n", total.Milliseconds(), time.Duration(samples.DurationNanos).Seconds())
	if total == 0 {
		fmt.Fprintln(out, "The broker was idle. Take the profile while clients produce or consume.")
	}
	for _, kind := range kinds.largestFirst() {
		fmt.Fprintf(out, "\n%s: %d ms (%d%%)\n", kind, kinds[kind].Milliseconds(), 100*kinds[kind]/total)
		names := functions[kind].largestFirst()
		for _, name := range names[:min(top, len(names))] {
			fmt.Fprintf(out, "%7d ms  %s\n", functions[kind][name].Milliseconds(), name)
		}
	}
}
