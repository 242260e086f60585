package workspace

import (
	"errors"
	"os"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/scan"
)

// monitorFile, in a working tree's own folder, says when we started git's file monitor there, or tried to.
const monitorFile = "started-monitor"

const (
	// longestMonitorStart is how long we take another's monitor to have needed before it made its socket.
	longestMonitorStart = time.Minute
	// shortestMonitorLife keeps a tree that never rests from restarting the monitor at each step.
	shortestMonitorLife = time.Minute
)

// monitor is git's file monitor as a scan sees it. The caller holds the lock.
type monitor struct {
	workspace *Workspace
	mayStart  bool
}

// ChangedSince starts the monitor if need be. After a start that has failed,
// as with a git that has no monitor, it tries no more until StopMonitor.
func (m monitor) ChangedSince(token string) (git.MonitorReport, error) {
	w := m.workspace
	report, err := w.Repo.ChangedSince(token)
	if !errors.Is(err, git.ErrNoMonitor) {
		return report, err
	}
	if hasDied := token != ""; hasDied {
		_ = os.Remove(w.OwnPath(monitorFile)) // if it stays, the scans are full
	}
	if _, hasTried := w.monitorStartedAt(); hasTried || !m.mayStart {
		return report, err
	}
	if WriteUnsynced(w.OwnPath(monitorFile), nil) != nil || w.Repo.StartMonitor() != nil {
		return report, err
	}
	return w.Repo.ChangedSince("")
}

func (m monitor) StartedAfter() int64 {
	if startedAt, isOurs := m.workspace.monitorStartedAt(); isOurs {
		return startedAt
	}
	socket, _ := disk.Lstat(m.workspace.Repo.MonitorSocket()) // without it, no folder counts as watched
	return socket.Modified - int64(longestMonitorStart)
}

func (w *Workspace) monitorStartedAt() (clock int64, isOurs bool) {
	stat, err := disk.Lstat(w.OwnPath(monitorFile))
	return stat.Modified, err == nil
}

// retireMonitor stops our monitor once much of the tree is newer than it. The next step starts another.
func (w *Workspace) retireMonitor(unwatchedNames int64) {
	if unwatchedNames < scan.MinMonitoredNames {
		return
	}
	if startedAt, _ := w.monitorStartedAt(); time.Since(time.Unix(0, startedAt)) > shortestMonitorLife {
		w.StopMonitor()
	}
}

// StopMonitor ends the monitor if we have started it. The caller holds the lock.
func (w *Workspace) StopMonitor() {
	if _, isOurs := w.monitorStartedAt(); isOurs {
		_ = w.Repo.StopMonitor() // it may never have run
		_ = os.Remove(w.OwnPath(monitorFile))
	}
}
