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

// appliedFile lists the places of the last rollback that was run in a working tree and had several. It lies
// in that tree's own state folder.
const appliedFile = "rollback.places"

// applied is the content of appliedFile. An undo point is the id of an emergency checkpoint. If a place now
// has another one, a later apply has come in between.
type applied struct {
	// UndoPoint is that of the caller's own tree, after the rollback.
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
		note.Places = append(note.Places, place)
		err = errors.Join(err, pointErr)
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

// Undo calls undo in each place of the last rollback, in reverse order, and returns one receipt. It skips a
// place in which another rollback has been applied since.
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
		changed = slices.Insert(changed, 0, w)
		if whole == nil {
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
