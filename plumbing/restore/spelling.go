package restore

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"viberevert/plumbing/snapshot"
)

// Many disks take `Src` and `src`, or the two Unicode forms of `é`, for one
// name. A plan must too, or it would delete the one in order to create the
// other. So it gives each path one spelling, the target's where there is one,
// and changes a name's spelling on disk by a rename.

// Rename changes only the spelling of a path's last name.
type Rename struct{ From, To string }

// looseKey is the same for all spellings that any disk may take for one name.
func looseKey(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

// spellings has the names of one folder by their looseKey.
type spellings map[string][]string

func (s spellings) add(name string) { s[looseKey(name)] = append(s[looseKey(name)], name) }

func (s spellings) addAll(entries []snapshot.Entry) {
	for _, entry := range entries {
		if entry.Kind != snapshot.Absent {
			s.add(entry.Name)
		}
	}
}

// find returns the known spelling that the disk takes for name.
func (s spellings) find(disk diskFacts, folder, name string) (spelling string, found bool) {
	candidates := s[looseKey(name)]
	for _, candidate := range candidates {
		if candidate == name || disk.isSameName(folder, candidate, name) {
			return candidate, true
		}
	}
	return name, false
}

// speller gives each path one spelling: that of the first state which has the path.
// A path that no state has keeps the spelling under which it was first asked about.
type speller struct {
	states  []folderLister
	disk    diskFacts
	spelled map[string]string
	folders map[string]spellings
}

func newSpeller(disk diskFacts, states ...folderLister) *speller {
	return &speller{states: states, disk: disk, spelled: map[string]string{".": "."}, folders: map[string]spellings{}}
}

func (s *speller) spelling(name string) (string, error) {
	if spelling, known := s.spelled[name]; known {
		return spelling, nil
	}
	folder, err := s.spelling(path.Dir(name))
	if err != nil {
		return "", err
	}
	if s.folders[folder] == nil {
		s.folders[folder] = spellings{}
		for _, state := range s.states {
			entries, err := state.List(folder)
			if err != nil {
				return "", err
			}
			s.folders[folder].addAll(entries)
		}
	}
	base, found := s.folders[folder].find(s.disk, folder, path.Base(name))
	if !found {
		s.folders[folder].add(base)
	}
	s.spelled[name] = path.Join(folder, base)
	return s.spelled[name], nil
}

// respelledPaths lists the paths that were asked about under another spelling than their own.
func (s *speller) respelledPaths() map[string]string {
	paths := maps.Clone(s.spelled)
	maps.DeleteFunc(paths, func(asked, own string) bool { return asked == own })
	return paths
}

// presentView looks up paths in the present state as the disk would, under any spelling.
type presentView struct {
	*speller
	exact *snapshot.View
}

func newPresentView(disk diskFacts, exact *snapshot.View) *presentView {
	return &presentView{speller: newSpeller(disk, exact), exact: exact}
}

func (v *presentView) At(name string) (snapshot.Entry, error) {
	name, err := v.spelling(name)
	if err != nil {
		return snapshot.Entry{}, err
	}
	return v.exact.At(name)
}

func (v *presentView) List(folder string) ([]snapshot.Entry, error) {
	folder, err := v.spelling(folder)
	if err != nil {
		return nil, err
	}
	return v.exact.List(folder)
}

// respell puts the files of the deltas into the plan's spelling, and notes the renames that they ask for.
func (p *planner) respell() error {
	p.deltas = slices.Clone(p.deltas)
	removed, created := map[string]bool{}, map[string]string{}
	for i, delta := range p.deltas {
		files, err := p.respellFiles(delta, removed, created)
		if err != nil {
			return err
		}
		p.deltas[i].Files = files
		for _, rename := range delta.Renames {
			name, err := p.names.spelling(rename.To)
			if err != nil {
				return err
			}
			removed[respelled(name, rename.From)], created[name] = true, respelled(name, rename.To)
		}
	}
	return p.planRenames(removed, created)
}

// respellFiles returns a delta's changes in the plan's spelling. It notes the spellings that they remove and create.
func (p *planner) respellFiles(
	delta Delta, removed map[string]bool, created map[string]string,
) ([]snapshot.Change, error) {
	var files []snapshot.Change
	slots := map[string]int{}
	for _, change := range delta.Files {
		name, err := p.names.spelling(change.Path)
		if err != nil {
			return nil, err
		}
		collides, err := p.collidesOnDisk(change, name)
		if err != nil {
			return nil, err
		}
		if collides {
			p.lose(change.Path, "cannot come back, since this disk takes it for "+name)
			continue
		}
		p.applySelect(change.Path, name)
		if change.To.Kind == snapshot.Absent {
			removed[respelled(name, change.Path)] = true
		} else if change.From.Kind == snapshot.Absent {
			created[name] = respelled(name, change.Path)
		}
		change.Path = name
		if slot, isPair := slots[name]; isPair {
			files[slot] = joinPair(files[slot], change)
		} else {
			slots[name], files = len(files), append(files, change)
		}
	}
	return slices.DeleteFunc(files, func(c snapshot.Change) bool { return c.From == c.To }), nil
}

// respelled is a path with its last name spelled as in another.
func respelled(name, like string) string { return path.Join(path.Dir(name), path.Base(like)) }

// joinPair makes one change of a removal under one spelling and a creation under another.
func joinPair(a, b snapshot.Change) snapshot.Change {
	if a.From.Kind == snapshot.Absent {
		a.From = b.From
	}
	if a.To.Kind == snapshot.Absent {
		a.To = b.To
	}
	return a
}

// collidesOnDisk reports whether a target from another disk has two files of which this disk can have only one.
func (p *planner) collidesOnDisk(change snapshot.Change, planName string) (bool, error) {
	if change.Path == planName || change.To.Kind == snapshot.Absent {
		return false, nil
	}
	own, err := p.wanted.At(change.Path)
	if err != nil || own.Kind == snapshot.Absent {
		return false, err
	}
	other, err := p.wanted.At(planName)
	bothFolders := own.Kind == snapshot.Folder && other.Kind == snapshot.Folder
	return other.Kind != snapshot.Absent && !bothFolders, err
}

// planRenames changes the spellings that the deltas change. A name that the user has respelled since stays as it is.
func (p *planner) planRenames(removed map[string]bool, created map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(created)) {
		present, err := p.current.spelling(name)
		if err != nil {
			return err
		}
		rename := Rename{From: respelled(name, present), To: created[name]}
		isSelected := p.Select == nil || p.selected[name] || p.aboveSelected[name]
		entry, err := p.current.At(name)
		if err != nil {
			return err
		}
		isSessionsSpelling := rename.From != rename.To && removed[rename.From]
		if entry.Kind != snapshot.Absent && isSessionsSpelling && isSelected {
			p.plan.Renames = append(p.plan.Renames, rename)
		}
	}
	return nil
}
