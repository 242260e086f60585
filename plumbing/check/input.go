package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/rules/risk"
)

// ruleInput hands a set to the rules, and notes what they read of it. It ends with close.
type ruleInput struct {
	assessor *Assessor
	set      *changes.Set
	files    []changes.File // those that the rules see
	change   risk.Change
	close    func()

	sizes    []int  // of each file, both sides together
	isUnread []bool // its content is missing or too large

	mutex      sync.Mutex
	askedPaths map[string]bool
}

func (a *Assessor) prepare(set *changes.Set, task string) *ruleInput {
	files := slices.DeleteFunc(set.WithFlagged(), func(file changes.File) bool { return file.Ignored })
	ignorer := a.repo.Ignorer(a.repo.Root) // starts git only if a value of an environment file turns up
	in := &ruleInput{
		assessor: a, set: set, files: files, close: func() { ignorer.Close() },
		sizes: make([]int, len(files)), isUnread: make([]bool, len(files)), askedPaths: map[string]bool{},
	}
	in.change = risk.Change{
		Files: make([]risk.File, len(files)), Frameworks: in.frameworks(), Task: task, TrustAllow: a.trustAllow,
		Load: in.load, Tree: os.DirFS(a.repo.Root), Committed: in.committed,
		IsIgnored: func(path string) bool {
			ignored, err := ignorer.Ignored([]string{path})
			return err != nil || ignored[0] // in doubt, the values are private
		},
	}
	for i, file := range files {
		in.change.Files[i] = risk.File{Path: file.Path, PreviousPath: file.PreviousPath, Status: statuses[file.Status]}
	}
	return in
}

// committed returns a file as it was before the change, if git had it then.
func (in *ruleInput) committed(path string) string {
	in.mutex.Lock()
	in.askedPaths[path] = true
	in.mutex.Unlock()
	var text []byte // stays empty for a file that is new or cannot be read
	isFile := func(file changes.File) bool { return path == file.Path || path == file.PreviousPath }
	if at := slices.IndexFunc(in.set.Files, isFile); at < 0 {
		text, _ = in.assessor.repo.Command("cat-file", "blob", "HEAD:"+path).Output()
	} else if file := in.set.Files[at]; !file.Ignored && path == cmp.Or(file.PreviousPath, file.Path) {
		text, _ = in.set.Read(file.From)
	}
	return string(text)
}

func (in *ruleInput) load(i int) (risk.Content, error) {
	file := in.files[i]
	if file.Withheld != "" {
		return risk.Content{Unscanned: file.Withheld}, nil
	}
	content, err := in.read(file)
	in.sizes[i], in.isUnread[i] = len(content.Old)+len(content.New), content.Unscanned != ""
	return content, err
}

var tooLarge = risk.Content{Unscanned: fmt.Sprintf("larger than %d MiB", risk.MaxFileSize>>20)}

func (in *ruleInput) read(file changes.File) (risk.Content, error) {
	if in.isTooLarge(file) {
		return tooLarge, nil
	}
	text, err := in.set.Text(file)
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

// isTooLarge tells without reading the file.
func (in *ruleInput) isTooLarge(file changes.File) bool {
	if in.set.Exceeds(file.From, risk.MaxFileSize) {
		return true
	}
	mayBeLarge := in.assessor.mayBeLarge
	return mayBeLarge != nil && mayBeLarge(file.Path) && in.set.Exceeds(file.To, risk.MaxFileSize)
}

// hunkOf numbers an edit as a diff does: from one, and an empty range by the line before it.
func hunkOf(edit changes.Edit) risk.Hunk {
	oldLines, newLines := edit.OldEnd-edit.OldStart, edit.NewEnd-edit.NewStart
	return risk.Hunk{
		OldStart: edit.OldStart + min(oldLines, 1), OldLines: oldLines,
		NewStart: edit.NewStart + min(newLines, 1), NewLines: newLines,
	}
}
