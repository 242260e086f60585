package backup

import (
	"bytes"
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/secrets"
)

// maxLeaks is how many leaks are named for one checkpoint.
const maxLeaks = 5

const (
	lfsPointerStart = "version https://git-lfs"
	nameEnd         = "\n\x00" // separates the names in a folder, which are scanned as one text
)

// Leak is a reason not to push a checkpoint: a secret, or an object that cannot be scanned. It never has the value.
type Leak struct {
	Path    string // empty for a commit's message
	Line    int
	What    string
	Certain bool
	// Commit is the commit of the project that has it; zero if the checkpoint itself does.
	Commit git.ID
}

// leakScan finds the secrets in all that checkpoints would take to a remote.
// It reads the graph of the leaving objects once, and scans the files meanwhile.
type leakScan struct {
	store         *odb.Store
	leaving       map[git.ID]bool
	published     []git.ID // the trees of the remote's branches
	allowPossible bool

	nodes    map[place]*node
	files    errgroup.Group
	lfsPaths sync.Map
}

// place is an object at a path. Some rules depend on the path.
type place struct {
	id   git.ID
	path string
}

// node is an object in the graph of what leaves.
type node struct {
	leaks    []Leak
	children []*node // until their leaks are gathered
	commit   git.ID  // set for a commit of the project
}

// scanLeaving scans what the checkpoints reach and the remote's refs do not.
func scanLeaving(
	repo *git.Repo, store *odb.Store, checkpoints []git.ID, remote []git.Ref, known []git.ID, allowPossible bool,
) (*leakScan, error) {
	s := &leakScan{store: store, leaving: map[git.ID]bool{}, allowPossible: allowPossible, nodes: map[place]*node{}}
	for _, ref := range remote {
		if strings.HasPrefix(ref.Name, git.BranchPrefix) {
			commit, _ := odb.ReadCommit(store, ref.ID) // one that cannot be read counts as empty
			s.published = append(s.published, commit.Tree)
		}
	}
	if err := s.findLeaving(repo, checkpoints, known); err != nil {
		return nil, err
	}
	s.files.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for _, checkpoint := range checkpoints {
		s.nodes[place{id: checkpoint}] = s.readCheckpoint(checkpoint)
	}
	return s, s.files.Wait()
}

// findLeaving lists the objects that the remote lacks. Steps are trees, and need a question of their own:
// git subtracts from a tree only other trees, and not the files of the commits that the remote has.
func (s *leakScan) findLeaving(repo *git.Repo, checkpoints, known []git.ID) error {
	var commits, steps []git.ID
	ancestry := map[git.ID]bool{}
	for _, checkpoint := range checkpoints {
		outline, err := snapshot.ReadOutline(s.store, checkpoint)
		switch {
		case err != nil:
			return err
		case !outline.IsTree:
			commits = append(commits, checkpoint)
			continue
		}
		steps, commits = append(steps, checkpoint), append(commits, outline.Commits...)
		for _, id := range outline.Commits {
			ancestry[id] = true
		}
	}
	inCommits, err := repo.ObjectsBetween(commits, known)
	if err != nil {
		return err
	}
	var knownTrees []git.ID
	for _, id := range inCommits {
		s.leaving[id] = true
	}
	for id := range ancestry {
		if commit, err := odb.ReadCommit(s.store, id); err == nil && !s.leaving[id] {
			knownTrees = append(knownTrees, commit.Tree)
		}
	}
	inSteps, err := repo.ObjectsBetween(steps, knownTrees)
	for _, id := range inSteps {
		s.leaving[id] = true
	}
	return err
}

// readCheckpoint reads a checkpoint of either shape.
func (s *leakScan) readCheckpoint(id git.ID) *node {
	outline, _ := snapshot.ReadOutline(s.store, id) // findLeaving has read it
	if !outline.IsTree {
		return s.visit(place{id: id}, s.readCommit)
	}
	n := &node{}
	for _, commit := range outline.Commits {
		s.follow(n, place{id: commit}, s.readCommit)
	}
	for _, tree := range outline.Trees {
		s.follow(n, place{id: tree}, s.readTree)
	}
	s.follow(n, place{id: outline.About}, s.readBlob)
	return n
}

// leaks lists the first few of all that a checkpoint would take along.
func (s *leakScan) leaks(checkpoint git.ID) []Leak { return s.nodes[place{id: checkpoint}].gather() }

// lfsFiles lists the paths of the Git LFS pointers that were met.
func (s *leakScan) lfsFiles() (paths []string) {
	for path := range s.lfsPaths.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// gather collects the leaks of a node and of all below it.
func (n *node) gather() []Leak {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		for _, leak := range child.gather() {
			if leak.Commit.IsZero() {
				leak.Commit = n.commit
			}
			n.add(leak)
		}
	}
	n.children = nil
	return n.leaks
}

