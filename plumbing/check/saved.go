package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
	"viberevert/rules/secrets"
)

// Why a saved report cannot be had.
var (
	ErrTwoSelections    = errors.New("give a session or a report, not both")
	ErrInvalidSelection = errors.New("cannot select a report")
	ErrNoReport         = errors.New("no report is saved")
	ErrUnreadable       = errors.New("cannot read the report")
	ErrDamaged          = errors.New("the saved report is damaged")
)

// Why a fix prompt cannot be stored.
var (
	ErrDrift       = errors.New("the report changed while the prompt was being written; run this again")
	ErrPromptWrite = errors.New("cannot save the fix prompt")
	ErrStalePrompt = errors.New("cannot remove the old fix prompt")
)

// Selection names a saved report. The zero value means the active session's
// report, or else the newest one of this working tree.
type Selection struct {
	Session string // as target.Resolve reads it
	Report  string // a complete id
}

// Saved is a report as it was read from its file.
type Saved struct {
	report.File
	folder string
	data   []byte
}

// Find reads a saved report.
func Find(w *workspace.Workspace, selection Selection) (*Saved, error) {
	switch {
	case selection.Session != "" && selection.Report != "":
		return nil, ErrTwoSelections
	case selection.Session != "":
		return findOfSession(w, selection.Session)
	case selection.Report == "":
		return findDefault(w)
	case !workspace.IsID(workspace.ReportPrefix, selection.Report):
		return nil, fmt.Errorf("%w: %.60q is not a complete %s id; a session's report is selected by its session",
			ErrInvalidSelection, secrets.Mask(selection.Report), workspace.ReportPrefix)
	}
	return readSaved(w, selection.Report,
		fmt.Sprintf("as %s; only the newest %d are kept, and `git viberevert check` makes another",
			selection.Report, maxAdHocReports))
}

func findOfSession(w *workspace.Workspace, name string) (*Saved, error) {
	if !workspace.IsID(workspace.SessionPrefix, name) {
		found, err := target.ResolveSession(w, name)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalidSelection, err)
		}
		name = found.Session.ID
	}
	return readSaved(w, name, fmt.Sprintf("for session %s; run `git viberevert check --since %[1]s`", name))
}

func findDefault(w *workspace.Workspace) (*Saved, error) {
	const advice = "yet; run `git viberevert check`"
	active, err := session.Active(w)
	if err != nil {
		return nil, err
	}
	if active != nil {
		if saved, err := readSaved(w, active.ID, advice); !errors.Is(err, ErrNoReport) {
			return saved, err
		}
	}
	newest, _ := os.ReadFile(w.OwnPath(newestFile)) // without it there is no id
	if id := string(newest); workspace.IsID(workspace.ReportPrefix, id) || workspace.IsID(workspace.SessionPrefix, id) {
		return readSaved(w, id, advice)
	}
	return nil, fmt.Errorf("%w %s", ErrNoReport, advice)
}

// readSaved takes the rest of the sentence that says that the report is missing.
func readSaved(w *workspace.Workspace, id, ifMissing string) (*Saved, error) {
	saved := &Saved{folder: folderOf(w, id)}
	var err error
	if saved.data, err = os.ReadFile(saved.path()); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %s", ErrNoReport, ifMissing)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	if json.Unmarshal(saved.data, &saved.File) != nil || !saved.isSound(id) {
		return nil, fmt.Errorf("%w: %s; run `git viberevert check` again", ErrDamaged, w.Relative(saved.path()))
	}
	return saved, nil
}

func (s *Saved) isSound(id string) bool {
	lacksEvidence := func(finding report.Finding) bool { return len(finding.Evidence) == 0 }
	all := slices.Concat(s.Report.Results, s.Report.Findings())
	return s.SchemaVersion == report.SchemaVersion && s.ReportID == id && !slices.ContainsFunc(all, lacksEvidence)
}

func (s *Saved) path() string { return filepath.Join(s.folder, reportFile) }

// PromptPath is where the report's fix prompt is kept.
func (s *Saved) PromptPath() string { return filepath.Join(s.folder, promptFile) }

// SetPrompt stores the report's fix prompt, or removes it if text is empty.
// It refuses if another check has replaced the report since it was read.
func (s *Saved) SetPrompt(text string) error {
	if data, err := os.ReadFile(s.path()); err != nil || !bytes.Equal(data, s.data) {
		return ErrDrift
	}
	if text == "" {
		if err := removeIfThere(s.PromptPath()); err != nil {
			return fmt.Errorf("%w: %w", ErrStalePrompt, err)
		}
	} else if err := replaceUnsynced(s.PromptPath(), []byte(text)); err != nil {
		return fmt.Errorf("%w: %w", ErrPromptWrite, err)
	}
	return nil
}
