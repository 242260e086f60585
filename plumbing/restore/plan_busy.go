package restore

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/snapshot"
)

// A file that another program keeps writing is left alone. To replace it would
// cut off what that program writes next, and to refuse would last for ever.

// How long a file must have been quiet before it passes as nobody's output. A
// program that opens the file anew for each write shows in no other way.
const (
	briefQuiet = 300 * time.Millisecond
	longQuiet  = 1200 * time.Millisecond
)

const beingWritten = "kept, since another program is writing it"

// looksLikeOutput reports whether a path is named like the output of a running program.
func looksLikeOutput(name string) bool {
	inLogFolder := strings.Contains("/"+name, "/log/") || strings.Contains("/"+name, "/logs/")
	endings := []string{".log", ".out", ".err", ".pid", ".trace", ".jsonl", ".ndjson"}
	return inLogFolder || slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// spareBusy takes the busy files out of the edits and the conflicts.
func (p *planner) spareBusy() error {
	atStake := tree{}
	for name, edit := range p.edits {
		if edit.From.Kind == snapshot.File && discards(*edit) {
			atStake[name] = edit.From
		}
	}
	for name := range p.conflicts {
		present, err := p.current.At(name)
		if err != nil {
			return err
		}
		if present.Kind == snapshot.File {
			atStake[name] = present.Node
		}
	}
	open := p.disk.openForWriting(slices.Collect(maps.Keys(atStake)))
	quietTimes := map[string]time.Duration{}
	for name, node := range atStake {
		// A log that has changed since the session is being written, however slowly.
		isLaterOutput := p.conflicts[name] && looksLikeOutput(name) && node.Class != snapshot.Tracked
		if open[name] || isLaterOutput {
			p.leaveBusy(name)
		} else if quiet := p.quietTime(name, node); quiet > 0 {
			quietTimes[name] = quiet
		}
	}
	for name, isChanging := range p.disk.stillChanging(quietTimes) {
		if isChanging {
			p.leaveBusy(name)
		}
	}
	return nil
}

// quietTime is zero for the ordinary case, so that it never waits.
func (p *planner) quietTime(name string, node snapshot.Node) time.Duration {
	isUntracked := node.Class != snapshot.Tracked
	dropsLaterWork := p.conflicts[name] || p.plan.Overruled[name]
	switch {
	case looksLikeOutput(name), dropsLaterWork && isUntracked, isUntracked && p.hasJustGrown(name):
		return longQuiet
	case dropsLaterWork, p.Force && isUntracked:
		return briefQuiet
	}
	return 0
}

// hasJustGrown reports whether an edit would only cut off the end of a file that was written a moment ago.
func (p *planner) hasJustGrown(name string) bool {
	edit := p.edits[name]
	if edit == nil || edit.To.Kind != snapshot.File || edit.To.Chunked || p.replay {
		return false
	}
	if file, _ := p.disk.stat(name); file.Written.Before(p.startedAt.Add(-longQuiet)) {
		return false
	}
	if edit.From.Chunked {
		return true
	}
	// What cannot be read fails later, or is being written.
	before, beforeErr := p.objects.ReadContent(edit.To)
	now, nowErr := p.objects.ReadContent(edit.From)
	return beforeErr != nil || nowErr != nil || bytes.HasPrefix(now, before)
}

// isWorthRetrying reports whether the user may want a busy file back once its program has stopped.
func isWorthRetrying(name string, goal snapshot.Node) bool {
	return goal.HasContent() && !looksLikeOutput(name)
}

func (p *planner) leaveBusy(name string) {
	reason := beingWritten
	if history := p.histories[name]; history != nil && isWorthRetrying(name, history.goal()) && !p.replay {
		reason += "; to restore it, stop that and roll back again"
		p.plan.postponed = true
	}
	delete(p.edits, name)
	delete(p.conflicts, name)
	p.leave(name, reason)
}
