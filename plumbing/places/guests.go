package places

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

// tellGuests records the home's new mark in the places that its call touches, and in those that wait for what follows.
func (r *Recording) tellGuests(event Event, touched []repository) error {
	if len(touched)+len(event.Outside)+len(r.Session.Guests) == 0 {
		return nil
	}
	teller := &teller{Recording: r, event: r.forGuests(event), guests: slices.Clone(r.Session.Guests)}
	if event.Kind == session.StepMark {
		for _, trees := range touched {
			teller.tell(trees[0], eventIn(trees, teller.event), session.Guest{Root: trees[0].Repo.Root})
		}
		if len(event.Outside) > 0 && !event.NoRepository {
			teller.tellOutside()
		}
	}
	teller.tellWaiting()
	if slices.Equal(teller.guests, r.Session.Guests) && !teller.changed {
		return nil
	}
	return r.Session.Update(teller.saveIn)
}

// forGuests gives an event the numbers that it has got at home.
func (r *Recording) forGuests(event Event) Event {
	event.Turn, event.Step, event.Of, event.Host = r.Mark.Turn, r.Mark.Step, r.Mark.Of, event.Dir
	if r.Mark.Kind == session.ActivityMark {
		event.Kind, event.CallID = session.ActivityMark, ""
	}
	// A guest belongs to one session of its host, whose numbers start anew with the next.
	event.Agent, event.Anonymous = fmt.Sprintf("%.12x", sha256.Sum256([]byte(event.Agent+r.Session.ID))), false
	event.Placeholders = nil
	return event
}

// teller passes one event on to a session's guests.
type teller struct {
	*Recording
	event  Event
	guests []session.Guest
	// told are the guests that have heard of it, and changed says that one of them has seen a change.
	told    []session.Guest
	changed bool
}

func (t *teller) tell(w *workspace.Workspace, event session.Event, guest session.Guest) {
	if event.Kind == session.StepMark {
		event.Prompt, guest.LastTurn, guest.LastStep = t.promptOfTurn(), event.Turn, event.Step
	}
	recorded, err := session.Record(w, event)
	if err != nil {
		t.Problems = append(t.Problems, fmt.Errorf("%s is not protected: %w", t.Home.Spell(w, "."), err))
	}
	if err != nil || recorded.Session == nil {
		return
	}
	t.noteUnsaved(w, recorded.Unsaved)
	guest.ID, guest.Busy = recorded.Session.ID, !t.Mark.EndsTurn() || recorded.Session.IsAtWork()
	if event.Kind != session.StepMark && recorded.Changed {
		t.changed = true
	}
	t.told, t.guests = append(t.told, guest), withGuest(t.guests, guest)
	t.Guests = append(t.Guests, Place{Workspace: w, Session: recorded.Session})
}

func (t *teller) promptOfTurn() string {
	marks, _ := t.Session.Marks() // the prompt only adorns the guest's log
	for _, mark := range slices.Backward(marks) {
		if mark.Kind == session.TurnMark {
			return mark.Prompt
		}
	}
	return ""
}

func (t *teller) tellOutside() {
	guest := session.Guest{Store: workspace.OutsideStore(t.Home.Repo.CommonDir, true)}
	if i := slices.IndexFunc(t.guests, func(known session.Guest) bool { return known.Store != "" }); i >= 0 {
		guest = t.guests[i]
	}
	w, err := workspace.MakeOutside(guest.Store)
	if err != nil {
		t.Problems = append(t.Problems, fmt.Errorf("files outside the project are not saved: %w", err))
		return
	}
	t.opened = append(t.opened, w)
	event := eventIn(repository{w}, t.event)
	event.Named = fromTop(w, t.event.Outside)
	t.tell(w, event, guest)
}

// tellWaiting tells the guests that the event does not touch. To them another call is only a sign of life.
func (t *teller) tellWaiting() {
	event := t.event.Event
	event.Paths = nil
	if event.Kind == session.StepMark {
		event.Mark = session.Mark{
			Kind: session.ActivityMark, Agent: event.Agent, Subagent: event.Subagent, Turn: event.Turn,
			Step: event.Step,
		}
	}
	for _, guest := range slices.Clone(t.guests) {
		isTold := slices.ContainsFunc(t.told, func(told session.Guest) bool { return told.ID == guest.ID })
		if waits := guest.Busy || event.Kind == session.ExitMark; isTold || !waits {
			continue
		}
		w, err := openGuest(guest)
		if err != nil { // it has been removed, which a rollback will say
			guest.Busy = false
			t.told, t.guests, t.changed = append(t.told, guest), withGuest(t.guests, guest), true
			continue
		}
		t.opened = append(t.opened, w)
		t.tell(w, event, guest)
	}
}

// saveIn lays the news over a session that parallel calls may have changed meanwhile.
func (t *teller) saveIn(s *session.Session) {
	for _, guest := range t.told {
		s.Guests = withGuest(s.Guests, guest)
	}
	if t.changed {
		s.GuestsWorked = max(s.GuestsWorked, t.Mark.Order)
	}
}

// withGuest adds a guest, or brings it up to date. It keeps the tree in which it was first seen.
func withGuest(guests []session.Guest, guest session.Guest) []session.Guest {
	i := slices.IndexFunc(guests, func(known session.Guest) bool { return known.ID == guest.ID })
	if i < 0 {
		return append(guests, guest)
	}
	known := &guests[i]
	known.Busy, known.LastTurn, known.LastStep = guest.Busy, max(known.LastTurn, guest.LastTurn),
		max(known.LastStep, guest.LastStep)
	return guests
}

func openGuest(guest session.Guest) (*workspace.Workspace, error) {
	if guest.Store != "" {
		return workspace.OpenOutside(guest.Store, "/")
	}
	return workspace.OpenElsewhere(guest.Root)
}
