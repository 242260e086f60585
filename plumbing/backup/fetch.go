package backup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// arrival is a checkpoint or a session on the remote.
type arrival struct {
	id     string
	ref    git.Ref
	export *export // of a session, once it is verified
}

func (a arrival) isSession() bool { return strings.HasPrefix(a.id, workspace.SessionPrefix) }

type fetcher struct {
	Transfer
	workspace *workspace.Workspace
	verifier  *snapshot.Verifier
	theirs    map[string]bool // the names of the remote's refs
}

// Fetch brings the checkpoints and sessions that are new, and further steps of
// sessions that it brought before. No ref is set for what fails verification.
func Fetch(w *workspace.Workspace, remote Remote) (*Transfer, error) {
	if err := inventory.RequireSoundRefs(w); err != nil {
		return nil, err
	}
	advertised, err := w.Repo.RemoteRefs(remote.address)
	if err != nil {
		return nil, remote.explain(err)
	}
	f := &fetcher{workspace: w, verifier: w.Reader().Verifier(w.Repo), theirs: map[string]bool{}}
	ours, err := recordsByID(w)
	if err != nil {
		return nil, err
	}
	arrivals := slices.DeleteFunc(f.arrivals(advertised), func(a arrival) bool {
		return !a.isNew(ours) && !f.mayClash(a, ours)
	})
	if len(arrivals) == 0 {
		return &f.Transfer, nil
	}
	var refs []git.Ref
	for _, a := range arrivals {
		refs = append(refs, a.ref)
	}
	if err := w.Repo.FetchObjects(remote.address, refs); err != nil {
		return nil, remote.explain(err)
	}
	// Now that the commits are here, a copy of one of ours can be told from a real clash.
	arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool {
		if f.mayClash(a, ours) {
			f.fail(a.id, errDiffers)
		}
		return !a.isNew(ours)
	})
	var sound []arrival
	for _, a := range f.keepWithHistory(arrivals) {
		if err := f.verify(&a); err != nil {
			f.fail(a.id, err)
		} else {
			sound = append(sound, a)
		}
	}
	if err := f.fetchAbsent(); err != nil {
		return nil, remote.explain(err)
	}
	return &f.Transfer, f.adopt(sound)
}

// keepWithHistory drops and reports the arrivals whose history is cut off. Git fetches those
// from a shallow remote with only a warning, and a ref to one would make `git gc` fail.
func (f *fetcher) keepWithHistory(arrivals []arrival) []arrival {
	isWhole := func(some ...arrival) bool {
		var tips []git.ID
		for _, a := range some {
			tips = append(tips, a.ref.ID)
		}
		_, err := f.workspace.Repo.CommitsOnlyIn(workspace.RefPrefix, tips)
		return err == nil
	}
	if isWhole(arrivals...) {
		return arrivals
	}
	return slices.DeleteFunc(arrivals, func(a arrival) bool {
		whole := isWhole(a)
		if !whole {
			f.fail(a.id,
				errors.New("it stands on commits that are neither here nor on the remote, which may be shallow; "+
					"fetch the project's own history first"))
		}
		return !whole
	})
}

// fetchAbsent fetches the checkpoints' files that a partial clone still lacks, since git's fetch
// assumes that it has all files of its history. Those of HEAD were left out on purpose, and are skipped.
func (f *fetcher) fetchAbsent() error {
	repo, absent := f.workspace.Repo, f.verifier.Absent
	if len(absent) == 0 {
		return nil
	}
	head, err := repo.Head()
	if err != nil {
		return err
	}
	commit, _ := odb.ReadCommit(f.workspace.Public, head.Commit) // none before the first commit
	inHead, err := repo.ObjectsBetween([]git.ID{commit.Tree}, nil)
	if err != nil {
		return err
	}
	for _, id := range inHead {
		delete(absent, id)
	}
	return repo.FetchPromised(slices.Collect(maps.Keys(absent)))
}

func recordsByID(w *workspace.Workspace) (map[string]*inventory.Record, error) {
	records, err := inventory.List(w)
	byID := make(map[string]*inventory.Record, len(records))
	for _, r := range records {
		byID[r.ID] = r
	}
	return byID, err
}

