package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
)

// Verifier checks that checkpoints from elsewhere are shaped like ours. It reads each folder once.
type Verifier struct {
	// Absent are the blobs that checkpoints name and the store lacks, as a partial clone may.
	Absent map[git.ID]bool

	objects  Objects
	repo     *git.Repo
	branches map[string]bool
	trees    map[git.ID]bool
	folders  map[Layers]extent
}

// extent is how many paths a folder has below it, and how deep. A few trees
// that each name the next many times can make it vast.
type extent struct{ paths, depth int }

var errTooLarge = fmt.Errorf("it is beyond the limits of %d paths and %d nested folders", maxChanges, maxDepth)

// Verifier starts a verifier.
func (o Objects) Verifier(repo *git.Repo) *Verifier {
	o.Salt = nil // so that no private part is looked for
	return &Verifier{Absent: map[git.ID]bool{}, objects: o, repo: repo,
		branches: map[string]bool{"": true}, trees: map[git.ID]bool{}, folders: map[Layers]extent{}}
}

// Verify returns a checkpoint's label if all of it is sound.
func (v *Verifier) Verify(id git.ID) (Label, error) {
	if err := v.expect(id, odb.Commit); err != nil {
		return Label{}, err
	}
	return v.content(id)
}

// VerifyStep is Verify for a later checkpoint of a session, which may be a tree.
func (v *Verifier) VerifyStep(id git.ID) error {
	if v.objects.Public.Store().TypeOf(id) != odb.Tree {
		_, err := v.Verify(id)
		return err
	}
	if err := v.tree(id); err != nil {
		return err
	}
	_, err := v.content(id)
	return err
}

func (v *Verifier) content(id git.ID) (Label, error) {
	checkpoint, _, err := v.objects.readCheckpoint(id)
	if err != nil {
		return Label{}, err
	}
	if !slices.Contains([]Origin{Manual, SessionStart, Step, Emergency}, checkpoint.Origin) {
		return Label{}, fmt.Errorf("it has the unknown origin %.40q", checkpoint.Origin)
	}
	if err := v.head(checkpoint.Head); err != nil {
		return Label{}, err
	}
	for _, top := range []Layers{checkpoint.Files, {Work: checkpoint.Index.Tree}, {Work: checkpoint.Index.Extras}} {
		if _, err := v.folder(top, 0); err != nil {
			return Label{}, err
		}
	}
	return checkpoint.Label, v.indexRows(checkpoint.Index)
}

func (v *Verifier) expect(id git.ID, kind odb.Type) error {
	switch found := v.objects.Public.Store().TypeOf(id); {
	case found == 0 && kind == odb.Blob:
		v.Absent[id] = true
	case found == 0:
		return fmt.Errorf("object %s %w", id, odb.ErrMissing)
	case found != kind:
		return fmt.Errorf("object %s is not a %s", id, kind)
	}
	return nil
}

func (v *Verifier) head(head git.Head) error {
	if head == (git.Head{}) {
		return errors.New("its HEAD is on neither a branch nor a commit")
	}
	if !v.branches[head.Branch] && !v.repo.IsBranchName(head.Branch) {
		return fmt.Errorf("its HEAD is on %.100q, which is not a branch", head.Branch)
	}
	v.branches[head.Branch] = true
	return nil
}

func (v *Verifier) folder(layers Layers, depth int) (extent, error) {
	if known, seen := v.folders[layers]; seen || layers == (Layers{}) {
		return known, nil
	}
	if depth > maxDepth {
		return extent{}, errTooLarge
	}
	for _, tree := range []git.ID{layers.Work, layers.Untracked, layers.Modes} {
		if err := v.tree(tree); err != nil {
			return extent{}, err
		}
	}
	entries, err := v.objects.List(layers)
	if err != nil {
		return extent{}, err
	}
	whole := extent{paths: len(entries)}
	for _, entry := range entries {
		inside, err := v.folder(entry.Inside, depth+1)
		if err != nil {
			return extent{}, err
		}
		whole = extent{paths: whole.paths + inside.paths, depth: max(whole.depth, inside.depth+1)}
		if whole.paths > maxChanges || whole.depth > maxDepth {
			return extent{}, errTooLarge
		}
	}
	v.folders[layers] = whole
	return whole, nil
}

// tree checks one tree as it is stored, for what listing a folder would smooth over.
func (v *Verifier) tree(id git.ID) error {
	if id.IsZero() || v.trees[id] {
		return nil
	}
	entries, err := odb.ReadTree(v.objects.Public, id)
	if err != nil {
		return err
	}
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if names[entry.Name] {
			return fmt.Errorf("it holds the name %.100q twice in one folder", entry.Name)
		}
		names[entry.Name] = true
		if err := v.entry(entry); err != nil {
			return err
		}
	}
	if canonical, err := odb.PutTree(hasher{id.Format()}, entries); err != nil || canonical != id {
		return fmt.Errorf("tree %s is not as git would write it", id)
	}
	v.trees[id] = true
	return nil
}

func (v *Verifier) entry(entry odb.TreeEntry) error {
	if !git.StorableName(entry.Name, entry.Mode) {
		return fmt.Errorf("it holds the unsafe name %.100q, which could reach outside the working tree or into .git",
			entry.Name)
	}
	switch entry.Mode {
	case git.ModeSubmodule:
		return nil
	case git.ModeTree:
		return v.expect(entry.ID, odb.Tree)
	case git.ModeFile, git.ModeExecutable, git.ModeSymlink:
		return v.expect(entry.ID, odb.Blob)
	}
	return fmt.Errorf("%.100q has the unknown mode %o", entry.Name, entry.Mode)
}

func (v *Verifier) indexRows(index Index) error {
	view, err := v.objects.IndexView(index)
	if err != nil {
		return err
	}
	for path, rows := range view.extras {
		for i, row := range rows {
			known := slices.Contains([]git.Mode{
				git.ModeFile, git.ModeExecutable, git.ModeSymlink, git.ModeSubmodule,
			}, row.Mode)
			followsConflict := i > 0 && rows[i-1].Stage != 0 && rows[i-1].Stage < row.Stage
			ordered := i == 0 || followsConflict
			kind := v.objects.Public.Store().TypeOf(row.ID)
			namesNoBlob := row.Mode != git.ModeSubmodule && kind != 0 && kind != odb.Blob
			if !known || !ordered || namesNoBlob {
				return fmt.Errorf("its index has an unsound entry for %.200q", path)
			}
		}
	}
	return nil
}

// hasher is a writer that only tells ids.
type hasher struct{ format git.ObjectFormat }

func (h hasher) Put(kind odb.Type, data []byte) (git.ID, error) {
	return odb.Hash(h.format, kind, data), nil
}
