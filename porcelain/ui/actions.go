package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"viberevert/plumbing/restore"
	"viberevert/plumbing/selection"
	"viberevert/plumbing/takeback"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/rules/pathglob"
)

// action is a change that the user has asked for. It names its target in full, so that it stays the same
// while a running agent shifts the lists.
type action struct {
	title string
	// command and paths are the arguments that apply the action. preview works out the same without writing.
	command, paths []string
	preview        func(*workspace.Workspace, restore.Options) (*restore.Receipt, error)
	// options are what the user has chosen in the preview.
	options restore.Options
	// staged is the patch that the preview of a stage shows, since a stage edits no files.
	staged []line
}

func changeKeys() []binding {
	return []binding{
		{[]string{"x"}, "x", "Take back this step, turn, session or file alone", (*model).takeBackAlone},
		{[]string{"X"}, "X", "Take back this and all after it; return to a checkpoint", (*model).takeBackOnward},
		{[]string{"r"}, "r R", "Restore the file as it was before this, or after", (*model).restoreBefore},
		{[]string{"R"}, "", "", (*model).restoreAfter},
		{[]string{"s"}, "s", "Stage this step, turn, session or file", (*model).stage},
		{[]string{"u"}, "u", "Undo the last of these changes", (*model).undo},
	}
}

func (m *model) refuse(why string) tea.Cmd {
	m.message = why
	return nil
}

const fileElsewhere = "This file is outside the working tree. x on its step takes it back."

func (m *model) isElsewhere(f *file) bool {
	return m.workspace.IsOutside() || !filepath.IsLocal(f.Path) || strings.HasPrefix(f.Path, "~/")
}

// fileChoice limits an action to the selected file. The zero value means all files.
type fileChoice struct {
	words string // such as "src/app.js in "
	paths []string
}

// selectedAgentWork returns the selected step, turn or session, and the file if one is selected. If the
// selection is not an agent's work, it sets a message and reports false.
func (m *model) selectedAgentWork() (subject row, only fileChoice, isValid bool) {
	subject, _ = m.subject()
	f := m.selectedFile()
	switch {
	case subject.Kind == timeline.UserEntry:
		m.message = "These changes are no agent's. r restores a file as it was before them."
	case !subject.isAgentWork():
		m.message = "Select a step, a turn or a session first."
	case m.showsOneFile && f == nil:
		m.message = "There is no file here."
	case f == nil:
		return subject, only, true
	case m.isElsewhere(f):
		m.message = fileElsewhere
	case f.PreviousPath != "":
		return subject, fileChoice{f.shownName() + " in ", []string{f.Path, f.PreviousPath}}, true
	default:
		return subject, fileChoice{f.shownName() + " in ", []string{f.Path}}, true
	}
	return subject, only, false
}

func (n fileChoice) filter() func(path string) bool {
	if n.paths == nil {
		return nil
	}
	return timeline.Below(n.paths...).Path
}

// spell writes paths as a command takes them: from the user's folder, and never as a glob.
func (m *model) spell(paths []string) (words []string) {
	for _, path := range paths {
		relative, _ := filepath.Rel(filepath.Join("/", m.workspace.Repo.Prefix), "/"+path) // both are absolute
		if literal := pathglob.Literal(relative); literal != relative {
			relative = "./" + literal
		}
		words = append(words, relative)
	}
	return words
}

func (m *model) takeBackAlone() tea.Cmd {
	subject, only, isValid := m.selectedAgentWork()
	if !isValid {
		return nil
	}
	selectors := selection.Selectors{Only: only.filter()}
	title := "Take back " + only.words + subject.noun()
	var flags []string
	switch {
	case subject.Step > 0:
		selectors.Steps = []int{subject.Step}
		flags = []string{fmt.Sprint("--step=", subject.Step)}
	case subject.Turn > 0:
		selectors.Turns = []int{subject.Turn}
		flags = []string{fmt.Sprint("--turn=", subject.Turn)}
	}
	if len(flags) > 0 {
		title += " alone"
	}
	a := rollback(title, subject.SessionID, selectors)
	a.command, a.paths = append(a.command, flags...), m.spell(only.paths)
	return m.startPreview(a)
}

