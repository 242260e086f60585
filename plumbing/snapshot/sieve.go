package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// Uncommitted is a file in the public trees of a checkpoint that differs from the checkpoint's HEAD.
type Uncommitted struct {
	Path   string
	Blob   git.ID
	InHead bool // HEAD has another version at this path
}

// Sieve makes copies of checkpoints without some of their uncommitted files. It reads each folder once.
type Sieve struct {
	objects   Objects
	withholds func(Uncommitted) bool
	trees     map[treeOverHead]sifted
}

type treeOverHead struct {
	prefix     string
	tree, head git.ID
}

type sifted struct {
	tree     git.ID
	withheld []string
}

// Sieve starts a sieve, which asks withholds about each uncommitted file.
func (o Objects) Sieve(withholds func(Uncommitted) bool) *Sieve {
	return &Sieve{objects: o, withholds: withholds, trees: map[treeOverHead]sifted{}}
}

// SourceOf is what a copy says of the checkpoint that it was made from. Without the salt it reveals nothing.
func (o Objects) SourceOf(checkpoint git.ID) string {
	return o.Private.Hash(odb.Blob, slices.Concat(o.Salt, checkpoint.Bytes())).String()
}

// Copy makes a copy of a checkpoint, in the same shape, without the withheld files, and lists those. A
// withheld file that HEAD has shows as HEAD has it. The copy keeps no barred commit reachable, except
// HEAD. If nothing is to be left out, Copy returns the checkpoint itself.
func (s *Sieve) Copy(checkpoint git.ID, barred func(commit git.ID) bool) (_ git.ID, withheld []string, err error) {
	o := s.objects
	o.Salt = nil // a copy has no private part
	original, err := readParts(o.Public, checkpoint)
	if err != nil {
		return git.ID{}, nil, err
	}
	whole, _, err := o.readCheckpoint(checkpoint)
	if err != nil {
		return git.ID{}, nil, err
	}
	state, withheld, err := s.state(whole.State)
	keep := slices.DeleteFunc(slices.Clone(original.keep), barred)
	unchanged := len(withheld) == 0 && len(keep) == len(original.keep)
	if unchanged || err != nil {
		return checkpoint, nil, err
	}
	copied, err := o.putPublicParts(state, keep)
	if err != nil {
		return git.ID{}, nil, err
	}
	copied.label, copied.source = original.label, s.objects.SourceOf(checkpoint)
	put := copied.putCommit
	if original.isTree() {
		put = copied.putTree
	}
	id, err := put(o.Public)
	return id, withheld, err
}

// Commit lists the files that a commit of the project adds or changes, and that the sieve would withhold.
func (s *Sieve) Commit(id git.ID) ([]string, error) {
	commit, err := odb.ReadCommit(s.objects.Public, id)
	if err != nil {
		return nil, err
	}
	var parent odb.CommitData
	if len(commit.Parents) > 0 {
		parent, _ = odb.ReadCommit(s.objects.Public, commit.Parents[0]) // beyond a shallow clone's edge, all is new
	}
	result, err := s.tree(treeOverHead{tree: commit.Tree, head: parent.Tree})
	return result.withheld, err
}

func (s *Sieve) state(state State) (_ State, withheld []string, err error) {
	var head odb.CommitData
	if !state.Head.Commit.IsZero() {
		if head, err = odb.ReadCommit(s.objects.Public, state.Head.Commit); err != nil {
			return state, nil, err
		}
	}
	if state.Index.Extras, withheld, err = s.indexExtras(state.Index, head.Tree); err != nil {
		return state, nil, err
	}
	for _, tree := range []*git.ID{&state.Files.Work, &state.Files.Untracked, &state.Index.Tree} {
		result, err := s.tree(treeOverHead{tree: *tree, head: head.Tree})
		if err != nil {
			return state, nil, err
		}
		*tree = result.tree
		withheld = append(withheld, result.withheld...)
	}
	slices.Sort(withheld)
	withheld = slices.Compact(withheld)
	state.Files.Modes, err = s.modes(state.Files, withheld)
	return state, withheld, err
}

