package restore

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// An apply writes its record as pending before the first change, and renames it when all is verified.
const (
	pendingFile = "rollback.pending"
	lastFile    = "rollback.last"
)

// record is an apply, kept so that it can be finished after a kill, and undone.
// It is stored as a gob, since paths need not be valid text.
type record struct {
	ID     string
	Target string
	IsUndo bool
	// Operation is set for a restore and a stage.
	Operation Operation
	Delta     Delta
	// Before is the emergency checkpoint.
	Before   git.ID
	BeforeID string
	// PartsBefore and PartsAfter are that session's TakenBack, before and after the apply.
	SessionID               string
	PartsBefore, PartsAfter []session.Part
}

func (r *record) operation() Operation {
	if r.IsUndo {
		return Undoing
	}
	return cmp.Or(r.Operation, RollingBack)
}

// isRollbackTo reports whether `rollback` of a target finishes this apply. r may be nil.
func (r *record) isRollbackTo(to target.Target) bool {
	return r != nil && !r.IsUndo && r.Target == to.String()
}

// unfinished is the error of a command that finds this record pending.
func (r *record) unfinished() error {
	again := "rollback " + r.Target + " --apply"
	if r.IsUndo {
		again = "undo"
	}
	return fmt.Errorf("`git viberevert %s` was interrupted; run it again to finish it", again)
}

// readRecord returns nil if there is none.
func readRecord(w *workspace.Workspace, name string) (*record, error) {
	data, err := os.ReadFile(w.OwnPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var r record
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&r)
		if err != nil {
			r, err = decodeFormat1(data)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w); remove it, "+
			"and find the state before that rollback with `git viberevert checkpoints`", w.OwnPath(name), err)
	}
	return &r, nil
}

// begin saves the record as pending.
func (r *record) begin(w *workspace.Workspace) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(r); err != nil {
		return err
	}
	return workspace.WriteFile(w.OwnPath(pendingFile), data.Bytes())
}

// finish tells the session and the log what was taken back, and makes the record the one for `undo`.
func (r *record) finish(w *workspace.Workspace) error {
	// The session may have been dropped since.
	if s, err := session.Load(w, r.SessionID); err == nil {
		if err := s.Update(func(s *session.Session) { s.TakenBack = r.PartsAfter }); err != nil {
			return err
		}
	}
	note := session.Rollback{
		Target: r.Target, IsUndo: r.IsUndo, CheckpointID: r.BeforeID, Checkpoint: r.Before, SessionID: r.SessionID,
		Operation: string(r.Operation),
	}
	if r.Delta.Refs != nil {
		note.Head = r.Delta.Refs.To.Commit
	}
	_ = note.Save(w, r.Delta.Files, r.PartsBefore, r.PartsAfter) // without it, the log says less
	return os.Rename(w.OwnPath(pendingFile), w.OwnPath(lastFile))
}

// Interrupted names the target of an apply that was begun and not finished: "undo" for an undo, and
// "" if there is none.
func Interrupted(w *workspace.Workspace) (string, error) {
	pending, err := readRecord(w, pendingFile)
	switch {
	case pending == nil:
		return "", err
	case pending.IsUndo:
		return "undo", nil
	}
	return pending.Target, nil
}
