package snapshot

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// indexRowsName is the blob, in Index.Extras, of the entries that a tree cannot express.
const indexRowsName = "rows"

// Index is a stored index.
type Index struct {
	Tree git.ID // what `git write-tree` gives
	// Extras lists each entry that has a flag or a stage. It also names the
	// blobs of the stages, so that they stay reachable.
	Extras git.ID
}

// PutIndex stores an index. With reusesTrees, it takes trees from the index's cache tree, as `git write-tree` does.
func (o Objects) PutIndex(index *git.Index, reusesTrees bool) (Index, error) {
	rows := index.Rows
	if reusesTrees {
		rows = index.Folded()
	}
	tree, err := o.Public.PutIndexTree(rows, "", git.HasContent)
	if err != nil {
		return Index{}, err
	}
	extras, err := o.putIndexExtras(index.Rows)
	return Index{Tree: tree, Extras: extras}, err
}

func (o Objects) putIndexExtras(rows git.IndexRows) (git.ID, error) {
	var lines []byte
	stages := map[git.ID]odb.TreeEntry{}
	for i := range rows {
		row := &rows[i]
		if row.Stage != 0 || row.Flags != 0 {
			lines = fmt.Appendf(lines, "%o %s %d %d %s\x00", row.Mode, row.ID, row.Stage, row.Flags, row.Path)
		}
		if row.Stage != 0 && row.Mode != git.ModeSubmodule {
			stages[row.ID] = odb.TreeEntry{Name: row.ID.String(), Mode: git.ModeFile, ID: row.ID}
		}
	}
	list, err := putUnlessEmpty(o.Public, lines)
	if err != nil {
		return git.ID{}, err
	}
	rowsEntry := odb.TreeEntry{Name: indexRowsName, Mode: git.ModeFile, ID: list}
	return odb.PutTree(o.Public, append(slices.Collect(maps.Values(stages)), rowsEntry))
}

// IndexView looks up paths in a stored index.
type IndexView struct {
	tree   *View
	extras map[string][]git.IndexEntry
}

// IndexView starts a view of a stored index.
func (o Objects) IndexView(index Index) (*IndexView, error) {
	view := &IndexView{tree: o.View(Layers{Work: index.Tree}), extras: map[string][]git.IndexEntry{}}
	ids, err := odb.ReadTreeIDs(o.Public, index.Extras)
	if err != nil {
		return nil, err
	}
	lines, err := readLines(o.Public, ids[indexRowsName])
	for _, line := range lines {
		entry, ok := parseIndexRow(line)
		if !ok {
			return nil, fmt.Errorf("object %s has the unreadable or unsafe index entry %.200q",
				ids[indexRowsName], line)
		}
		view.extras[entry.Path] = append(view.extras[entry.Path], entry)
	}
	return view, err
}

func parseIndexRow(line string) (entry git.IndexEntry, ok bool) {
	fields := strings.SplitN(line, " ", 5)
	if len(fields) != 5 {
		return entry, false
	}
	mode, modeErr := strconv.ParseUint(fields[0], 8, 32)
	id, idErr := git.ParseID(fields[1])
	stage, stageErr := strconv.ParseUint(fields[2], 10, 2)
	flags, flagsErr := strconv.ParseUint(fields[3], 10, 3)
	entry = git.IndexEntry{
		Path: fields[4], ID: id, Mode: git.Mode(mode), Stage: uint8(stage), Flags: git.IndexFlags(flags),
	}
	return entry, errors.Join(modeErr, idErr, stageErr, flagsErr) == nil && git.StorablePath(entry.Path, entry.Mode)
}

// Under returns the entries inside a folder, in no particular order.
func (v *IndexView) Under(folder string) (entries []git.IndexEntry, err error) {
	for path, stages := range v.extras {
		if strings.HasPrefix(path, folder+"/") {
			entries = append(entries, stages...)
		}
	}
	for queue := []string{folder}; len(queue) > 0; queue = queue[1:] {
		listed, err := v.tree.List(queue[0])
		if err != nil {
			return nil, err
		}
		for _, entry := range listed {
			path := queue[0] + "/" + entry.Name
			if entry.Kind == Folder {
				queue = append(queue, path)
			} else if v.extras[path] == nil {
				entries = append(entries, git.IndexEntry{Path: path, ID: entry.Blob, Mode: entry.Mode})
			}
		}
	}
	return entries, nil
}

// At returns the stages of a path; none if it is not in the index.
func (v *IndexView) At(path string) ([]git.IndexEntry, error) {
	if entries, isExtra := v.extras[path]; isExtra {
		return entries, nil
	}
	entry, err := v.tree.At(path)
	if entry.Blob.IsZero() {
		return nil, err
	}
	return []git.IndexEntry{{Path: path, ID: entry.Blob, Mode: entry.Mode}}, nil
}

// IndexChange is one path whose entries differ between two indexes.
type IndexChange struct {
	Path     string
	From, To []git.IndexEntry
}

// DiffIndex lists the paths that differ, sorted.
func (o Objects) DiffIndex(from, to Index) ([]IndexChange, error) {
	if from == to {
		return nil, nil
	}
	before, err := o.IndexView(from)
	if err != nil {
		return nil, err
	}
	after, err := o.IndexView(to)
	if err != nil {
		return nil, err
	}
	inTrees, err := o.Diff(Layers{Work: from.Tree}, Layers{Work: to.Tree})
	if err != nil {
		return nil, err
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before.extras)), maps.Keys(after.extras))
	for _, change := range inTrees {
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	var changes []IndexChange
	for _, path := range slices.Compact(paths) {
		change := IndexChange{Path: path}
		if change.From, err = before.At(path); err != nil {
			return nil, err
		}
		if change.To, err = after.At(path); err != nil {
			return nil, err
		}
		if !slices.Equal(change.From, change.To) {
			changes = append(changes, change)
		}
	}
	return changes, nil
}
