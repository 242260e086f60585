package changes

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// SinceTree compares a commit's tree with a state as git sees it. So ignored files, nested repositories
// and permission bits do not count, and files outside a sparse checkout are still there.
func SinceTree(repo *git.Repo, objects snapshot.Objects, tree git.ID, now snapshot.Layers) (*Set, error) {
	now.Modes = git.ID{}
	list, err := objects.Diff(snapshot.Layers{Work: tree}, now)
	if err != nil {
		return nil, err
	}
	submodules := movedSubmodules(list)
	var doubtful []string
	for i, change := range list {
		if change.To.Class == snapshot.Ignored || change.To.Class == snapshot.Nested {
			list[i].To = snapshot.Node{}
		} else if onlyGitCanTell(change) {
			doubtful = append(doubtful, change.Path)
		}
	}
	modified, err := repo.Modified(doubtful)
	if err != nil {
		return nil, err
	}
	set, err := Of(objects, slices.DeleteFunc(list, func(c snapshot.Change) bool {
		return onlyGitCanTell(c) && !slices.Contains(modified, c.Path)
	}))
	if err != nil {
		return nil, err
	}
	set.unseen = nil
	if isPlainTree := now == (snapshot.Layers{Work: now.Work}); isPlainTree {
		set.add(submodules) // no working files have hidden any
		return set, nil
	}
	return set, set.AddSubmodules(tree, now.Work)
}

// AddSubmodules adds those whose commit differs between two trees of tracked files.
// In a diff of whole states, their working files hide that.
func (s *Set) AddSubmodules(from, to git.ID) error {
	tracked, err := s.objects.Diff(snapshot.Layers{Work: from}, snapshot.Layers{Work: to})
	s.AddSubmodulesOf(tracked)
	return err
}

// AddSubmodulesOf is AddSubmodules for two trees that have been compared.
func (s *Set) AddSubmodulesOf(tracked []snapshot.Change) { s.add(movedSubmodules(tracked)) }

func (s *Set) add(files []File) {
	s.Files = append(s.Files, files...)
	slices.SortFunc(s.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// onlyGitCanTell is true of a tracked file that the scan could not hash as git does, such as a very large one.
// Its blob is then the index's, which says nothing of an edit that is not staged.
func onlyGitCanTell(change snapshot.Change) bool {
	to := change.To
	unhashed := to.Chunked || to.Reason == snapshot.TooLarge || to.Reason == snapshot.Unreadable
	return unhashed && !to.Blob.IsZero() && to.Blob == change.From.Blob
}

// movedSubmodules lists those that were added, deleted or set to another commit.
// Where one replaces a file or a file replaces it, the file's change tells that already.
func movedSubmodules(list []snapshot.Change) (files []File) {
	for _, change := range list {
		was, is := change.From.Mode == git.ModeSubmodule, change.To.Mode == git.ModeSubmodule
		isSubmodule := was || is
		if !isSubmodule || change.From.HasContent() || change.To.HasContent() {
			continue
		}
		file := File{Path: change.Path, Status: Modified, Withheld: "a submodule"}
		if !was {
			file.Status = Added
		} else if !is {
			file.Status = Deleted
		}
		files = append(files, file)
	}
	return files
}
