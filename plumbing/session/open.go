package session

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

const (
	// activeKey names the file of the one open session that hooks did not open, and that their steps join.
	activeKey = "active"
	// watchKey names that of a watch, beside which agents keep sessions of their own.
	watchKey = "watch"
)

// maxAgentIdle is how long an agent may be silent before its session counts as over. Its next event opens it again.
const maxAgentIdle = 12 * time.Hour

// openFile says that a session is open in a working tree, and gives the gate its config.
type openFile struct {
	SessionID string `json:"session_id"`
	config.Source
}

func openPath(w *workspace.Workspace, key string) string {
	return w.OwnPath(workspace.OpenSessionsFolder, key+".json")
}

// openIDs maps the key of each open file of a working tree to its session's id, which is empty if it cannot be read.
func openIDs(w *workspace.Workspace) (map[string]string, error) {
	entries, err := os.ReadDir(w.OwnPath(workspace.OpenSessionsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	ids := map[string]string{}
	for _, entry := range entries {
		if key, isOpenFile := strings.CutSuffix(entry.Name(), ".json"); isOpenFile {
			var file openFile
			_ = workspace.ReadJSON(openPath(w, key), &file) // it must not block new sessions; `sessions` reports it
			ids[key] = file.SessionID
		}
	}
	return ids, err
}

// storedOpen maps the key of each open file to its session, which is nil if it is gone or over.
func storedOpen(w *workspace.Workspace) (map[string]*Session, error) {
	ids, err := openIDs(w)
	sessions, byID := map[string]*Session{}, map[string]*Session{}
	for key, id := range ids {
		s, err := Load(w, id)
		isOpen := err == nil && !s.Ended()
		if isOpen && byID[id] == nil {
			byID[id] = s
		}
		sessions[key] = byID[id]
	}
	return sessions, err
}

// distinct lists the sessions of a map, each once, newest first.
func distinct(byKey map[string]*Session) []*Session {
	sessions := filterInPlace(slices.Collect(maps.Values(byKey)), func(s *Session) bool { return s != nil })
	slices.SortFunc(sessions, func(a, b *Session) int { return strings.Compare(b.ID, a.ID) })
	return slices.Compact(sessions)
}

// ListOpen lists the sessions that are being recorded in this working tree, newest first.
func ListOpen(w *workspace.Workspace) ([]*Session, error) {
	byKey, err := storedOpen(w)
	return slices.DeleteFunc(distinct(byKey), (*Session).isAbandoned), err
}

// Active returns the open session of `start`, `run` or `shell`, or nil.
func Active(w *workspace.Workspace) (*Session, error) {
	byKey, err := storedOpen(w)
	if active := byKey[activeKey]; active != nil && !active.isAbandoned() {
		return active, err
	}
	return nil, err
}

// Read is Load, but shows a session as ended if its process has died, its agent has left or its tree is gone.
// It writes nothing: CloseAbandoned does that, when something is recorded next.
func Read(w *workspace.Workspace, id string) (*Session, error) {
	s, err := Load(w, id)
	if err != nil || s.Ended() {
		return s, err
	}
	if s.isAbandoned() || s.lostItsTrees() {
		last, _ := s.LastMark() // whoever needs the timeline reports its damage
		s.EndedAt = slices.MaxFunc([]time.Time{s.StartedAt, last.At}, time.Time.Compare).Truncate(time.Second)
		s.Interrupted = s.Kind.hasProcess()
	}
	return s, nil
}

// CloseAbandoned ends the sessions of this working tree whose process has died or whose agent has left.
// It returns the others by their keys. The caller holds the lock.
func CloseAbandoned(w *workspace.Workspace) (map[string]*Session, error) {
	byKey, err := storedOpen(w)
	if err != nil {
		return nil, err
	}
	for _, s := range distinct(byKey) {
		if !s.isAbandoned() {
			continue
		}
		if err := s.end(s.Kind.hasProcess()); err != nil {
			return nil, fmt.Errorf("session %s was interrupted, and cannot be closed: %w", s.ID, err)
		}
	}
	for key, s := range byKey {
		if s == nil || s.Ended() {
			delete(byKey, key)
			_ = removeOpenFile(openPath(w, key)) // one that stays is passed over again
		}
	}
	return byKey, nil
}

// CloseAllAbandoned is CloseAbandoned, and also ends the sessions whose working trees are gone.
func CloseAllAbandoned(w *workspace.Workspace) error {
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := CloseAbandoned(w); err != nil {
		return err
	}
	ids, err := IDs(w)
	for _, id := range ids {
		s, loadErr := Load(w, id)
		isOpen := loadErr == nil && !s.Ended()
		if isOpen && s.lostItsTrees() {
			err = errors.Join(err, s.endWithoutTree())
		}
	}
	return err
}

// isAbandoned reports whether the session's process has died, or its agent has been silent for maxAgentIdle.
func (s *Session) isAbandoned() bool {
	if s.Kind == Agent {
		timeline, err := os.Stat(s.Path(marksFile))
		return err == nil && time.Since(timeline.ModTime()) > maxAgentIdle
	}
	if !s.Kind.hasProcess() {
		return false
	}
	probe := flock.New(s.Path(ownerFile), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock() // in doubt the session stays open
	_ = probe.Close()
	return free || errors.Is(err, fs.ErrNotExist)
}

// lostItsTrees reports whether all of the session's working trees have been removed. It goes by
// the open files, since a new working tree may have got the same name.
func (s *Session) lostItsTrees() bool {
	if slices.Contains(s.Trees(), "") {
		return false // the main working tree
	}
	found := false
	err := s.eachOpenFile(func(string) error { found = true; return nil })
	return err == nil && !found
}

// isRecordingHere reports whether the present state of this working tree goes on from the session's last mark.
func (s *Session) isRecordingHere() bool {
	ids, _ := openIDs(s.workspace) // without them, the session ends at its last mark
	return s.Tree() == s.workspace.Name() && slices.Contains(slices.Collect(maps.Values(ids)), s.ID)
}

// eachOpenFile visits the files that say, in any working tree, that the session is open.
func (s *Session) eachOpenFile(visit func(file string) error) error {
	trees, err := s.workspace.Linked()
	for _, tree := range trees {
		if !slices.Contains(s.Trees(), tree.Name()) {
			continue
		}
		ids, readErr := openIDs(tree)
		err = errors.Join(err, readErr)
		for key, id := range ids {
			if id == s.ID {
				err = errors.Join(err, visit(openPath(tree, key)))
			}
		}
	}
	return err
}

// editedSuffix names a file beside an open file, in the place of ".json". That file asks
// the gate to report the agent's next call, even if it only reads.
const editedSuffix = ".edited"

func removeOpenFile(file string) error {
	return errors.Join(os.RemoveAll(strings.TrimSuffix(file, ".json")+editedSuffix), os.Remove(file))
}
