// Package inventory lists all that is stored, by joining our refs with the
// sessions' folders. Backups, pruning and the search for damage start from List.
package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// ErrNoFolder is the Err of a session of which only the refs are left.
var ErrNoFolder = errors.New("its timeline is lost")

// Record is a standalone checkpoint, or a session.
type Record struct {
	ID   string
	Refs map[string]git.ID
	// Checkpoints are all those of the record. A session's start comes first.
	Checkpoints []git.ID
	Time        time.Time      // of its last activity
	Label       snapshot.Label // of a standalone checkpoint
	Err         error          // why the record cannot be read whole

	// These are set for a session that can be read.
	Session *session.Session
	Marks   []session.Mark
	// Beside are the sessions that worked in the same tree at the same time. A rollback needs their timelines.
	Beside []*Record
}

// IsSession tells a session, even a damaged one, from a standalone checkpoint.
func (r *Record) IsSession() bool { return strings.HasPrefix(r.ID, workspace.SessionPrefix) }

// Newest is the checkpoint that the record took last; zero if it cannot be read whole.
func (r *Record) Newest() git.ID {
	switch {
	case r.Err != nil:
		return git.ID{}
	case r.IsSession():
		return r.Marks[len(r.Marks)-1].Commit
	}
	return r.Checkpoints[0]
}

func (r *Record) String() string {
	switch {
	case r.IsSession():
		return "session " + r.ID
	case r.Label.Name != "":
		return fmt.Sprintf("checkpoint %s (%s)", r.ID, r.Label.Name)
	}
	return "checkpoint " + r.ID
}

// List reads the records of all working trees, newest first.
func List(w *workspace.Workspace) ([]*Record, error) {
	refs, err := w.Repo.Refs(workspace.CheckpointRefs, workspace.SessionRefs, workspace.StepRefs)
	if err != nil {
		return nil, err
	}
	ids, err := session.IDs(w)
	if err != nil {
		return nil, err
	}
	byID := map[string]*Record{}
	for _, id := range ids {
		byID[id] = &Record{ID: id, Refs: map[string]git.ID{}}
	}
	for _, ref := range refs {
		id := path.Base(ref.Name)
		if byID[id] == nil {
			byID[id] = &Record{ID: id, Refs: map[string]git.ID{}}
		}
		byID[id].Refs[ref.Name] = ref.ID
	}
	records := slices.Collect(maps.Values(byID))
	for _, r := range records {
		if r.IsSession() {
			r.readSession(w)
		} else {
			r.readCheckpoint(w)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int {
		return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID))
	})
	findBeside(records)
	return records, nil
}

func (r *Record) readCheckpoint(w *workspace.Workspace) {
	r.Checkpoints = slices.Collect(maps.Values(r.Refs))
	r.Label, _, r.Err = snapshot.ReadLabel(w.Public, r.Checkpoints[0])
	r.Time = r.Label.Time
}

func (r *Record) readSession(w *workspace.Workspace) {
	var lastLink git.ID
	r.Session, r.Marks, r.Err = readTimeline(w, r.ID)
	if r.Err == nil {
		last := r.Marks[len(r.Marks)-1]
		r.Checkpoints, r.Time, lastLink = session.Checkpoints(r.Marks), last.At, last.Link
	} else if start, exists := r.Refs[workspace.SessionRefs+r.ID]; exists {
		label, _, _ := snapshot.ReadLabel(w.Public, start) // the record has its error already
		r.Checkpoints, r.Time = []git.ID{start}, label.Time
	}
	// After a kill or a loss, the ref of the steps may reach checkpoints that the timeline does not name.
	if tip, exists := r.Refs[workspace.StepRefs+r.ID]; exists && tip != lastLink {
		chained, err := session.ChainCheckpoints(w.Public, tip)
		r.Err = cmp.Or(r.Err, err)
		r.addCheckpoints(chained)
	}
}

func readTimeline(w *workspace.Workspace, id string) (*session.Session, []session.Mark, error) {
	s, err := session.Read(w, id)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, ErrNoFolder
	}
	if err != nil {
		return nil, nil, err
	}
	marks, err := s.Marks()
	if err != nil {
		return nil, nil, err
	}
	return s, marks, nil
}

func (r *Record) addCheckpoints(commits []git.ID) {
	known := Checkpoints([]*Record{r})
	for _, commit := range commits {
		if !known[commit] {
			known[commit], r.Checkpoints = true, append(r.Checkpoints, commit)
		}
	}
}

// findBeside sets Beside for the sessions whose work overlapped.
func findBeside(records []*Record) {
	type work struct {
		session.Period
		record *Record
	}
	var works []work
	for _, r := range records {
		switch {
		case r.Session == nil:
		case r.Session.Fetched():
			pairFetched(r, records)
		default:
			for _, period := range r.Session.WorkingPeriods(r.Marks) {
				works = append(works, work{period, r})
			}
		}
	}
	slices.SortFunc(works, func(a, b work) int { return cmp.Compare(a.From, b.From) })
	for i, earlier := range works {
		for j := i + 1; j < len(works) && works[j].From < earlier.To; j++ {
			if later := works[j]; later.Tree == earlier.Tree {
				pair(earlier.record, later.record)
			}
		}
	}
}

// Find returns the record with an id, or nil.
func Find(records []*Record, id string) *Record {
	if i := slices.IndexFunc(records, func(r *Record) bool { return r.ID == id }); i >= 0 {
		return records[i]
	}
	return nil
}

// Checkpoints gathers the checkpoints of records.
func Checkpoints(records []*Record) map[git.ID]bool {
	all := map[git.ID]bool{}
	for _, r := range records {
		for _, commit := range r.Checkpoints {
			all[commit] = true
		}
	}
	return all
}

// RequireSoundRefs fails while a ref of ours is broken, since List then misses its checkpoints.
func RequireSoundRefs(w *workspace.Workspace) error {
	broken, err := w.Repo.BrokenRefs(workspace.RefPrefix)
	if err == nil && len(broken) > 0 {
		err = fmt.Errorf("the ref %s is broken; run `git viberevert doctor --repair` first", broken[0])
	}
	return err
}

// pairFetched pairs a fetched session with the fetched ones that its backup names as having worked beside it.
func pairFetched(r *Record, records []*Record) {
	for _, id := range r.Marks[0].Beside {
		if other := Find(records, id); other != nil && other.Session != nil && other.Session.Fetched() {
			pair(r, other)
		}
	}
}

func pair(a, b *Record) {
	if a != b && !slices.Contains(a.Beside, b) {
		a.Beside, b.Beside = append(a.Beside, b), append(b.Beside, a)
	}
}
