package scan

import (
	"cmp"
	"slices"

	"viberevert/plumbing/snapshot"
)

// The budget for ignored files that rollback.protect does not name.
const (
	MaxIgnoredBytes       = 256 << 20
	MaxIgnoredFiles       = 20_000
	MaxIgnoredFolderNames = 5_000 // in one ignored folder, with all below it
)

// usage is what ignored files take of the budget.
type usage struct{ bytes, files int64 }

func (u usage) plus(more usage) usage { return usage{u.bytes + more.bytes, u.files + more.files} }

func (u usage) fits() bool { return u.bytes <= MaxIgnoredBytes && u.files <= MaxIgnoredFiles }

// countBudgeted brings the usage in the records of a folder and its subfolders up to date.
func (f *folder) countBudgeted() usage {
	if !f.changed {
		return f.budgeted
	}
	f.budgeted = usage{}
	for i := range f.entries {
		if e := &f.entries[i]; e.traits&budgeted != 0 && !e.node.Content.IsZero() {
			f.budgeted = f.budgeted.plus(usage{bytes: e.stamp.Size, files: 1})
		}
	}
	for _, child := range f.children {
		f.budgeted = f.budgeted.plus(child.countBudgeted())
	}
	return f.budgeted
}

// budgetItem is what the budget admits or refuses as a whole: one file, or all the files of a datastore.
type budgetItem struct {
	files     []unreadFile
	usage     usage
	wasStored bool
}

func (item *budgetItem) rank() int64 {
	if item.wasStored {
		return -1
	}
	return item.usage.bytes
}

// applyBudget returns the files to read. Of the ignored files, it first admits
// those that the last scan stored, and then the smallest.
func (s *scanner) applyBudget(root *folder) (admitted []unreadFile) {
	var items []*budgetItem
	ofDatastore := map[*folder]*budgetItem{}
	count := 0
	root.eachChanged(func(f *folder) { count += len(f.unread) })
	admitted = make([]unreadFile, 0, count)
	root.eachChanged(func(f *folder) {
		for _, file := range f.unread {
			if file.entry().traits&budgeted == 0 {
				admitted = append(admitted, file)
				continue
			}
			inDatastore := f.belongsToDatastore(file.name())
			item := ofDatastore[f.scope.datastore]
			if item == nil || !inDatastore {
				item = &budgetItem{}
				items = append(items, item)
			}
			if inDatastore {
				ofDatastore[f.scope.datastore] = item
			}
			item.files = append(item.files, file)
			item.wasStored = item.wasStored || file.wasStored
			item.usage = item.usage.plus(usage{bytes: file.entry().stamp.Size, files: 1})
		}
	})
	used := root.countBudgeted()
	slices.SortStableFunc(items, func(a, b *budgetItem) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, item := range items {
		if used.plus(item.usage).fits() {
			admitted = append(admitted, item.files...)
			used = used.plus(item.usage)
			continue
		}
		for i := range item.files {
			s.leaveFileOut(&item.files[i], snapshot.OverBudget)
		}
	}
	return admitted
}
