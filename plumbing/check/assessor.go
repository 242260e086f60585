package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"viberevert/git"
	"viberevert/git/odb"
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
func (j *Assessor) Assess(set *changes.Set, task string) (report.Assessment, error) {
	files := slices.DeleteFunc(set.WithFlagged(), func(file changes.File) bool { return file.Ignored })
	ignorer := j.repo.Ignorer(j.repo.Root) // starts git only if a value of an environment file turns up
	defer ignorer.Close()
	change := risk.Change{
		Frameworks: j.frameworks(set), Task: task, TrustAllow: j.trustAllow,
		Load: func(i int) (risk.Content, error) { return j.load(set, files[i]) },
		Tree: os.DirFS(j.repo.Root),
		IsIgnored: func(path string) bool {
			ignored, err := ignorer.Ignored([]string{path})
			return err != nil || ignored[0] // in doubt, the values are private
		},
		Committed: func(path string) string { return j.committed(set, path) },
	}
	for _, file := range files {
		change.Files = append(change.Files, risk.File{
			Path: file.Path, PreviousPath: file.PreviousPath, Status: statuses[file.Status],
		})
	}
	return j.checker.Check(change)
}

// committed returns a file as it was before the change, if git had it then.
func (j *Assessor) committed(set *changes.Set, path string) string {
	var text []byte // stays empty for a file that is new or cannot be read
	isFile := func(file changes.File) bool { return path == file.Path || path == file.PreviousPath }
	if at := slices.IndexFunc(set.Files, isFile); at < 0 {
		text, _ = j.repo.Command("cat-file", "blob", "HEAD:"+path).Output()
	} else if file := set.Files[at]; !file.Ignored && path == cmp.Or(file.PreviousPath, file.Path) {
		text, _ = set.Read(file.From)
	}
	return string(text)
}

func (j *Assessor) load(set *changes.Set, file changes.File) (risk.Content, error) {
	tooLarge := risk.Content{Unscanned: fmt.Sprintf("larger than %d MiB", risk.MaxFileSize>>20)}
	switch {
	case file.Withheld != "":
		return risk.Content{Unscanned: file.Withheld}, nil
	case set.Exceeds(file.From, risk.MaxFileSize),
		j.mayBeLarge != nil && j.mayBeLarge(file.Path) && set.Exceeds(file.To, risk.MaxFileSize):
		return tooLarge, nil
	}
	text, err := set.Text(file)
	if errors.Is(err, odb.ErrMissing) {
		return risk.Content{Unscanned: "a version of it is missing from this clone"}, nil
	}
	if len(text.After) > risk.MaxFileSize {
		return tooLarge, nil
	}
	content := risk.Content{Old: string(text.Before), New: string(text.After)}
	if err != nil || content.Old == "" || content.New == "" {
		return content, err
	}
	edits, err := text.Edits()
	for _, edit := range edits {
		content.Hunks = append(content.Hunks, hunkOf(edit))
	}
	return content, err
}

// hunkOf numbers an edit as a diff does: from one, and an empty range by the line before it.
func hunkOf(edit changes.Edit) risk.Hunk {
	oldLines, newLines := edit.OldEnd-edit.OldStart, edit.NewEnd-edit.NewStart
	return risk.Hunk{
		OldStart: edit.OldStart + min(oldLines, 1), OldLines: oldLines,
		NewStart: edit.NewStart + min(newLines, 1), NewLines: newLines,
	}
}
