package target

import (
	"viberevert/plumbing/scan"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Inspector answers what a target has changed. It scans the working tree at most once, when an answer
// first needs that. It ends with Close.
type Inspector struct {
	Target
	workspace *workspace.Workspace
	objects   snapshot.Objects
	now       *workspace.Capture
}

// Inspect starts an Inspector.
func (t Target) Inspect(w *workspace.Workspace) *Inspector {
	return &Inspector{Target: t, workspace: w, objects: w.Reader()}
}

// Close releases the scan.
func (in *Inspector) Close() {
	if in.now != nil {
		in.now.Close()
	}
}

// Objects can read all that the inspector has returned so far.
func (in *Inspector) Objects() snapshot.Objects { return in.objects }

// Now scans the working tree by the target's rules, unless it has done so.
func (in *Inspector) Now() (snapshot.State, error) {
	if in.now == nil {
		rules, err := in.Rules(in.workspace)
		if err != nil {
			return snapshot.State{}, err
		}
		if in.now, err = in.workspace.Peek(workspace.CaptureOptions{Rules: rules, FollowUp: true}); err != nil {
			return snapshot.State{}, err
		}
		in.objects = in.now.Objects
	}
	return in.now.State, nil
}

// NotStored lists what the present state leaves out. Call Now first.
func (in *Inspector) NotStored() []scan.Skipped { return in.now.Skipped }

// Query asks for the spans of the target's session, step or turn.
func (in *Inspector) Query() session.Query {
	now := func() (snapshot.State, snapshot.Objects, error) {
		state, err := in.Now()
		return state, in.objects, err
	}
	return session.Query{Objects: in.objects, Now: now, Wanted: in.Contains}
}

// Spans lists the own and the unsure changes of the target's session, step or turn, step by step.
func (in *Inspector) Spans() ([]session.Span, error) { return in.Session.Spans(in.Query()) }

// JoinedSpans is Spans for a caller that only sums them up.
func (in *Inspector) JoinedSpans() ([]session.Span, error) { return in.joined(in.Contains) }

func (in *Inspector) joined(wanted func(turn, step int) bool) ([]session.Span, error) {
	query := in.Query()
	query.Wanted, query.Joined = wanted, true
	return in.Session.Spans(query)
}

// Since lists all that has changed between the target's checkpoint and now.
func (in *Inspector) Since() ([]snapshot.Change, error) {
	now, err := in.Now()
	if err != nil {
		return nil, err
	}
	return in.objects.Diff(in.Checkpoint.Files, now.Files)
}

// ChangesIn lists what the wanted steps of a session changed, or may have. For a checkpoint it is Since.
func (in *Inspector) ChangesIn(wanted func(turn, step int) bool) ([]snapshot.Change, error) {
	if in.Session == nil {
		return in.Since()
	}
	spans, err := in.joined(wanted)
	return session.NetChanges(in.objects, spans), err
}
