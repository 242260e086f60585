package session

import (
	"cmp"
	"os"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// rollbackFile lies in the folder of an emergency checkpoint, and goes with it.
const rollbackFile = "rollback.json"

// Rollback is an apply that was finished, as history tells of it.
type Rollback struct {
	At     time.Time `json:"at"`
	Target string    `json:"target"`
	IsUndo bool      `json:"is_undo,omitempty"`
	// Operation is "restore" or "stage" if it was that command.
	Operation string `json:"operation,omitempty"`
	Worktree  string `json:"worktree,omitempty"`
	// CheckpointID and Checkpoint are the emergency checkpoint.
	CheckpointID string `json:"checkpoint_id"`
	Checkpoint   git.ID `json:"checkpoint"`
	// Steps are those of the session that went back whole, or came back with an undo.
	SessionID string `json:"session_id,omitempty"`
	Steps     []int  `json:"steps,omitempty"`
	// Files has the blob that each written path got. It is empty for a deletion, and for private content.
	Files map[string]string `json:"files"`
	Head  git.ID            `json:"head,omitzero"` // where it left HEAD
}

// Order places the rollback among the marks.
func (r *Rollback) Order() int64 { return r.At.UnixNano() }

// Save completes the note with the files that were written, and with the session's parts before and after.
func (r Rollback) Save(w *workspace.Workspace, written []snapshot.Change, before, after []Part) error {
	r.At = time.Now().UTC()
	r.Worktree = w.Name()
	r.Files = map[string]string{}
	for _, change := range written {
		if change.From.HasContent() || change.To.HasContent() {
			r.Files[change.Path] = encodeID(change.To.Blob)
		}
	}
	for _, part := range slices.Concat(before, after) {
		if part.Step != allSteps && slices.Contains(before, part) != slices.Contains(after, part) {
			r.Steps = append(r.Steps, part.Step)
		}
	}
	slices.Sort(r.Steps)
	r.Steps = slices.Compact(r.Steps)
	return workspace.WriteJSON(w.SharedPath("checkpoints", r.CheckpointID, rollbackFile), r)
}

// ReadRollbacks lists the rollbacks and undos of all working trees, oldest first.
// Of one without a readable note, only the emergency checkpoint tells.
func ReadRollbacks(w *workspace.Workspace) []*Rollback { return ReadRollbacksSince(w, time.Time{}) }

// ReadRollbacksSince is ReadRollbacks for those that finished at a time or later. It spares reading most others.
func ReadRollbacksSince(w *workspace.Workspace, since time.Time) (rollbacks []*Rollback) {
	for _, file := range notesSince(w, since) {
		var r Rollback
		if workspace.ReadJSON(file, &r) == nil && !r.At.Before(since) {
			rollbacks = append(rollbacks, &r)
		}
	}
	slices.SortFunc(rollbacks, func(a, b *Rollback) int { return cmp.Compare(a.Order(), b.Order()) })
	return rollbacks
}

// MayHaveRollbacksSince is false if ReadRollbacksSince would find none. It reads no note.
func MayHaveRollbacksSince(w *workspace.Workspace, since time.Time) bool {
	return len(notesSince(w, since)) > 0
}

// notesSince lists the notes that may have been written since a time. It goes by the time in a
// checkpoint's id, when its rollback began, and by the time of the note's file.
func notesSince(w *workspace.Workspace, since time.Time) (files []string) {
	since = since.Add(-2 * time.Second)                   // some disks keep times no more exactly
	folders, _ := os.ReadDir(w.SharedPath("checkpoints")) // there is none before the first rollback
	for _, folder := range folders {
		file := w.SharedPath("checkpoints", folder.Name(), rollbackFile)
		if workspace.TimeOf(folder.Name()).After(since) {
			files = append(files, file)
		} else if info, err := os.Stat(file); err == nil && info.ModTime().After(since) {
			files = append(files, file)
		}
	}
	return files
}

// wrote reports whether a change ends at what the rollback left. r may be nil.
func (r *Rollback) wrote(change snapshot.Change) bool {
	if r == nil {
		return false
	}
	blob, isWritten := r.Files[change.Path]
	return isWritten && blob == encodeID(change.To.Blob)
}

func (r *Rollback) ledTo(head git.Head) bool {
	return r != nil && !r.Head.IsZero() && r.Head == head.Commit
}
