package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"viberevert/git"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

// ErrAlreadyActive reports a second `start`, `run` or `shell` in one working tree, or a second `watch`.
var ErrAlreadyActive = errors.New("only one can be active")

// Options describe a new session.
type Options struct {
	Kind   Kind
	Task   string
	Argv   []string      // of the program that Run starts
	Config config.Source // frozen for the session
}

// Start takes a checkpoint and opens a session of any kind but Agent. It lists the paths that the checkpoint does
// not store. Except for a Manual one, the session stays open only while this process lives.
func Start(w *workspace.Workspace, options Options) (*Session, []scan.Skipped, error) {
	unlock, err := w.Lock()
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	open, err := CloseAbandoned(w)
	if err != nil {
		return nil, nil, err
	}
	if active := open[options.Kind.key()]; active != nil {
		return nil, nil, fmt.Errorf("session %s is already active, and %w; %s",
			active.ID, ErrAlreadyActive, active.HowToEnd())
	}
	command := strings.Join(secrets.MaskArgs(options.Argv), " ")
	s := &Session{Kind: options.Kind, Task: secrets.Mask(options.Task), AgentCommand: command, workspace: w}
	first := Mark{Kind: StartMark, Tool: string(options.Kind), Command: command}
	skipped, err := s.begin(options.Kind.key(), options.Config, first)
	return s, skipped, err
}

// HowToEnd tells the user how an open session comes to its end.
func (s *Session) HowToEnd() string {
	if s.Kind == Run || s.Kind == Shell {
		return fmt.Sprintf("let its `git viberevert %s` finish", s.Kind)
	}
	if s.Kind == Watch {
		return "end its `git viberevert watch` with Ctrl-C there, or with `git viberevert end`"
	}
	return "run `git viberevert end`"
}

// begin gives the session its id, its first checkpoint and its files.
func (s *Session) begin(key string, source config.Source, first Mark) ([]scan.Skipped, error) {
	w := s.workspace
	settings, err := source.Parse()
	if err != nil {
		return nil, err
	}
	if !w.IsOutside() {
		workspace.BeforeNewRecord(w.Repo)
	}
	// The id tells the time, and no file that is written after the scan may seem older.
	if s.ID, s.FirstOrder, err = nextSession(w); err != nil {
		return nil, err
	}
	// Between its start and its end, a run without hooks never looks at the tree.
	options := workspace.CaptureOptions{Rules: settings.Rollback, Recount: true, StartsMonitor: s.Kind != Run}
	capture, err := w.Capture(options)
	if err != nil {
		return nil, err
	}
	defer capture.Close()
	s.SchemaVersion = SchemaVersion
	s.CheckpointID = workspace.StartID(s.ID)
	s.Worktree = w.Name()
	start, err := capture.Commit(snapshot.Label{ID: s.CheckpointID, Origin: snapshot.SessionStart})
	if err != nil {
		return nil, err
	}
	s.Start, s.StartedAt = start.Commit, start.Time
	changes := changeList(capture, start.Commit)
	sessionRef := git.RefUpdate{Name: workspace.SessionRefs + s.ID, To: start.Commit}
	if err := capture.Publish(start.Commit, sessionRef); err != nil {
		return nil, err
	}
	first.At = time.Now().UTC()
	first.Order = s.FirstOrder
	first.Commit = start.Commit
	first.Scanned = capture.Began.UnixNano()
	first.Elsewhere = w.Repo.BranchesElsewhere()
	if err := workspace.WriteJSON(openPath(w, key), openFile{SessionID: s.ID, Source: source}); err != nil {
		return nil, err
	}
	err = s.Create(w, source, []Mark{first})
	s.appendChangeList(changes)
	return capture.Skipped, err
}

