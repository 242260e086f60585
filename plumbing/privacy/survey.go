// Package privacy tells which files must not leave the machine: those at a path that git ignores, or
// did at any checkpoint, and those with the same bytes, unless the user has committed them.
package privacy

import (
	"maps"
	"slices"
	"sync"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// Survey is what the records, and the memory of pruned ones, show to be private.
type Survey struct {
	workspace *workspace.Workspace
	objects   snapshot.Objects
	memory    *memory
	history   *history

	// uncommitted are the files that could leave, and that the project's own history does not have.
	uncommitted map[snapshot.Uncommitted]bool
	ledgers     map[folderAt]bool
	// converted maps what git would store of a file to the exact bytes that it was made from.
	converted map[git.ID][]git.ID
	chunked   map[git.ID]snapshot.Node // ignored files whose blob id is not stored
	notStored map[string]bool          // ignored paths whose bytes only the working tree has

	// usersHead is the present HEAD, without the commits that an agent has put on top.
	usersHead     *snapshot.View
	committedBlob func() map[git.ID]bool
}

// folderAt is a folder of a checkpoint, with what it inherits from those above.
type folderAt struct {
	prefix              string
	ledger              git.ID
	ignored, restricted bool
}

// Take surveys all records. The commits in published, and all before them, have left already.
// What is damaged adds nothing; the caller finds it out when it reads the same.
func Take(w *workspace.Workspace, records []*inventory.Record, published []git.ID) (*Survey, error) {
	history, err := readHistory(w, records, published)
	if err != nil {
		return nil, err
	}
	return take(w, records, history)
}

// TakeOfFiles leaves the project's commits out, which is enough to Remember, and works where some are lost.
func TakeOfFiles(w *workspace.Workspace, records []*inventory.Record) (*Survey, error) {
	head, err := w.Repo.Head()
	if err != nil {
		return nil, err
	}
	unjudged := &history{workspace: w}
	unjudged.usersTree = unjudged.treeBeforeSuspects(head.Commit)
	return take(w, records, unjudged)
}

func take(w *workspace.Workspace, records []*inventory.Record, history *history) (*Survey, error) {
	s := &Survey{
		workspace: w, history: history, objects: w.Reader(),
		uncommitted: map[snapshot.Uncommitted]bool{}, ledgers: map[folderAt]bool{},
		converted: map[git.ID][]git.ID{}, chunked: map[git.ID]snapshot.Node{}, notStored: map[string]bool{},
	}
	var err error
	if s.memory, err = loadMemory(w); err != nil {
		return nil, err
	}
	s.trustHead(s.history.usersTree)
	s.readRecords(records)
	if err := s.applyIgnoreRules(); err != nil {
		return nil, err
	}
	s.addVersionsOfPrivatePaths()
	s.addUnstoredBytes()
	s.history.judge(s.objects.Sieve(s.Withholds))
	return s, nil
}

// Remember stores the survey for when its records are gone. The caller holds the lock.
func (s *Survey) Remember() error { return s.memory.save(s.workspace) }

// Withholds reports whether a file must stay.
func (s *Survey) Withholds(file snapshot.Uncommitted) bool {
	if s.isPrivateVersion(file) {
		committed, _ := s.usersHead.At(file.Path) // what cannot be read excuses nothing
		return committed.Blob != file.Blob
	}
	isPrivate := s.memory.hasBlob(file.Blob) || slices.ContainsFunc(s.converted[file.Blob], s.memory.hasBlob)
	return isPrivate && file.Blob != s.objects.Public.Hash(odb.Blob, nil) && !s.committedBlob()[file.Blob]
}

// HidesPath reports whether even the name of a file must stay.
func (s *Survey) HidesPath(path string) bool {
	return s.isPrivateVersion(snapshot.Uncommitted{Path: path, InHead: true})
}

// Taint tells what a commit of the project, or one before it, would take along that the user has not committed.
func (s *Survey) Taint(commit git.ID) (taint Taint, found bool) { return s.history.taint(commit) }

// isPrivateVersion excuses the edits of a file that was committed then, and still is.
func (s *Survey) isPrivateVersion(file snapshot.Uncommitted) bool {
	if !s.memory.hasPath(file.Path) {
		return false
	}
	committed, _ := s.usersHead.At(file.Path) // what cannot be read excuses nothing
	return !file.InHead || committed.Blob.IsZero()
}

func (s *Survey) trustHead(tree git.ID) {
	s.usersHead = s.objects.View(snapshot.Layers{Work: tree})
	s.committedBlob = sync.OnceValue(func() map[git.ID]bool {
		ids, _ := s.workspace.Repo.ObjectsBetween([]git.ID{tree}, nil) // what cannot be read excuses nothing
		return setOf(ids)
	})
}

// readRecords gathers the uncommitted files, the ignore rules, and what the private ledgers say.
func (s *Survey) readRecords(records []*inventory.Record) {
	rules := newRuleReader(s.objects)
	gather := s.objects.Sieve(func(file snapshot.Uncommitted) bool {
		s.uncommitted[file] = true
		return false
	})
	for id := range inventory.Checkpoints(records) {
		if checkpoint, err := s.objects.ReadCheckpoint(id); err == nil {
			if found, isNew := rules.of(checkpoint.State); isNew {
				s.memory.addRules(found)
			}
			s.readLedger(folderAt{}, checkpoint.Files)
		}
		_, _, _ = gather.Copy(id, func(git.ID) bool { return false })
	}
	for commit := range s.history.suspects {
		_, _ = gather.Commit(commit)
	}
}

func (s *Survey) readLedger(at folderAt, folder snapshot.Layers) {
	at.ledger = folder.Private
	if folder.Private.IsZero() || s.ledgers[at] {
		return
	}
	s.ledgers[at] = true
	entries, _ := s.objects.List(folder)
	for _, entry := range entries {
		path, ignored := at.prefix+entry.Name, entry.Class == snapshot.Ignored
		if entry.Class == snapshot.Nested {
			ignored = at.ignored
		}
		if ignored || entry.IsWithheld(at.restricted) {
			s.addIgnored(path, entry.Node)
		} else if entry.HasContent() && entry.Content != entry.Blob && entry.Class != snapshot.Nested {
			// The exact bytes are private too, if the path turns out to be.
			s.uncommitted[snapshot.Uncommitted{
				Path: path, Blob: entry.Content, InHead: entry.Class == snapshot.Tracked,
			}] = true
			s.converted[entry.Blob] = append(s.converted[entry.Blob], entry.Content)
		}
		inside := folderAt{prefix: path + "/", ignored: ignored, restricted: at.restricted || entry.IsRestricted()}
		s.readLedger(inside, entry.Inside)
	}
}

func (s *Survey) addIgnored(path string, node snapshot.Node) {
	switch {
	case node.Kind == snapshot.Folder:
		// A rule may still let a file in it through, so its files count one by one.
		return
	case node.Kind == snapshot.NotStored:
		s.memory.addPath(path + "/")
		// Build output is full of copies of the sources, and a linked worktree of the project's files.
		if node.Reason != snapshot.Rebuildable && node.Reason != snapshot.Worktree {
			s.notStored[path] = true
		}
	case node.Chunked:
		s.chunked[node.Content] = node
	case node.Kind == snapshot.File:
		s.memory.addBlob(node.Content)
	}
	s.memory.addPath(path)
}

// addVersionsOfPrivatePaths takes in what a private path held before git ignored it, or after.
func (s *Survey) addVersionsOfPrivatePaths() {
	for file := range s.uncommitted {
		if s.isPrivateVersion(file) {
			s.memory.addBlob(file.Blob)
		}
	}
}

func (s *Survey) uncommittedPaths() []string {
	paths := map[string]bool{}
	for file := range s.uncommitted {
		paths[file.Path] = true
	}
	return slices.Sorted(maps.Keys(paths))
}

func setOf(ids []git.ID) map[git.ID]bool {
	set := make(map[git.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
