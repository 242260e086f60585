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

// claim is what the budget admits or refuses as one: a file, or all the files of a store.
type claim struct {
	files   []unreadFile
	usage   usage
	wasHeld bool
}

func (c *claim) rank() int64 {
	if c.wasHeld {
		return -1
	}
	return c.usage.bytes
}

// applyBudget returns the files to read. Of the ignored ones it admits those
// that were held before, and then the smallest.
func (s *scanner) applyBudget(root *folder) (admitted []unreadFile) {
	var claims []*claim
	ofStore := map[*folder]*claim{}
	count := 0
	root.eachChanged(func(f *folder) { count += len(f.unread) })
	admitted = make([]unreadFile, 0, count)
	root.eachChanged(func(f *folder) {
		for _, file := range f.unread {
			if file.entry().traits&budgeted == 0 {
				admitted = append(admitted, file)
				continue
			}
			inStore, c := f.belongsToStore(file.name()), ofStore[f.scope.store]
			if c == nil || !inStore {
				c = &claim{}
				claims = append(claims, c)
			}
			if inStore {
				ofStore[f.scope.store] = c
			}
			c.files, c.wasHeld = append(c.files, file), c.wasHeld || file.wasHeld
			c.usage = c.usage.plus(usage{bytes: file.entry().stamp.Size, files: 1})
		}
	})
	used := root.countBudgeted()
	slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, c := range claims {
		if used.plus(c.usage).fits() {
			admitted, used = append(admitted, c.files...), used.plus(c.usage)
			continue
		}
		for i := range c.files {
			s.leaveFileOut(&c.files[i], snapshot.OverBudget)
		}
	}
	return admitted
}
