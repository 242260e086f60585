// Package target turns what a user types into a session, a part of one, or a checkpoint.
//
// Start at Resolve. Target.Moment then gives one state, and Target.Inspect what has changed.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

// ErrUnknown reports text that names nothing of ours.
var ErrUnknown = errors.New("`git viberevert sessions` and `git viberevert checkpoints` list what there is")

// Target is what a command acts on.
type Target struct {
	// Checkpoint is the one named, or the one at the start of the session, step or turn.
	Checkpoint snapshot.Checkpoint
	Session    *session.Session // nil for a checkpoint
	Step, Turn int              // at most one is set
	ByName     bool             // the checkpoint was found by the name that the user gave it
	// Before says that the name ended in ^, so that its Moment is the state before it.
	Before bool
}

// String is the target's complete name, which Resolve accepts.
func (t Target) String() string {
	switch {
	case t.Session == nil:
		return t.Checkpoint.ID
	case t.Step > 0:
		return fmt.Sprintf("%s@%d", t.Session.ID, t.Step)
	case t.Turn > 0:
		return fmt.Sprintf("%s@t%d", t.Session.ID, t.Turn)
	}
	return t.Session.ID
}

// Contains reports whether a step of the session lies in the target.
func (t Target) Contains(turn, step int) bool {
	isOtherStep, isOtherTurn := t.Step > 0 && step != t.Step, t.Turn > 0 && turn != t.Turn
	return !isOtherStep && !isOtherTurn
}

// Reaches reports whether a step of the session lies in the target or after it.
func (t Target) Reaches(turn, step int) bool { return step >= t.Step && turn >= t.Turn }

// Config is the config in force for the target. A broken one gives the defaults, so that it stops no rollback.
func (t Target) Config(w *workspace.Workspace) *config.Config {
	if inForce, err := session.ConfigInForce(w, t.Session); err == nil {
		return inForce.Config
	}
	return config.Default()
}

// Rules are those of the config in force. What was excluded when the target was recorded stays excluded.
func (t Target) Rules(w *workspace.Workspace) (rules config.Rollback, err error) {
	rules = t.Config(w).Rollback
	recorded, err := w.Reader().Exclude(t.Checkpoint.Local)
	for _, glob := range recorded {
		if !slices.Contains(rules.Exclude, glob) {
			rules.Exclude = append(rules.Exclude, glob)
		}
	}
	return rules, err
}

// Resolve reads any of these. Where SESSION is left out, the latest is meant.
//   - a checkpoint's name, an id, a ref, a commit, or a unique start or end of an id
//   - SESSION@N for a step, and SESSION@tN for a turn
//   - a session, step or turn with ^ after it, for the state before it
//   - SESSION@last, SESSION@mN and SESSION@{TIME} for one checkpoint of a session
func Resolve(w *workspace.Workspace, text string) (Target, error) {
	if text == "" || text == "@" {
		latest, err := session.Latest(w)
		if err != nil {
			return Target{}, err
		}
		return OfSession(w, latest)
	}
	at := strings.LastIndexByte(text, '@')
	found, err := Target{}, ErrUnknown
	if at != 0 { // no name begins with an @
		found, err = byName(w, text)
	}
	name, isBefore := strings.CutSuffix(text, "^")
	switch {
	case !errors.Is(err, ErrUnknown):
		return found, err
	case isBefore && name != "":
		return stateBefore(w, name)
	case at >= 0:
		return ofPart(w, text[:at], text[at+1:])
	}
	return Target{}, err
}

func stateBefore(w *workspace.Workspace, name string) (Target, error) {
	found, err := Resolve(w, name)
	isMoment := found.Session == nil || found.Before
	if err == nil && isMoment {
		err = fmt.Errorf("%s is one moment, with no state before it; ^ goes after a step, a turn or a session", name)
	}
	found.Before = true
	return found, err
}

// ofPart reads what follows the @.
func ofPart(w *workspace.Workspace, sessionName, part string) (Target, error) {
	if "@"+part == LastSuffix {
		return lastOf(w, sessionName)
	}
	if strings.HasPrefix(part, "{") && strings.HasSuffix(part, "}") {
		return ofTime(w, sessionName, part[1:len(part)-1])
	}
	digits := strings.TrimLeft(part, "tTm")
	letter := strings.ToLower(strings.TrimSuffix(part, digits))
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || len(letter) > 1 {
		return Target{}, unknown(sessionName + "@" + part)
	}
	whole, err := ResolveSession(w, sessionName)
	switch {
	case err != nil:
		return Target{}, err
	case letter == "m":
		return ofMark(w, whole.Session, number)
	case letter == "t":
		return whole.At(w, 0, number)
	}
	return whole.At(w, number, 0)
}

// unknown is the error for text that names nothing. It suggests the target that may have been meant.
func unknown(text string) error {
	hint := ""
	if _, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSuffix(text, "^"), "t"), 10, 16); err == nil {
		hint = " did you mean @" + text + "?"
	} else if _, err := ParseTime(strings.TrimPrefix(text, "@"), time.Now()); err == nil {
		hint = " did you mean '@{" + strings.TrimPrefix(text, "@") + "}'?"
	}
	return fmt.Errorf("no session or checkpoint is named %q;%s %w", secrets.Mask(text), hint, ErrUnknown)
}

// ResolveSession is Resolve where only a session, or a part of one, will do.
func ResolveSession(w *workspace.Workspace, text string) (Target, error) {
	found, err := Resolve(w, text)
	if err == nil && found.Session == nil {
		err = fmt.Errorf("%s is a checkpoint, not a session; %w", text, ErrUnknown)
	}
	return found, err
}

// ResolveWithPath reads TARGET or TARGET:PATH. A time or a name may have a colon in it, so each colon is tried.
func ResolveWithPath(w *workspace.Workspace, text string) (found Target, path *string, err error) {
	for at, r := range text + ":" {
		isInTime := at < len(text) && strings.Count(text[:at], "@{") > strings.Count(text[:at], "}")
		if r != ':' || isInTime {
			continue
		}
		found, failure := Resolve(w, text[:at])
		switch {
		case failure != nil:
			err = cmp.Or(err, failure)
		case at == len(text):
			return found, nil, nil
		default:
			return found, new(text[at+1:]), nil
		}
	}
	return Target{}, nil, err
}
