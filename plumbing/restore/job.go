package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// planRounds bounds how often the tree is read again in order to hold more of it.
const planRounds = 4

// clockTick is how far the time of a file may lag behind the clock.
const clockTick = 20 * time.Millisecond

// shortIDLength is how much of a target's id goes into the name of an emergency checkpoint.
const shortIDLength = 14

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
	// ifTaken is the request with the unsure changes too, where they are not to be taken back.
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
		now, err := read(workspace.Reading{Rules: rules, Hold: hold, FollowUp: true})
		if err != nil {
			return nil, err
		}
		receipt, more, err := j.attempt(now, hold)
		now.Close()
		switch {
		case err != nil:
			return nil, explainDamage(err)
		case receipt != nil:
			j.closeRollbackTime(receipt)
			return receipt, nil
		case round == planRounds:
			return nil, fmt.Errorf("%s keeps changing; stop the program that writes it, and run this again. Nothing was changed", more[0])
		}
		hold = slices.Compact(slices.Sorted(slices.Values(append(hold, more...))))
	}
}

// attempt plans on one reading of the tree. It gives no receipt if that reading must hold more paths.
func (j *job) attempt(now *workspace.Capture, held []string) (receipt *Receipt, hold []string, err error) {
	r, err := j.request(now)
	if err != nil {
		return nil, nil, err
	}
	plan, err := j.planAroundUnsure(now, r)
	if err != nil {
		return nil, nil, err
	}
	isHeld := func(name string) bool { _, found := slices.BinarySearch(held, name); return found }
	if slices.ContainsFunc(plan.toHold, func(name string) bool { return !isHeld(name) }) {
		return nil, plan.toHold, nil
	}
	plan.Later, plan.Notes, plan.Refusals = j.later, slices.Concat(j.notes, plan.Notes), slices.Concat(j.refusals, plan.Refusals)
	if err := checkObjects(now.Objects, plan.Delta); err != nil {
		return nil, nil, err
	}
	w := newWriter(j.workspace, now, plan)
	if closed := w.closedFolders(); len(closed) > 0 {
		plan.Refusals = append(plan.Refusals, Refusal{Code: Conflict, Paths: closed, Message: "these folders cannot be written to; make them writable, and run this again"})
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
	// A file that was read anew and differs again is busy, whatever its time says.
	isBusy := func(name string, file fs.FileInfo) bool {
		return isHeld(name) || file.ModTime().After(j.started.Add(-clockTick))
	}
	if hold, err = w.secure(isBusy); err != nil || len(hold) > 0 {
		return nil, hold, err
	}
	return receipt, nil, j.apply(now, w, receipt)
}

// apply fails with an error as long as nothing has changed, and in the receipt afterwards.
func (j *job) apply(now *workspace.Capture, w *writer, receipt *Receipt) error {
	dir, cleanUp, err := j.workspace.Scratch()
	defer cleanUp()
	if err != nil {
		return err
	}
	if err := w.probeIndexLock(); err != nil {
		return err
	}
	emergency, err := j.publishEmergency(now, w.plan.Delta)
	if err != nil {
		return err
	}
	if err := w.prepare(dir); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if err := session.BeforeRollback(j.workspace, now); err != nil {
		return err
	}
	if j.record.ID == "" {
		j.record.ID, j.record.Delta, j.record.Before, j.record.BeforeID = receipt.RollbackID, w.plan.Delta, emergency.Commit, emergency.ID
	}
	if w.plan.postponed {
		j.record.PartsAfter = j.record.PartsBefore
	}
	if err := j.record.begin(j.workspace); err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	receipt.PreRollbackCheckpointID = &j.record.BeforeID
	planned := w.plan.Files
	err = w.write("viberevert: rollback to " + j.record.Target)
	cleanUp()
	receipt.Results, receipt.Notes = results(w.plan), append(receipt.Notes, w.notes...)
	if err == nil && !slices.Equal(w.plan.Files, planned) {
		err = j.amendRecord(planned, w.plan)
	}
	// Finishing comes last: up to it, a killed undo that is run again completes, and does not turn back.
	if receipt.Applied = true; err == nil {
		err = receipt.save(j.workspace)
	}
	if err == nil {
		err = j.record.finish(j.workspace)
	}
	if err != nil {
		receipt.fail(err)
		_ = receipt.save(j.workspace) // the caller prints it in any case
	}
	return nil
}

// amendRecord makes the record say what was written in the end, so that an undo takes back just that.
func (j *job) amendRecord(planned []snapshot.Change, written *Plan) error {
	givenUp, results := map[string]bool{}, tree{}
	for _, edit := range planned {
		givenUp[edit.Path] = true
	}
	for _, edit := range written.Files {
		givenUp[edit.Path], results[edit.Path] = false, edit.To
	}
	// The record of a resumed apply has more edits than its plan.
	var edits []snapshot.Change
	for _, edit := range j.record.Delta.Files {
		if result, isWritten := results[edit.Path]; isWritten && result.Content == edit.To.Content {
			edit.To = result
		}
		if !givenUp[edit.Path] {
			edits = append(edits, edit)
		}
	}
	j.record.Delta.Files = edits
	if written.postponed {
		j.record.PartsAfter = j.record.PartsBefore
	}
	return j.record.begin(j.workspace)
}

func (j *job) publishEmergency(now *workspace.Capture, delta Delta) (snapshot.Checkpoint, error) {
	name := "pre-rollback-"
	if j.record.IsUndo {
		name = "pre-undo-"
	}
	id := j.record.Target
	name, err := j.workspace.FreeName(name + id[:min(len(id), strings.IndexByte(id, '_')+1+shortIDLength)])
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	return now.PublishStandalone(snapshot.Emergency, name, delta.Refs.leftBehind()...)
}

func explainDamage(err error) error {
	if errors.Is(err, odb.ErrMissing) {
		return fmt.Errorf("%w. Nothing was changed; `git fsck` shows the damage, and a backup or another checkpoint may have what is lost", err)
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

// closeRollbackTime lets what an agent still has running count as the agent's again.
func (j *job) closeRollbackTime(receipt *Receipt) {
	if receipt.PreRollbackCheckpointID == nil {
		return
	}
	if err := session.AfterRollback(j.workspace); err != nil {
		receipt.Notes = append(receipt.Notes, "What the agent changes before its next call will count as yours: "+err.Error())
	}
}
