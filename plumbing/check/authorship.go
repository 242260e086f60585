package check

import (
	"bytes"
	"cmp"
	"fmt"
	"sync"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// authorship tells the lines that people wrote from those that appeared during
// a session which is open, or which ended with HEAD where it is now. It reads
// nothing until it is asked, which only an added allow comment makes happen.
type authorship struct {
	workspace *workspace.Workspace

	mutex    sync.Mutex
	loaded   bool
	readings []*target.Inspector
	work     []stretch
	err      error
}

// stretch is a span of a session, with its two ends in the working tree and in the index.
type stretch struct {
	changed       map[string]bool
	before, after *stateText
}

func (a *authorship) close() {
	for _, reading := range a.readings {
		reading.Close()
	}
}

// byPerson is safe for concurrent use. After a failure, which err keeps, it trusts nothing.
func (a *authorship) byPerson(path, line string) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !a.loaded {
		a.loaded = true
		a.fail(a.load())
	}
	for _, span := range a.work {
		if span.changed[path] && a.has(span.after, path, line) && !a.has(span.before, path, line) {
			return false
		}
	}
	return a.err == nil
}

func (a *authorship) fail(err error) {
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("cannot tell whether an agent added an allow comment: %w", err)
	}
}

func (a *authorship) load() error {
	sessions, err := recentSessions(a.workspace)
	if err != nil {
		return err
	}
	for _, s := range sessions {
		whole, err := target.OfSession(a.workspace, s)
		if err != nil {
			return err
		}
		reading := whole.Read(a.workspace)
		a.readings = append(a.readings, reading)
		spans, err := reading.JoinedSpans()
		if err != nil {
			return err
		}
		for _, span := range spans {
			changed := map[string]bool{}
			for _, change := range span.Files {
				changed[change.Path] = true
			}
			for _, change := range span.Index {
				changed[change.Path] = true
			}
			a.work = append(a.work, stretch{
				changed, newStateText(reading.Objects(), span.From), newStateText(reading.Objects(), span.To),
			})
		}
	}
	return nil
}

// recentSessions lists the open sessions, and those that ended since HEAD last moved.
func recentSessions(w *workspace.Workspace) ([]*session.Session, error) {
	recent, openErr := session.ListOpen(w)
	ids, idsErr := session.IDs(w)
	atHead, headErr := headBase(w)
	if err := cmp.Or(openErr, idsErr, headErr); err != nil {
		return nil, err
	}
	for _, id := range ids {
		s, err := session.Read(w, id)
		if err != nil || !s.Ended() || s.Tree() != w.Name() {
			continue // a damaged one must not block every commit; `sessions` reports it
		}
		end, err := lastState(w, s)
		if err != nil || end.Head.Commit != atHead.commit {
			return recent, nil
		}
		recent = append(recent, s)
	}
	return recent, nil
}

// stateText reads the files of a state, and keeps the last one read.
type stateText struct {
	objects snapshot.Objects
	views   [2]*snapshot.View
	path    string
	text    []byte // both versions
}

func newStateText(objects snapshot.Objects, state snapshot.State) *stateText {
	return &stateText{
		objects: objects,
		views:   [2]*snapshot.View{objects.View(state.Files), objects.View(snapshot.Layers{Work: state.Index.Tree})},
	}
}

// has reports whether a state's file holds the line, on disk or in the index.
func (a *authorship) has(state *stateText, path, line string) bool {
	if state.path != path {
		state.path, state.text = path, nil
		for _, view := range state.views {
			entry, err := view.At(path)
			var data []byte
			if err == nil && entry.HasContent() && !entry.Chunked {
				data, err = state.objects.ReadContent(entry.Node)
			}
			state.text = append(state.text, data...)
			a.fail(err)
		}
	}
	return bytes.Contains(state.text, []byte(line))
}
