// Package install wires VibeRevert into agents, git hooks and CI, and takes it out again.
//
// Start at Engine.Install. An Adapter only describes the pieces that it wants, such as a JSON key or a fenced
// block. The engine collects the edits in a plan, in memory, and a journal makes all of them or none. The
// registry keeps an op for each piece, with enough to leave the file as it was found.
package install

import (
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// Status is what became of one adapter.
type Status string

// The statuses.
const (
	Applied     Status = "applied"
	Applicable  Status = "applicable"
	Noop        Status = "noop"
	Skipped     Status = "skipped"
	Uninstalled Status = "uninstalled"
	Refused     Status = "refused"
)

// Result reports on one adapter.
type Result struct {
	Adapter string
	Status  Status
	Code    Code // of a refusal
	Text    string
	Outcome
}

// Outcome is what a run changed, or would change.
type Outcome struct {
	Files []FileChange
	Notes []string // what the user should know, or still has to do
}

// FileChange is one file's text before and after. Nil is an absent file.
type FileChange struct {
	Path          string
	Before, After *string
	// ForSubfolders marks an uncommitted file that repeats the project's hooks for subfolders.
	ForSubfolders bool
}

// Options qualify an install or an uninstall.
type Options struct {
	OnlyDetected bool // skip a tool that the repository does not use
	DryRun       bool
	Force        bool   // overwrite or remove what was edited
	Migrate      bool   // let Husky take over from the direct hook
	Source       string // git URL that the workflow builds the tool from
}

// Engine installs into one repository, or without one into the user's own settings.
type Engine struct {
	Repo    *git.Repo
	Version string
}

// transact plans changes under the lock and makes them. A dry run writes nothing, not even the lock.
func (e Engine) transact(options Options, fill func(*plan) error) (Outcome, error) {
	p := &plan{repo: e.Repo, force: options.Force}
	j := journal{dir: p.stateDir()}
	if !options.DryRun {
		if !p.forUser() {
			workspace.MakeStateFolder(e.Repo)
		}
		unlock, err := j.lock()
		if err != nil {
			return Outcome{}, err
		}
		defer unlock()
	}
	if err := fill(p); err != nil {
		return Outcome{}, err
	}
	if options.DryRun {
		return p.outcome(), nil
	}
	if err := j.commit(p.effective()); err != nil {
		return Outcome{}, err
	}
	return p.outcome(), nil
}

// outcome describes the plan for the user, without the files of our own bookkeeping.
func (p *plan) outcome() Outcome {
	textOf := func(f *file) *string {
		if f == nil {
			return nil
		}
		return new(f.text())
	}
	outcome := Outcome{Notes: p.notes}
	for _, c := range p.effective() {
		isRecord := c.Path == p.registryPath(p.forUser()) || strings.HasPrefix(c.Path, p.stateDir()+"/")
		if !isRecord && !strings.Contains(filepath.Base(c.Path), ".viberevert-") {
			outcome.Files = append(outcome.Files, FileChange{
				Path: p.displayPath(c.Path), Before: textOf(c.Before), After: textOf(c.After),
				ForSubfolders: c.forSubfolders,
			})
		}
	}
	return outcome
}

// Paths lists the changed files. Files for subfolders are listed only if there are no others: a note names them.
func (o Outcome) Paths() string {
	var paths []string
	for _, f := range o.Files {
		if !f.ForSubfolders || o.Files[0].ForSubfolders {
			paths = append(paths, f.Path)
		}
	}
	return strings.Join(paths, ", ")
}

// skip is the error by which an adapter says that it does not apply. It is no refusal.
type skip string

func (s skip) Error() string { return string(s) }

func failed(adapter Adapter, err error) Result {
	if reason, ok := errors.AsType[skip](err); ok {
		return Result{Adapter: adapter.Name, Status: Skipped, Text: string(reason)}
	}
	result := Result{Adapter: adapter.Name, Status: Refused, Code: IOError, Text: err.Error()}
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		result.Code = refusal.Code
	}
	return result
}

// Install makes an adapter's pieces present. A missing one, as in a fresh clone, is added again.
func (e Engine) Install(adapter Adapter, options Options) Result {
	recordChanged := false
	outcome, err := e.transact(options, func(p *plan) (err error) {
		recordChanged, err = e.planInstall(p, adapter, options)
		return err
	})
	if err != nil {
		return failed(adapter, err)
	}
	result := Result{
		Adapter: adapter.Name, Status: Applied, Text: adapter.Summary + " in " + outcome.Paths(), Outcome: outcome,
	}
	switch {
	case len(outcome.Files) == 0 && !recordChanged:
		return Result{Adapter: adapter.Name, Status: Noop, Text: "already installed"}
	case len(outcome.Files) == 0:
		result.Text = "adopted the " + adapter.Summary + " already in place"
	}
	if options.DryRun {
		result.Status, result.Notes = Applicable, nil
	}
	return result
}

