package check

import (
	"sync"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/report"
	"viberevert/rules/risk"
)

// Assessor applies one config's rules to any number of changes.
type Assessor struct {
	repo     *git.Repo
	settings *config.Config
	checker  *risk.Checker
	detected func() detection
	// trustAllow says whether an added allow comment counts. Where it is nil, none does.
	trustAllow func(path, line string) bool
	// mayBeLarge picks the files whose size is asked before they are read, which costs as much as
	// reading a small one. It is nil for a set from a scan, where large files are withheld already.
	mayBeLarge func(path string) bool
}

// NewAssessor prepares the rules. No allow comment that a change adds will count.
func NewAssessor(w *workspace.Workspace, settings *config.Config) (*Assessor, error) {
	checker, err := risk.New(settings)
	detected := sync.OnceValue(func() detection { return detect(w.Repo.Root, settings) })
	return &Assessor{repo: w.Repo, settings: settings, checker: checker, detected: detected}, err
}

var statuses = map[changes.Status]report.Status{
	changes.Added: report.Added, changes.Modified: report.Modified, changes.Deleted: report.Deleted,
	changes.Renamed: report.Renamed, changes.TypeChanged: report.TypeChanged,
}

// ListFiles lists the files of a set as a report does, without applying any rule.
func ListFiles(set *changes.Set) []report.ChangedFile {
	var files []report.ChangedFile
	for _, file := range set.Files {
		if !file.Ignored {
			files = append(files, report.ChangedFile{
				Path: file.Path, PreviousPath: file.PreviousPath, Status: statuses[file.Status],
			})
		}
	}
	return MaskPaths(report.Assess(files, nil)).ChangedFiles
}

// Assess gives the findings of a set, and the risk of each file. It leaves out the files that git ignores.
// The task is optional.
func (a *Assessor) Assess(set *changes.Set, task string) (report.Assessment, error) {
	input := a.prepare(set, task)
	defer input.close()
	return a.checker.Check(input.change)
}