// Create writes the folder of a new session, which appears whole or not at all. The caller holds the lock.
func (s *Session) Create(w *workspace.Workspace, source config.Source, marks []Mark) error {
	s.workspace = w
	draft := w.SharedPath("sessions", "new")
	err := errors.Join(os.RemoveAll(draft),
		workspace.WriteJSON(filepath.Join(draft, sessionFile), s),
		workspace.WriteFile(filepath.Join(draft, marksFile), encodeMarks(marks...)))
	hasConfig := source.Viberevert != nil || source.Revet != nil
	if err == nil && hasConfig {
		err = workspace.WriteJSON(filepath.Join(draft, configFile), source)
	}
	needsOwner := !s.Ended() && s.Kind.hasProcess()
	if err == nil && needsOwner {
		s.owner = flock.New(filepath.Join(draft, ownerFile))
		err = s.owner.Lock()
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, s.Path())
}

// End takes the last checkpoint and closes the session, unless it is closed already.
func (s *Session) End() error {
	unlock, err := s.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if s.owner != nil {
		defer s.owner.Close()
	}
	if err := s.Reload(); err != nil || s.Ended() {
		return err
	}
	return s.end(false)
}

// EndCurrent ends the active session, or else the watch, or else the newest that hooks opened.
// It returns nil if none is open.
func EndCurrent(w *workspace.Workspace) (*Session, error) {
	unlock, err := w.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	open, err := storedOpen(w)
	sessions := distinct(open)
	if err != nil || len(sessions) == 0 {
		return nil, err
	}
	current := cmp.Or(open[activeKey], open[watchKey], sessions[0])
	killed := current.Kind.hasProcess() && current.isAbandoned()
	// Otherwise the agent could end its own recording.
	if current.Kind == Run && !killed {
		return nil, fmt.Errorf("session %s belongs to a running `git viberevert run`, and ends with its command",
			current.ID)
	}
	// The user wants what follows in a session of its own, so the conversation does not resume this one.
	current.forgetConversations()
	return current, current.end(killed)
}

// end adds the last mark, and closes the session. The caller holds the lock.
func (s *Session) end(killed bool) error {
	// A damaged timeline takes no more marks, but must not keep the session open.
	recent, err := s.recentMarks()
	if err == nil && recent[len(recent)-1].Kind != EndMark {
		// Once hooks mark the steps, or the session rests, the moment of the kill does not matter.
		last := recent[len(recent)-1]
		claimsAll := last.Kind == StartMark || last.Kind == StepMark || s.Kind == Watch
		killed = killed && claimsAll
		if err := s.addMark(recent, Mark{Kind: EndMark}); err != nil {
			return err
		}
	}
	return s.close(killed)
}

// endWithoutTree ends the timeline at its last checkpoint, since no further one can be taken.
func (s *Session) endWithoutTree() error {
	last, err := s.LastMark()
	if err == nil {
		err = appendLine(s.Path(marksFile), encodeMarks(last.AsEnd()))
	}
	return errors.Join(err, s.close(false))
}

func (s *Session) close(killed bool) error {
	err := s.Update(func(s *Session) { s.EndedAt, s.Interrupted = time.Now().UTC().Truncate(time.Second), killed })
	if err != nil {
		return err
	}
	defer s.stopIdleMonitors()
	return s.eachOpenFile(removeOpenFile)
}

// Remove deletes a session's folder, which goes whole or not at all. The caller holds the lock.
func Remove(w *workspace.Workspace, id string) error {
	if s, err := Load(w, id); err == nil {
		s.forgetConversations()
	}
	trash := w.SharedPath("sessions", "removed")
	if err := os.RemoveAll(trash); err != nil {
		return err
	}
	if err := os.Rename(w.SharedPath("sessions", id), trash); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(trash)
}

// LogCommand adds an accepted command to commands.log, with its secrets masked.
// The folder is relative to the top of the working tree.
func (s *Session) LogCommand(folder string, argv []string) error {
	return appendLine(s.Path(commandsFile), encodeLine(struct {
		At   time.Time `json:"at"`
		Cwd  string    `json:"cwd"`
		Argv []string  `json:"argv"`
	}{time.Now().UTC().Truncate(time.Second), filepath.Clean(folder), secrets.MaskArgs(argv)}))
}
