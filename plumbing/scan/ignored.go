package scan

import (
	"viberevert/plumbing/snapshot"
	"viberevert/rules/rebuildable"
)

// anyName is a file name that no rule names. If git ignores it in a folder, a rule ignores all of that folder.
const anyName = "\x01"

// askIgnored asks git about the names whose answer matters and is not known.
func (s *scanner) askIgnored(f *folder, candidates []candidate) error {
	var asked []*candidate
	var paths []string
	for i := range candidates {
		c := &candidates[i]
		switch {
		case !c.mayBeIgnored():
		case f.scope.ignored:
			c.ignored = true
		case f.mayHaveIgnoredItself(c):
			asked = append(asked, c)
			paths = append(paths, f.inTree()+c.name+"/"+anyName)
		case f.knowsIgnored(c):
			c.ignored = c.cached.node.Class == snapshot.Ignored
		default:
			asked = append(asked, c)
			paths = append(paths, f.inTree()+c.name)
		}
	}
	answers, err := f.scope.ignorer.Ignored(paths)
	for i, ignored := range answers {
		asked[i].ignored = ignored
	}
	return err
}

// mayBeIgnored is true of an untracked name, and of a folder of build output with some tracked files.
func (c *candidate) mayBeIgnored() bool {
	switch {
	case !c.exists || c.name == ".git":
		return false
	case len(c.tracked.Rows) == 0:
		return true
	}
	return c.tracked.IsFolder && rebuildable.Folder(c.name)
}

// mayHaveIgnoredItself is true of a folder such as .venv, whose own .gitignore may be new.
func (f *folder) mayHaveIgnoredItself(c *candidate) bool {
	if !c.stamp.IsFolder() || !rebuildable.IgnoresItself(c.name) {
		return false
	}
	isUnchanged := c.cached != nil && c.cached.stamp == c.stamp
	return !isUnchanged || f.ignoreRulesChanged()
}

// knowsIgnored reports whether the cache has git's answer for a name.
func (f *folder) knowsIgnored(c *candidate) bool {
	old := c.cached
	isSameType := old != nil && old.stamp.IsFolder() == c.stamp.IsFolder()
	if !isSameType || f.ignoreRulesChanged() {
		return false
	}
	return old.node.Class == snapshot.Untracked || old.node.Class == snapshot.Ignored
}

// ignoreRulesChanged reports whether the record was made under other ignore rules than those in force now.
func (f *folder) ignoreRulesChanged() bool { return f.rules.ignore != f.scope.rules.ignore }

// wasJustIgnored reports whether the last scan treated a path, or a folder above it, as ignored.
func (f *folder) wasJustIgnored(old *entry) bool {
	if f.scope.wasIgnored || old == nil {
		return f.scope.wasIgnored
	}
	return old.node.Class == snapshot.Ignored || old.traits&wasIgnored != 0
}
