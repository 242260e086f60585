package watch

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"viberevert/plumbing/snapshot"
)

const lookEvery = 500 * time.Millisecond

// simulate looks at a tree in which write changes paths. It returns when the steps came, and each path's longest wait.
func simulate(length time.Duration, write func(at time.Duration) []string) ([]time.Duration, map[string]time.Duration) {
	var steps []time.Duration
	start := time.Unix(0, 0)
	s := newSettler(DefaultQuiet, start)
	written, unrecorded, waits := map[string]int64{}, map[string]time.Duration{}, map[string]time.Duration{}
	for at := lookEvery; at <= length; at += lookEvery {
		for _, path := range write(at) {
			if written[path]++; unrecorded[path] == 0 {
				unrecorded[path] = at
			}
		}
		versions := map[string]version{}
		for path, since := range unrecorded {
			versions[path] = version{
				file: snapshot.Change{To: snapshot.Node{Trace: snapshot.Trace{Bytes: written[path]}}},
			}
			waits[path] = max(waits[path], at-since)
		}
		if s.see(versions, start.Add(at)); s.isDue(start.Add(at)) {
			s.recorded()
			clear(unrecorded)
			steps = append(steps, at)
		}
	}
	return steps, waits
}

func TestBurstIsOneStep(t *testing.T) {
	steps, _ := simulate(time.Minute, func(at time.Duration) []string {
		if at > 3*time.Second {
			return nil
		}
		return []string{fmt.Sprint(at)}
	})
	if want := 3*time.Second + DefaultQuiet; len(steps) != 1 || steps[0] != want {
		t.Errorf("steps at %v, want one at %v", steps, want)
	}
}

func TestEndlessBuildDelaysAnEditOnlySoLong(t *testing.T) {
	_, waits := simulate(10*time.Minute, func(at time.Duration) []string {
		if at == 7*time.Minute {
			return []string{"edit"}
		}
		return []string{fmt.Sprint(at)}
	})
	if waits["edit"] > longestBurst {
		t.Errorf("the edit waited for %v", waits["edit"])
	}
}

func TestLogNeitherStarvesNorFloods(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		logEvery := lookEvery * time.Duration(1+random.IntN(12))
		editEvery := lookEvery * time.Duration(200+random.IntN(1000))
		steps, waits := simulate(time.Hour, func(at time.Duration) (paths []string) {
			if at%logEvery == 0 {
				paths = append(paths, "log")
			}
			if at%editEvery == 0 {
				paths = append(paths, "edit")
			}
			return paths
		})
		if edits := int(time.Hour / editEvery); len(steps) > edits+60 {
			t.Errorf("seed %d: %d steps for %d edits", seed, len(steps), edits)
		}
		if waits["edit"] > DefaultQuiet || waits["log"] > maxRestlessWait {
			t.Errorf("seed %d: the longest waits are %v", seed, waits)
		}
	}
}

func TestIdlePauseKeepsUnderOnePercent(t *testing.T) {
	for _, cost := range []time.Duration{time.Millisecond, 150 * time.Millisecond, 2 * time.Second} {
		p := pacer{quiet: DefaultQuiet}
		for _, sample := range []time.Duration{cost, cost, 100 * cost} {
			p.noteCost(sample)
		}
		if pause := p.pause(time.Hour); pause < 100*cost || pause > max(200*cost, DefaultQuiet) {
			t.Errorf("a look of %v is followed by a pause of %v", cost, pause)
		}
	}
}
