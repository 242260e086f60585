package session

import (
	"path"
	"slices"
	"time"

	"viberevert/git/disk"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// hookDelay allows for the time between the end of a tool and the start of its hook.
const hookDelay = 300 * time.Millisecond

// maxEarlier bounds the paths that a mark lists as changed before its tool ran. Nobody types that many.
const maxEarlier = 1000

// examineCall notes in the mark of a call's end what the checkpoints alone will not tell later. That
// only makes later verdicts more exact or quicker, so a failure is ignored.
func (s *Session) examineCall(capture *workspace.Capture, recent []Mark, mark *Mark, ranSince time.Time) {
	waited := mark.Asked && !ranSince.IsZero()
	last := recent[len(recent)-1]
	if capture.Partial && capture.Last.Commit == last.Commit {
		changes, err := capture.Objects.Diff(capture.Last.Files, capture.State.Files)
		named := claim{paths: mark.Paths}
		isUnnamed := func(change snapshot.Change) bool { return !named.names(change.Path) }
		mark.OnlyNamed = err == nil && !slices.ContainsFunc(changes, isUnnamed)
	}
	i := slices.IndexFunc(recent, func(m Mark) bool { return m.Kind == StepMark && m.Step == mark.Of })
	beganHere := i >= 0 && s.TreeOf(recent[i]) == s.workspace.Name()
	if !waited || !beganHere {
		return
	}
	if before, err := capture.Objects.ReadCheckpoint(recent[i].Commit); err == nil {
		mark.Earlier = s.changedBefore(capture, before.State, ranSince.Add(-hookDelay))
	}
}

// changedBefore lists what differs from a state, and was last changed before a moment.
// It is how the user's typing is found while a question of the agent's was on the screen.
func (s *Session) changedBefore(capture *workspace.Capture, before snapshot.State, moment time.Time) (names []string) {
	repo := s.workspace.Repo
	changes, _ := capture.Objects.Diff(before.Files, capture.State.Files)
	for _, change := range changes {
		// For a file that is gone, go by the time of the nearest folder that still exists.
		for name := change.Path; len(names) < maxEarlier; name = path.Dir(name) {
			changed, err := changeTime(repo.Root + "/" + name)
			if err == nil && changed.Before(moment) {
				names = append(names, change.Path)
			}
			if err == nil || name == "." {
				break
			}
		}
	}
	isOlder := func(file string) bool {
		changed, err := changeTime(file)
		return err == nil && changed.Before(moment)
	}
	if before.Index != capture.State.Index && isOlder(repo.IndexFile()) {
		names = append(names, earlierIndex)
	}
	if before.Head != capture.State.Head && isOlder(repo.GitDir+"/logs/HEAD") {
		names = append(names, earlierHead)
	}
	return names
}

func changeTime(file string) (time.Time, error) {
	stat, err := disk.Lstat(file)
	return time.Unix(0, stat.Changed), err
}
