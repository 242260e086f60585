package places

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// relayToGuests records the home's new mark in the places that its call touches, and in the guests that are
// still busy with an earlier call.
func (r *Recording) relayToGuests(event Event, touched []repository) error {
	if len(touched)+len(event.Outside)+len(r.Session.Guests) == 0 {
		return nil
	}
	g := &guestRelay{Recording: r, event: r.forGuests(event), guests: slices.Clone(r.Session.Guests)}
	if event.Kind == session.StepMark {
		for _, trees := range touched {
			g.relay(trees[0], eventIn(trees, g.event), session.Guest{Root: trees[0].Repo.Root})
		}
		if len(event.Outside) > 0 && !event.NoRepository {
			g.relayOutside()
		}
	}
	g.relayToBusyGuests()
	if slices.Equal(g.guests, r.Session.Guests) && !g.changed {
		return nil
	}
	return r.Session.Update(g.saveIn)
}

// forGuests gives an event the turn and step numbers that it got at home.
func (r *Recording) forGuests(event Event) Event {
	event.Turn, event.Step, event.Of = r.Mark.Turn, r.Mark.Step, r.Mark.Of
	event.Host = event.Dir
	if r.Mark.Kind == session.ActivityMark {
		event.Kind, event.CallID = session.ActivityMark, ""
	}
	// The home's next session numbers its steps anew, so it must get other guests. Hence the id is part of the key.
	event.Agent = fmt.Sprintf("%.12x", sha256.Sum256([]byte(event.Agent+r.Session.ID)))
	event.Anonymous = false
	event.Placeholders = nil
	return event
}

// guestRelay passes one event on to a session's guests.
type guestRelay struct {
	*Recording
	event  Event
	guests []session.Guest
	// updated lists the guests that have recorded the event. changed says that one of them has seen a change.
	updated []session.Guest
	changed bool
}

// relay records the event in one guest. A failure goes into Problems.
func (g *guestRelay) relay(w *workspace.Workspace, event session.Event, guest session.Guest) {
	if event.Kind == session.StepMark {
		event.Prompt = g.promptOfTurn()
		guest.LastTurn, guest.LastStep = event.Turn, event.Step
	}
	recorded, err := session.Record(w, event)
	if err != nil {
		g.Problems = append(g.Problems, fmt.Errorf("%s is not protected: %w", g.Home.Spell(w, "."), err))
	}
	if err != nil || recorded.Session == nil {
		return
	}
	g.noteUnsaved(w, recorded.Unsaved)
	guest.ID = recorded.Session.ID
	guest.Busy = !g.Mark.EndsTurn() || recorded.Session.IsAtWork()
	if event.Kind != session.StepMark && recorded.Changed {
		g.changed = true
	}
	g.noteUpdated(guest)
	g.Guests = append(g.Guests, Place{Workspace: w, Session: recorded.Session})
}

func (g *guestRelay) noteUpdated(guest session.Guest) {
	g.updated = append(g.updated, guest)
	g.guests = withGuest(g.guests, guest)
}

func (g *guestRelay) promptOfTurn() string {
	marks, _ := g.Session.Marks() // without marks, the guest's log merely lacks the prompt
	for _, mark := range slices.Backward(marks) {
		if mark.Kind == session.TurnMark {
			return mark.Prompt
		}
	}
	return ""
}

func (g *guestRelay) relayOutside() {
	guest := session.Guest{Store: workspace.OutsideStore(g.Home.Repo.CommonDir, true)}
	if i := slices.IndexFunc(g.guests, func(known session.Guest) bool { return known.Store != "" }); i >= 0 {
		guest = g.guests[i]
	}
	w, err := workspace.MakeOutside(guest.Store)
	if err != nil {
		g.Problems = append(g.Problems, fmt.Errorf("files outside the project are not saved: %w", err))
		return
	}
	g.opened = append(g.opened, w)
	event := eventIn(repository{w}, g.event)
	event.Named = fromTop(w, g.event.Outside)
	g.relay(w, event, guest)
}

// relayToBusyGuests records the event in the guests that it does not touch, but whose turn is still open. To
// them, a call elsewhere is only a sign of life.
func (g *guestRelay) relayToBusyGuests() {
	event := g.event.Event
	event.Paths = nil
	if event.Kind == session.StepMark {
		event.Mark = session.Mark{
			Kind: session.ActivityMark, Agent: event.Agent, Subagent: event.Subagent, Turn: event.Turn,
			Step: event.Step,
		}
	}
	for _, guest := range slices.Clone(g.guests) {
		isUpdated := slices.ContainsFunc(g.updated, func(updated session.Guest) bool { return updated.ID == guest.ID })
		if waits := guest.Busy || event.Kind == session.ExitMark; isUpdated || !waits {
			continue
		}
		w, err := openGuest(guest)
		if err != nil { // the guest has been removed, which a rollback will report
			guest.Busy = false
			g.noteUpdated(guest)
			g.changed = true
			continue
		}
		g.opened = append(g.opened, w)
		g.relay(w, event, guest)
	}
}

// saveIn writes what has changed into the session, which parallel calls may have changed meanwhile.
func (g *guestRelay) saveIn(s *session.Session) {
	for _, guest := range g.updated {
		s.Guests = withGuest(s.Guests, guest)
	}
	if g.changed {
		s.GuestsWorked = max(s.GuestsWorked, g.Mark.Order)
	}
}

// withGuest adds a guest, or brings it up to date. It keeps the tree in which it was first seen.
func withGuest(guests []session.Guest, guest session.Guest) []session.Guest {
	i := slices.IndexFunc(guests, func(known session.Guest) bool { return known.ID == guest.ID })
	if i < 0 {
		return append(guests, guest)
	}
	known := &guests[i]
	known.Busy = guest.Busy
	known.LastTurn = max(known.LastTurn, guest.LastTurn)
	known.LastStep = max(known.LastStep, guest.LastStep)
	return guests
}

func openGuest(guest session.Guest) (*workspace.Workspace, error) {
	if guest.Store != "" {
		return workspace.OpenOutside(guest.Store, "/")
	}
	return workspace.OpenElsewhere(guest.Root)
}
