package git

import (
	"bytes"
	"os"
	"path/filepath"
)

// FilterAttributes make git change more of a file than its line ends.
var FilterAttributes = []string{"filter", "ident", "working-tree-encoding"}

// Filtered returns those of paths that have one of the FilterAttributes. The
// entries are attribute files that are in the index but not on disk.
func (r *Repo) Filtered(paths []string, entries []IndexEntry) (map[string]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	draft, err := r.scratchIndex(entries)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft.dir)
	out, err := draft.git(paths, append([]string{"check-attr", "-z", "--stdin"}, FilterAttributes...)...).
		Env("GIT_FLUSH=0").Output()
	filtered := map[string]bool{}
	for fields := splitNUL(out); len(fields) >= 3; fields = fields[3:] {
		if value := fields[2]; value != "unspecified" && value != "unset" {
			filtered[fields[0]] = true
		}
	}
	return filtered, err
}

// Clean stores what `git add` would store for each path, and returns the blobs. tracked has what else bears on the
// conversion: the paths' index entries, and attribute files that are only in the index.
func (r *Repo) Clean(paths []string, tracked []IndexEntry) (map[string]ID, error) {
	draft, err := r.scratchIndex(tracked)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft.dir)
	err = draft.git(paths, "-c", "core.safecrlf=false", "-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=batch",
		"update-index", "--add", "--remove", "--replace", "-z", "--stdin").Run()
	if err != nil {
		return nil, err
	}
	rows, err := draft.Rows()
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]ID, len(rows))
	for _, row := range rows {
		blobs[row.Path] = row.ID
	}
	return blobs, nil
}

// Smudge passes each entry to use as `git checkout` would write it. Only
// attribute files among the entries count.
func (r *Repo) Smudge(entries []IndexEntry, use func(entry IndexEntry, data []byte) error) error {
	draft, err := r.scratchIndex(entries)
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft.dir)
	tree := filepath.Join(draft.dir, "tree")
	if err := os.Mkdir(tree, 0o700); err != nil {
		return err
	}
	if err := draft.git(nil, "checkout-index", "--all").in(tree).Run(); err != nil {
		return err
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(tree, entry.Path))
		if err == nil {
			err = use(entry, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scratchIndex makes a plain index of a few entries in a new temporary folder.
func (r *Repo) scratchIndex(entries []IndexEntry) (*IndexDraft, error) {
	dir, err := os.MkdirTemp("", "viberevert-index-")
	if err != nil {
		return nil, err
	}
	draft := &IndexDraft{
		repo: r, dir: dir, options: []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"},
	}
	if err := draft.Replace(nil, entries); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return draft, nil
}

// StoreAs stores content as `git add` would store a file at a path.
func (r *Repo) StoreAs(path string, content []byte) (ID, error) {
	hex, err := r.Command("hash-object", "-w", "--stdin", "--path="+path).Stdin(bytes.NewReader(content)).Line()
	if err != nil {
		return ID{}, err
	}
	return ParseID(hex)
}
