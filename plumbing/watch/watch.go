// Package watch records editors and agents that have no hooks. It looks at the working
// tree again and again, and makes each burst of changes a step.
//
// Start at Run. settle.go decides when a step is due, and pace.go how long to wait between two looks.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// DefaultQuiet, with the time that it takes to notice a change, gives a step about two seconds after the last one.
const DefaultQuiet = 1500 * time.Millisecond

const (
	// heartbeat is how often a long pause is broken to see what other commands have done to the session.
	heartbeat = 2 * time.Second
	// retryPause is the least time between two tries to record, while that fails.
	retryPause = 3 * time.Second
)

// ErrGone reports that there is nothing left to watch, or nowhere to record it.
var ErrGone = errors.New("the working tree, or its record in the git directory, has been removed")

// Listener is told what a watch does.
type Listener interface {
	// Stepped says that the session has this many steps now.
	Stepped(steps int)
	// Stalled is called when recording begins to fail, and Recovered when it works again.
	Stalled(err error)
	Recovered()
}

type recording struct {
	workspace *workspace.Workspace
	session   *session.Session
	listener  Listener
	settler   *settler
	pacer     pacer

	last session.Mark // the session's latest mark
	// state and burst are those of the latest look. The state is zero if the burst has to be worked out again.
	state   snapshot.State
	burst   session.Burst
	stalled bool
}

// Run records into an open session of the kind Watch, until the context is done or another command ends
// the session. The caller then ends the session, unless the error is ErrGone.
func Run(ctx context.Context, w *workspace.Workspace, s *session.Session, quiet time.Duration, to Listener) error {
	r := &recording{
		workspace: w, session: s, listener: to, settler: newSettler(quiet, time.Now()), pacer: pacer{quiet: quiet},
	}
	var nextLook time.Time
	for used := processorTime(); ; {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(nextLook), heartbeat)):
		}
		err := r.follow()
		switch {
		case r.isGone(err):
			return ErrGone
		case s.Ended() || ctx.Err() != nil:
			return nil
		case time.Now().Before(nextLook):
			continue
		case err == nil:
			err = r.look()
		}
		r.pacer.noteCost(processorTime() - used)
		if err == nil && r.isDue() {
			err = r.record()
		}
		used = processorTime()
		pause := r.pacer.pause(time.Since(r.settler.lastChange))
		if err != nil {
			pause = max(pause, retryPause)
		}
		// A Ctrl-C also ends the git processes of a look.
		if ctx.Err() == nil && !r.isGone(err) {
			r.report(err)
		}
		nextLook = time.Now().Add(pause)
	}
}

// follow takes in the marks that have been added to the session, also by `end` or a rollback.
func (r *recording) follow() error {
	if err := r.session.Reload(); err != nil {
		return err
	}
	last, err := r.session.LastMark()
	if err != nil || last.Order == r.last.Order {
		return err
	}
	if last.Kind != session.AfterMark {
		r.settler.forget()
	}
	hasStepped := last.Step > r.last.Step
	r.last = last
	r.state = snapshot.State{}
	if hasStepped {
		r.reopenStores()
		r.listener.Stepped(last.Step)
	}
	return nil
}

// isGone reports whether the tree or its record has been removed. Ask before writing
// anything, since a write would make the git directory anew.
func (r *recording) isGone(failure error) bool {
	paths := []string{r.workspace.Repo.Root, r.workspace.Repo.GitDir}
	if failure != nil {
		paths = append(paths, r.session.Path())
	}
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}

// reopenStores shows what other commands, and git, have stored or packed since.
func (r *recording) reopenStores() {
	r.workspace.Public.Reopen()
	r.workspace.Private.Reopen()
}

// look reads the tree. It takes no lock and writes nothing.
func (r *recording) look() error {
	r.reopenStores()
	now, err := r.session.Peek(r.last)
	if err != nil {
		return err
	}
	defer now.Close()
	if now.State != r.state {
		if r.burst, err = r.session.BurstUpTo(now, r.last); err != nil {
			return err
		}
		r.state = now.State
	}
	r.settler.see(versionsOf(r.burst), time.Now())
	return nil
}

func (r *recording) isDue() bool {
	// A rollback that was killed needs a mark to end it. If it is still at work, recording waits for its lock.
	inRollback := r.last.Kind == session.RollbackMark
	return inRollback || r.burst.NeedsMark() || r.settler.isDue(time.Now())
}

func (r *recording) record() error {
	if err := r.session.Reload(); err != nil {
		return err
	}
	if err := r.session.RecordBurst(); err != nil {
		return err
	}
	r.settler.recorded()
	return r.follow()
}

// report tells the listener of the first failure, and then only of the recovery. A look that
// succeeds is no recovery while changes still wait to be recorded.
func (r *recording) report(err error) {
	switch {
	case err != nil && !r.stalled:
		r.stalled = true
		r.listener.Stalled(err)
	case err == nil && r.stalled && len(r.settler.waiting) == 0:
		r.stalled = false
		r.listener.Recovered()
	}
}
