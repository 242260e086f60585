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
	// Between those two, the pause is the time since the last change, divided by backOffShare.
	backOffShare = 3
	// The median of costSamples looks counts, so that one costly look, as at a huge file, causes no long sleep.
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

// pause is the time until the next look, given how long the tree has gone without a change.
func (p *pacer) pause(unchangedFor time.Duration) time.Duration {
	costs := slices.Sorted(slices.Values(p.costs))
	cost := costs[(len(costs)-1)/2]
	shortest := max(p.quiet/looksPerQuiet, cost*busyFactor)
	if unchangedFor < p.quiet {
		return max(min(shortest, p.quiet-unchangedFor), cost*busyFactor)
	}
	return max(min(unchangedFor/backOffShare, cost*idleFactor), shortest)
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
