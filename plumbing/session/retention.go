package session

import (
	"errors"
	"io/fs"

	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// retentionFile, shared by all working trees, remembers a retention that an agent has changed.
const retentionFile = "agents-retention.json"

// retentionChange is what the user had set, and what stood in the config after an agent's work.
type retentionChange struct {
	Users   config.Retention `json:"users"`
	Written config.Retention `json:"written"`
}

// undo gives back each of the user's limits that the agent has lowered, unless it has been changed again since.
func (c retentionChange) undo(present config.Retention) config.Retention {
	restore := func(value *int, written, users int) {
		if *value == written {
			*value = max(written, users)
		}
	}
	restore(&present.MaxAgeDays, c.Written.MaxAgeDays, c.Users.MaxAgeDays)
	restore(&present.MaxSizeMB, c.Written.MaxSizeMB, c.Users.MaxSizeMB)
	restore(&present.KeepSessions, c.Written.KeepSessions, c.Users.KeepSessions)
	return present
}

func readRetentionChange(w *workspace.Workspace) (change retentionChange, err error) {
	if err = workspace.ReadJSON(w.SharedPath(retentionFile), &change); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return change, err
}

// noteAgentsRetention records a change that the agent has made to the retention, when the session comes to rest.
// Later sessions freeze the config as they find it, so only this note keeps the user's limits.
func (s *Session) noteAgentsRetention() error {
	present, err := config.Load(s.workspace.Repo.Root)
	if err != nil {
		return nil // no prune runs on a broken config
	}
	frozen, err := s.frozenConfig()
	if err != nil {
		return err
	}
	if frozen.Retention == present.Retention || s.userChangedConfig() {
		return nil
	}
	earlier, err := readRetentionChange(s.workspace)
	change := retentionChange{Users: earlier.undo(frozen.Retention), Written: present.Retention}
	if err != nil || change == earlier {
		return err
	}
	return workspace.WriteJSON(s.workspace.SharedPath(retentionFile), change)
}

// UsersRetention is the retention of the config files, with no limit lower than the user set it.
// A prune that nobody asked for obeys this.
func UsersRetention(w *workspace.Workspace) (config.Retention, error) {
	present, err := config.Load(w.Repo.Root)
	if err != nil {
		return config.Retention{}, err
	}
	retention := present.Retention
	// This includes sessions that were killed, and so never came to rest.
	unclosed, err := storedOpen(w)
	for _, s := range unclosed {
		if s == nil || s.userChangedConfig() {
			continue
		}
		frozen, frozenErr := s.frozenConfig()
		if frozenErr != nil {
			return config.Retention{}, frozenErr
		}
		retention = retentionChange{Users: frozen.Retention, Written: retention}.undo(retention)
	}
	noted, notedErr := readRetentionChange(w)
	return noted.undo(retention), errors.Join(err, notedErr)
}
