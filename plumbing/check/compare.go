package check

import (
	"cmp"
	"slices"
	"sync"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/report"
	"viberevert/rules/risk"
)

// comparison is the changes since a base. Their content can be read until close.
type comparison struct {
	set     *changes.Set
	others  []string // changed files that are not the session's, and so are not in the set
	release func()   // may be nil
}

func (c comparison) close() {
	if c.release != nil {
		c.release()
	}
}

// compare lists the changes since the base. The caller closes the result, also after an error.
func (b base) compare(w *workspace.Workspace, settings *config.Config, index indexReader) (c comparison, err error) {
	if b.kind != report.SinceGitRef {
		inspector := b.Inspect(w)
		c.release = inspector.Close
		if b.Session != nil && b.Session.HasHooks() {
			c.set, c.others, err = sessionsPart(inspector)
		} else {
			c.set, err = sinceCheckpoint(inspector)
		}
		return c, err
	}
	tree, err := treeOf(w, b.commit)
	switch {
	case err != nil:
	case !b.until.IsZero():
		c.set, err = untilCommit(w, tree, b.until)
	case index != nil:
		c.set, err = untilIndex(w, tree, index)
	default:
		return untilNow(w, tree, settings)
	}
	return c, err
}

// treeOf is zero for no commit, as on an unborn branch.
func treeOf(w *workspace.Workspace, commit git.ID) (git.ID, error) {
	if commit.IsZero() {
		return git.ID{}, nil
	}
	data, err := odb.ReadCommit(w.Public, commit)
	return data.Tree, err
}

func sinceCheckpoint(inspector *target.Inspector) (*changes.Set, error) {
	now, nowErr := inspector.Now()
	list, listErr := inspector.Since()
	if err := cmp.Or(nowErr, listErr); err != nil {
		return nil, err
	}
	set, err := changes.Of(inspector.Objects(), list)
	if err != nil {
		return nil, err
	}
	return set, set.AddSubmodules(inspector.Checkpoint.Files.Work, now.Files.Work)
}

func untilCommit(w *workspace.Workspace, baseTree, commit git.ID) (*changes.Set, error) {
	tree, err := treeOf(w, commit)
	if err != nil {
		return nil, err
	}
	return changes.SinceTree(w.Repo, w.Reader(), baseTree, snapshot.Layers{Work: tree})
}

// untilIndex reads no working file, takes no lock and stores no object.
func untilIndex(w *workspace.Workspace, baseTree git.ID, read indexReader) (*changes.Set, error) {
	index, err := read()
	if err != nil {
		return nil, err
	}
	objects := w.Reader()
	tree, err := objects.Public.PutIndexTree(index.Folded(), "", git.HasContent)
	if err != nil {
		return nil, err
	}
	return changes.SinceTree(w.Repo, objects, baseTree, snapshot.Layers{Work: tree})
}

func untilNow(w *workspace.Workspace, baseTree git.ID, settings *config.Config) (comparison, error) {
	now, err := w.Peek(workspace.CaptureOptions{Rules: settings.Rollback, FollowUp: true})
	if err != nil {
		return comparison{}, err
	}
	set, err := changes.SinceTree(w.Repo, now.Objects, baseTree, now.State.Files)
	return comparison{set: set, release: now.Close}, err
}

// keepOnly narrows a set to some paths.
func keepOnly(set *changes.Set, paths []string) {
	paths = slices.Sorted(slices.Values(paths))
	set.Files = slices.DeleteFunc(set.Files, func(file changes.File) bool {
		_, wanted := slices.BinarySearch(paths, file.Path)
		return !wanted
	})
}

// indexReader waits for the index to check. It is nil where the working tree is checked.
type indexReader func() (*git.Index, error)

func startReadingIndex(repo *git.Repo, file string) indexReader {
	read := sync.OnceValues(func() (*git.Index, error) { return repo.ReadIndex(file) })
	go read() //nolint:errcheck // each later call returns it
	return read
}

// mayBeLarge goes by the size in the index, which is zero where git has not seen the file on disk.
func (read indexReader) mayBeLarge(path string) bool {
	index, err := read()
	return err != nil || slices.ContainsFunc(index.Rows.Stages(path), func(row git.IndexRow) bool {
		return row.Stat.Size == 0 || row.Stat.Size > risk.MaxFileSize
	})
}
