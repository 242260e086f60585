package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// planRounds bounds how often the tree is scanned again to store paths that the plan will overwrite.
const planRounds = 4

// clockTick is how far the time of a file may lag behind the clock.
const clockTick = 20 * time.Millisecond

// job is one preview or apply, from the scan to the receipt.
type job struct {
	workspace *workspace.Workspace
	target    target.Target
	options   Options
	request   func(now *workspace.Capture) (request, error)
	record    record
	started   time.Time
	// supersedes says that a pending record must be closed even if nothing is left to do.
	supersedes bool

	// The request may add these to the plan.
	later, notes []string
	refusals     []Refusal
	// ifTaken is what the request would be with the unsure changes. It is set only if they are left out.
	ifTaken      *request
	unsureSpans  []session.Span
	unsure       []UnsureChange
	rewoundHeads map[git.Head]git.Head
}

func (j *job) run() (*Receipt, error) {
	j.started = time.Now()
	rules, err := j.target.Rules(j.workspace)
	if err != nil {
		return nil, explainDamage(err)
	}
	rules.Exclude = append(rules.Exclude, j.options.exclude...)
	read := j.workspace.Peek
	if j.options.Apply {
		read = j.workspace.Capture
	}
	var hold []string
	for round := 1; ; round++ {
		now, err := read(workspace.CaptureOptions{Rules: rules, Hold: hold, FollowUp: true})
		if err != nil {
			return nil, err
		}
		receipt, more, err := j.attempt(now, hold, round == planRounds)
		now.Close()
		switch {
		case err != nil:
			return nil, explainDamage(err)
		case receipt != nil:
			j.closeRollbackTime(receipt)
			return receipt, nil
		}
		hold = slices.Compact(slices.Sorted(slices.Values(append(hold, more...))))
	}
}

// attempt plans, and perhaps applies, from one scan of the tree. If more paths must be stored
// first, it returns them instead of a receipt, and the caller scans again.
func (j *job) attempt(now *workspace.Capture, held []string, isLast bool) (receipt *Receipt, hold []string, err error) {
	r, err := j.request(now)
	if err != nil {
		return nil, nil, err
	}
	plan, err := j.planAroundUnsure(now, r)
	if err != nil {
		return nil, nil, err
	}
	wasTried := func(name string) bool {
		_, found := slices.BinarySearch(held, name)
		return found || isLast
	}
	if slices.ContainsFunc(plan.toHold, func(name string) bool { return !wasTried(name) }) {
		return nil, plan.toHold, nil
	}
	plan.Later = j.later
	plan.Notes, plan.Refusals = slices.Concat(j.notes, plan.Notes), slices.Concat(j.refusals, plan.Refusals)
	if err := checkObjects(now.Objects, plan.Delta); err != nil {
		return nil, nil, err
	}
	w := newWriter(j.workspace, now, plan)
	if closed := w.closedFolders(); len(closed) > 0 {
		const message = "these folders cannot be written to; make them writable, and run this again"
		plan.Refusals = append(plan.Refusals, Refusal{Code: Conflict, Paths: closed, Message: message})
	}
	receipt = j.newReceipt(plan)
	switch {
	case !j.options.Apply && j.options.Review != nil:
		return receipt, nil, j.options.Review(now.Objects, plan.Files)
	case !j.options.Apply:
		_ = receipt.save(j.workspace) // a preview stands without its record, as where .git is read-only
		return receipt, nil, nil
	case isRefused(plan.Refusals, j.options.Force):
		return receipt, nil, nil
	case plan.Empty() && !j.supersedes:
		receipt.Applied = true
		return receipt, nil, nil
	}
	// A file that still differs after a second scan is busy, whatever its modification time says.
	isBusy := func(name string, file fs.FileInfo) bool {
		return wasTried(name) || file.ModTime().After(j.started.Add(-clockTick))
	}
	if hold, err = w.secure(isBusy); err != nil || len(hold) > 0 {
		return nil, hold, err
	}
	return receipt, nil, j.apply(now, w, receipt)
}

func explainDamage(err error) error {
	if errors.Is(err, odb.ErrMissing) {
		return fmt.Errorf("%w. Nothing was changed; `git fsck` shows the damage, "+
			"and a backup or another checkpoint may have what is lost", err)
	}
	return err
}

// plan plans a request with the job's options.
func (j *job) plan(now *workspace.Capture, r request) (*Plan, error) {
	r.Options, r.recordedAt = j.options, workspace.TimeOf(j.target.Checkpoint.ID)
	if j.target.Session != nil {
		r.recordedAt = workspace.TimeOf(j.target.Session.ID)
	}
	r.startedAt = j.started
	repo := j.workspace.Repo
	return makePlan(present{
		objects: now.Objects, state: now.State, settings: now.Settings, repo: liveGit{repo}, disk: liveDisk{repo.Root},
	}, r)
}
