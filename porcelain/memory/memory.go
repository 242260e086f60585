// Package memory tunes the garbage collector, which would otherwise take a fifth of a short command's time. A program
// calls PostponeCollection at its start, and a server calls CollectWhileIdle between requests.
package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// firstCollection is the memory at which a postponed collection starts. Most commands end below it.
	firstCollection = 32 << 20
	// idleCollection is the size of the heap, with its garbage, from which CollectWhileIdle collects.
	idleCollection = 10 << 20
	// A heap grows by at most ampleRoom between two collections, or by slowestPace percent if that is more.
	ampleRoom   = 64 << 20
	slowestPace = 33
)

var (
	mutex sync.Mutex
	// round tells the latest postponement from earlier ones, whose cleanups may run late.
	round int
	// usualPace is GOGC. Reading it the first time also switches the collector off.
	usualPace = sync.OnceValue(func() int { return debug.SetGCPercent(-1) })
)

// PostponeCollection lets memory grow to firstCollection before the collector begins its usual pace.
func PostponeCollection() {
	mutex.Lock()
	defer mutex.Unlock()
	usualPace()
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	round++
	// The first collection finds this object unused.
	runtime.AddCleanup(new([64]byte), resume, round)
}

// resume runs after each collection. It ends the postponement, and sets the pace for the next collection.
func resume(ofRound int) {
	mutex.Lock()
	defer mutex.Unlock()
	if ofRound == round {
		debug.SetGCPercent(pace())
		debug.SetMemoryLimit(math.MaxInt64)
		runtime.AddCleanup(new([64]byte), resume, round)
	}
}

// pace is the usual one, but does not let a large heap double between two collections.
func pace() int {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	live := max(samples[0].Value.Uint64(), 1)
	return min(usualPace(), max(int(100*ampleRoom/live), slowestPace))
}

// CollectWhileIdle is for a server between two requests. It collects now, so that the next request need not.
func CollectWhileIdle() {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	used, free := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	switch {
	case used+free > firstCollection:
		debug.FreeOSMemory()
	case used > idleCollection:
		runtime.GC()
	default:
		return
	}
	PostponeCollection()
}
