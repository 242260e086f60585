// Package check runs the risk rules on a change in a repository, and keeps the reports.
package check

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/report"
	"viberevert/rules/risk"
	"viberevert/rules/secrets"
)

// Options say what to check. All are optional.
type Options struct {
	Since  string // a session, a checkpoint or a git revision
	Staged bool
	// IndexFile, with Staged, is the index to read in place of the working tree's own.
	IndexFile string
	Task      string
	// Until, with a git revision as Since, is the commit to check in place of the working tree.
	Until git.ID
	// Whole names files of the working tree, from its top, to check as if they were new. It needs no base.
	Whole []string
}

// Result is a report that is not saved yet.
type Result struct {
	report.File
	Settings session.InForce
	// NotChecked names the changed files that are not the session's work.
	NotChecked []string
}

// BlockedStatus is the exit status of a check that blocks.
const BlockedStatus = 2

// Blocked reports whether a finding reaches risk.block_on.
func (r Result) Blocked() bool { return r.Report.Reaches(r.Settings.Risk.BlockOn) }

// indexReader gives the index to check. It is nil where the working tree is checked.
type indexReader func() (*git.Index, error)

// mayBeLarge goes by the size that git noted, which is zero where it saw no file.
func (read indexReader) mayBeLarge(path string) bool {
	index, err := read()
	return err != nil || slices.ContainsFunc(index.Rows.Stages(path), func(row git.IndexRow) bool {
		return row.Stat.Size == 0 || row.Stat.Size > risk.MaxFileSize
	})
}

// Run compares a base with the working tree, or with the index, and judges the difference.
func Run(w *workspace.Workspace, options Options) (Result, error) {
	var index indexReader
	if options.Staged {
		// A large index takes longer to read than git takes to find the base.
		index = sync.OnceValues(func() (*git.Index, error) {
			return w.Repo.ReadIndex(cmp.Or(options.IndexFile, w.Repo.IndexFile()))
		})
		go index() //nolint:errcheck // the second call returns it
		defer index()
	}
	from, err := findBase(w, options)
	if err != nil {
		return Result{}, err
	}
	settings, err := session.ConfigInForce(w, from.Session)
	if err != nil {
		return Result{}, err
	}
	assessor, err := NewAssessor(w, settings.Config)
	if err != nil {
		return Result{}, err
	}
	set, release, err := from.compare(w, settings.Config, index)
	defer release()
	if err != nil {
		return Result{}, err
	}
	if options.Whole != nil {
		keepOnly(set, options.Whole)
	}
	if index != nil {
		assessor.mayBeLarge = index.mayBeLarge
	}
	assessment, err := from.assess(w, assessor, set, options.Task)
	file := from.describe(w.Repo.Format, assessment)
	file.StagedOnly = options.Staged
	return Result{File: file, Settings: settings, NotChecked: from.others}, err
}

// assess trusts added allow comments only outside a session's check, and there only people's.
func (b base) assess(
	w *workspace.Workspace, assessor *Assessor, set *changes.Set, task string,
) (report.Assessment, error) {
	switch {
	case b.Session != nil && task == "":
		return assessor.AssessSession(set, b.Session)
	case b.Session != nil:
		return assessor.Assess(set, task)
	}
	authors := &authorship{workspace: w}
	defer authors.close()
	assessor.trustAllow = authors.byPerson
	assessment, err := assessor.Assess(set, task)
	return assessment, cmp.Or(err, authors.err)
}

// compare lists the changes since the base. They can be read until release, which is never nil.
func (b *base) compare(
	w *workspace.Workspace, settings *config.Config, index indexReader,
) (set *changes.Set, release func(), err error) {
	if b.kind != report.SinceGitRef {
		reading := b.Read(w)
		if b.Session != nil && b.Session.HasHooks() {
			set, b.others, err = sessionsPart(reading)
		} else {
			set, err = sinceCheckpoint(reading)
		}
		return set, reading.Close, err
	}
	release = func() {}
	var commit odb.CommitData
	if !b.commit.IsZero() {
		if commit, err = odb.ReadCommit(w.Public, b.commit); err != nil {
			return nil, release, err
		}
	}
	if !b.until.IsZero() {
		set, err = committed(w, commit.Tree, b.until)
		return set, release, err
	}
	if index != nil {
		set, err = staged(w, commit.Tree, index)
		return set, release, err
	}
	now, err := w.Peek(workspace.CaptureOptions{Rules: settings.Rollback, FollowUp: true})
	if err != nil {
		return nil, release, err
	}
	set, err = changes.SinceTree(w.Repo, now.Objects, commit.Tree, now.State.Files)
	return set, now.Close, err
}

func sinceCheckpoint(reading *target.Inspector) (*changes.Set, error) {
	now, nowErr := reading.Now()
	list, listErr := reading.Since()
	if err := cmp.Or(nowErr, listErr); err != nil {
		return nil, err
	}
	set, err := changes.Of(reading.Objects(), list)
	if err != nil {
		return nil, err
	}
	return set, set.AddSubmodules(reading.Checkpoint.Files.Work, now.Files.Work)
}

// staged reads no working file, takes no lock and stores no object.
func staged(w *workspace.Workspace, base git.ID, read indexReader) (*changes.Set, error) {
	index, err := read()
	if err != nil {
		return nil, err
	}
	objects := w.Reader()
	tree, err := objects.Public.PutIndexTree(index.Folded(), "", git.HasContent)
	if err != nil {
		return nil, err
	}
	return changes.SinceTree(w.Repo, objects, base, snapshot.Layers{Work: tree})
}

// describe adds the circumstances to an assessment.
func (b base) describe(format git.ObjectFormat, assessment report.Assessment) report.File {
	now := time.Now().UTC().Truncate(time.Second)
	file := report.File{
		SchemaVersion: report.SchemaVersion, Kind: report.AdHoc, ReportID: workspace.NewID(workspace.ReportPrefix),
		SinceKind: b.kind, SinceRef: secrets.Mask(b.name),
		SinceResolvedSHA: cmp.Or(b.commit, odb.EmptyTree(format)).String(), WrittenAt: now,
		Report: report.Report{
			SchemaVersion: report.SchemaVersion, StartedAt: now, CheckpointID: b.Checkpoint.ID,
			Assessment: WithMaskedPaths(assessment),
		},
	}
	if s := b.Session; b.kind == report.SinceSessionID || b.kind == report.SinceActiveSession {
		file.Kind, file.ReportID = report.SessionBound, s.ID
		file.Report.StartedAt, file.Report.EndedAt = s.StartedAt, s.EndedAt
		file.Report.AgentCommand, file.Report.RollbackAvailable = s.AgentCommand, true
	}
	file.Report.SessionID = file.ReportID
	return file
}
