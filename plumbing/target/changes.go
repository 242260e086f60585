package target

import (
	"viberevert/plumbing/scan"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Inspector looks at a target, and at the working tree only if that is needed. It ends with Close.
type Inspector struct {
	Target
	workspace *workspace.Workspace
	objects   snapshot.Objects
	now       *workspace.Capture
}

// Read starts an Inspector.
func (t Target) Read(w *workspace.Workspace) *Inspector {
	return &Inspector{Target: t, workspace: w, objects: w.Reader()}
}

// Close releases the reading of the working tree.
func (r *Inspector) Close() {
	if r.now != nil {
		r.now.Close()
	}
}

// Objects can read all that the reading has returned so far.
func (r *Inspector) Objects() snapshot.Objects { return r.objects }

// Now is the present state, read by the target's rules.
func (r *Inspector) Now() (snapshot.State, error) {
	if r.now == nil {
		rules, err := r.Rules(r.workspace)
		if err != nil {
			return snapshot.State{}, err
		}
		if r.now, err = r.workspace.Peek(workspace.CaptureOptions{Rules: rules, FollowUp: true}); err != nil {
			return snapshot.State{}, err
		}
		r.objects = r.now.Objects
	}
	return r.now.State, nil
}

// NotStored lists what the present state does not hold. Now has been called.
func (r *Inspector) NotStored() []scan.Skipped { return r.now.Skipped }

// Query reads the spans of the target's session, step or turn.
func (r *Inspector) Query() session.Query {
	now := func() (snapshot.State, snapshot.Objects, error) {
		state, err := r.Now()
		return state, r.objects, err
	}
	return session.Query{Objects: r.objects, Now: now, Wanted: r.Contains}
}

// Spans lists the own and the unsure changes of the target's session, step or turn, step by step.
func (r *Inspector) Spans() ([]session.Span, error) { return r.Session.Spans(r.Query()) }

// JoinedSpans is Spans for a caller that only sums them up.
func (r *Inspector) JoinedSpans() ([]session.Span, error) { return r.joined(r.Contains) }

func (r *Inspector) joined(wanted func(turn, step int) bool) ([]session.Span, error) {
	query := r.Query()
	query.Wanted, query.Joined = wanted, true
	return r.Session.Spans(query)
}

// Since lists all that has changed between the target's checkpoint and now.
func (r *Inspector) Since() ([]snapshot.Change, error) {
	now, err := r.Now()
	if err != nil {
		return nil, err
	}
	return r.objects.Diff(r.Checkpoint.Files, now.Files)
}

// ChangesIn lists what the wanted steps of a session changed, or may have. For a checkpoint it is Since.
func (r *Inspector) ChangesIn(wanted func(turn, step int) bool) ([]snapshot.Change, error) {
	if r.Session == nil {
		return r.Since()
	}
	spans, err := r.joined(wanted)
	return session.NetChanges(r.objects, spans), err
}
