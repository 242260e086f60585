package scan

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"viberevert/git"
	"viberevert/git/disk"
)

// fold gives the same text for all the spellings that git takes for one name.
func (s *scanner) fold(name string) string {
	if s.settings.PrecomposeUnicode {
		name = norm.NFC.String(name)
	}
	if s.settings.IgnoreCase {
		name = strings.ToLower(name)
	}
	return name
}

// precompose turns a listing into the names that git sees on macOS. A name stays
// as it is where the disk tells the two forms apart, as after a copy to Linux.
func precompose(dir disk.Folder, names []string) {
	listed := slices.Clone(names)
	for i, name := range listed {
		composed := norm.NFC.String(name)
		if composed == name {
			continue
		}
		if _, isOtherFile := slices.BinarySearch(listed, composed); isOtherFile {
			continue
		}
		if _, err := dir.Lstat(composed); err == nil {
			names[i] = composed
		}
	}
	slices.Sort(names)
}

// respell pairs index entries that are missing on disk with names that differ only in
// letter case. It returns the entries that are still missing.
func (s *scanner) respell(f *folder, candidates []candidate, missing []git.IndexChild) []git.IndexChild {
	if !s.settings.IgnoreCase || len(missing) == 0 {
		return missing
	}
	untracked := map[string]*candidate{}
	for i := range candidates {
		if c := &candidates[i]; len(c.tracked.Rows) == 0 {
			untracked[s.fold(c.name)] = c
		}
	}
	return slices.DeleteFunc(missing, func(child git.IndexChild) bool {
		c := untracked[s.fold(child.Name)]
		if c == nil || len(c.tracked.Rows) > 0 {
			return false
		}
		if !c.canBe(child) || !strings.EqualFold(c.name, child.Name) {
			return false
		}
		if _, err := s.root.Lstat(f.path + child.Name); err != nil {
			return false // the setting came with a copy from another disk
		}
		c.tracked, c.gitName = child, child.Name
		return true
	})
}

// namesOtherSpelling reports whether a partial scan has a name that the disk or the index spells differently.
func (s *scanner) namesOtherSpelling(f *folder, found []diskEntry) bool {
	if !s.settings.IgnoreCase && !s.settings.PrecomposeUnicode {
		return false
	}
	folded := map[string]bool{}
	for name := range f.named {
		folded[s.fold(name)] = true
	}
	return slices.ContainsFunc(f.appendKnownNames(slices.Clip(found)), func(seen diskEntry) bool {
		if f.named.has(seen.name) {
			return seen.cached != nil && seen.cached.gitNameSize > 0
		}
		return folded[s.fold(seen.name)]
	})
}
