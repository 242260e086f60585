package places

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// appliedFile, in a working tree's own folder, lists the places of the last rollback from there that had several.
const appliedFile = "rollback.places"

// applied is that list. Each undo point is an emergency checkpoint, and tells whether anything has come since.
type applied struct {
	// UndoPoint is the caller's tree's own, afterwards.
	UndoPoint string         `json:"undo_point"`
	Places    []appliedPlace `json:"places"`
}

type appliedPlace struct {
	session.Guest
	IsHere    bool   `json:"is_here,omitempty"`
	UndoPoint string `json:"undo_point"`
}

func noteApplied(here *workspace.Workspace, changed []*workspace.Workspace) error {
	own, err := restore.LastUndoPoint(here)
	note := applied{UndoPoint: own.CheckpointID}
	for _, w := range changed {
		point, pointErr := restore.LastUndoPoint(w)
		place := appliedPlace{Guest: session.Guest{Root: w.Repo.Root}, IsHere: w == here, UndoPoint: point.CheckpointID}
		if w.IsOutside() {
			place.Guest = session.Guest{Store: w.Repo.GitDir}
		}
		note.Places, err = append(note.Places, place), errors.Join(err, pointErr)
	}
	return errors.Join(err, workspace.WriteJSON(here.OwnPath(appliedFile), note))
}

// lastApplied lists the places of the last rollback from a tree. It is empty if that had only this tree.
func lastApplied(here *workspace.Workspace) ([]appliedPlace, error) {
	var note applied
	if err := workspace.ReadJSON(here.OwnPath(appliedFile), &note); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	own, err := restore.LastUndoPoint(here)
	interrupted, _ := restore.Interrupted(here) // the undo itself reports an unreadable record
	if own.CheckpointID != note.UndoPoint || interrupted != "" {
		return nil, err
	}
	return note.Places, err
}

// LastUndoPoint names an emergency checkpoint of the last apply from a tree, in whatever place.
// It is empty if there was none.
func LastUndoPoint(here *workspace.Workspace) (string, error) {
	places, err := lastApplied(here)
	if err != nil || len(places) > 0 {
		return cmp.Or(places...).UndoPoint, err
	}
	own, err := restore.LastUndoPoint(here)
	return own.CheckpointID, err
}

// Undo calls undo in each place of the last rollback, in reverse order, and gives one receipt.
// It leaves a place in which another rollback has been applied since.
func Undo(
	here *workspace.Workspace, undo func(*workspace.Workspace) (*restore.Receipt, error),
) (*restore.Receipt, error) {
	places, err := lastApplied(here)
	if err != nil {
		return nil, err
	}
	if len(places) == 0 {
		places = []appliedPlace{{IsHere: true}}
	}
	var whole *restore.Receipt
	var changed []*workspace.Workspace
	var notes []string
	for _, place := range slices.Backward(places) {
		w := here
		if !place.IsHere {
			if w, err = openUnchanged(place); err != nil {
				notes = append(notes, "Not undone in "+place.Root+place.Store+": "+err.Error())
				continue
			}
			defer w.Close()
		}
		receipt, err := undo(w)
		if err != nil && whole == nil {
			return nil, err
		} else if err != nil {
			whole.FailAt(here.Spell(w, "./"), err)
			break
		}
		if w != here || here.IsOutside() {
			receipt.Respell(func(path string) string { return here.Spell(w, path) })
		}
		if changed = slices.Insert(changed, 0, w); whole == nil {
			whole = receipt
		} else {
			whole.Absorb(receipt, false)
		}
	}
	if whole == nil {
		return nil, errors.New(notes[0])
	}
	whole.Notes = append(whole.Notes, notes...)
	onlyHere := len(places) == 1 && places[0].IsHere
	if onlyHere || whole.Mode != restore.Apply {
		return whole, nil
	}
	return whole, noteApplied(here, changed)
}

func openUnchanged(place appliedPlace) (*workspace.Workspace, error) {
	w, err := openGuest(place.Guest)
	if err != nil {
		return nil, err
	}
	if point, err := restore.LastUndoPoint(w); err != nil || point.CheckpointID != place.UndoPoint {
		w.Close()
		return nil, errors.New("another rollback has been applied there since")
	}
	return w, nil
}
