package timeline

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// Summary is a session in short, for a list of them.
type Summary struct {
	Session *session.Session
	Last    session.Mark
	Branch  string // at its last mark; empty if that cannot be read
	// Files are those that it changed and git does not ignore, up to its last mark. They are nil after damage.
	Files []string
	// TakenBack says that rollbacks have removed all of those changes.
	TakenBack bool
}

// Summaries sums up each session, newest first, and lists those of which nothing can be read.
// It does not look at the working tree.
func (h *History) Summaries() (summaries []Summary, damaged []session.Damage) {
	summaries = make([]Summary, len(h.Archive.Recordings))
	var branches sync.WaitGroup
	branches.Go(func() {
		for i, r := range h.Archive.Recordings {
			last := r.Timeline[len(r.Timeline)-1]
			ancestry, _ := snapshot.ReadAncestry(h.workspace.Public, last.Commit) // see Summary.Branch
			summaries[i] = Summary{Session: r.Session, Last: last, Branch: BranchName(ancestry.Branch)}
		}
	})
	bySession := h.ownFiles()
	branches.Wait()
	for i := range summaries {
		own := bySession[summaries[i].Session.ID]
		summaries[i].TakenBack = len(own.names) > 0 && !own.isAnyInPlace
		if !own.isDamaged {
			summaries[i].Files = append([]string{}, slices.Sorted(maps.Keys(own.names))...)
		}
		if w := h.workspace; w.IsOutside() {
			summaries[i].Branch = "" // the store's own, which the user never sees
			for k, name := range summaries[i].Files {
				summaries[i].Files[k] = w.Spell(w, name)
			}
		}
	}
	for _, damage := range h.Archive.Damaged {
		if s, err := session.Read(h.workspace, damage.ID); err == nil { // only its timeline is damaged
			summaries = append(summaries, Summary{Session: s, Last: session.Mark{At: s.StartedAt}})
		} else {
			damaged = append(damaged, damage)
		}
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return strings.Compare(b.Session.ID, a.Session.ID) })
	return summaries, damaged
}

// ownFiles are those that one session has surely changed.
type ownFiles struct {
	names        map[string]bool // masked
	isDamaged    bool            // some of its changes cannot be read
	isAnyInPlace bool            // some have not been taken back
}

// ownFiles gives those of each session, by its id.
func (h *History) ownFiles() map[string]*ownFiles {
	bySession, maskedNames := map[string]*ownFiles{}, map[string]string{}
	for _, r := range h.Archive.Recordings {
		bySession[r.ID] = &ownFiles{names: map[string]bool{}}
	}
	for _, passage := range h.Archive.Passages {
		steps := passage.Steps()
		if len(steps) == 0 {
			continue
		}
		shares, err := passage.Shares(session.Query{Objects: h.Objects()}, session.Scope{WithoutIgnored: true})
		if err != nil {
			for _, step := range steps {
				bySession[step.Session].isDamaged = true
			}
		}
		for _, share := range shares {
			if share.Owner == session.Own {
				bySession[share.By.ID].add(share, maskedNames)
			}
		}
	}
	return bySession
}

// add masks each name once for all sessions, by way of maskedNames.
func (o *ownFiles) add(share session.Share, maskedNames map[string]string) {
	for _, change := range share.Files {
		if !changesFile(change) {
			continue
		}
		if maskedNames[change.Path] == "" {
			maskedNames[change.Path] = secrets.Mask(change.Path)
		}
		o.names[maskedNames[change.Path]] = true
		o.isAnyInPlace = o.isAnyInPlace || !share.TakenBack
	}
}

// Uncommitted lists how a checkpoint differs from its HEAD, without ignored files.
func Uncommitted(objects snapshot.Objects, checkpoint snapshot.Checkpoint) (list []snapshot.Change, err error) {
	var head odb.CommitData
	if !checkpoint.Head.Commit.IsZero() {
		if head, err = odb.ReadCommit(objects.Public, checkpoint.Head.Commit); err != nil {
			return nil, err
		}
	}
	public := snapshot.Layers{Work: checkpoint.Files.Work, Untracked: checkpoint.Files.Untracked}
	list, err = objects.Diff(snapshot.Layers{Work: head.Tree}, public)
	return slices.DeleteFunc(list, func(change snapshot.Change) bool { return !changesFile(change) }), err
}

// RollbackOf is a rollback's entry, with the prompt of the first step that it took back.
func RollbackOf(w *workspace.Workspace, rollback *session.Rollback) *Entry {
	e := rollbackEntry(rollback)
	s, err := session.Load(w, rollback.SessionID)
	if err != nil || len(rollback.Steps) == 0 {
		return e // it has been dropped, or the target was a checkpoint
	}
	marks, _ := s.Marks() // a damaged timeline has no prompts
	if i := slices.IndexFunc(marks, func(m session.Mark) bool { return m.Step == rollback.Steps[0] }); i >= 0 {
		e.Prompt = promptOf(&session.Recording{Session: s, Timeline: marks}, marks[i].Turn)
	}
	return e
}

func changesFile(change snapshot.Change) bool {
	isFile := change.From.HasContent() || change.To.HasContent()
	return isFile && !change.From.SameOnDisk(change.To)
}
