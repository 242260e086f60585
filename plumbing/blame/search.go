package blame

import (
	"cmp"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/timeline"
)

// search finds out where the lines of one file come from.
type search struct {
	history *timeline.History
	at      location
	node    snapshot.Node
	// These are set by trace.
	oldNames, damage []string
}

// trace replays what happened to some paths, and returns the file's present version.
func (s *search) trace(paths ...string) (*version, error) {
	s.oldNames, s.damage = nil, nil
	for _, damaged := range s.history.Archive.Damaged {
		s.damage = append(s.damage, damaged.Err.Error())
	}
	var revisions []*timeline.Revision
	for revision, err := range s.history.Follow(timeline.Below(paths...)) {
		if err != nil {
			s.damage = append(s.damage, err.Error())
			continue
		}
		revisions = append(revisions, &revision)
		for _, old := range revision.Renames {
			s.oldNames = append(s.oldNames, old.Path)
		}
	}
	t := newTracer(s.history.Objects())
	for _, revision := range slices.Backward(revisions) {
		if err := t.replay(revision); err != nil {
			s.damage = append(s.damage, err.Error())
		}
	}
	s.damage = slices.Compact(s.damage)
	return t.arriveAt(s.at, s.node)
}

// These bound the search for the files from which the user has moved lines here.
const (
	maxDonorPassages = 20
	maxDonorFiles    = 50
)

// donors lists the files from which the user may have moved a line here: they lost it just when the user added it.
func (s *search) donors(traced *version) (paths []string) {
	var passages []*session.Passage
	appeared := map[*session.Passage]map[string]bool{}
	for _, l := range traced.lines {
		if l.written == nil || l.written.By != nil || countLetters(l.text) < minMatchedLetters {
			continue
		}
		if passage := l.written.Passage; appeared[passage] == nil {
			passages, appeared[passage] = append(passages, passage), map[string]bool{}
		}
		appeared[l.written.Passage][l.text] = true
	}
	slices.SortFunc(passages, func(a, b *session.Passage) int { return cmp.Compare(b.From.Order, a.From.Order) })
	for _, passage := range passages[:min(len(passages), maxDonorPassages)] {
		shares, _ := s.history.Shares(passage, session.Scope{WithoutIgnored: true}) // trace has noted any damage
		for _, share := range shares {
			for _, change := range share.Files[:min(len(share.Files), maxDonorFiles)] {
				if change.Path != s.at.path && s.losesAny(change, appeared[passage]) {
					paths = append(paths, change.Path)
				}
			}
		}
	}
	return paths
}

func (s *search) losesAny(change snapshot.Change, texts map[string]bool) bool {
	t := tracer{objects: s.history.Objects()}
	before, beforeErr := t.read(change.From)
	after, afterErr := t.read(change.To)
	stays := map[string]bool{}
	for _, text := range after.texts {
		if texts[text] {
			stays[text] = true
		}
	}
	isLost := func(text string) bool { return texts[text] && !stays[text] }
	return cmp.Or(beforeErr, afterErr) == nil && slices.ContainsFunc(before.texts, isLost)
}

// lineSource is what the recording and git say of a line. Either may be nil.
type lineSource struct {
	written   *timeline.Revision
	committed *git.Authorship
}

func (s *search) originOf(source lineSource) Origin {
	written, committed := source.written, source.committed
	origin := Origin{Owner: User}
	if written != nil {
		origin.At = timeline.EntryOf(written.Passage, written.Share).At
	}
	if committed != nil {
		origin.Owner, origin.Commit, origin.Author, origin.At = Commit, committed.Commit, committed.Author, committed.At
	}
	if written == nil || written.By == nil || cameWithCommit(s.history.Objects().Public, written, committed) {
		return origin
	}
	step := timeline.EntryOf(written.Passage, written.Share)
	origin.Owner, origin.Prompt, origin.At, origin.Agent = Agent, &step.Prompt, step.At, step.Agent
	origin.SessionID, origin.Turn, origin.Step, origin.Target = step.SessionID, step.Turn, step.Step, step.Target
	if written.Owner == session.Unsure {
		origin.Owner, origin.UnsureReason = Unsure, written.Doubt
	}
	return origin
}
