package timeline

import (
	"slices"

	"viberevert/plumbing/places"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// placeChanges is what was changed in one working tree, or outside any.
type placeChanges struct {
	place   *workspace.Workspace
	objects snapshot.Objects
	spans   []session.Span
}

// Piece is what entries changed in one place, under the paths by which the user knows them here.
type Piece struct {
	Objects snapshot.Objects
	Changes []snapshot.Change
}

// Pieces sums up what entries surely changed, for each place that they reached, this working tree first.
// The entries are given oldest first.
func (h *History) Pieces(entries ...*Entry) (pieces []Piece) {
	for _, part := range h.byPlace(entries...) {
		if list := part.sureChanges(); len(list) > 0 {
			pieces = append(pieces, Piece{part.objects, places.Respelled(h.workspace, part.place, list)})
		}
	}
	return pieces
}

func (p placeChanges) sureChanges() []snapshot.Change {
	sure, _ := session.SplitUnsure(p.spans)
	return session.NetChanges(p.objects, sure)
}

func (h *History) byPlace(entries ...*Entry) []placeChanges {
	all := []placeChanges{{place: h.workspace, objects: h.Objects()}}
	for _, e := range entries {
		all[0].spans = append(all[0].spans, e.spans()...)
		for _, other := range e.elsewhere {
			isSame := func(known placeChanges) bool { return known.place.Repo.Root == other.place.Repo.Root }
			i := slices.IndexFunc(all, isSame)
			if i < 0 {
				i, all = len(all), append(all, placeChanges{place: other.place, objects: other.objects})
			}
			all[i].spans = append(all[i].spans, other.spans...)
		}
	}
	return slices.DeleteFunc(all, func(part placeChanges) bool { return len(part.spans) == 0 })
}

// addToStep gives a step a share. If the session worked here and the share is of another tree, it is kept apart.
func (h *History) addToStep(step *Entry, tree string, share session.Share) {
	if here := h.workspace.Name(); tree != here && slices.Contains(step.Of.Trees(), here) {
		if place, err := h.workspace.Sibling(tree); err == nil {
			span := session.Span{Verdict: share.Verdict, Files: share.Files}
			step.addElsewhere(placeChanges{place, h.Objects(), []session.Span{span}}, share.TakenBack)
			return
		}
	}
	step.add(share)
}

// guest is a session's work in another repository, or outside any.
type guest struct {
	placeChanges
	session *session.Session
}

// addGuests gives a step what it changed in other repositories, and outside any.
func (h *History) addGuests(step *Entry) {
	if len(step.Of.Guests) == 0 {
		return
	}
	if _, isRead := h.guests[step.Of.ID]; !isRead {
		h.guests[step.Of.ID] = h.readGuests(step.Of.Session)
	}
	for _, g := range h.guests[step.Of.ID] {
		for _, span := range g.spans {
			if span.Turn == step.Turn && span.Step == step.Step {
				step.addElsewhere(placeChanges{g.place, g.objects, []session.Span{span}}, g.session.IsTakenBack(span))
			}
		}
	}
}

// readGuests passes over a place that cannot be read. A rollback names it, and its own log says why.
func (h *History) readGuests(s *session.Session) (guests []guest) {
	whole := target.Target{Session: s}
	parts, err := places.PartsOf(h.workspace, whole, whole.Contains)
	if err != nil {
		return nil
	}
	h.toClose = append(h.toClose, parts.Close)
	for _, part := range parts.All {
		if part.Workspace.Repo.CommonDir == h.workspace.Repo.CommonDir {
			continue
		}
		inspector := part.Target.Inspect(part.Workspace)
		h.toClose = append(h.toClose, inspector.Close)
		spans, _ := inspector.Spans()
		guests = append(guests, guest{placeChanges{part.Workspace, inspector.Objects(), spans}, part.Target.Session})
	}
	return guests
}