// arrivals picks our refs from the remote's. A session that stock git has
// pushed has no export, so its start comes as a standalone checkpoint.
func (f *fetcher) arrivals(advertised []git.Ref) (arrivals []arrival) {
	for _, ref := range advertised {
		f.theirs[ref.Name] = true
	}
	for _, ref := range advertised {
		if id, ok := idInRef(ref, workspace.CheckpointRefs, workspace.CheckpointPrefix); ok {
			arrivals = append(arrivals, arrival{id: id, ref: ref})
		} else if id, ok := idInRef(ref, exportRefs, workspace.SessionPrefix); ok {
			arrivals = append(arrivals, arrival{id: id, ref: ref})
		} else if id, ok := idInRef(ref, workspace.SessionRefs, workspace.SessionPrefix); ok && !f.hasStartOf(id) {
			arrivals = append(arrivals, arrival{id: workspace.StartID(id), ref: ref})
		}
	}
	return arrivals
}

// local is the record here that has the arrival's id, or the session that starts with it, or nil.
func (a arrival) local(ours map[string]*inventory.Record) *inventory.Record {
	return cmp.Or(ours[a.id], ours[workspace.SessionPrefix+strings.TrimPrefix(a.id, workspace.CheckpointPrefix)])
}

// isNew reports whether an arrival has anything to add.
func (a arrival) isNew(ours map[string]*inventory.Record) bool {
	local := a.local(ours)
	if local == nil {
		return true
	}
	if !a.isSession() {
		return false
	}
	hasGrown := local.Session != nil && local.Session.Fetched() && local.Session.Export != a.ref.ID
	return hasGrown || errors.Is(local.Err, inventory.ErrNoFolder)
}

// mayClash reports whether a checkpoint has the id of one of ours, and is not known to be that one or a copy of it.
func (f *fetcher) mayClash(a arrival, ours map[string]*inventory.Record) bool {
	local := a.local(ours)
	if local == nil || a.isSession() {
		return false
	}
	return len(local.Checkpoints) == 0 || !isFormOf(f.workspace.Reader(), a.ref.ID, local.Checkpoints[0])
}

func (f *fetcher) verify(a *arrival) error {
	if !a.isSession() {
		return f.verifyAs(a.id, a.ref.ID)
	}
	e, err := readExport(f.workspace.Public, a.id, a.ref.ID)
	if err != nil {
		return err
	}
	a.export, err = &e, f.verifyAs(workspace.StartID(a.id), e.Marks[0].Commit)
	for _, commit := range session.Checkpoints(e.marks())[1:] {
		if err == nil {
			err = f.verifier.VerifyStep(commit)
		}
	}
	// Without the sessions that worked beside it, a session cannot tell its own changes from theirs.
	e.Partial = e.Partial || slices.ContainsFunc(e.Beside, func(id string) bool { return !f.theirs[exportRefs+id] })
	return err
}

func (f *fetcher) verifyAs(id string, commit git.ID) error {
	label, err := f.verifier.Verify(commit)
	switch {
	case err != nil:
		return err
	case label.ID != id:
		return fmt.Errorf("its commit has the id %.40q", label.ID)
	}
	return workspace.ValidateName(label.Name)
}

// adopt writes objects, then refs, then folders, so that a kill leaves only what the next fetch completes.
func (f *fetcher) adopt(arrivals []arrival) error {
	w := f.workspace
	unlock, err := w.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	ours, err := recordsByID(w)
	if err != nil {
		return err
	}
	workspace.BeforeNewRecord(w.Repo)
	a := adoption{
		workspace: w, objects: w.Writer(), ours: ours,
		existing: inventory.Checkpoints(slices.Collect(maps.Values(ours))),
	}
	defer a.objects.Discard()
	for _, next := range arrivals {
		if !next.isNew(ours) {
			continue
		}
		if err := a.add(next); errors.Is(err, errDiffers) {
			f.fail(next.id, err)
		} else if err != nil {
			return err
		}
	}
	f.Checkpoints, f.Sessions = a.checkpoints, len(a.sessionWrites)
	return a.publish()
}

// hasStartOf reports whether the remote has a session's first checkpoint, alone or in the whole session.
func (f *fetcher) hasStartOf(sessionID string) bool {
	return f.theirs[exportRefs+sessionID] || f.theirs[workspace.CheckpointRefs+workspace.StartID(sessionID)]
}
