package stakes

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/stake"
)

const maxSavedFile = snapshot.MaxWholeSize

// tree is a working tree, as the checkpoint before the call would save it.
type tree struct {
	*workspace.Workspace
	session *session.Session // nil if the conversation has not been recorded here
	spell   func(absolute string) string

	capture                  *workspace.Capture
	view                     *snapshot.View
	joinedWork, stepwiseWork *ownWork
	commits                  map[git.ID]*snapshot.View
}

func (t *tree) close() {
	if t.capture != nil {
		t.capture.Close()
	}
	t.Close()
}

func (t *tree) displayName(path string) string { return t.spell(filepath.Join(t.Repo.Root, path)) }

// captureOnce scans the files into memory, unless that has been done.
func (t *tree) captureOnce() (err error) {
	if t.capture != nil {
		return nil
	}
	if t.session != nil {
		t.capture, err = t.session.PeekAsStep(t.Workspace)
	} else {
		settings, loadErr := config.Load(t.Repo.Root)
		if loadErr != nil { // a session would begin with the defaults too
			settings = config.Default()
		}
		t.capture, err = t.Peek(workspace.CaptureOptions{Rules: settings.Rollback, Recount: true})
	}
	if err == nil {
		t.view = t.capture.Objects.View(t.capture.State.Files)
	}
	return err
}

func (t *tree) at(path string) (snapshot.Entry, error) {
	if err := t.captureOnce(); err != nil {
		return snapshot.Entry{}, err
	}
	return t.view.At(path)
}

// assessDeletion handles a path that is deleted by name or as a whole.
func (t *tree) assessDeletion(threat stake.Threat, name string, found *stake.Finding) error {
	switch threat.Kind {
	case stake.Output:
		if threat.Name != "" {
			return t.assessSearchedOutput(name, threat.Name, found)
		}
		if tracked, err := t.Repo.TracksBelow(name); err != nil || !tracked {
			return err
		}
	case stake.Vendored:
		if ignored, err := t.isIgnoredFolder(name); err != nil || ignored {
			return err
		}
	}
	if _, err := os.Lstat(filepath.Join(t.Repo.Root, name)); err != nil {
		found.Merge(stake.Finding{Level: stake.Missing})
		return nil
	}
	if slices.Contains(strings.Split(name, "/"), ".git") && threat.Kind == stake.Files {
		return nil // git's own files have their own rule
	}
	entry, err := t.at(name)
	switch {
	case err != nil:
		return err
	case entry.Kind == snapshot.Absent && strings.HasPrefix(name+"/", ".git/"):
		noteNotStored(found, t.displayName(name), "it is the repository itself")
	case entry.Kind == snapshot.Absent:
		found.Merge(stake.Finding{Level: stake.Unknown, Cause: "the checkpoint has it under another name"})
	case threat.Name != "":
		return t.assessSearch(name, threat.Name, found)
	case threat.Kind == stake.Files:
		return t.assessFile(name, entry.Node, found)
	default:
		return t.walk(name, entry, func(name string, node snapshot.Node) error {
			return t.assessPartOfFolder(name, node, found)
		})
	}
	return nil
}

func (t *tree) isIgnoredFolder(name string) (bool, error) {
	if tracked, err := t.Repo.TracksBelow(name); err != nil || tracked {
		return false, err
	}
	return t.Repo.IgnoresUntracked(name + "/")
}

// walk visits everything at and below a path, except folders.
func (t *tree) walk(name string, entry snapshot.Entry, visit func(string, snapshot.Node) error) error {
	if entry.Kind != snapshot.Folder {
		return visit(name, entry.Node)
	}
	entries, err := t.capture.Objects.List(entry.Inside)
	for _, inner := range entries {
		if err == nil && inner.Kind != snapshot.Absent {
			err = t.walk(path.Join(name, inner.Name), inner, visit)
		}
	}
	return err
}

