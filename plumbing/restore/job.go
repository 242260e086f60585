package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
)

// maxAttempts bounds how often work is done again because the tree or the index was not as expected.
const maxAttempts = 4

// clockTick is how far the time of a file may lag behind the clock.
const clockTick = 20 * time.Millisecond

// job is one preview or apply, from the scan to the receipt.
type job struct {
	workspace *workspace.Workspace
	target    target.Target
	options   Options
	// request says what to plan. It is called again after each scan.
	request func(now *workspace.Capture) (request, error)
	record  record
	started time.Time
	// interrupted is the record of an earlier apply that did not finish, or nil.
	interrupted *record
	// supersedes says that the job must replace that record, even if nothing is left to do.
	supersedes bool
	// early is a scan from before the target was known, or nil. It serves as the first, if its rules fit.
	early *earlyScan

	// The request may add these to the plan.
	later, notes []string
	left         []Left
	refusals     []Refusal
	// ifTaken is what the request would be with the unsure changes. It is set only if they are left out.
	ifTaken      *request
	unsureSpans  []session.Span
	unsure       []UnsureChange
	rewoundHeads rewoundHeads
}

type earlyScan struct {
	*workspace.Capture
	exclude []string
}

// beginJob takes the lock if the job is an apply, and looks for an interrupted one. The caller must call end.
func beginJob(w *workspace.Workspace, options Options) (j *job, end func(), err error) {
	end = func() {}
	if options.Apply {
		if end, err = w.Lock(); err != nil {
			return nil, nil, err
		}
	}
	j = &job{workspace: w, options: options, started: time.Now()}
	if j.interrupted, err = readRecord(w, pendingFile); err != nil {
		end()
		return nil, nil, err
	}
	return j, end, nil
}

// run scans, plans and perhaps applies. If the plan would overwrite what the scan has not stored, it starts again.
func (j *job) run() (*Receipt, error) {
	var mustStore []string
	for attempt := 1; ; attempt++ {
		now, err := j.scan(mustStore)
		if err != nil {
			return nil, err
		}
		receipt, more, err := j.attempt(now, mustStore, attempt == maxAttempts)
		now.Close()
		switch {
		case err != nil:
			return nil, explainDamage(err)
		case receipt != nil:
			j.markRollbackEnd(receipt)
			return receipt, nil
		}
		mustStore = slices.Compact(slices.Sorted(slices.Values(append(mustStore, more...))))
	}
}

// scan reads the working tree by the target's rules, and stores the given paths whatever the rules say.
func (j *job) scan(mustStore []string) (*workspace.Capture, error) {
	early := j.early
	j.early = nil
	rules, err := j.target.Rules(j.workspace)
	rules.Exclude = append(rules.Exclude, j.options.exclude...)
	if early != nil {
		if err == nil && slices.Equal(early.exclude, rules.Exclude) {
			return early.Capture, nil
		}
		early.Close()
	}
	if err != nil {
		return nil, explainDamage(err)
	}
	return j.scanBy(rules, mustStore)
}

func (j *job) scanBy(rules config.Rollback, mustStore []string) (*workspace.Capture, error) {
	options := workspace.CaptureOptions{Rules: rules, MustStore: mustStore, FollowUp: true}
	if j.options.Apply {
		return j.workspace.Capture(options)
	}
	return j.workspace.Peek(options)
}

// attempt plans, and perhaps applies, from one scan of the tree. If more paths must be stored
// first, it returns them instead of a receipt, and the caller scans again.
func (j *job) attempt(now *workspace.Capture, tried []string, isLast bool) (_ *Receipt, toStore []string, err error) {
	r, err := j.request(now)
	if err != nil {
		return nil, nil, err
	}
	plan, err := j.planAroundUnsure(now, r)
	if err != nil {
		return nil, nil, err
	}
	wasTried := func(name string) bool {
		_, found := slices.BinarySearch(tried, name)
		return found || isLast
	}
	if slices.ContainsFunc(plan.toStore, func(name string) bool { return !wasTried(name) }) {
		return nil, plan.toStore, nil
	}
	plan.Later, plan.Left = j.later, append(plan.Left, j.left...)
	plan.Notes, plan.Refusals = slices.Concat(j.notes, plan.Notes), slices.Concat(j.refusals, plan.Refusals)
	if err := checkObjects(now.Objects, plan.Delta); err != nil {
		return nil, nil, err
	}
	w := newWriter(j.workspace, now, plan)
	if folders := w.unwritableFolders(); len(folders) > 0 {
		const message = "these folders cannot be written to; make them writable, and run this again"
		plan.Refusals = append(plan.Refusals, Refusal{Code: Conflict, Paths: folders, Message: message})
	}
	receipt := j.newReceipt(plan)
	switch {
	case !j.options.Apply && j.options.Review != nil:
		return receipt, nil, j.options.Review(now.Objects, plan.Files)
	case !j.options.Apply:
		_ = receipt.save(j.workspace) // a preview must also work where .git is read-only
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
	if toStore, err = w.secure(isBusy); err != nil || len(toStore) > 0 {
		return nil, toStore, err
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
	r.startedAt, r.operation = j.started, j.record.operation()
	repo := j.workspace.Repo
	return makePlan(present{
		objects: now.Objects, state: now.State, settings: now.Settings, repo: liveGit{repo}, disk: liveDisk{repo.Root},
	}, r)
}

// beginFreshJob is beginJob for a restore or a stage. Neither can finish an interrupted apply, so both refuse then.
func beginFreshJob(w *workspace.Workspace, operation Operation, options Options) (*job, func(), error) {
	j, end, err := beginJob(w, options)
	if err != nil {
		return nil, nil, err
	}
	if j.interrupted != nil {
		end()
		return nil, nil, j.interrupted.unfinished()
	}
	j.record.Operation = operation
	return j, end, nil
}

// runOn runs a restore or a stage.
func (j *job) runOn(of target.Target) (*Receipt, error) {
	// If the job is killed, `rollback` finishes it under this name.
	j.target, j.record.Target = of, strings.TrimSuffix(of.String(), "^")
	receipt, err := j.run()
	if err == nil {
		receipt.Target, receipt.Forced = of.String(), false
	}
	return receipt, err
}
