// Package target turns what a user types into a session, a part of one, or a checkpoint.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

// minPrefix is the fewest characters of an id or a commit that name it.
const minPrefix = 4

// ErrUnknown reports text that names nothing of ours.
var ErrUnknown = errors.New("`git viberevert sessions` and `git viberevert checkpoints` list what there is")

// Target is what a command acts on.
type Target struct {
	// Checkpoint is the one named, or the one at the start of the session, step or turn.
	Checkpoint snapshot.Checkpoint
	Session    *session.Session // nil for a checkpoint
	Step, Turn int              // at most one is set
	ByName     bool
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

// Rules says what to protect: what the config in force does, less what was excluded when the target was recorded.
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

// Resolve reads a checkpoint's name; an id, a ref or a commit, or a unique start or end of an id;
// `SESSION@N` for a step and `SESSION@tN` for a turn, each also with a `^`; or `SESSION@last`,
// `SESSION@mN` and `@{TIME}` for a checkpoint. Where the session is left out, the latest is meant.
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
	if at != 0 { // no name begins with one
		found, err = byName(w, text)
	}
	name, isBefore := strings.CutSuffix(text, "^")
	switch {
	case !errors.Is(err, ErrUnknown):
		return found, err
	case isBefore && name != "":
		return before(w, name)
	case at >= 0:
		return ofPart(w, text[:at], text[at+1:])
	}
	return Target{}, err
}

func before(w *workspace.Workspace, name string) (Target, error) {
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

// unknown reports text that names nothing, with the target that it may stand for.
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

func byName(w *workspace.Workspace, text string) (Target, error) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, workspace.CheckpointRefs), workspace.SessionRefs)
	var checkpoints []workspace.Listed
	ids, err := session.IDs(w)
	if err == nil && !slices.Contains(ids, text) {
		checkpoints, err = w.Checkpoints()
	}
	if err != nil {
		return Target{}, err
	}
	named := slices.DeleteFunc(slices.Clone(checkpoints), func(c workspace.Listed) bool { return c.Name != text })
	if len(named) > 0 {
		return ofName(w, named)
	}
	matches := map[string]func() (Target, error){}
	for _, c := range checkpoints {
		namesCommit := len(text) >= minPrefix && strings.HasPrefix(c.Commit.String(), text)
		if namesCommit || abbreviates(c.ID, text) {
			matches[c.ID] = func() (Target, error) { return ofCheckpoint(w, c.ID, c.Commit) }
		}
	}
	for _, id := range ids {
		if start := workspace.StartID(id); abbreviates(id, text) {
			matches[id] = func() (Target, error) { return loadSession(w, id) }
		} else if abbreviates(start, text) {
			matches[start] = func() (Target, error) { return ofSessionStart(w, id) }
		}
	}
	names := slices.Sorted(maps.Keys(matches))
	switch len(names) {
	case 0:
		return startByRef(w, text)
	case 1:
		return matches[names[0]]()
	}
	choices := strings.Join(names[:min(len(names), 5)], ", ")
	return Target{}, fmt.Errorf("%q is ambiguous; give more of the id: %s", text, choices)
}

// abbreviates reports whether text is the start or the end of an id, in any letter case. The prefix is optional.
func abbreviates(id, text string) bool {
	prefix, unique, _ := strings.Cut(strings.ToUpper(id), "_")
	text = strings.TrimPrefix(strings.ToUpper(text), prefix+"_")
	isStart := len(text) >= minPrefix && strings.HasPrefix(unique, text)
	isEnd := len(text) >= shortIDLength && strings.HasSuffix(unique, text)
	return isStart || isEnd
}

func loadSession(w *workspace.Workspace, id string) (Target, error) {
	s, err := session.Read(w, id)
	if err != nil {
		return Target{}, fmt.Errorf("%w; its start is still checkpoint %s", err, workspace.StartID(id))
	}
	return OfSession(w, s)
}

// ofSessionStart goes by the ref, so that it works when the session's files are damaged.
func ofSessionStart(w *workspace.Workspace, sessionID string) (Target, error) {
	commit, found, err := w.Repo.ResolveCommit(workspace.SessionRefs + sessionID)
	if !found {
		return Target{}, cmp.Or(err, fmt.Errorf("the ref of %s is gone; %w", sessionID, ErrUnknown))
	}
	return ofCheckpoint(w, workspace.StartID(sessionID), commit)
}

func ofCheckpoint(w *workspace.Workspace, id string, commit git.ID) (Target, error) {
	checkpoint, err := w.Reader().ReadCheckpoint(commit)
	checkpoint.ID = id
	return Target{Checkpoint: checkpoint}, err
}
