package workspace

import (
	"errors"
	"os"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/scan"
)

// The times of these files, in a working tree's own folder, say when we started git's file monitor
// there or tried to, and when we last stopped it in order to start it anew.
const (
	monitorFile        = "started-monitor"
	retiredMonitorFile = ".retired-monitor"
)

const (
	// longestMonitorStart is how long a monitor that we did not start may have run before it made its socket.
	longestMonitorStart = time.Minute
	// shortestMonitorLife keeps a tree that never rests from restarting the monitor at each step.
	shortestMonitorLife = time.Minute
)

// monitor is git's file monitor as a scan sees it.
type monitor struct {
	workspace *Workspace
	readsOnly bool // the caller does not hold the lock
	mayStart  bool
}

// ChangedSince starts the monitor if need be. After a start that has failed,
// as with a git that has no monitor, it tries no more until StopMonitor.
func (m monitor) ChangedSince(token string) (git.MonitorReport, error) {
	w := m.workspace
	report, err := w.Repo.ChangedSince(token)
	if m.readsOnly || !errors.Is(err, git.ErrNoMonitor) {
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

// StartedAfter implements scan.Monitor, with the best evidence that there is.
func (m monitor) StartedAfter(report git.MonitorReport) int64 {
	if startedAt, isOurs := m.workspace.monitorStartedAt(); isOurs {
		return startedAt
	}
	if startedAt, isKnown := report.MonitorStart(); isKnown {
		return startedAt.UnixNano()
	}
	socket, _ := disk.Lstat(m.workspace.Repo.MonitorSocket()) // without it, no folder counts as monitored
	return socket.Modified - int64(longestMonitorStart)
}

func (w *Workspace) monitorStartedAt() (clock int64, isOurs bool) {
	stat, err := disk.Lstat(w.OwnPath(monitorFile))
	return stat.Modified, err == nil
}

// retireMonitor stops our monitor once it may miss changes in much of the tree. The next step starts another.
func (w *Workspace) retireMonitor(unmonitoredNames int64) {
	if _, isOurs := w.monitorStartedAt(); !isOurs || unmonitoredNames < scan.MinMonitoredNames {
		return
	}
	retired, _ := disk.Lstat(w.OwnPath(retiredMonitorFile)) // zero if it never was
	if time.Since(time.Unix(0, retired.Modified)) > shortestMonitorLife {
		_ = WriteUnsynced(w.OwnPath(retiredMonitorFile), []byte("\n")) // without it, the next one is retired sooner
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
