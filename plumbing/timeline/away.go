package timeline

import (
	"slices"

	"viberevert/plumbing/places"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// placed is what was changed in one working tree, or outside any.
type placed struct {
	place   *workspace.Workspace
	objects snapshot.Objects
	spans   []session.Span
}

// Piece is what entries changed in one place, under the paths by which the user knows them here.
type Piece struct {
	Objects snapshot.Objects
	Changes []snapshot.Change
}

// Pieces is Changes in every place that the entries have reached, this working tree first.
func (h *History) Pieces(entries ...*Entry) (pieces []Piece) {
	for _, part := range h.byPlace(entries...) {
		if list := part.sureChanges(); len(list) > 0 {
			pieces = append(pieces, Piece{part.objects, places.Respelled(h.workspace, part.place, list)})
		}
	}
	return pieces
}

func (p placed) sureChanges() []snapshot.Change {
	sure, _ := session.SplitUnsure(p.spans)
	return session.NetChanges(p.objects, sure)
}

func (h *History) byPlace(entries ...*Entry) []placed {
	all := []placed{{place: h.workspace, objects: h.Objects()}}
	for _, e := range entries {
		all[0].spans = append(all[0].spans, e.spans()...)
		for _, away := range e.away {
			i := slices.IndexFunc(all, func(known placed) bool { return known.place.Repo.Root == away.place.Repo.Root })
			if i < 0 {
				i, all = len(all), append(all, placed{place: away.place, objects: away.objects})
			}
			all[i].spans = append(all[i].spans, away.spans...)
		}
	}
	return slices.DeleteFunc(all, func(part placed) bool { return len(part.spans) == 0 })
}

// addToStep keeps apart what a session did in another working tree besides this one.
func (h *History) addToStep(step *Entry, tree string, share session.Share) {
	if here := h.workspace.Name(); tree != here && slices.Contains(step.Of.Trees(), here) {
		if place, gone := h.workspace.Sibling(tree); gone == nil {
			span := session.Span{Verdict: share.Verdict, Files: share.Files}
			step.addAway(placed{place, h.Objects(), []session.Span{span}}, share.TakenBack)
			return
		}
	}
	step.add(share)
}

// guest is a session's work in another repository, or outside any.
type guest struct {
	placed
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
				step.addAway(placed{g.place, g.objects, []session.Span{span}}, g.session.IsTakenBack(span))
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
		guests = append(guests, guest{placed{part.Workspace, inspector.Objects(), spans}, part.Target.Session})
	}
	return guests
}
