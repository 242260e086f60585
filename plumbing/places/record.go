// Package places follows a conversation to all that it touches: other working trees, other repositories, and
// files outside any. It records there, and takes it all back at once.
//
// A place is a workspace with a session. The conversation's own place is its home. Each other repository, and
// the store for files outside any, gets a guest session that mirrors the home's steps. Start at Record, and
// at Rollback.
package places

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// Event is an agent's event, with where it happens. Its Paths are absolute.
type Event struct {
	session.Event
	Dir          string
	NoRepository bool     // Dir is in no repository, and is where the agent started
	Trees        []string // the tops of the other working trees that a call touches
	Outside      []string // the files in no repository that it names
}

// Place is a workspace with the session that records a conversation in it.
type Place struct {
	Workspace *workspace.Workspace
	Session   *session.Session
}

// Recording is the outcome of an event. It ends with Close.
type Recording struct {
	session.Recorded
	Home   *workspace.Workspace // nil if the event concerned no session
	Guests []Place              // the guests that have recorded the event
	// Problems are failures in other places than the home. They do not stop the call.
	Problems []error

	opened []*workspace.Workspace
}

// Close releases the workspaces.
func (r *Recording) Close() {
	for _, w := range r.opened {
		w.Close()
	}
}

// Record adds an event to the session of its conversation, and to that session's guests.
func Record(event Event) (*Recording, error) {
	r := &Recording{}
	home, err := openHome(event)
	if home == nil {
		if err != nil && event.NoRepository {
			r.Problems, err = []error{fmt.Errorf("files are not saved here: %w", err)}, nil
		}
		return r, err
	}
	r.Home, r.opened = home, append(r.opened, home)
	repositories := r.openTouched(event)
	own := eventIn(repositories[0], event)
	if event.NoRepository {
		own.Named = fromTop(home, event.Outside)
	}
	if r.Recorded, err = session.Record(home, own); err != nil || r.Mark == nil {
		return r, err
	}
	r.noteUnsaved(home, r.Unsaved)
	return r, r.relayToGuests(event, repositories[1:])
}

// openHome opens the workspace in which the conversation is recorded. Outside a repository it returns nil if
// there is no store yet, and the event needs none.
func openHome(event Event) (*workspace.Workspace, error) {
	if !event.NoRepository {
		return workspace.Open(event.Dir)
	}
	store := workspace.OutsideStore(event.Dir, false)
	if event.Kind == session.TurnMark || event.Kind == session.StepMark {
		return workspace.MakeOutside(store)
	}
	w, err := workspace.OpenOutside(store, "/")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return w, err
}

// repository is the working trees that a call touches in one repository. The first records the step.
type repository []*workspace.Workspace

// openTouched groups the trees of a call by their repositories. The home's comes first.
func (r *Recording) openTouched(event Event) []repository {
	repositories := []repository{{r.Home}}
	for _, root := range event.Trees {
		w, err := workspace.OpenElsewhere(root)
		if err != nil {
			r.Problems = append(r.Problems, fmt.Errorf("%s is not protected: %w", root, err))
			continue
		}
		r.opened = append(r.opened, w)
		same := func(known repository) bool { return known[0].Repo.CommonDir == w.Repo.CommonDir }
		if i := slices.IndexFunc(repositories, same); i >= 0 {
			repositories[i] = append(repositories[i], w)
		} else {
			repositories = append(repositories, repository{w})
		}
	}
	return repositories
}

// eventIn translates an event for one repository, whose paths count from its top.
func eventIn(trees repository, event Event) session.Event {
	local := event.Event
	local.Paths = editedIn(trees[0], event.Paths)
	for _, tree := range trees[1:] {
		local.Touches = append(local.Touches, session.Touch{Tree: tree.Name(), Paths: editedIn(tree, event.Paths)})
	}
	return local
}

// editedIn is fromTop for an edit's files. For an edit in the git directory it returns none, so that the
// whole tree is scanned: only that shows what such an edit does.
func editedIn(w *workspace.Workspace, paths []string) []string {
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, w.Repo.GitDir+"/") }) {
		return nil
	}
	return fromTop(w, paths)
}

func fromTop(w *workspace.Workspace, paths []string) (relative []string) {
	for _, path := range paths {
		relative = append(relative, w.Relative(filepath.Clean(path)))
	}
	return relative
}

func (r *Recording) noteUnsaved(w *workspace.Workspace, paths []string) {
	if len(paths) > 0 {
		r.Problems = append(r.Problems,
			fmt.Errorf("%d files outside any repository, such as %s, are not saved: too many are already",
				len(paths), r.Home.Spell(w, paths[0])))
	}
}

// Places lists the home, and the guests that heard of the event.
func (r *Recording) Places() []Place {
	if r.Session == nil {
		return nil
	}
	return append([]Place{{Workspace: r.Home, Session: r.Session}}, r.Guests...)
}
