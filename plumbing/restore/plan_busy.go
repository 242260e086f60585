package restore

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// A file that another program keeps writing is left alone. To replace it would
// cut off what that program writes next, and to refuse would last for ever.

// How long a file must go unchanged before we believe that no program is writing it.
// Waiting is the only way to notice a program that opens the file anew for each write.
const (
	briefQuiet = 300 * time.Millisecond
	longQuiet  = 1200 * time.Millisecond
)

const beingWritten = "kept, since another program is writing it"

// isLog knows a log by its name, also once it has been rotated, as app.log.1.
func isLog(name string) bool {
	endings := strings.Split(strings.ToLower(path.Base(name)), ".")[1:]
	endings = slices.DeleteFunc(endings, func(ending string) bool { return strings.Trim(ending, "0123456789-") == "" })
	logEndings := []string{"log", "out", "err", "pid", "trace"}
	return len(endings) > 0 && slices.Contains(logEndings, endings[len(endings)-1])
}

// looksLikeOutput reports whether a path may be a running program's output, by its name.
func looksLikeOutput(name string) bool {
	inLogFolder := strings.Contains("/"+name, "/log/") || strings.Contains("/"+name, "/logs/")
	hasRecords := slices.Contains([]string{".jsonl", ".ndjson"}, strings.ToLower(path.Ext(name)))
	return isLog(name) || inLogFolder || hasRecords
}

// spareBusy takes the busy files out of the edits, the conflicts and the blocked paths.
func (p *planner) spareBusy() error {
	atStake := tree{}
	for name, edit := range p.edits {
		if edit.From.Kind == snapshot.File && discards(*edit) {
			atStake[name] = edit.From
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(p.blocked), maps.Keys(p.conflicts)) {
		present, err := p.current.At(name)
		if err != nil {
			return err
		}
		if !isFolder(present.Node) {
			atStake[name] = present.Node
		}
	}
	open := p.disk.openForWriting(slices.Collect(maps.Keys(atStake)))
	quietTimes := map[string]time.Duration{}
	for name, node := range atStake {
		if open[name] || p.isLaterOutput(name, node) {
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

// isLaterOutput reports whether a conflict is only a log or other output that has grown since the session.
func (p *planner) isLaterOutput(name string, ours snapshot.Node) bool {
	history := p.histories[name]
	if !p.conflicts[name] || history == nil || isTrackedFile(history.start()) {
		return false
	}
	if isLog(name) {
		return true
	}
	return looksLikeOutput(name) && p.onlyGrew(history.start(), ours)
}

// onlyGrew reports whether one file begins with another. Of very large ones it assumes so.
func (p *planner) onlyGrew(before, now snapshot.Node) bool {
	if before.Kind != snapshot.File || now.Kind != snapshot.File {
		return false
	}
	if before.Chunked || now.Chunked {
		return now.Chunked
	}
	start, startErr := p.objects.ReadContent(before)
	whole, wholeErr := p.objects.ReadContent(now)
	if errors.Is(wholeErr, odb.ErrSourceChanged) {
		return true
	}
	// A damaged object is reported where it is needed.
	return startErr == nil && wholeErr == nil && bytes.HasPrefix(whole, start)
}

// quietTime is how long to watch a file for writes. It is zero for an ordinary edit, so most rollbacks never wait.
func (p *planner) quietTime(name string, node snapshot.Node) time.Duration {
	isUntracked := node.Class != snapshot.Tracked
	dropsLaterWork := p.conflicts[name] || p.plan.Overruled[name]
	switch {
	case looksLikeOutput(name):
		return longQuiet
	case isUntracked && dropsLaterWork:
		return longQuiet
	case isUntracked && p.hasJustGrown(name):
		return longQuiet
	case isUntracked && p.Force:
		return briefQuiet
	case dropsLaterWork:
		return briefQuiet
	}
	return 0
}

// hasJustGrown reports whether an edit would only cut off the end of a file that was written a moment ago.
func (p *planner) hasJustGrown(name string) bool {
	edit := p.edits[name]
	if edit == nil || !edit.To.HasContent() || p.replay {
		return false
	}
	file, _ := p.disk.stat(name)
	return file.Written.After(p.startedAt.Add(-longQuiet)) && p.onlyGrew(edit.To, edit.From)
}

// isWorthRetrying reports whether the user may want a busy file back once its program has stopped.
func isWorthRetrying(name string, goal snapshot.Node) bool {
	return goal.HasContent() && !isLog(name)
}

func (p *planner) leaveBusy(name string) {
	reason := beingWritten
	history := p.histories[name]
	if history != nil && !p.replay && isWorthRetrying(name, history.goal()) {
		reason += "; to restore it, stop that and roll back again"
		p.plan.postponed = true
	}
	delete(p.edits, name)
	delete(p.conflicts, name)
	p.blocked = slices.DeleteFunc(p.blocked, func(other string) bool { return other == name })
	p.leave(name, reason)
}
