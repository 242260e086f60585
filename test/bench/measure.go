package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// sample is one timed run, or the median of many with the peak memory of all.
type sample struct {
	took   time.Duration
	memory int64 // bytes
}

func (s sample) String() string {
	if s.took >= 10*time.Millisecond {
		return fmt.Sprintf("%d ms", s.took.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", float64(s.took)/float64(time.Millisecond))
}

func (s sample) megabytes() string { return fmt.Sprintf("%d MB", s.memory>>20) }

func peakMemory(usage any) int64 {
	if runtime.GOOS == "darwin" {
		return usage.(*syscall.Rusage).Maxrss
	}
	return usage.(*syscall.Rusage).Maxrss << 10
}

// forgetOwnPeak lowers the floor under peakMemory: Linux counts our own peak for each process that we start.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	}
}

// ratio is how many times a takes as long as b.
func ratio(a, b sample) string { return fmt.Sprintf("%.1fx", float64(a.took)/float64(b.took)) }

// inTurn runs the contenders one after the other, again and again, so that all
// meet the same noise. A first round warms the caches, and does not count.
func inTurn(runs int, contenders ...func() sample) []sample {
	forgetOwnPeak()
	samples := make([][]sample, len(contenders))
	for round := range runs + 1 {
		for i, contender := range contenders {
			if result := contender(); round > 0 {
				samples[i] = append(samples[i], result)
			}
		}
	}
	medians := make([]sample, len(contenders))
	for i, all := range samples {
		slices.SortFunc(all, func(a, b sample) int { return int(a.took - b.took) })
		medians[i] = all[len(all)/2]
		for _, one := range all {
			medians[i].memory = max(medians[i].memory, one.memory)
		}
	}
	return medians
}

func timed(work func()) sample {
	start := time.Now()
	work()
	return sample{took: time.Since(start)}
}

func table(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(cells ...any) {
	for _, cell := range cells {
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}

// columnTable is filled column by column. Its rows stand in the order in which they were first set.
type columnTable struct {
	titles, rows []string
	cells        map[string]map[int]any
}

func (t *columnTable) start(title string) { t.titles = append(t.titles, title) }

func (t *columnTable) set(row string, cell any) {
	if t.cells == nil {
		t.cells = map[string]map[int]any{}
	}
	if t.cells[row] == nil {
		t.rows, t.cells[row] = append(t.rows, row), map[int]any{}
	}
	t.cells[row][len(t.titles)-1] = cell
}

func (t *columnTable) print(title string) {
	table(title, append([]string{""}, t.titles...)...)
	for _, name := range t.rows {
		cells := []any{strings.TrimSpace(name)}
		for column := range t.titles {
			cells = append(cells, cmp.Or(t.cells[name][column], ""))
		}
		row(cells...)
	}
}
