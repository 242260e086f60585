package backup

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
)

// hiddenPath stands for a private path that an edit has declared.
const hiddenPath = "[private]"

// shipment is a record, with what the remote has of it.
type shipment struct {
	*inventory.Record
	// sent maps a checkpoint to the form in which it left. What has left is never replaced.
	sent   map[git.ID]git.ID
	before export // of a session; zero at first
}

// compare returns nil for a record that must not be sent, and reports it if it clashes with the remote's.
func (p *pusher) compare(r *inventory.Record) *shipment {
	s := &shipment{Record: r, sent: map[git.ID]git.ID{}}
	previous := p.theirs[exportRefs+r.ID]
	// The machine that recorded a session knows at least as much of it.
	if r.IsSession() && r.Session.Fetched() && !previous.IsZero() {
		return nil
	}
	first, objects := r.Checkpoints[0], p.workspace.Reader()
	if theirs := p.theirs[firstRef(r)]; !theirs.IsZero() {
		if !isFormOf(objects, theirs, first) {
			p.fail(r.String(), errDiffers)
			return nil
		}
		s.sent[first] = theirs
	}
	if previous.IsZero() {
		return s
	}
	var err error
	s.before, err = readExport(p.workspace.Public, r.ID, previous)
	if err != nil || !isFormOf(objects, s.before.Marks[0].Commit, first) || len(s.before.Marks) > len(r.Marks) {
		p.fail(r.String(), cmp.Or(err, errDiffers))
		return nil
	}
	for i, mark := range s.before.Marks {
		if !mark.Thinned && !r.Marks[i].Thinned && s.sent[r.Marks[i].Commit].IsZero() {
			s.sent[r.Marks[i].Commit] = mark.Commit
		}
	}
	return s
}

func (s *shipment) unsent() map[git.ID]bool {
	unsent := map[git.ID]bool{}
	for _, checkpoint := range s.Checkpoints {
		if s.sent[checkpoint].IsZero() {
			unsent[checkpoint] = true
		}
	}
	return unsent
}

// formFor is the id under which the remote has a checkpoint, or gets it. It is zero for one that stays.
func (p *pusher) formFor(s *shipment, checkpoint git.ID) git.ID {
	if sent := s.sent[checkpoint]; !sent.IsZero() || len(p.leaks(checkpoint)) > 0 {
		return sent
	}
	return p.forms[checkpoint].id
}

func (p *pusher) plan(s *shipment) {
	first := p.formFor(s, s.Checkpoints[0])
	if first.IsZero() {
		p.Held = append(p.Held, Held{Subject: s.String(), Leaks: p.leaks(s.Checkpoints[0])})
		return
	}
	p.delivered[s.ID] = !p.formFor(s, s.Newest()).IsZero()
	isNew := p.theirs[firstRef(s.Record)].IsZero()
	if isNew {
		p.refs = append(p.refs, git.Ref{Name: firstRef(s.Record), ID: first})
	}
	if s.IsSession() {
		p.planExport(s)
	} else if isNew {
		p.Checkpoints++
	}
}

func (p *pusher) planExport(s *shipment) {
	marks, held := slices.Clone(s.Marks), make([]bool, len(s.Marks))
	for i, mark := range s.Marks {
		marks[i].Commit = p.formFor(s, mark.Commit)
		marks[i].Paths, marks[i].Earlier = p.hidePrivate(mark.Paths), p.hidePrivate(mark.Earlier)
		// What was thinned here stays on the remote.
		if mark.Thinned && i < len(s.before.Marks) && !s.before.Marks[i].Thinned {
			marks[i].Commit, marks[i].Thinned = s.before.Marks[i].Commit, false
		}
		held[i] = marks[i].Commit.IsZero()
	}
	missed := p.reportHeld(s.Record, held)
	partial := s.Session.Partial || missed || slices.ContainsFunc(s.Beside, p.hasLeaks)
	if next := newExport(s.Record, session.Thin(marks, held), partial); !bytes.Equal(next.encode(), s.before.encode()) {
		p.exports = append(p.exports, next)
	}
}

func (p *pusher) hasLeaks(r *inventory.Record) bool {
	return slices.ContainsFunc(r.Checkpoints, func(checkpoint git.ID) bool { return len(p.leaks(checkpoint)) > 0 })
}

func (p *pusher) hidePrivate(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if p.survey.HidesPath(path) {
			paths[i] = hiddenPath
		}
	}
	return paths
}

// reportHeld names the marks whose checkpoints stay, and tells whether a rollback elsewhere would miss them.
func (p *pusher) reportHeld(r *inventory.Record, held []bool) (missed bool) {
	first := slices.Index(held, true)
	if first < 0 {
		return false
	}
	dispensable := r.Session.Dispensable(r.Marks)
	var all node
	checkpoints := map[git.ID]bool{}
	for i, mark := range r.Marks {
		if held[i] {
			missed, checkpoints[mark.Commit] = missed || !dispensable[i] || len(r.Beside) > 0, true
			all.children = append(all.children, &node{leaks: p.leaks(mark.Commit)})
		}
	}
	subject := fmt.Sprintf("%d of the %d checkpoints of %s", len(checkpoints), len(r.Checkpoints), r)
	if step := r.Marks[first-1].Step; step > 0 {
		subject += fmt.Sprintf(", the first after step %d", step)
	}
	p.Held = append(p.Held, Held{Subject: subject, Leaks: all.gather()})
	return missed
}
