package restore

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// shortIDLength is how much of a target's id goes into the name of an emergency checkpoint.
const shortIDLength = 14

// apply writes the plan. A failure before the first write is returned as an error.
// A later one goes into the receipt.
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
	if isResumed := j.record.ID != ""; !isResumed {
		j.record.ID, j.record.Delta = receipt.RollbackID, w.plan.Delta
		j.record.Before, j.record.BeforeID = emergency.Commit, emergency.ID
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
	// Finish the record last. Until then, running a killed undo again completes it rather than reversing it.
	receipt.Applied = true
	if err == nil {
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

// amendRecord updates the record to what was really written, so that an undo takes back just that.
func (j *job) amendRecord(planned []snapshot.Change, written *Plan) error {
	givenUp, writtenAs := map[string]bool{}, tree{}
	for _, edit := range planned {
		givenUp[edit.Path] = true
	}
	for _, edit := range written.Files {
		givenUp[edit.Path], writtenAs[edit.Path] = false, edit.To
	}
	// The record of a resumed apply has more edits than its plan.
	var edits []snapshot.Change
	for _, edit := range j.record.Delta.Files {
		if result, isWritten := writtenAs[edit.Path]; isWritten && result.Content == edit.To.Content {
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
	id := j.record.Target
	prefixLength := strings.IndexByte(id, '_') + 1
	shortID := id[:min(len(id), prefixLength+shortIDLength)]
	name, err := j.workspace.FreeName("pre-" + string(j.record.operation()) + "-" + shortID)
	if err != nil {
		return snapshot.Checkpoint{}, err
	}
	return now.PublishStandalone(snapshot.Emergency, name, delta.Refs.leftBehind()...)
}

// markRollbackEnd tells the open sessions that the apply is over. What a running call changes next is the agent's.
func (j *job) markRollbackEnd(receipt *Receipt) {
	if receipt.PreRollbackCheckpointID == nil {
		return
	}
	if err := session.AfterRollback(j.workspace); err != nil {
		note := "What the agent changes before its next call will count as yours: " + err.Error()
		receipt.Notes = append(receipt.Notes, note)
	}
}
