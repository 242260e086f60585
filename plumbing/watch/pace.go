package watch

import (
	"slices"
	"syscall"
	"time"
)

// The pause after a look is a multiple of the processor time that a look takes.
const (
	idleFactor = 140 // 0.7% of a core
	busyFactor = 4
	// backOffShare of the time since the last change is the pause between those two.
	backOffShare = 3
	// costSamples looks are remembered, so that one dear look, as at a huge file, does not cause a long sleep.
	costSamples = 3
	// looksPerQuiet looks fit into the time for which a burst must be quiet, if they are cheap.
	looksPerQuiet = 4
)

// pacer spaces the looks at the tree by what they cost.
type pacer struct {
	quiet time.Duration
	costs []time.Duration
}

func (p *pacer) noteCost(cost time.Duration) {
	p.costs = append(p.costs[max(len(p.costs)-costSamples+1, 0):], cost)
}

// pause is the time until the next look, in a tree that has been calm for a while.
func (p *pacer) pause(calm time.Duration) time.Duration {
	costs := slices.Sorted(slices.Values(p.costs))
	cost := costs[(len(costs)-1)/2]
	shortest := max(p.quiet/looksPerQuiet, cost*busyFactor)
	if calm < p.quiet {
		return max(min(shortest, p.quiet-calm), cost*busyFactor)
	}
	return max(min(calm/backOffShare, cost*idleFactor), shortest)
}

// processorTime is what this process and its finished children have used.
func processorTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for a wrong argument
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