func (s *Sieve) tree(at treeOverHead) (sifted, error) {
	if known, seen := s.trees[at]; seen {
		return known, nil
	}
	result := sifted{tree: at.tree}
	if at.tree == at.head || at.tree.IsZero() {
		return result, nil
	}
	entries, entriesErr := odb.ReadTree(s.objects.Public, at.tree)
	inHead, headErr := odb.ReadTree(s.objects.Public, at.head)
	if err := errors.Join(entriesErr, headErr); err != nil {
		return result, err
	}
	committed := make(map[string]odb.TreeEntry, len(inHead))
	for _, entry := range inHead {
		committed[entry.Name] = entry
	}
	for i, entry := range entries {
		path, base := at.prefix+entry.Name, committed[entry.Name]
		if (base.Mode == git.ModeTree) != (entry.Mode == git.ModeTree) {
			base = odb.TreeEntry{}
		}
		switch {
		case entry.ID == base.ID || entry.Mode == git.ModeSubmodule:
		case entry.Mode == git.ModeTree:
			inside, err := s.tree(treeOverHead{prefix: path + "/", tree: entry.ID, head: base.ID})
			if err != nil {
				return result, err
			}
			entries[i].ID = inside.tree
			result.withheld = append(result.withheld, inside.withheld...)
		case s.withholds(Uncommitted{Path: path, Blob: entry.ID, InHead: !base.ID.IsZero()}):
			entries[i] = base
			result.withheld = append(result.withheld, path)
		}
	}
	if len(result.withheld) > 0 {
		var err error
		if result.tree, err = odb.PutTree(s.objects.Public, entries); err != nil {
			return result, err
		}
	}
	s.trees[at] = result
	return result, nil
}

// indexExtras drops all rows of a path if one of them is withheld.
func (s *Sieve) indexExtras(index Index, headTree git.ID) (extras git.ID, withheld []string, err error) {
	if index.Extras.IsZero() {
		return index.Extras, nil, nil
	}
	view, err := s.objects.IndexView(index)
	if err != nil {
		return extras, nil, err
	}
	head := s.objects.View(Layers{Work: headTree})
	var rows git.IndexRows
	for _, path := range slices.Sorted(maps.Keys(view.extras)) {
		base, err := head.At(path)
		if err != nil {
			return extras, nil, err
		}
		isWithheld := func(row git.IndexEntry) bool {
			isNew := row.ID != base.Blob && row.Mode != git.ModeSubmodule
			return isNew && s.withholds(Uncommitted{Path: path, Blob: row.ID, InHead: !base.Blob.IsZero()})
		}
		if slices.ContainsFunc(view.extras[path], isWithheld) {
			withheld = append(withheld, path)
		} else {
			for _, entry := range view.extras[path] {
				rows = append(rows, git.IndexRow{IndexEntry: entry})
			}
		}
	}
	if len(withheld) == 0 {
		return index.Extras, nil, nil
	}
	extras, err = s.objects.putIndexExtras(rows)
	return extras, withheld, err
}

// modes takes out of the public ledger the names that withholding has taken out of the trees.
func (s *Sieve) modes(folder Layers, withheld []string) (git.ID, error) {
	if len(withheld) == 0 || folder.Modes.IsZero() {
		return folder.Modes, nil
	}
	below := map[string][]string{}
	for _, path := range withheld {
		name, rest, _ := strings.Cut(path, "/")
		below[name] = append(below[name], rest)
	}
	work, workErr := odb.ReadTreeIDs(s.objects.Public, folder.Work)
	untracked, untrackedErr := odb.ReadTreeIDs(s.objects.Public, folder.Untracked)
	isGone := func(name string) bool { return below[name] != nil && work[name].IsZero() && untracked[name].IsZero() }
	errs := []error{workErr, untrackedErr}
	var kept ledger
	err := readLedger(s.objects.Public, folder.Modes, func(name string, node Node) {
		if !isGone(name) {
			kept.note(name, node)
		}
	}, func(name string, inside git.ID) {
		if !isGone(name) {
			inside, err := s.modes(Layers{Work: work[name], Untracked: untracked[name], Modes: inside}, below[name])
			errs = append(errs, err)
			kept.addFolder(name, inside)
		}
	})
	if err := errors.Join(append(errs, err)...); err != nil {
		return git.ID{}, fmt.Errorf("read the permission bits: %w", err)
	}
	return kept.put(s.objects.Public)
}
