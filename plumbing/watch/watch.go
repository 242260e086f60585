// Package watch records editors and agents that have no hooks. It looks at the
// working tree again and again, and makes each burst of changes a step.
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

type watcher struct {
	workspace *workspace.Workspace
	session   *session.Session
	listener  Listener
	settler   *settler
	pacer     pacer

	last session.Mark // of the session
	// state and burst are those of the latest look. The state is zero if the burst has to be worked out again.
	state   snapshot.State
	burst   session.Burst
	stalled bool
}

// Run records in an open session of the kind Watch, until the context is done or another command ends the session.
// The caller ends it, unless the error is ErrGone.
func Run(ctx context.Context, w *workspace.Workspace, s *session.Session, quiet time.Duration, to Listener) error {
	v := &watcher{
		workspace: w, session: s, listener: to, settler: newSettler(quiet, time.Now()), pacer: pacer{quiet: quiet},
	}
	var nextLook time.Time
	for used := processorTime(); ; {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(nextLook), heartbeat)):
		}
		err := v.follow()
		switch {
		case v.isGone(err):
			return ErrGone
		case s.Ended() || ctx.Err() != nil:
			return nil
		case time.Now().Before(nextLook):
			continue
		case err == nil:
			err = v.look()
		}
		v.pacer.noteCost(processorTime() - used)
		if err == nil && v.isDue() {
			err = v.record()
		}
		used = processorTime()
		pause := v.pacer.pause(time.Since(v.settler.stirred))
		if err != nil {
			pause = max(pause, retryPause)
		}
		// A Ctrl-C also ends the git processes of a look.
		if ctx.Err() == nil && !v.isGone(err) {
			v.report(err)
		}
		nextLook = time.Now().Add(pause)
	}
}

// follow takes in the marks that have been added to the session, also by `end` or a rollback.
func (v *watcher) follow() error {
	if err := v.session.Reload(); err != nil {
		return err
	}
	last, err := v.session.LastMark()
	if err != nil || last.Order == v.last.Order {
		return err
	}
	if last.Kind != session.AfterMark {
		v.settler.forget()
	}
	hasStepped := last.Step > v.last.Step
	if v.last, v.state = last, (snapshot.State{}); hasStepped {
		v.reopenStores()
		v.listener.Stepped(last.Step)
	}
	return nil
}

// isGone is asked before anything is written, which would make the git directory anew.
func (v *watcher) isGone(failure error) bool {
	paths := []string{v.workspace.Repo.Root, v.workspace.Repo.GitDir}
	if failure != nil {
		paths = append(paths, v.session.Path())
	}
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}

// reopenStores shows what other commands, and git, have stored or packed since.
func (v *watcher) reopenStores() {
	v.workspace.Public.Reopen()
	v.workspace.Private.Reopen()
}

// look reads the tree. It takes no lock and writes nothing.
func (v *watcher) look() error {
	v.reopenStores()
	now, err := v.session.Peek(v.last)
	if err != nil {
		return err
	}
	defer now.Close()
	if now.State != v.state {
		if v.burst, err = v.session.BurstUpTo(now, v.last); err != nil {
			return err
		}
		v.state = now.State
	}
	v.settler.see(versionsOf(v.burst), time.Now())
	return nil
}

func (v *watcher) isDue() bool {
	// The lock makes the mark wait for a rollback that is still at work. One that was killed needs it.
	inRollback := v.last.Kind == session.RollbackMark
	return inRollback || v.burst.NeedsMark() || v.settler.isDue(time.Now())
}

func (v *watcher) record() error {
	if err := v.session.Reload(); err != nil {
		return err
	}
	if err := v.session.RecordBurst(); err != nil {
		return err
	}
	v.settler.recorded()
	return v.follow()
}

// report tells of the first failure, and then only that all is recorded again. A look that works proves nothing.
func (v *watcher) report(err error) {
	switch {
	case err != nil && !v.stalled:
		v.stalled = true
		v.listener.Stalled(err)
	case err == nil && v.stalled && len(v.settler.waiting) == 0:
		v.stalled = false
		v.listener.Recovered()
	}
}
