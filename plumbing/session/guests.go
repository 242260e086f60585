package session

import (
	"slices"

	"viberevert/plumbing/workspace"
)

// Guest is the session that records a conversation's calls in another repository, or in an outside store.
// Its turns and steps have the numbers that they have here.
type Guest struct {
	ID string `json:"session_id"`
	// Root is the top of its working tree, and Store its git directory if that is an outside store.
	Root  string `json:"root,omitempty"`
	Store string `json:"store,omitempty"`
	// Busy says that it must hear of the conversation's events, since a call has touched it in this turn.
	Busy bool `json:"busy,omitempty"`
	// LastTurn and LastStep are those of the latest call that touched it.
	LastTurn int `json:"last_turn,omitempty"`
	LastStep int `json:"last_step,omitempty"`
}

// ForgetUnnamedFiles has an outside store stop saving the files that none of its sessions names.
// While one is open, the list stays: a file that left it would seem deleted. The caller holds the lock.
func ForgetUnnamedFiles(w *workspace.Workspace) error {
	sessions, damaged, err := List(w)
	if err != nil || len(damaged) > 0 {
		return err
	}
	var named []string
	for _, s := range sessions {
		if !s.Ended() {
			return nil
		}
		named = append(named, s.Named...)
	}
	return w.SetNamed(slices.Compact(slices.Sorted(slices.Values(named))))
}
