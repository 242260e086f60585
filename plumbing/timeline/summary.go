package timeline

import (
	"maps"
	"slices"
	"strings"

	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// Summary says what a session holds.
type Summary struct {
	Session *session.Session
	Last    session.Mark
	Branch  string // at its last mark
	// Files are those that it changed and git does not ignore, up to its last mark. They are nil after damage.
	Files []string
	// TakenBack says that rollbacks have removed all of those changes.
	TakenBack bool
}

// Summaries sums up each session, newest first, and lists those of which nothing can be read.
// It does not look at the working tree.
func (h *History) Summaries() (summaries []Summary, damaged []session.Damage) {
	files, isDamaged, inPlace := h.ownFiles()
	for _, r := range h.Archive.Recordings {
		summary := Summary{Session: r.Session, Last: r.Timeline[len(r.Timeline)-1]}
		summary.TakenBack = len(files[r.ID]) > 0 && !inPlace[r.ID]
		// Without it, the branch is unknown.
		ancestry, _ := snapshot.ReadAncestry(h.workspace.Public, summary.Last.Commit)
		if summary.Branch = BranchName(ancestry.Branch); !isDamaged[r.ID] {
			summary.Files = append([]string{}, slices.Sorted(maps.Keys(files[r.ID]))...)
		}
		summaries = append(summaries, summary)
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

// ownFiles gives, by a session's id, the masked names of the files that it changed,
// whether some of its changes cannot be read, and whether any has not been taken back.
func (h *History) ownFiles() (files map[string]map[string]bool, isDamaged, inPlace map[string]bool) {
	query := session.Query{Objects: h.Objects()}
	files, isDamaged, inPlace = map[string]map[string]bool{}, map[string]bool{}, map[string]bool{}
	safeNames := map[string]string{}
	for _, r := range h.Archive.Recordings {
		files[r.ID] = map[string]bool{}
	}
	for _, passage := range h.Archive.Passages {
		steps := passage.Steps()
		if len(steps) == 0 {
			continue
		}
		shares, err := passage.Shares(query, session.Scope{WithoutIgnored: true})
		for _, step := range steps {
			isDamaged[step.Session] = isDamaged[step.Session] || err != nil
		}
		for _, share := range shares {
			for _, change := range share.Files {
				if share.Owner != session.Own || !changesFile(change) {
					continue
				}
				if safeNames[change.Path] == "" {
					safeNames[change.Path] = secrets.Mask(change.Path)
				}
				files[share.By.ID][safeNames[change.Path]] = true
				inPlace[share.By.ID] = inPlace[share.By.ID] || !share.TakenBack
			}
		}
	}
	return files, isDamaged, inPlace
}

// Uncommitted lists what a checkpoint holds beyond its HEAD, without ignored files.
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

// RollbackOf tells of a rollback, with the prompt of the first step that it took back.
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
