package timeline

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// Selection says which entries to list.
type Selection struct {
	Since       time.Time
	NewestFirst bool
	Limit       int // if set, only so many of the newest
	// Paths, if set, leaves only the entries that changed those, through renames. They come newest first.
	Paths *session.Scope
}

// slot is a place in the log, whose entries are worked out only when they are reached.
type slot struct {
	order  int64
	expand func() []*Entry
}

// Entries lists what happened, in the session, turn or step that the history was opened at, or else everywhere.
// Damage ends nothing: the entry that it affects names it.
func (h *History) Entries(selection Selection) iter.Seq[*Entry] {
	switch {
	case selection.Limit > 0:
		return h.newest(selection)
	case selection.Paths != nil:
		return h.fileEntries(*selection.Paths, selection.Since)
	}
	return func(yield func(*Entry) bool) {
		slots := (&outline{History: h, shares: map[*session.Passage]readShares{}}).slots()
		if selection.NewestFirst {
			slices.Reverse(slots)
		}
		for _, next := range slots {
			if time.Unix(0, next.order).Before(selection.Since) {
				continue
			}
			entries := next.expand()
			if selection.NewestFirst {
				slices.Reverse(entries)
			}
			for _, e := range entries {
				if !e.At.Before(selection.Since.Truncate(time.Second)) && !yield(e) {
					return
				}
			}
		}
	}
}

func (h *History) newest(selection Selection) iter.Seq[*Entry] {
	var entries []*Entry
	for e := range h.Entries(Selection{Since: selection.Since, NewestFirst: true, Paths: selection.Paths}) {
		if entries = append(entries, e); len(entries) == selection.Limit {
			break
		}
	}
	if !selection.NewestFirst && selection.Paths == nil {
		slices.Reverse(entries)
	}
	return slices.Values(entries)
}

// outline places all that may become an entry, from the timelines alone.
type outline struct {
	*History
	list   []slot
	shares map[*session.Passage]readShares
	// from and to bound the time of the target.
	from, to int64
}

type readShares struct {
	shares []session.Share
	err    error
}

func (o *outline) read(passage *session.Passage) ([]session.Share, error) {
	known, isKnown := o.shares[passage]
	if !isKnown {
		known.shares, known.err = o.Shares(passage, session.Scope{})
		o.shares[passage] = known
	}
	return known.shares, known.err
}

func (o *outline) place(order int64, expand func() []*Entry) {
	o.list = append(o.list, slot{order, expand})
}

func (o *outline) placeEntry(order int64, e *Entry) {
	o.place(order, func() []*Entry { return []*Entry{e} })
}

func (o *outline) slots() []slot {
	o.from, o.to = o.period()
	o.list = make([]slot, 0, 3*len(o.Archive.Passages)) // most have a step, and some a turn
	passagesOf := make(map[session.StepID][]*session.Passage, len(o.Archive.Passages))
	for _, passage := range o.Archive.Passages {
		for _, id := range passage.Steps() {
			r := o.Archive.Recording(id.Session)
			if _, isStep := stepPlace(r, id.Turn, id.Step); !isStep {
				id.Step = 0
			}
			passagesOf[id] = append(passagesOf[id], passage)
		}
		if o.covers(passage, o.from, o.to) {
			o.place(passage.End()-1, func() []*Entry { return o.passageEntries(passage) })
		}
	}
	for _, r := range o.Archive.Recordings {
		if o.isOf(r.ID) {
			o.placeSession(r, passagesOf)
		}
	}
	o.placeRollbacksAndCheckpoints()
	slices.SortStableFunc(o.list, func(a, b slot) int { return cmp.Compare(a.order, b.order) })
	return o.list
}

// isOf reports whether the history is about a session.
func (h *History) isOf(sessionID string) bool {
	return h.inspector.Session == nil || h.inspector.Session.ID == sessionID
}

