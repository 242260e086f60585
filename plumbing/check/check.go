// Package check runs the risk rules on a change in a repository, and keeps the reports.
//
// Start at Run, which is the command `check`: it finds the base (base.go), lists the changes since
// (compare.go), and has an Assessor apply the rules. OwnWork does so for a session's own changes,
// and NewlyBlocking for an agent's stop. Save and Find keep the reports.
package check

import (
	"cmp"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
	"viberevert/rules/report"
	"viberevert/rules/secrets"
)

// Options say what to check. All are optional.
type Options struct {
	Since  string // a session, a checkpoint or a git revision
	Staged bool
	// IndexFile, with Staged, is the index to read in place of the working tree's own.
	IndexFile string
	Task      string
	// Until is a commit to check in place of the working tree. Since must then be a git revision.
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

// Run compares a base with the working tree, or with the index, and judges the difference.
func Run(w *workspace.Workspace, options Options) (Result, error) {
	var index indexReader
	if options.Staged {
		// A large index takes longer to read than git takes to find the base.
		index = startReadingIndex(w.Repo, cmp.Or(options.IndexFile, w.Repo.IndexFile()))
		defer index() // only waits, in case nothing else has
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
	compared, err := from.compare(w, settings.Config, index)
	defer compared.close()
	if err != nil {
		return Result{}, err
	}
	if options.Whole != nil {
		keepOnly(compared.set, options.Whole)
	}
	if index != nil {
		assessor.mayBeLarge = index.mayBeLarge
	}
	assessment, err := from.assess(w, assessor, compared.set, options.Task)
	file := from.reportOf(w.Repo.Format, assessment)
	file.StagedOnly = options.Staged
	return Result{File: file, Settings: settings, NotChecked: compared.others}, err
}

// assess applies the rules. In a session's check, no added allow comment counts. In any other, those of people do.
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

// reportOf makes a report of an assessment, by adding the base and the time.
func (b base) reportOf(format git.ObjectFormat, assessment report.Assessment) report.File {
	now := time.Now().UTC().Truncate(time.Second)
	file := report.File{
		SchemaVersion: report.SchemaVersion, Kind: report.AdHoc, ReportID: workspace.NewID(workspace.ReportPrefix),
		SinceKind: b.kind, SinceRef: secrets.Mask(b.name),
		SinceResolvedSHA: cmp.Or(b.commit, odb.EmptyTree(format)).String(), WrittenAt: now,
		Report: report.Report{
			SchemaVersion: report.SchemaVersion, StartedAt: now, CheckpointID: b.Checkpoint.ID,
			Assessment: MaskPaths(assessment),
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
