// Package session records what an agent does as a timeline of checkpoints, and tells the
// session's own changes from the user's and from other sessions'.
//
// Writing starts at Record for an agent's events, and at Start for the other kinds of session.
// Each event only appends a Mark, with a checkpoint, to the timeline.
//
// Reading starts at Session.Spans, which derives all meaning from the marks. callsOf pairs each step with the marks
// that end it, and claimsOf turns those calls into claims: times in which the session may have changed the tree.
// intervalsOf gives each interval between two checkpoints the claims on it, and interval.whose gives the verdict for
// one changed path. Archive does the same for all sessions at once.
package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// SchemaVersion is that of session.json.
const SchemaVersion = "1.0"

// The files in a session's folder.
const (
	sessionFile  = "session.json"
	configFile   = "config.json"
	marksFile    = "timeline.jsonl"
	commandsFile = "commands.log"
	ownerFile    = "owner.lock"
)

// Kind says what opened a session.
type Kind string

// The kinds. A working tree can have open any number of Agent sessions, one Watch, and one of all the other kinds.
const (
	Manual Kind = "start"
	Run    Kind = "run"
	Shell  Kind = "shell"
	MCP    Kind = "mcp"   // opened by the tool start_session, for as long as its server runs
	Agent  Kind = "agent" // opened by an agent's hooks
	Watch  Kind = "watch" // gets the changes that no other session claims
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{Manual, Run, Shell, MCP, Agent, Watch} }

// hasProcess reports whether a session of the kind lives only as long as the process that opened it.
func (k Kind) hasProcess() bool { return k == Run || k == Shell || k == MCP || k == Watch }

// key names the open file of a session that hooks did not open.
func (k Kind) key() string {
	if k == Watch {
		return watchKey
	}
	return activeKey
}

// Session is one conversation with an agent, or one run, start, shell or watch.
type Session struct {
	SchemaVersion string    `json:"schema_version"`
	ID            string    `json:"session_id"`
	CheckpointID  string    `json:"checkpoint_id"`
	Start         git.ID    `json:"start_commit"`
	Kind          Kind      `json:"kind"`
	StartedAt     time.Time `json:"started_at"`
	EndedAt       time.Time `json:"ended_at,omitzero"`
	Task          string    `json:"task,omitempty"`
	AgentCommand  string    `json:"agent_command,omitempty"` // the program, or the agent's name
	// Worktree is the working tree in which it began, and MovedTo are the others that it has worked in.
	Worktree string   `json:"worktree,omitempty"`
	MovedTo  []string `json:"moved_to,omitempty"`
	// Linked describes the linked ones among those trees.
	Linked map[string]TreeFacts `json:"linked,omitempty"`
	// Guests record its calls in other repositories and outside any. GuestsWorked is the Order of their last change.
	Guests       []Guest `json:"guests,omitempty"`
	GuestsWorked int64   `json:"guests_worked,omitempty"`
	// Host, in a guest, is the folder in which the conversation is recorded as a whole.
	Host string `json:"host,omitempty"`
	// Named, in an outside store, lists the files that its calls have named.
	Named []string `json:"named,omitempty"`
	// FirstOrder is the Order of its first mark.
	FirstOrder int64 `json:"first_order,omitempty"`
	// Conversations are the keys under which agents' later events find it.
	Conversations []string `json:"conversations,omitempty"`
	// Hooked says that an agent's hooks have been heard.
	Hooked bool `json:"hooked,omitempty"`
	// Prompted says that its agent announces prompts.
	Prompted bool `json:"prompted,omitempty"`
	// Placeholders are the paths at which its agent's sandbox keeps empty files and folders.
	Placeholders []string `json:"placeholders,omitempty"`
	// Interrupted says that its process was killed, at a moment that nobody knows.
	Interrupted bool `json:"interrupted,omitempty"`
	// TakenBack lists the spans whose changes a rollback has removed.
	TakenBack []Part `json:"taken_back,omitempty"`
	// Export is the commit that a backup fetch built the session from; zero if it was recorded here.
	Export git.ID `json:"export,omitzero"`
	// Partial says that a checkpoint is gone which was needed to tell the session's work from somebody else's.
	Partial bool `json:"partial,omitempty"`

	workspace *workspace.Workspace
	owner     *flock.Flock
	viewed    *string // see In
}

// Load reads a session by its complete id, as it is stored. Read also notices one that was abandoned.
func Load(w *workspace.Workspace, id string) (*Session, error) {
	if !workspace.IsID(workspace.SessionPrefix, id) {
		return nil, fmt.Errorf("%q is not a session id: %w", id, fs.ErrNotExist)
	}
	s := &Session{workspace: w}
	if err := workspace.ReadJSON(w.SharedPath("sessions", id, sessionFile), s); err != nil {
		return nil, err
	}
	if s.SchemaVersion != SchemaVersion || s.ID != id {
		return nil, fmt.Errorf("session %s has schema %.20q, and this release reads %s; upgrade git viberevert",
			id, s.SchemaVersion, SchemaVersion)
	}
	return s, nil
}

// IDs lists the sessions of all working trees, newest first.
func IDs(w *workspace.Workspace) ([]string, error) {
	entries, err := os.ReadDir(w.SharedPath("sessions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range slices.Backward(entries) {
		if workspace.IsID(workspace.SessionPrefix, entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// Damage is a session that cannot be read.
type Damage struct {
	ID  string
	Err error
}

// List reads the sessions of all working trees, newest first.
func List(w *workspace.Workspace) (sessions []*Session, damaged []Damage, err error) {
	ids, err := IDs(w)
	for _, id := range ids {
		if s, err := Read(w, id); err != nil {
			damaged = append(damaged, Damage{ID: id, Err: err})
		} else {
			sessions = append(sessions, s)
		}
	}
	return sessions, damaged, err
}

// Ended reports whether the session is over.
func (s *Session) Ended() bool { return !s.EndedAt.IsZero() }

// Path is a path in the session's folder.
func (s *Session) Path(parts ...string) string {
	return s.workspace.SharedPath("sessions", s.ID, filepath.Join(parts...))
}

// Update changes the stored session, on top of what other processes have written.
func (s *Session) Update(change func(*Session)) error {
	unlock, err := s.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.Reload(); err != nil {
		return err
	}
	change(s)
	return workspace.WriteJSON(s.Path(sessionFile), s)
}

// Reload takes in what other processes have written.
func (s *Session) Reload() error { return s.replaceWith(Load(s.workspace, s.ID)) }

// Reread is like Reload, but also notices that the session was abandoned, as Read does.
func (s *Session) Reread() error { return s.replaceWith(Read(s.workspace, s.ID)) }

func (s *Session) replaceWith(stored *Session, err error) error {
	if err == nil {
		stored.owner, stored.viewed = s.owner, s.viewed
		*s = *stored
	}
	return err
}

// Fetched reports whether the session came from a backup.
func (s *Session) Fetched() bool { return !s.Export.IsZero() }

// HasHooks reports whether an agent's hooks have told the session's work from the user's.
func (s *Session) HasHooks() bool { return s.Kind == Agent || s.Hooked }

// ownsAll reports whether all that changes while the session is open is its own: it has neither hooks nor a shell.
func (s *Session) ownsAll() bool { return !s.HasHooks() && s.Kind != Shell }
