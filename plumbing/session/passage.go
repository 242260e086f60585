package session

import (
	"cmp"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Moment is a recorded state of a working tree. The zero value is the present.
type Moment struct {
	*Mark
	Of    *Recording
	Place int // in its timeline
	// Rollback is set for an emergency checkpoint, which is in no session's timeline.
	Rollback *Rollback
}

// IsNow reports whether the moment is the present.
func (m Moment) IsNow() bool { return m.Mark == nil }

// Passage is the time between two neighbouring moments of a working tree, for a history of all sessions.
// An interval is the same time as one session sees it.
type Passage struct {
	Tree     string
	From, To Moment

	archive  *Archive
	claims   []*claim
	rollback *Rollback // the one that was applied in it
}

// End is the Order of To. That of the present is later than all others.
func (p *Passage) End() int64 { return orderOf(p.To.Mark) }

// StepID names a step among all sessions.
type StepID struct {
	Session    string
	Turn, Step int
}

// Steps lists those that may have changed something in the passage.
func (p *Passage) Steps() (steps []StepID) {
	for _, c := range p.claims {
		if id := (StepID{c.session, c.turn, c.step}); c.kind != restoring && !slices.Contains(steps, id) {
			steps = append(steps, id)
		}
	}
	return steps
}

// HeadMove is a change of HEAD's commit or branch. The zero value is none.
type HeadMove struct{ From, To git.Head }

// difference is what changed in a passage.
type difference struct {
	files []snapshot.Change
	move  HeadMove
}

// Share is what one step, one rollback or the user changed in a passage.
type Share struct {
	Verdict
	By       *Recording // of a step
	Rollback *Rollback
	Files    []snapshot.Change
	Move     HeadMove
	// MovedHead says that HEAD moved in the passage, whoever moved it.
	MovedHead bool
	TakenBack bool
}

// Shares sorts the passage's changes by whose they are. One that is unsure between sessions is in a share of each.
// Of the query, only Objects and Now count.
func (p *Passage) Shares(query Query, scope Scope) ([]Share, error) {
	reader := &spanReader{Query: query, placeholders: p.archive.placeholders}
	found, err := p.compare(reader, scope)
	if err != nil {
		return nil, err
	}
	var shares []Share
	shareOf := func(wanted Share) *Share {
		place := slices.IndexFunc(shares, func(s Share) bool {
			return s.Verdict == wanted.Verdict && s.By == wanted.By && s.Rollback == wanted.Rollback
		})
		if place < 0 {
			wanted.MovedHead = found.move != HeadMove{}
			wanted.TakenBack = p.isTakenBack(wanted)
			place = len(shares)
			shares = append(shares, wanted)
		}
		return &shares[place]
	}
	for _, change := range found.files {
		changed, err := p.subjectOf(reader, change)
		if err != nil {
			return nil, err
		}
		for _, owner := range p.owners(changed, p.rollback.wrote(change)) {
			share := shareOf(owner)
			share.Files = append(share.Files, change)
		}
	}
	if found.move != (HeadMove{}) {
		for _, owner := range p.owners(subject{kind: head}, p.rollback.ledTo(found.move.To)) {
			shareOf(owner).Move = found.move
		}
	}
	return shares, nil
}

// owners asks whose a change is, as each session that was at work sees it.
func (p *Passage) owners(changed subject, isRollbacks bool) (owners []Share) {
	view := interval{from: p.From.Mark, to: p.To.Mark, claims: p.claims}
	if view.whose(changed).Owner == User {
		if isRollbacks {
			return []Share{{Rollback: p.rollback}}
		}
		return []Share{{}}
	}
	for _, c := range p.claims {
		by := p.archive.byID[c.session]
		if slices.ContainsFunc(owners, func(known Share) bool { return known.By == by }) {
			continue
		}
		view.viewer = c.session
		if verdict := view.whose(changed); verdict.Owner != Other {
			owners = append(owners, Share{Verdict: verdict, By: by})
		}
	}
	return owners
}

func (p *Passage) isTakenBack(share Share) bool {
	if share.By == nil || len(share.By.TakenBack) == 0 {
		return false
	}
	place := p.From.Place
	if p.From.Of != share.By {
		for place = len(share.By.Timeline) - 1; place > 0; place-- {
			if mark := share.By.Timeline[place]; mark.Order <= p.From.Order && share.By.TreeOf(mark) == p.Tree {
				break
			}
		}
	}
	return share.By.IsTakenBack(Span{Verdict: share.Verdict, Mark: place})
}

func (p *Passage) subjectOf(reader *spanReader, change snapshot.Change) (subject, error) {
	if !slices.Contains(reader.placeholders, change.Path) {
		return subject{file, change.Path}, nil
	}
	from, to, err := p.states(reader)
	if err == nil && reader.isPlaceholder(change, from, to) {
		return subject{placeholder, change.Path}, nil
	}
	return subject{file, change.Path}, err
}

func (p *Passage) states(reader *spanReader) (from, to snapshot.State, err error) {
	if reader.states == nil {
		reader.states = map[git.ID]snapshot.State{}
	}
	from, fromErr := reader.state(p.From.Mark)
	to, toErr := reader.state(p.To.Mark)
	return from, to, cmp.Or(fromErr, toErr)
}

func (p *Passage) compare(reader *spanReader, scope Scope) (difference, error) {
	if p.To.IsNow() && reader.Now == nil {
		return difference{}, nil
	}
	if p.To.Of != nil {
		if fields, isListed := p.To.Of.lists[listKey(p.From.Commit, p.To.Commit)]; isListed {
			if found, isComplete := decodeChangeList(fields, scope); isComplete {
				return found, nil
			}
		}
	}
	from, to, err := p.states(reader)
	if err != nil {
		return difference{}, err
	}
	var found difference
	if from.Head != to.Head {
		found.move = HeadMove{From: from.Head, To: to.Head}
	}
	found.files, err = scope.Diff(reader.Objects, from.Files, to.Files)
	return found, err
}
