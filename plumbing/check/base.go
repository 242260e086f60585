package check

import (
	"cmp"
	"errors"
	"fmt"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
	"viberevert/rules/secrets"
)

const head = "HEAD"

// ErrBase reports a value of Options.Since that cannot be used.
var ErrBase = errors.New("cannot check since")

// base is what a check compares with.
type base struct {
	target.Target // zero for a git revision
	kind          report.SinceKind
	name          string
	commit        git.ID // zero before the first commit
	until         git.ID // the other end, if that is a commit
}

func findBase(w *workspace.Workspace, options Options) (base, error) {
	if options.Whole != nil {
		return base{kind: report.SinceGitRef, name: "the empty tree"}, nil
	}
	if !options.Until.IsZero() {
		from, err := revisionBase(w, options.Since, "git knows no revision of that name")
		from.until = options.Until
		return from, err
	}
	if options.Staged {
		return revisionBase(w, cmp.Or(options.Since, head),
			"the staged changes can be compared only with a git revision, and git knows none of that name")
	}
	if options.Since == "" {
		return defaultBase(w)
	}
	found, err := target.Resolve(w, options.Since)
	if errors.Is(err, target.ErrUnknown) {
		return revisionBase(w, options.Since,
			"no session, checkpoint or git revision has that name; "+target.ErrUnknown.Error())
	}
	from := targetBase(found)
	if found.ByName {
		from.kind, from.name = report.SinceCheckpointName, options.Since
	}
	return from, err
}

func revisionBase(w *workspace.Workspace, revision, ifUnknown string) (base, error) {
	if revision == head {
		return headBase(w)
	}
	commit, found, err := w.Repo.ResolveCommit(revision)
	if err == nil && !found {
		err = fmt.Errorf("%w %q: %s", ErrBase, secrets.Mask(revision), ifUnknown)
	}
	return base{kind: report.SinceGitRef, name: revision, commit: commit}, err
}

// headBase goes by the list of branches, which needs no git process while they stay as they are.
func headBase(w *workspace.Workspace) (base, error) {
	_, at, err := w.Repo.Branches()
	return base{kind: report.SinceGitRef, name: head, commit: at.Commit}, err
}

func targetBase(t target.Target) base {
	from := base{Target: t, kind: report.SinceCheckpointID, name: t.String(), commit: t.Checkpoint.Head.Commit}
	if t.IsWholeSession() {
		from.kind = report.SinceSessionID
	}
	return from
}

// defaultBase is the current session, or else HEAD.
func defaultBase(w *workspace.Workspace) (base, error) {
	atHead, err := headBase(w)
	if err != nil {
		return base{}, err
	}
	s, err := currentSession(w, atHead.commit)
	if s == nil || err != nil {
		return atHead, err
	}
	found, err := target.OfSession(w, s)
	from := targetBase(found)
	if !s.Ended() {
		from.kind = report.SinceActiveSession
	}
	return from, err
}

// currentSession is the session of `start`, `run` or `shell`. Failing that it is the latest one,
// unless that has ended and HEAD has moved since. It is nil if there is none.
func currentSession(w *workspace.Workspace, headCommit git.ID) (*session.Session, error) {
	if active, err := session.Active(w); active != nil || err != nil {
		return active, err
	}
	latest, err := session.Latest(w)
	if errors.Is(err, session.ErrNone) {
		return nil, nil
	}
	if err != nil || !latest.Ended() {
		return latest, err
	}
	end, err := lastState(w, latest)
	if err != nil || end.Head.Commit != headCommit {
		return nil, err
	}
	return latest, nil
}

// lastState is the state at a session's latest checkpoint.
func lastState(w *workspace.Workspace, s *session.Session) (snapshot.State, error) {
	last, err := s.LastMarkInTree()
	if err != nil {
		return snapshot.State{}, err
	}
	checkpoint, err := w.Reader().ReadCheckpoint(last.Commit)
	return checkpoint.State, err
}
