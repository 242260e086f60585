package snapshot

import (
	"cmp"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

const (
	// stepsPerFolder bounds what a new step has to write again.
	stepsPerFolder = 100
	lastStepEntry  = "last"
)

// StepList is a tree that holds the trees of a session's steps, in numbered folders. Its zero value is empty.
type StepList struct {
	full    []odb.TreeEntry // the folders before the current one
	current []odb.TreeEntry
}

// ReadStepList reads as much of a list as adding to it takes.
func ReadStepList(r odb.Reader, tree git.ID) (list StepList, err error) {
	folders, err := stepFolders(r, tree)
	if len(folders) > 0 {
		list.full = folders[:len(folders)-1]
		list.current, err = odb.ReadTree(r, folders[len(folders)-1].ID)
	}
	return list, err
}

// ListedSteps returns the steps of a list, oldest first, as far as they can be read.
func ListedSteps(r odb.Reader, tree git.ID) (steps []git.ID, err error) {
	folders, err := stepFolders(r, tree)
	for _, folder := range folders {
		entries, unread := odb.ReadTree(r, folder.ID)
		if len(entries) > stepsPerFolder {
			return steps, fmt.Errorf("tree %s is not a list of steps", tree)
		}
		for _, entry := range slices.DeleteFunc(entries, isNoTree) {
			steps = append(steps, entry.ID)
		}
		err = cmp.Or(err, unread)
	}
	return steps, err
}

func stepFolders(r odb.Reader, tree git.ID) ([]odb.TreeEntry, error) {
	entries, err := odb.ReadTree(r, tree)
	return slices.DeleteFunc(entries, func(e odb.TreeEntry) bool { return e.Name == lastStepEntry || isNoTree(e) }), err
}

func isNoTree(entry odb.TreeEntry) bool { return entry.Mode != git.ModeTree }

// Len counts the steps.
func (l *StepList) Len() int { return len(l.full)*stepsPerFolder + len(l.current) }

// Add appends a step. The moment is a part of its name, for people who look with git alone.
func (l *StepList) Add(w odb.Writer, step git.ID, moment string) error {
	if len(l.current) >= stepsPerFolder {
		folder, err := l.putCurrent(w)
		if err != nil {
			return err
		}
		l.full, l.current = append(l.full, folder), nil
	}
	name := fmt.Sprintf("%02d-%s", len(l.current), moment)
	l.current = append(l.current, odb.TreeEntry{Name: name, Mode: git.ModeTree, ID: step})
	return nil
}

// Put stores the list. An empty one has the zero id.
func (l *StepList) Put(w odb.Writer) (git.ID, error) {
	folder, err := l.putCurrent(w)
	if err != nil || len(l.current) == 0 {
		return git.ID{}, err
	}
	last := odb.TreeEntry{Name: lastStepEntry, Mode: git.ModeTree, ID: l.current[len(l.current)-1].ID}
	return odb.PutTree(w, append(slices.Clone(l.full), folder, last))
}

func (l *StepList) putCurrent(w odb.Writer) (odb.TreeEntry, error) {
	id, err := odb.PutTree(w, l.current)
	return odb.TreeEntry{Name: fmt.Sprintf("%04d", len(l.full)), Mode: git.ModeTree, ID: id}, err
}
