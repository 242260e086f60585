// Package privacy tells which files must not leave the machine: those at a path that git ignores, or
// did at any checkpoint, and those with the same bytes, unless the user has committed them.
//
// Start at Take in survey.go. What a survey learns is saved (memory.go), so that pruning a checkpoint
// makes nothing public. The commits that an agent made are no consent of the user's (history.go).
package privacy

import (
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

	// uncommitted has the content of the files that could leave, and that the project's own history lacks.
	uncommitted map[git.ID]bool
	visited     map[folderAt]bool
	// converted maps what git would store of a file to the exact bytes that it was made from.
	converted map[git.ID][]git.ID
	chunked   map[git.ID]snapshot.Node // ignored files whose blob id is not stored
	notStored map[string]bool          // ignored paths whose bytes only the working tree has

	// usersHead is the present HEAD, without the commits that an agent has put on top.
	usersHead      *snapshot.View
	committedBlobs func() map[git.ID]bool
}

// folderAt is a folder of a checkpoint, with what it inherits from those above.
type folderAt struct {
	prefix              string
	ledger              git.ID
	ignored, restricted bool
}

// Take surveys all records. The commits in published, and their ancestors, are on the remote already.
// A damaged checkpoint is skipped: the caller meets the damage itself, and does not send that one.
func Take(w *workspace.Workspace, records []*inventory.Record, published []git.ID) (*Survey, error) {
	history, err := readHistory(w, records, published)
	if err != nil {
		return nil, err
	}
	return take(w, records, history)
}

// TakeOfFiles is Take without a look at who made the project's commits. That is enough for Remember,
// and works even where some commits are lost.
func TakeOfFiles(w *workspace.Workspace, records []*inventory.Record) (*Survey, error) {
	head, err := w.Repo.Head()
	if err != nil {
		return nil, err
	}
	trusted := &history{workspace: w}
	trusted.usersTree = trusted.treeBeforeSuspects(head.Commit)
	return take(w, records, trusted)
}

func take(w *workspace.Workspace, records []*inventory.Record, history *history) (*Survey, error) {
	s := &Survey{
		workspace: w, history: history, objects: w.Reader(),
		uncommitted: map[git.ID]bool{}, visited: map[folderAt]bool{},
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
	s.history.findTaints(s.objects.Sieve(s.Withholds))
	return s, nil
}

// Remember stores the survey for when its records are gone. The caller holds the lock.
func (s *Survey) Remember() error { return s.memory.save(s.workspace) }

// Withholds reports whether a file must not leave.
func (s *Survey) Withholds(file snapshot.Uncommitted) bool {
	if s.isPrivateAt(file.Path, file.InHead) {
		committed, _ := s.usersHead.At(file.Path) // what cannot be read counts as not committed
		return committed.Blob != file.Blob
	}
	isPrivate := s.memory.isPrivateBlob
	if !isPrivate(file.Blob) && !slices.ContainsFunc(s.converted[file.Blob], isPrivate) {
		return false
	}
	isEmpty := file.Blob == s.objects.Public.Hash(odb.Blob, nil)
	return !isEmpty && !s.committedBlobs()[file.Blob]
}

// HidesPath reports whether even the name of a file must not leave.
func (s *Survey) HidesPath(path string) bool { return s.isPrivateAt(path, true) }

// Taint finds a private file that a commit of the project, or an ancestor, would take to the remote.
func (s *Survey) Taint(commit git.ID) (taint Taint, found bool) { return s.history.taint(commit) }

// isPrivateAt reports whether a file is private because of its path. An edit of a committed file is
// not, if the path was in HEAD at the time and is in the user's HEAD now.
func (s *Survey) isPrivateAt(path string, wasInHead bool) bool {
	if !s.memory.isPrivatePath(path) {
		return false
	}
	committed, _ := s.usersHead.At(path) // what cannot be read counts as not committed
	return !wasInHead || committed.Blob.IsZero()
}

func (s *Survey) trustHead(tree git.ID) {
	s.usersHead = s.objects.View(snapshot.Layers{Work: tree})
	s.committedBlobs = sync.OnceValue(func() map[git.ID]bool {
		ids, _ := s.workspace.Repo.ObjectsBetween([]git.ID{tree}, nil) // what cannot be read counts as not committed
		return setOf(ids)
	})
}

// readRecords gathers the uncommitted files, the ignore rules, and what the private ledgers say.
func (s *Survey) readRecords(records []*inventory.Record) {
	rules := newRuleReader(s.objects)
	// A sieve that withholds nothing visits each uncommitted file once.
	gather := s.objects.Sieve(func(file snapshot.Uncommitted) bool {
		s.addUncommitted(file)
		return false
	})
	for id := range inventory.Checkpoints(records) {
		if checkpoint, err := s.objects.ReadCheckpoint(id); err == nil {
			if found, isNew := rules.read(checkpoint.State); isNew {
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

func (s *Survey) addUncommitted(file snapshot.Uncommitted) {
	s.uncommitted[file.Blob] = true
	s.memory.addVersion(file)
}

// readLedger walks the private ledger of a folder, which has its ignored files and exact bytes.
func (s *Survey) readLedger(at folderAt, folder snapshot.Layers) {
	at.ledger = folder.Private
	if folder.Private.IsZero() || s.visited[at] {
		return
	}
	s.visited[at] = true
	entries, _ := s.objects.List(folder)
	for _, entry := range entries {
		path, ignored := at.prefix+entry.Name, entry.Class == snapshot.Ignored
		if entry.Class == snapshot.Nested {
			ignored = at.ignored
		}
		isConverted := entry.HasContent() && entry.Content != entry.Blob && entry.Class != snapshot.Nested
		if ignored || entry.IsWithheld(at.restricted) {
			s.addIgnored(path, entry.Node)
		} else if isConverted {
			// The exact bytes are private too, if the path turns out to be.
			isTracked := entry.Class == snapshot.Tracked
			s.addUncommitted(snapshot.Uncommitted{Path: path, Blob: entry.Content, InHead: isTracked})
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
		s.memory.addPrivatePath(path + "/")
		// Build output is full of copies of the sources, and a linked worktree of the project's files.
		if node.Reason != snapshot.Rebuildable && node.Reason != snapshot.Worktree {
			s.notStored[path] = true
		}
	case node.Chunked:
		s.chunked[node.Content] = node
	case node.Kind == snapshot.File:
		s.memory.addPrivateBlob(node.Content)
	}
	s.memory.addPrivatePath(path)
}

// addVersionsOfPrivatePaths marks as private every content that a private path has had, also before git ignored it.
func (s *Survey) addVersionsOfPrivatePaths() {
	for v := range s.memory.versions {
		if s.isPrivateAt(v.Path, v.InHead) {
			s.memory.private[v.Content] = true
		}
	}
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