// add keeps one leak for each path. History is gathered first, so the commit that brought it is named.
func (n *node) add(leak Leak) {
	isSame := func(known Leak) bool { return known.Path == leak.Path && known.Certain == leak.Certain }
	if len(n.leaks) < maxLeaks && !slices.ContainsFunc(n.leaks, isSame) {
		n.leaks = append(n.leaks, leak)
	}
}

// visit reads an object the first time that it is met. It is nil for one that does not leave.
func (s *leakScan) visit(at place, read func(*node, place)) *node {
	if !s.leaving[at.id] {
		return nil
	}
	if s.nodes[at] == nil {
		s.nodes[at] = &node{}
		read(s.nodes[at], at)
	}
	return s.nodes[at]
}

func (s *leakScan) follow(n *node, at place, read func(*node, place)) {
	if child := s.visit(at, read); child != nil {
		n.children = append(n.children, child)
	}
}

func (s *leakScan) readCommit(n *node, at place) {
	commit, err := odb.ReadCommit(s.store, at.id)
	if !strings.HasPrefix(commit.Message, "viberevert: ") {
		n.commit = at.id
	}
	n.addIfUnreadable(at, err)
	s.scanObject(n, at)
	for _, parent := range commit.Parents {
		s.follow(n, place{id: parent}, s.readCommit)
	}
	s.follow(n, place{id: commit.Tree}, s.readTree)
}

func (s *leakScan) readTree(n *node, at place) {
	entries, err := odb.ReadTree(s.store, at.id)
	n.addIfUnreadable(place{path: cmp.Or(at.path, "./")}, err)
	var names []byte
	for _, entry := range entries {
		names = append(append(names, entry.Name...), nameEnd...)
		if entry.Mode == git.ModeTree {
			s.follow(n, place{entry.ID, at.path + entry.Name + "/"}, s.readTree)
		} else if entry.Mode != git.ModeSubmodule {
			s.follow(n, place{entry.ID, at.path + entry.Name}, s.readBlob)
		}
	}
	for _, match := range secrets.Scan("", names) {
		name := entries[bytes.Count(names[:match.Start], []byte(nameEnd))].Name
		if s.stopsPush(match) && !s.isPublishedName(at.path+name) {
			n.add(Leak{
				Path: secrets.Mask(at.path) + secrets.Redacted, What: match.Description + " in a file's name",
				Certain: match.Certain,
			})
		}
	}
}

func (s *leakScan) readBlob(n *node, at place) {
	s.files.Go(func() error {
		s.scanObject(n, at)
		return nil
	})
}

func (s *leakScan) scanObject(n *node, at place) {
	n.addIfUnreadable(at, s.store.View(at.id, func(data []byte) error {
		if bytes.HasPrefix(data, []byte(lfsPointerStart)) {
			s.lfsPaths.Store(at.path, true)
		}
		for _, text := range decodings(data) {
			for _, match := range secrets.Scan(at.path, text) {
				if s.stopsPush(match) && !s.isPublished(at.path, text[match.Start:match.End]) {
					n.add(Leak{
						Path: secrets.Mask(at.path), Line: match.Line, What: match.Description, Certain: match.Certain,
						Commit: n.commit,
					})
				}
			}
		}
		return nil
	}))
}

func (n *node) addIfUnreadable(at place, err error) {
	if err != nil {
		n.add(Leak{
			Path: secrets.Mask(at.path), What: "cannot be scanned: " + err.Error(), Certain: true, Commit: n.commit,
		})
	}
}

func (s *leakScan) stopsPush(match secrets.Match) bool { return match.Certain || !s.allowPossible }

// isPublished reports whether a branch on the remote has the value in the same file, so that sending it
// tells nothing new.
func (s *leakScan) isPublished(path string, value []byte) bool {
	return path != "" && len(value) > 0 && slices.ContainsFunc(s.published, func(tree git.ID) bool {
		data, _ := s.store.Read(s.lookUp(tree, path)) // what cannot be read counts as not published
		return slices.ContainsFunc(decodings(data), func(text []byte) bool { return bytes.Contains(text, value) })
	})
}

func (s *leakScan) isPublishedName(path string) bool {
	return slices.ContainsFunc(s.published, func(tree git.ID) bool { return !s.lookUp(tree, path).IsZero() })
}

// lookUp finds the object at a path below a tree; zero if there is none.
func (s *leakScan) lookUp(id git.ID, path string) git.ID {
	for name := range strings.SplitSeq(path, "/") {
		ids, _ := odb.ReadTreeIDs(s.store, id) // a file has nothing below it
		id = ids[name]
	}
	return id
}
