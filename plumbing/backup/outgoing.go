package backup

import (
	"fmt"
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/privacy"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// outgoing is the form in which checkpoints may leave: without their private files, and scanned for secrets.
type outgoing struct {
	survey *privacy.Survey
	forms  map[git.ID]form // by the checkpoint's id here
	scan   *leakScan
}

// form is how one checkpoint leaves.
type form struct {
	id       git.ID // the checkpoint's own, or that of a copy
	withheld []string
	leaks    []Leak // why it cannot leave in any form
}

// prepare gives each checkpoint its form. It stores the copies, and saves the survey.
func (o *outgoing) prepare(w *workspace.Workspace, checkpoints map[git.ID]bool) error {
	o.forms = map[git.ID]form{}
	// A dry run finds the few that need a copy, so that an agent does not wait for the lock meanwhile.
	reader := w.Reader()
	sieve := reader.Sieve(o.survey.Withholds)
	for id := range checkpoints {
		o.forms[id] = o.formOf(reader, sieve, id)
	}
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	writer := w.Writer()
	defer writer.Discard()
	sieve = writer.Sieve(o.survey.Withholds)
	for id, planned := range o.forms {
		if planned.id != id && len(planned.leaks) == 0 {
			o.forms[id] = o.formOf(writer, sieve, id)
		}
	}
	if err := o.survey.Remember(); err != nil {
		return err
	}
	return writer.Commit()
}

func (o *outgoing) formOf(objects snapshot.Objects, sieve *snapshot.Sieve, checkpoint git.ID) form {
	isTainted := func(commit git.ID) bool {
		_, tainted := o.survey.Taint(commit)
		return tainted
	}
	id, withheld, err := sieve.Copy(checkpoint, isTainted)
	var ancestry snapshot.Ancestry
	if err == nil {
		ancestry, err = snapshot.ReadAncestry(objects.Public, id)
	}
	if err != nil {
		return form{leaks: []Leak{{Path: "./", What: fmt.Sprint("cannot be scanned: ", err), Certain: true}}}
	}
	// A copy can drop any tainted commit but its HEAD. If that one is tainted, the checkpoint cannot leave.
	for _, commit := range ancestry.Commits {
		if taint, tainted := o.survey.Taint(commit); tainted {
			leak := Leak{Path: secrets.Mask(taint.Path), What: privateInCommit, Certain: true, Commit: taint.Commit}
			return form{leaks: []Leak{leak}}
		}
	}
	return form{id: id, withheld: withheld}
}

const privateInCommit = "a private file that an agent committed, or whose commit is on no branch"

// leaving lists the forms that will be pushed, unless the scan finds a secret in them.
func (o *outgoing) leaving() (ids []git.ID) {
	for _, f := range o.forms {
		if len(f.leaks) == 0 {
			ids = append(ids, f.id)
		}
	}
	return ids
}

// leaks lists the reasons why a checkpoint cannot be pushed. It is empty for one that can be, or has been.
func (o *outgoing) leaks(checkpoint git.ID) []Leak {
	f := o.forms[checkpoint]
	if len(f.leaks) > 0 {
		return f.leaks
	}
	return o.scan.leaks(f.id)
}

// withheld lists the private paths that were taken out of any checkpoint that leaves.
func (o *outgoing) withheld() []string {
	paths := map[string]bool{}
	for id, f := range o.forms {
		if len(o.leaks(id)) > 0 {
			continue
		}
		for _, path := range f.withheld {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// isFormOf reports whether an object from a remote is a checkpoint of ours, or a copy of it.
func isFormOf(objects snapshot.Objects, theirs, ours git.ID) bool {
	if theirs == ours {
		return true
	}
	outline, err := snapshot.ReadOutline(objects.Public, theirs)
	return err == nil && outline.Source == objects.SourceOf(ours)
}