func (e Engine) planInstall(p *plan, adapter Adapter, options Options) (recordChanged bool, err error) {
	if recordChanged, err = e.planRecord(p, adapter, options); err == nil && adapter.subfolders != nil {
		recordChanged = e.planSubfolders(p, *adapter.subfolders, options) || recordChanged
	}
	return recordChanged, err
}

// planRecord puts an adapter's pieces in place, and records them.
func (e Engine) planRecord(p *plan, adapter Adapter, options Options) (recordChanged bool, err error) {
	reg, err := p.readRegistry(adapter.private)
	if err != nil {
		return false, err
	}
	recorded, err := reg.opsOf(adapter)
	if err != nil {
		return false, err
	}
	request := &request{plan: p, Options: options, known: recorded, meta: map[string]string{}}
	previous := reg.Records[adapter.Key]
	if previous != nil {
		request.recorded = true
		maps.Copy(request.meta, previous.Meta)
	}
	pieces, err := adapter.describe(request)
	if err != nil {
		return false, err
	}
	ops, err := p.converge(pieces, recorded)
	isUnchanged := previous != nil && reflect.DeepEqual(ops, recorded) && maps.Equal(request.meta, previous.Meta)
	if err != nil || isUnchanged {
		return false, err
	}
	return true, p.writeRecord(reg, adapter, ops, request.meta, e.Version)
}

// converge removes the recorded pieces that are no longer wanted, and puts the wanted ones in place. It
// returns the ops to record.
func (p *plan) converge(pieces []piece, recorded []op) ([]op, error) {
	for _, o := range slices.Backward(recorded) {
		if !slices.ContainsFunc(pieces, func(wanted piece) bool { return wanted.samePiece(o) }) {
			if err := p.remove(o); err != nil {
				return nil, err
			}
		}
	}
	var ops []op
	for _, wanted := range pieces {
		var known op
		if i := slices.IndexFunc(recorded, wanted.samePiece); i >= 0 {
			known = recorded[i]
		}
		done, err := p.put(wanted, known)
		if err != nil {
			return nil, err
		}
		if done != nil {
			ops = append(ops, *done)
		}
	}
	return ops, nil
}

// Uninstall removes what an adapter's record lists.
func (e Engine) Uninstall(adapter Adapter, options Options) Result {
	installed := false
	outcome, err := e.transact(options, func(p *plan) (err error) {
		if installed, err = e.planRemoval(p, adapter); err != nil || adapter.subfolders == nil {
			return err
		}
		defer p.markForSubfolders(len(p.changes))
		inClone, err := e.planRemoval(p, *adapter.subfolders)
		installed = installed || inClone
		return err
	})
	switch {
	case err != nil:
		return failed(adapter, err)
	case !installed:
		return Result{Adapter: adapter.Name, Status: Noop, Text: "not recorded as installed"}
	}
	return removal(adapter, outcome, options)
}

func (e Engine) planRemoval(p *plan, adapter Adapter) (installed bool, err error) {
	reg, err := p.readRegistry(adapter.private)
	if err != nil {
		return false, err
	}
	if reg.Records[adapter.Key] == nil {
		if !p.forUser() {
			return false, nil
		}
		found := p.unrecordedOps(adapter)
		_, err := p.converge(nil, found)
		return len(found) > 0, err
	}
	recorded, err := reg.opsOf(adapter)
	if err != nil {
		return false, err
	}
	if _, err := p.converge(nil, recorded); err != nil {
		return false, err
	}
	return true, p.writeRecord(reg, adapter, nil, nil, e.Version)
}

func removal(adapter Adapter, outcome Outcome, options Options) Result {
	result := Result{
		Adapter: adapter.Name, Status: Uninstalled, Text: "taken out of " + outcome.Paths(), Outcome: outcome,
	}
	if options.DryRun {
		result.Text = "would be " + result.Text
	}
	if len(outcome.Files) == 0 {
		result.Text = "only its record was left"
	}
	if options.DryRun {
		result.Status, result.Notes = Applicable, nil
	}
	return result
}

// Recorded lists the keys of the integrations that the repository's registry holds.
func Recorded(repo *git.Repo) ([]string, error) {
	reg, err := (&plan{repo: repo}).readRegistry(false)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(reg.Records)), nil
}