// period is the time of the target: up to the next step or turn, or else to the session's end.
func (h *History) period() (from, to int64) {
	of := h.inspector.Target
	if of.Session == nil {
		return 0, math.MaxInt64
	}
	marks := h.Archive.Recording(of.Session.ID).Timeline
	isInside := func(m session.Mark) bool { return of.Contains(m.Turn, m.Step) }
	marks = marks[max(slices.IndexFunc(marks, isInside), 0):]
	if next := slices.IndexFunc(marks, func(m session.Mark) bool { return !isInside(m) }); next >= 0 {
		return marks[0].Order, marks[next].Order
	}
	if of.Session.Ended() {
		return marks[0].Order, marks[len(marks)-1].Order
	}
	return marks[0].Order, math.MaxInt64
}

// isInTrees reports whether the history is about a working tree.
func (h *History) isInTrees(tree string) bool {
	return h.inspector.Session == nil || slices.Contains(h.inspector.Session.Trees(), tree)
}

func (h *History) covers(passage *session.Passage, from, to int64) bool {
	return h.isInTrees(passage.Tree) && passage.From.Order >= from && passage.End() <= to
}

func (o *outline) placeSession(r *session.Recording, passagesOf map[session.StepID][]*session.Passage) {
	for place := range r.Timeline {
		mark := &r.Timeline[place]
		if !o.inspector.Contains(mark.Turn, mark.Step) {
			continue
		}
		placeStep := func(step int) {
			passages := passagesOf[session.StepID{Session: r.ID, Turn: mark.Turn, Step: step}]
			o.place(mark.Order, func() []*Entry { return o.stepEntries(stepEntry(r, mark.Turn, step), passages) })
		}
		beginsTurn := place == 0 || mark.Turn > r.Timeline[place-1].Turn
		if followsWantedStep := o.inspector.Step > 0 && mark.Kind != session.StepMark; followsWantedStep {
			continue
		}
		if beginsTurn && mark.Turn > 0 {
			o.place(mark.Order, func() []*Entry { return []*Entry{turnEntry(r, *mark)} })
		}
		if mark.Kind == session.StepMark {
			placeStep(mark.Step)
		} else if holdsStepless(r, place, beginsTurn) {
			placeStep(0)
		}
	}
	for _, block := range r.Blocks() {
		if order := block.At.UnixNano(); o.inspector.Session == nil || o.holds(order) {
			o.placeEntry(order, blockedEntry(r, block))
		}
	}
}

// holdsStepless reports whether the changes outside a turn's steps are listed at a mark.
// In a watch those have not settled yet, so they come last.
func holdsStepless(r *session.Recording, place int, beginsTurn bool) bool {
	if r.Kind == session.Watch {
		return place == len(r.Timeline)-1
	}
	return beginsTurn
}

func (o *outline) holds(order int64) bool { return o.from <= order && order <= o.to }

func turnEntry(r *session.Recording, mark session.Mark) *Entry {
	e := entryAt(TurnEntry, r, mark)
	e.Prompt, e.Target = mark.Prompt, target.Target{Session: r.Session, Turn: mark.Turn}.String()
	return e
}

func blockedEntry(r *session.Recording, block session.Block) *Entry {
	byTime := func(m session.Mark, at time.Time) int { return m.At.Compare(at) }
	next, _ := slices.BinarySearchFunc(r.Timeline, block.At, byTime)
	e := entryAt(BlockedEntry, r, r.Timeline[max(next-1, 0)])
	e.At, e.Tool, e.Rule, e.Text = block.At.Truncate(time.Second), block.Tool, block.Rule, secrets.Mask(block.Message)
	e.BlockID = block.ID
	return e
}

