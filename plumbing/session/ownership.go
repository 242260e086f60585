package session

import (
	"cmp"
	"slices"
	"time"
)

// Owner says whose a change is, as one session sees it.
type Owner int

// The owners.
const (
	User   Owner = iota
	Own          // the session's
	Unsure       // the session's, or somebody else's
	Other        // another session's, another working tree's, or a sandbox's
)

// Verdict is the answer for one change. Turn and Step are set for Own and Unsure.
type Verdict struct {
	Owner      Owner
	Turn, Step int
	Doubt      Doubt
}

// subjectKind says what has changed.
type subjectKind int

const (
	file        subjectKind = iota
	placeholder             // an empty file or folder that a sandbox keeps for a while
	indexEntry
	head // with the git directory's own files
	branch
)

// What stands in Mark.Earlier for the index and for HEAD.
const (
	earlierIndex = ".git/index"
	earlierHead  = ".git/HEAD"
)

// subject is one thing that has changed.
type subject struct {
	kind subjectKind
	name string // a path, or a branch's ref
}

// interval is the time between two neighbouring checkpoints of a working tree, as one session sees it.
type interval struct {
	viewer   string
	from, to *Mark     // to is nil for the present
	scanned  time.Time // when the checkpoint of from was taken, by the disk's clock
	place    int       // of the viewer's latest mark
	claims   []*claim
	// isOutOfScope says that it changed none of the files that a query asks for.
	isOutOfScope bool
}

// whose is the one function that says whose a change is.
func (i interval) whose(changed subject) Verdict {
	if changed.kind == placeholder || i.isCheckedOutElsewhere(changed) || i.isFirstSeen(changed) {
		return Verdict{Owner: Other}
	}
	// From the strongest to the weakest: an edit that names the file, a formatter or a command, a doubtful
	// claim, and a watch.
	var edits, commands, formatters, weak, watches []*claim
	for _, c := range i.claims {
		namesIt := changed.kind == file && c.names(changed.name)
		switch {
		case c.kind == watching:
			watches = append(watches, c)
		case c.kind == editing && namesIt && c.doubt == "":
			edits = append(edits, c)
		case c.kind == formatting && namesIt && c.doubt == "":
			formatters = append(formatters, c)
		case c.kind == running && c.competes(i.from.Order):
			commands = append(commands, c)
		case namesIt || c.kind == running || c.kind == background:
			weak = append(weak, c)
		}
	}
	unnamed := append(formatters, commands...)
	switch {
	case len(edits) > 0:
		return i.decideAmong(edits, changed)
	case slices.ContainsFunc(unnamed, func(c *claim) bool { return c.doubt == "" }):
		return i.decideAmong(unnamed, changed)
	}
	doubtful := append(weak, unnamed...)
	if !slices.ContainsFunc(doubtful, i.outranksWatch) {
		doubtful = append(doubtful, watches...)
	}
	if len(doubtful) > 0 {
		return i.decideAmong(doubtful, changed)
	}
	return Verdict{Owner: User}
}

// outranksWatch tells a call that may well be running from a background command or a call long silent.
// Those can last for hours, in which a watch must go on recording.
func (i interval) outranksWatch(c *claim) bool {
	return c.kind != background && c.competes(i.from.Order)
}

// isFirstSeen reports whether a file, or a folder above it, only seems new since nobody had looked at it before.
func (i interval) isFirstSeen(changed subject) bool {
	return i.to != nil && (&claim{paths: i.to.FirstSeen}).names(changed.name)
}

func (i interval) isCheckedOutElsewhere(changed subject) bool {
	if changed.kind != branch {
		return false
	}
	atEnd := i.to != nil && slices.Contains(i.to.Elsewhere, changed.name)
	return atEnd || slices.Contains(i.from.Elsewhere, changed.name)
}

// decideAmong decides between claims of equal strength.
func (i interval) decideAmong(claims []*claim, changed subject) Verdict {
	var best *claim
	contested := false
	for _, c := range claims {
		if c.session != i.viewer {
			contested = true
		} else if best == nil || i.compare(c, best) >= 0 {
			best = c
		}
	}
	if best == nil {
		return Verdict{Owner: Other}
	}
	verdict := Verdict{Owner: Unsure, Turn: best.turn, Step: best.step, Doubt: i.doubtOf(best, changed)}
	if verdict.Doubt == "" && contested {
		verdict.Doubt = DoubtOverlap
	}
	if verdict.Doubt == "" {
		verdict.Owner = Own
	}
	return verdict
}

// compare ranks two calls of one session that ran side by side. A sure one wins.
// Then comes the one whose end was just reported, since some agents announce a
// whole batch and then run its calls in turn.
func (i interval) compare(a, b *claim) int {
	rank := func(c *claim) (points int) {
		if c.doubt == "" {
			points += 2
		}
		endsWithReport := i.to != nil && i.to.Kind == AfterMark && c.to == i.to.Order
		if endsWithReport && c.kind != formatting {
			points++
		}
		return points
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.step, b.step))
}

func (i interval) doubtOf(c *claim, changed subject) Doubt {
	name := changed.name
	switch changed.kind {
	case indexEntry:
		name = earlierIndex
	case head:
		name = earlierHead
	}
	switch {
	case c.doubt != "":
		return c.doubt
	case slices.Contains(c.earlier, name):
		return DoubtWaiting
	case c.to < orderOf(i.to):
		return DoubtUnheard // it ended at a moment of which this tree has no checkpoint
	}
	return ""
}

// soleClaim is the viewer's claim that surely has all changes of the interval, if the marks alone show one.
func (i interval) soleClaim() *claim {
	if i.to != nil && len(i.to.FirstSeen) > 0 {
		return nil
	}
	var sole *claim
	for _, c := range i.claims {
		if c.session != i.viewer || len(c.earlier) > 0 {
			return nil
		}
		onlyItsFilesChanged := i.to != nil && i.to.OnlyNamed && c.to == i.to.Order
		justEdited := c.kind == editing && onlyItsFilesChanged
		coversAll := c.kind == running || justEdited
		if coversAll && i.doubtOf(c, subject{}) == "" {
			sole = c
		}
	}
	return sole
}
