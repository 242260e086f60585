// Package recorder acts on the notices that the gate sends. Record adds an agent's event
// to its session, and Answer replies to the gate's questions.
package recorder

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/hooks/notice"
	"viberevert/plumbing/check"
	"viberevert/plumbing/consent"
	"viberevert/plumbing/places"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/stakes"
	"viberevert/plumbing/takeback"
	"viberevert/rules/report"
)

// Answer replies to a notice that is a question. For an event it reports false.
func Answer(n notice.Notice) (reply notice.Reply, isQuestion bool, err error) {
	conversation := notice.SessionKey(n.Agent, n.AgentSession)
	switch {
	case n.Kind == notice.Weigh:
		reply.Stakes, err = stakes.Assessor{Dir: n.Dir, Conversation: conversation}.Assess(n.Threats)
	case n.Kind == notice.Blocked && n.Block != nil:
		block := consent.Block{
			Digest: n.Block.Digest, Dir: n.Dir, Conversation: conversation, Call: n.Command, Reason: n.Block.Reason,
		}
		reply.BlockID = block.ID()
		reply.Allowed, err = consent.Redeem(block, n.Block.Hook)
	default:
		return reply, false, nil
	}
	return reply, true, err
}

// Outcome is a recorded event, with what the agent should hear. It ends with Close.
type Outcome struct {
	*places.Recording
	// NoRepository is also set where the gate has seen a `.git` that git does not accept.
	NoRepository bool
	// TakenBack names the files that the user has taken back since the previous prompt.
	TakenBack []string
	// Findings are the blocking ones that are new at a turn's end.
	Findings []report.Finding
}

// Record adds an event to its session.
func Record(n notice.Notice) (*Outcome, error) {
	if markKinds[n.Kind] == "" {
		return nil, fmt.Errorf("unknown notice %q; install viberevert-gate and git-viberevert from the same release",
			n.Kind)
	}
	recording, err := places.Record(eventOf(n, time.Now()))
	o := &Outcome{Recording: recording, NoRepository: n.NoRepository}
	if err != nil {
		recording.Close()
		o.Recording = &places.Recording{}
	}
	switch {
	case errors.Is(err, git.ErrNoRepository):
		o.NoRepository = true
	case errors.Is(err, git.ErrUnsupported), errors.Is(err, git.ErrTooOld):
		// No retry can help, so blocking would only stop all work.
		o.Problems = []error{fmt.Errorf("no checkpoint was taken: %w", err)}
	case err != nil:
		return nil, err
	}
	for _, place := range o.Places() {
		if n.Kind == notice.TurnStart {
			o.addTakenBack(place)
		} else if n.Kind == notice.TurnEnd && !place.Workspace.IsOutside() {
			o.addFindings(place, !n.Continued)
		}
	}
	return o, nil
}

func (o *Outcome) addTakenBack(place places.Place) {
	// A hint that cannot be worked out is no reason to hold up a prompt.
	paths, _ := takeback.SincePreviousTurn(place.Workspace, place.Session)
	for _, path := range paths {
		o.TakenBack = append(o.TakenBack, o.Home.Spell(place.Workspace, path))
	}
}

func (o *Outcome) addFindings(place places.Place, reachesAgent bool) {
	fresh, err := check.NewlyBlocking(place.Workspace, place.Session, reachesAgent)
	if err != nil {
		o.Problems = append(o.Problems, fmt.Errorf("the turn is recorded, but its check failed: %w", err))
	}
	for _, finding := range fresh {
		if evidence := &finding.Evidence[0]; place.Workspace != o.Home {
			evidence.File = filepath.Join(place.Workspace.Repo.Root, evidence.File)
		}
	}
	o.Findings = append(o.Findings, fresh...)
}

// Unprotected lists the paths that the first checkpoint does not store, except those that are left out on purpose.
func (o *Outcome) Unprotected() []scan.Skipped {
	onPurpose := []snapshot.Reason{snapshot.Rebuildable, snapshot.Excluded, snapshot.Worktree}
	return slices.DeleteFunc(o.Skipped, func(path scan.Skipped) bool { return slices.Contains(onPurpose, path.Reason) })
}