// stepEntries gives a step its changes. Step 0 without any is no entry.
func (o *outline) stepEntries(step *Entry, passages []*session.Passage) []*Entry {
	for _, passage := range passages {
		shares, err := o.read(passage)
		if err != nil {
			step.Damage = err.Error()
		}
		for _, share := range shares {
			isSteps := share.By == step.Of && share.Turn == step.Turn
			if _, isStep := stepPlace(step.Of, share.Turn, share.Step); isStep || step.Step > 0 {
				isSteps = isSteps && share.Step == step.Step
			}
			if isSteps {
				o.addToStep(step, passage.Tree, share)
			}
		}
	}
	if o.addGuests(step); !step.isEmpty() || step.Damage != "" {
		return []*Entry{step}
	}
	if step.Step == 0 {
		return nil
	}
	// It may have changed only the index.
	step.TakenBack = slices.ContainsFunc(step.Of.TakenBack, func(part session.Part) bool {
		return part.Step == step.Step
	})
	return []*Entry{step}
}

// passageEntries tells of the commits in a passage, and of the user's changes.
func (o *outline) passageEntries(passage *session.Passage) (entries []*Entry) {
	shares, err := o.read(passage)
	if err != nil && len(passage.Steps()) == 0 {
		damaged := passageEntry(UserEntry, passage)
		damaged.Damage = err.Error()
		return []*Entry{damaged}
	}
	hasMoved := false
	for _, share := range shares {
		isOthers := share.By != nil && !o.isOf(share.By.ID)
		if share.Move != (session.HeadMove{}) && share.Rollback == nil && !isOthers && !hasMoved {
			entries, hasMoved = append(o.headEntries(passage, share), entries...), true
		}
		if share.By == nil && share.Rollback == nil && slices.ContainsFunc(share.Files, isUsersWork) {
			entries = append(entries, EntryOf(passage, share))
		}
	}
	return entries
}

// isUsersWork passes over folders, and over the logs and caches that programs write meanwhile.
func isUsersWork(change snapshot.Change) bool {
	isFile := change.From.HasContent() || change.To.HasContent()
	isNotStored := change.From.Kind == snapshot.NotStored || change.To.Kind == snapshot.NotStored
	return isFile && !isNotStored && change.From.Content != change.To.Content
}

func (o *outline) placeRollbacksAndCheckpoints() {
	noted := map[string]bool{}
	for _, rollback := range o.Archive.Rollbacks {
		noted[rollback.CheckpointID] = true
		isMeanwhile := rollback.SessionID == "" && o.isInTrees(rollback.Worktree) && o.holds(rollback.Order())
		isOfWhole := o.inspector.Step+o.inspector.Turn == 0 && o.isOf(rollback.SessionID)
		if isMeanwhile || isOfWhole {
			o.place(rollback.Order(), func() []*Entry { return []*Entry{o.withWritten(rollback)} })
		}
	}
	checkpoints, _ := o.workspace.Checkpoints() // `checkpoints` reports what cannot be listed
	for _, c := range checkpoints {
		if at := workspace.TimeOf(c.ID); c.Err == nil && !noted[c.ID] && o.holds(at.UnixNano()) {
			o.placeEntry(at.UnixNano(), checkpointEntry(c))
		}
	}
}

// withWritten is a rollback's entry, with those of its changes that the next checkpoint shows.
func (o *outline) withWritten(rollback *session.Rollback) *Entry {
	e := rollbackEntry(rollback)
	for _, passage := range o.Archive.Passages {
		spansRollback := passage.From.Order <= rollback.Order() && rollback.Order() < passage.End()
		if passage.Tree != rollback.Worktree || !spansRollback {
			continue
		}
		shares, _ := o.read(passage) // the passage's own entry names the damage
		for _, share := range shares {
			if share.Rollback == rollback {
				e.add(share)
			}
		}
	}
	return e
}

// checkpointEntry also stands for a rollback that has no note: one of format 1, or one that did not finish.
func checkpointEntry(c workspace.Listed) *Entry {
	e := &Entry{Kind: CheckpointEntry, At: c.Time, Target: c.ID, Text: c.Name}
	if c.Origin != snapshot.Emergency {
		return e
	}
	e.Kind, e.Before, e.Target = RollbackEntry, c.ID, ""
	for _, kind := range applyKinds {
		if of, isKind := strings.CutPrefix(c.Name, "pre-"+string(kind)+"-"); isKind {
			e.Kind, e.Text = kind, of
		}
	}
	return e
}
