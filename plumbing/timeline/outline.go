package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/secrets"
)

// slot is a place in the log, whose entries are worked out only when they are reached.
type slot struct {
	order  int64
	expand func() []*Entry
}

// outline puts the slots of a log in order. That needs only the timelines, and no checkpoint.
type outline struct {
	*History
	list   []slot
	shares map[*session.Passage]knownShares
	period period // of the target
}

func newOutline(h *History) *outline {
	return &outline{History: h, shares: map[*session.Passage]knownShares{}, period: h.targetPeriod()}
}

type knownShares struct {
	shares []session.Share
	err    error
}

// sharesOf reads a passage once, although a step and the passage itself both ask for it.
func (o *outline) sharesOf(passage *session.Passage) ([]session.Share, error) {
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
		if o.isAboutPassage(passage, o.period) {
			o.place(passage.End()-1, func() []*Entry { return o.passageEntries(passage) })
		}
	}
	for _, r := range o.Archive.Recordings {
		if o.isAbout(r.ID) {
			o.placeSession(r, passagesOf)
		}
	}
	o.placeRollbacksAndCheckpoints()
	slices.SortStableFunc(o.list, func(a, b slot) int { return cmp.Compare(a.order, b.order) })
	return o.list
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
		if wantsOneStep := o.inspector.Step > 0; wantsOneStep && mark.Kind != session.StepMark {
			continue
		}
		beginsTurn := place == 0 || mark.Turn > r.Timeline[place-1].Turn
		if beginsTurn && mark.Turn > 0 {
			o.place(mark.Order, func() []*Entry { return []*Entry{turnEntry(r, *mark)} })
		}
		if mark.Kind == session.StepMark {
			placeStep(mark.Step)
		} else if listsSteplessChanges(r, place, beginsTurn) {
			placeStep(0)
		}
	}
	for _, block := range r.Blocks() {
		if order := block.At.UnixNano(); o.inspector.Session == nil || o.period.contains(order) {
			o.placeEntry(order, blockedEntry(r, block))
		}
	}
}

// listsSteplessChanges picks the mark at which a turn's changes outside any step are listed: its first.
// In a watch they are the burst that is still going on, so they come last.
func listsSteplessChanges(r *session.Recording, place int, beginsTurn bool) bool {
	if r.Kind == session.Watch {
		return place == len(r.Timeline)-1
	}
	return beginsTurn
}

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

// stepEntries gives a step its changes, and returns it. It returns nothing for a step 0 without changes.
func (o *outline) stepEntries(step *Entry, passages []*session.Passage) []*Entry {
	for _, passage := range passages {
		shares, err := o.sharesOf(passage)
		if err != nil {
			step.Damage = err.Error()
		}
		for _, share := range shares {
			if isShareOf(step, share) {
				o.addToStep(step, passage.Tree, share)
			}
		}
	}
	o.addGuests(step)
	if !step.isEmpty() || step.Damage != "" {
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

// isShareOf reports whether a share is a step's. Step 0 takes those of its turn that belong to no step.
func isShareOf(step *Entry, share session.Share) bool {
	if share.By != step.Of || share.Turn != step.Turn {
		return false
	}
	if _, hasStep := stepPlace(step.Of, share.Turn, share.Step); !hasStep && step.Step == 0 {
		return true
	}
	return share.Step == step.Step
}

// passageEntries lists the commits of a passage, and the user's changes.
func (o *outline) passageEntries(passage *session.Passage) (entries []*Entry) {
	shares, err := o.sharesOf(passage)
	if err != nil && len(passage.Steps()) == 0 {
		damaged := passageEntry(UserEntry, passage)
		damaged.Damage = err.Error()
		return []*Entry{damaged}
	}
	hasMoved := false
	for _, share := range shares {
		isOthers := share.By != nil && !o.isAbout(share.By.ID)
		movesHead := share.Move != (session.HeadMove{}) && share.Rollback == nil
		if movesHead && !isOthers && !hasMoved {
			entries, hasMoved = append(o.headEntries(passage, share), entries...), true
		}
		isUsers := share.By == nil && share.Rollback == nil
		if isUsers && slices.ContainsFunc(share.Files, isUsersWork) {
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
		if o.isAboutRollback(rollback) {
			o.place(rollback.Order(), func() []*Entry { return []*Entry{o.rollbackWithChanges(rollback)} })
		}
	}
	checkpoints, _ := o.workspace.Checkpoints() // `checkpoints` reports what cannot be listed
	for _, c := range checkpoints {
		if at := workspace.TimeOf(c.ID); c.Err == nil && !noted[c.ID] && o.period.contains(at.UnixNano()) {
			o.placeEntry(at.UnixNano(), checkpointEntry(c))
		}
	}
}

// isAboutRollback holds for a rollback of the target's whole session, and for one to a checkpoint in its period.
func (o *outline) isAboutRollback(rollback *session.Rollback) bool {
	if isWhole := o.inspector.Step+o.inspector.Turn == 0; isWhole && o.isAbout(rollback.SessionID) {
		return true
	}
	return rollback.SessionID == "" && o.isAboutTree(rollback.Worktree) && o.period.contains(rollback.Order())
}

// rollbackWithChanges is a rollback's entry, with those of its changes that the next checkpoint shows.
func (o *outline) rollbackWithChanges(rollback *session.Rollback) *Entry {
	e := rollbackEntry(rollback)
	for _, passage := range o.Archive.Passages {
		spansRollback := passage.From.Order <= rollback.Order() && rollback.Order() < passage.End()
		if passage.Tree != rollback.Worktree || !spansRollback {
			continue
		}
		shares, _ := o.sharesOf(passage) // the passage's own entry names the damage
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
