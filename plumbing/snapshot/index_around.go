package snapshot

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"viberevert/git"
)

// IndexAround returns the part of a stored index that bears on some paths, without reading the rest:
// their entries, those with a flag or a stage, and for each folder that leads to one of the paths
// the entries called beside and one more, which shows that the folder is tracked.
func (o Objects) IndexAround(index Index, paths, beside []string) (*git.Index, error) {
	view, err := o.IndexView(index)
	if err != nil {
		return nil, err
	}
	wanted := slices.Collect(maps.Keys(view.extras))
	for _, named := range paths {
		for ; named != "."; named = path.Dir(named) {
			first, err := view.firstFile(named)
			if err != nil {
				return nil, err
			}
			wanted = append(wanted, first)
			for _, name := range beside {
				wanted = append(wanted, path.Join(path.Dir(named), name))
			}
		}
	}
	slices.Sort(wanted)
	part := &git.Index{}
	for _, name := range slices.Compact(wanted) {
		stages, stagesErr := view.At(name)
		err = cmp.Or(err, stagesErr)
		for _, stage := range stages {
			part.Rows = append(part.Rows, git.IndexRow{IndexEntry: stage})
		}
	}
	return part, err
}

// firstFile returns a path in the index below a folder. For any other name it returns the name.
func (v *IndexView) firstFile(name string) (string, error) {
	for {
		entries, err := v.tree.List(name)
		if err != nil || len(entries) == 0 {
			return name, err
		}
		name += "/" + entries[0].Name
	}
}
