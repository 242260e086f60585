package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"viberevert/git"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

// Where our refs are. A ref's name is one of the last three prefixes, and then an id.
const (
	RefPrefix      = "refs/viberevert/"
	CheckpointRefs = RefPrefix + "checkpoints/"
	SessionRefs    = RefPrefix + "sessions/" // the checkpoint at a session's start
	StepRefs       = RefPrefix + "steps/"    // the chain that reaches its later checkpoints
)

// BeforeNewRecord is called, with the lock held, before a session or a standalone checkpoint is made or
// fetched, and not before a step. The program puts the push guard in place with it.
var BeforeNewRecord = func(*git.Repo) {}

// MaxNameLength is the most characters in a checkpoint's name.
const MaxNameLength = 128

// Why a name is refused.
var (
	ErrNameTaken   = errors.New("names are unique; choose another")
	ErrNameInvalid = errors.New("this name cannot be used")
)

// Listed is a standalone checkpoint: one that belongs to no session.
type Listed struct {
	snapshot.Label
	Ref    string
	Commit git.ID
	Head   git.ID
	Err    error // why the checkpoint cannot be read; only ID, Ref and Commit are then set
}

// Checkpoints lists the standalone checkpoints, newest first.
func (w *Workspace) Checkpoints() ([]Listed, error) {
	refs, err := w.Repo.Refs(CheckpointRefs)
	listed := make([]Listed, len(refs))
	for i, ref := range refs {
		listed[i] = Listed{Ref: ref.Name, Commit: ref.ID}
		listed[i].Label, listed[i].Head, listed[i].Err = snapshot.ReadLabel(w.Public, ref.ID)
		listed[i].ID = strings.TrimPrefix(ref.Name, CheckpointRefs)
	}
	slices.Reverse(listed)
	return listed, err
}

// Checkpoint takes a standalone checkpoint, and lists the paths that it does not store. The name is optional.
func (w *Workspace) Checkpoint(rules config.Rollback, name string) (snapshot.Checkpoint, []scan.Skipped, error) {
	unlock, err := w.Lock()
	if err != nil {
		return snapshot.Checkpoint{}, nil, err
	}
	defer unlock()
	if name != "" {
		if err := w.checkName(name); err != nil {
			return snapshot.Checkpoint{}, nil, err
		}
	}
	BeforeNewRecord(w.Repo)
	capture, err := w.Capture(CaptureOptions{Rules: rules, Monitored: true})
	if err != nil {
		return snapshot.Checkpoint{}, nil, err
	}
	defer capture.Close()
	checkpoint, err := capture.PublishStandalone(snapshot.Manual, name)
	return checkpoint, capture.Skipped, err
}

// PublishStandalone stores the capture under a ref of its own.
func (c *Capture) PublishStandalone(origin snapshot.Origin, name string, keep ...git.ID) (snapshot.Checkpoint, error) {
	// The id tells the time, and no file that is written after the scan may seem older.
	id := newIDAt(CheckpointPrefix, c.beganAt)
	checkpoint, err := c.Commit(snapshot.Label{ID: id, Origin: origin, Name: name}, keep...)
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	return checkpoint, c.Publish(checkpoint.Commit, git.RefUpdate{
		Name: CheckpointRefs + checkpoint.ID, To: checkpoint.Commit,
	})
}

// ValidateName refuses what cannot be a checkpoint's name.
func ValidateName(name string) error {
	isOneLine := utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
	session, _, _ := strings.Cut(name, "@")
	isID := IsID(CheckpointPrefix, name) || IsID(SessionPrefix, session)
	switch {
	case !isOneLine || name != strings.TrimSpace(name):
		return fmt.Errorf("%w: give one line of text, without blanks around it", ErrNameInvalid)
	case utf8.RuneCountInString(name) > MaxNameLength:
		return fmt.Errorf("%w: give at most %d characters", ErrNameInvalid, MaxNameLength)
	case isID || strings.HasPrefix(name, "@"):
		return fmt.Errorf("%w: it looks like an id or a step", ErrNameInvalid)
	case secrets.Mask(name) != name:
		return fmt.Errorf("%w: it looks like a secret, and names are stored in commits", ErrNameInvalid)
	}
	return nil
}

func (w *Workspace) checkName(name string) error {
	if err := ValidateName(name); err != nil {
		return err
	}
	taken, err := w.names()
	if taken[name] {
		return fmt.Errorf("a checkpoint named %q exists: %w", name, ErrNameTaken)
	}
	return err
}

// FreeName returns name, with the first number after it that makes it unique.
func (w *Workspace) FreeName(name string) (string, error) {
	taken, err := w.names()
	free := name
	for number := 2; taken[free]; number++ {
		free = fmt.Sprintf("%s-%d", name, number)
	}
	return free, err
}

func (w *Workspace) names() (map[string]bool, error) {
	checkpoints, err := w.Checkpoints()
	names := make(map[string]bool, len(checkpoints))
	for _, checkpoint := range checkpoints {
		names[checkpoint.Name] = true
	}
	return names, err
}