// eachFound visits what a search for a base name would find, with all below it. It also visits the folders
// that are not saved, since the search may find anything in them.
func (t *tree) eachFound(folder, pattern string, visit func(string, snapshot.Node) error) error {
	entry, err := t.at(folder)
	if err != nil {
		return err
	}
	isFound := func(part string) bool {
		matched, err := path.Match(strings.ToLower(pattern), strings.ToLower(part))
		return matched || err != nil
	}
	return t.walk(folder, entry, func(name string, node snapshot.Node) error {
		isClosed := node.Kind == snapshot.NotStored && node.Trace.Shape == snapshot.FolderTrace
		if isClosed || slices.ContainsFunc(strings.Split(strings.TrimPrefix(name, folder+"/"), "/"), isFound) {
			return visit(name, node)
		}
		return nil
	})
}

func (t *tree) assessSearch(folder, pattern string, found *stake.Finding) error {
	var inside stake.Finding
	err := t.eachFound(folder, pattern, func(name string, node snapshot.Node) error {
		return t.assessPartOfFolder(name, node, &inside)
	})
	if folder == "." && pattern == "*" {
		noteNotStored(&inside, t.displayName(".git"), "it is the repository itself")
	}
	if inside.Level == stake.Nothing {
		inside.Level = stake.Missing
	}
	found.Merge(inside)
	return err
}

func (t *tree) assessSearchedOutput(folder, pattern string, found *stake.Finding) error {
	return t.eachFound(folder, pattern, func(name string, node snapshot.Node) error {
		base := path.Base(name)
		keepsFolder := strings.HasPrefix(base, ".git") || base == ".keep"
		if node.HasContent() && node.Class == snapshot.Tracked && !keepsFolder {
			return t.assessPartOfFolder(name, node, found)
		}
		return nil
	})
}

// assessPartOfFolder handles a file that is deleted with its folder. There, even a committed file is at stake.
func (t *tree) assessPartOfFolder(name string, node snapshot.Node, found *stake.Finding) error {
	switch {
	case t.noteIfNotStored(name, node, found):
	case found.Level.Rank() > stake.Older.Rank():
	case t.workOn(name).made(name, node):
		found.Note(stake.Own, t.displayName(name))
	case t.workOn(name).existedAtStart(name):
		found.Note(stake.Older, t.displayName(name))
	default:
		found.Note(stake.Users, t.displayName(name))
	}
	return nil
}

// noteIfNotStored reports whether the checkpoint lacks a path, and adds it to the finding unless it is of no value.
func (t *tree) noteIfNotStored(name string, node snapshot.Node, found *stake.Finding) bool {
	isScratchRepository := func() bool { return node.Reason == snapshot.Repository && t.workOn(name).created(name) }
	switch {
	case node.Kind != snapshot.NotStored:
		return false
	case node.Reason == snapshot.Rebuildable, node.Reason == snapshot.Special, isScratchRepository():
	default:
		noteNotStored(found, t.displayName(name), node.Reason.String())
	}
	return true
}

// assessFile handles a file whose present content would be lost.
func (t *tree) assessFile(name string, node snapshot.Node, found *stake.Finding) error {
	if t.noteIfNotStored(name, node, found) || !node.HasContent() {
		return nil
	}
	committed, err := t.inCommit(t.capture.State.Head.Commit, name)
	switch {
	case err != nil:
		return err
	case isAsCommitted(node, committed):
	case t.workOn(name).owns(name, node):
		found.Note(stake.Own, t.displayName(name))
	case !t.isBuiltProgram(name, node):
		found.Note(stake.Users, t.displayName(name))
	}
	return nil
}

// isBuiltProgram reports whether a file is an ignored executable in machine code.
func (t *tree) isBuiltProgram(name string, node snapshot.Node) bool {
	if node.Class != snapshot.Ignored || node.Kind != snapshot.File {
		return false
	}
	file, err := os.Open(filepath.Join(t.Repo.Root, name))
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, _ = file.Read(magic[:]) // a shorter file is no program
	// ELF, Mach-O and universal Mach-O.
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, string(magic[:]))
}