func (m *model) takeBackOnward() tea.Cmd {
	if subject, _ := m.subject(); subject.Kind == timeline.CheckpointEntry {
		title := "Return to checkpoint " + target.Short(subject.Target)
		return m.startPreview(rollback(title, subject.Target, selection.Selectors{}))
	}
	subject, only, isValid := m.selectedAgentWork()
	if !isValid {
		return nil
	}
	title := "Take back " + only.words + subject.noun()
	if subject.Step+subject.Turn > 0 {
		title += " and all after it"
	}
	a := rollback(title, subject.Target, selection.Selectors{Only: only.filter()})
	a.paths = m.spell(only.paths)
	return m.startPreview(a)
}

func rollback(title, name string, selectors selection.Selectors) action {
	preview := func(w *workspace.Workspace, options restore.Options) (*restore.Receipt, error) {
		to, err := target.Resolve(w, name)
		if err != nil {
			return nil, err
		}
		narrowed, err := takeback.NewRollback(w, to, selectors, options)
		if err != nil {
			return nil, err
		}
		return narrowed.Preview(options.Review)
	}
	return action{title: title, command: []string{"rollback", name, "--apply"}, preview: preview}
}

func (m *model) stage() tea.Cmd {
	subject, only, isValid := m.selectedAgentWork()
	if !isValid {
		return nil
	}
	preview := func(w *workspace.Workspace, options restore.Options) (*restore.Receipt, error) {
		of, err := target.Resolve(w, subject.Target)
		if err != nil {
			return nil, err
		}
		options.Select = only.filter()
		return restore.Stage(w, of, options)
	}
	isLeftOut := func(f *file) bool {
		isOther := m.showsOneFile && f != m.selectedFile()
		return f.Ignored || f.isUnsure || isOther
	}
	return m.startPreview(action{
		title: "Stage " + only.words + subject.noun(), preview: preview,
		command: []string{"stage", subject.Target}, paths: m.spell(only.paths),
		staged: patchLines(slices.DeleteFunc(slices.Clone(m.files.items), isLeftOut)),
	})
}

func (m *model) restoreBefore() tea.Cmd {
	subject, _ := m.subject()
	if subject.isAgentWork() {
		return m.restoreFile("before", subject.Target+"^")
	}
	return m.restoreFile("before", subject.Before)
}

func (m *model) restoreAfter() tea.Cmd {
	subject, _ := m.subject()
	return m.restoreFile("after", subject.Target)
}

func (m *model) restoreFile(when, source string) tea.Cmd {
	subject, _ := m.subject()
	f, exists := m.files.selected()
	switch {
	case !exists:
		return m.refuse("There is no file here.")
	case !m.showsOneFile && len(m.files.items) > 1:
		m.focusOn(filesPane)
		return m.refuse("Choose the file, and press the key again.")
	case m.isElsewhere(f):
		return m.refuse(fileElsewhere)
	case source == "" || subject.Kind == timeline.CommitEntry:
		return m.refuse("No checkpoint holds the state " + when + " this. Select a step.")
	case when == "before" && f.From.Mode == 0:
		return m.refuse("The file did not exist before this. x takes it back.")
	case when == "after" && f.To.Mode == 0:
		return m.refuse("The file did not exist after this. r restores it as it was before.")
	}
	path, what := f.Path, "this"
	if when == "before" && f.PreviousPath != "" {
		path = f.PreviousPath
	}
	if subject.isAgentWork() {
		what = subject.noun()
	}
	preview := func(w *workspace.Workspace, options restore.Options) (*restore.Receipt, error) {
		moment, err := target.Moment(w, source)
		if err != nil {
			return nil, err
		}
		return takeback.Restore(w, []takeback.Wanted{{Name: path, Scope: timeline.Below(path)}}, &moment, options)
	}
	return m.startPreview(action{
		title: fmt.Sprintf("Restore %s as it was %s %s", shownPath(path), when, what), preview: preview,
		command: []string{"restore", "--source=" + source}, paths: m.spell([]string{path}),
	})
}

func (m *model) undo() tea.Cmd {
	preview := func(w *workspace.Workspace, options restore.Options) (*restore.Receipt, error) {
		later, err := takeback.WorkedSinceUndoPoint(w)
		if err != nil {
			return nil, err
		}
		receipt, err := takeback.Undo(w, options)
		if err == nil && later != nil {
			warning := "Session " + target.Short(later.ID) + " has worked since what undo takes back."
			receipt.Notes = append(receipt.Notes, warning)
		}
		return receipt, err
	}
	return m.startPreview(action{title: "Undo", command: []string{"undo", "--apply"}, preview: preview})
}
