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

// authorship tells the lines that people wrote from those that appeared during a recent session.
// It reads nothing until it is asked, and it is asked only about an added allow comment.
type authorship struct {
	workspace *workspace.Workspace

	mutex      sync.Mutex
	loaded     bool
	inspectors []*target.Inspector
	work       []sessionSpan
	err        error
}

// sessionSpan is the paths that a span changed, with the states before and after it.
type sessionSpan struct {
	changed       map[string]bool
	before, after *stateText
}

func (a *authorship) close() {
	for _, inspector := range a.inspectors {
		inspector.Close()
	}
}

// byPerson reports whether no recent session has added a line to a file. It is safe for concurrent use.
// After a failure it reports false, and err says why.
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
		inspector := whole.Inspect(a.workspace)
		a.inspectors = append(a.inspectors, inspector)
		spans, err := inspector.JoinedSpans()
		if err != nil {
			return err
		}
		for _, span := range spans {
			a.work = append(a.work, newSessionSpan(inspector.Objects(), span))
		}
	}
	return nil
}

func newSessionSpan(objects snapshot.Objects, span session.Span) sessionSpan {
	changed := map[string]bool{}
	for _, change := range span.Files {
		changed[change.Path] = true
	}
	for _, change := range span.Index {
		changed[change.Path] = true
	}
	before, after := newStateText(objects, span.From), newStateText(objects, span.To)
	return sessionSpan{changed: changed, before: before, after: after}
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
	text    []byte // as on disk, and then as in the index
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
