package backup

import (
	"bytes"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
)

// hiddenPath replaces a private path in the list of files that an edit named.
const hiddenPath = "[private]"

// shipment is a record, with what the remote has of it.
type shipment struct {
	*inventory.Record
	// sent maps a checkpoint to the form in which it left. What has left is never replaced.
	sent   map[git.ID]git.ID
	before export // of a session; zero at first
}

// newShipment compares a record with the remote. It returns nil if the record must not be sent, and
// reports a failure if that is because the remote has something else under its id.
func (p *pusher) newShipment(r *inventory.Record) *shipment {
	s := &shipment{Record: r, sent: map[git.ID]git.ID{}}
	previous := p.theirs[exportRefs+r.ID]
	// A fetched session has nothing to add to the remote's.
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
	if err != nil {
		p.fail(r.String(), err)
		return nil
	}
	isOurBeginning := isFormOf(objects, s.before.Marks[0].Commit, first) && len(s.before.Marks) <= len(r.Marks)
	if !isOurBeginning {
		p.fail(r.String(), errDiffers)
		return nil
	}
	for i, mark := range s.before.Marks {
		bothHaveIt := !mark.Thinned && !r.Marks[i].Thinned
		if bothHaveIt && s.sent[r.Marks[i].Commit].IsZero() {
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

// idOnRemote is the id under which the remote has a checkpoint, or gets it. It is zero for one that stays.
func (p *pusher) idOnRemote(s *shipment, checkpoint git.ID) git.ID {
	if sent := s.sent[checkpoint]; !sent.IsZero() {
		return sent
	}
	if len(p.leaks(checkpoint)) > 0 {
		return git.ID{}
	}
	return p.forms[checkpoint].id
}

// plan adds the refs and the export that a shipment needs.
func (p *pusher) plan(s *shipment) {
	first := p.idOnRemote(s, s.Checkpoints[0])
	if first.IsZero() {
		p.Unsent = append(p.Unsent, Unsent{Subject: s.String(), Leaks: p.leaks(s.Checkpoints[0])})
		return
	}
	p.delivered[s.ID] = !p.idOnRemote(s, s.Newest()).IsZero()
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
	marks, stays := slices.Clone(s.Marks), make([]bool, len(s.Marks))
	for i, mark := range s.Marks {
		marks[i].Commit = p.idOnRemote(s, mark.Commit)
		marks[i].Paths, marks[i].Earlier = p.hidePrivate(mark.Paths), p.hidePrivate(mark.Earlier)
		// A checkpoint that was thinned here after it was sent stays on the remote.
		wasSent := i < len(s.before.Marks) && !s.before.Marks[i].Thinned
		if mark.Thinned && wasSent {
			marks[i].Commit, marks[i].Thinned = s.before.Marks[i].Commit, false
		}
		stays[i] = marks[i].Commit.IsZero()
	}
	missed := p.reportUnsent(s.Record, stays)
	partial := s.Session.Partial || missed || slices.ContainsFunc(s.Beside, p.hasLeaks)
	next := newExport(s.Record, session.Thin(marks, stays), partial)
	if !bytes.Equal(next.encode(), s.before.encode()) {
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

// reportUnsent names the marks whose checkpoints stay, and tells whether a rollback elsewhere would miss them.
func (p *pusher) reportUnsent(r *inventory.Record, stays []bool) (missed bool) {
	first := slices.Index(stays, true)
	if first < 0 {
		return false
	}
	dispensable := r.Session.Dispensable(r.Marks)
	var all node
	checkpoints := map[git.ID]bool{}
	for i, mark := range r.Marks {
		if stays[i] {
			checkpoints[mark.Commit] = true
			missed = missed || !dispensable[i] || len(r.Beside) > 0
			all.children = append(all.children, &node{leaks: p.leaks(mark.Commit)})
		}
	}
	subject := fmt.Sprintf("%d of the %d checkpoints of %s", len(checkpoints), len(r.Checkpoints), r)
	if step := r.Marks[first-1].Step; step > 0 {
		subject += fmt.Sprintf(", the first after step %d", step)
	}
	p.Unsent = append(p.Unsent, Unsent{Subject: subject, Leaks: all.gather()})
	return missed
}
