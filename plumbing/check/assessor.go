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
	// trustAllow is nil where no added allow comment counts.
	trustAllow func(path, line string) bool
	// mayBeLarge spares most files the question for their size, which costs as much
	// as reading them. It is nil where a scan has withheld the large ones.
	mayBeLarge func(path string) bool
}

// NewAssessor prepares the rules. Its assessor trusts no allow comment that a change adds.
func NewAssessor(w *workspace.Workspace, settings *config.Config) (*Assessor, error) {
	checker, err := risk.New(settings)
	detected := sync.OnceValue(func() detection { return detect(w.Repo.Root, settings) })
	return &Assessor{repo: w.Repo, settings: settings, checker: checker, detected: detected}, err
}

var statuses = map[changes.Status]report.Status{
	changes.Added: report.Added, changes.Modified: report.Modified, changes.Deleted: report.Deleted,
	changes.Renamed: report.Renamed, changes.TypeChanged: report.TypeChanged,
}

// Unjudged lists the files of a set as a report does, without applying any rule.
func Unjudged(set *changes.Set) []report.ChangedFile {
	var files []report.ChangedFile
	for _, file := range set.Files {
		if !file.Ignored {
			files = append(files, report.ChangedFile{
				Path: file.Path, PreviousPath: file.PreviousPath, Status: statuses[file.Status],
			})
		}
	}
	return WithMaskedPaths(report.Assess(files, nil)).ChangedFiles
}

// Assess gives the findings of a set and the risk of each of its files, but for
// those that git ignores. The task is optional.
func (a *Assessor) Assess(set *changes.Set, task string) (report.Assessment, error) {
	input := a.prepare(set, task)
	defer input.close()
	return a.checker.Check(input.change)
}
