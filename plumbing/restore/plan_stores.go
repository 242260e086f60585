package restore

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// The files of another program's store make sense only together. So a store is
// left alone while it exists, and comes back whole if it is gone.

// store is a folder that belongs to another program.
type store struct {
	datastore.Kind
	root string
	// isCommitted says that git tracks its files. They are then ordinary files, except while a program has them open.
	isCommitted bool
	// changed lists the paths in it that have a history.
	changed []string
}

// planStores plans each store that has a changed path, and removes its paths from the histories.
func (p *planner) planStores() error {
	stores, err := p.findStores()
	for i := 0; err == nil && i < len(stores); i++ {
		err = p.planStore(stores[i])
	}
	return err
}

func (p *planner) planStore(s *store) error {
	present, err := readTree(p.current, s.root)
	if err != nil {
		return err
	}
	wanted, err := readTree(p.wanted, s.root)
	if err != nil {
		return err
	}
	if s.isCommitted && !p.isInUse(present) {
		return nil
	}
	p.seenStores[s.root] = true
	s.changed = slices.DeleteFunc(s.changed, func(name string) bool { return !s.owns(wanted[name]) })
	data := s.data(present, wanted)
	if p.replay && p.isWrittenOnlyByUs(data) && !p.isInUse(data) {
		return nil
	}
	differs := slices.ContainsFunc(s.changed, func(name string) bool {
		return !changesNothing(snapshot.Change{From: present[name], To: p.histories[name].goal()})
	})
	_, rootExists := p.disk.stat(s.root)
	switch {
	case !differs:
	case present[s.root].Kind == snapshot.NotStored && !rootExists:
		p.storeFirst(s.root)
	case len(data) == 0:
		p.bringBackStore(s, present, p.versionToBringBack(s, wanted))
	default:
		err = p.leaveStore(s, present, wanted)
	}
	for _, name := range s.changed {
		delete(p.histories, name)
	}
	return err
}

// owns reports whether a path is the store's, going by what the target has there.
// A tracked file beside the data, such as a README, is the project's.
func (s *store) owns(wanted snapshot.Node) bool { return s.isCommitted || !isTrackedFile(wanted) }

// data returns the store's present files. If there are none, the store is gone.
func (s *store) data(present, wanted tree) tree {
	data := maps.Clone(present)
	maps.DeleteFunc(data, func(name string, node snapshot.Node) bool {
		return !s.owns(wanted[name]) || !isData(name, node)
	})
	return data
}

// isData reports whether a store needs a path, apart from its folders.
func isData(name string, node snapshot.Node) bool {
	return node.Kind != snapshot.Folder && node.Reason != snapshot.Special && !datastore.Dispensable(path.Base(name))
}

func (p *planner) isInUse(nodes tree) bool {
	return len(p.disk.openForWriting(slices.Collect(maps.Keys(nodes)))) > 0
}

// isWrittenOnlyByUs reports whether each file of a store is as it was before or after our own edit.
// An undo or a resumed apply may then go on with the store.
func (p *planner) isWrittenOnlyByUs(data tree) bool {
	for name, node := range data {
		if !p.histories[name].beginsOrEndsAt(node) {
			return false
		}
	}
	return true
}

func (p *planner) leaveStore(s *store, present, wanted tree) error {
	reason := fmt.Sprintf("kept, since it belongs to %s", s.Program)
	canComeBack := len(wanted) > 1 && missingPart(wanted) == ""
	if canComeBack && !s.VersionControl && !p.replay {
		reason += "; to restore it, stop that, move the folder away, and roll back again"
	}
	p.leave(s.root+"/", reason)
	for _, name := range s.changed {
		if history := p.histories[name]; history.goal().Kind == snapshot.NotStored && isData(name, history.goal()) {
			if err := p.reportNotStored(present[name], history); err != nil {
				return err
			}
		}
	}
	return nil
}

// missingPart names a path that a store needs, and that its checkpoint has not stored.
func missingPart(nodes tree) string {
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		if nodes[name].Kind == snapshot.NotStored && isData(name, nodes[name]) {
			return name
		}
	}
	return ""
}

func notWhole(missing string, node snapshot.Node) string {
	return fmt.Sprintf("cannot come back whole, since %s was not protected: %s", missing, node.Reason)
}

func (p *planner) bringBackStore(s *store, present, whole tree) {
	if missing := missingPart(whole); missing != "" {
		p.lose(s.root+"/", notWhole(missing, whole[missing]))
		p.lostFiles[missing] = whole[missing]
		return
	}
	if p.goal.Foreign && len(whole) > 1 {
		p.lose(s.root+"/", "cannot come back whole, since a backup has no ignored or large files")
		return
	}
	for name, node := range whole {
		ours := present[name]
		isFree := ours.Kind == snapshot.Absent || ours.Kind == snapshot.Folder
		if isFree && node.Kind != snapshot.NotStored && !isTrackedFile(node) {
			p.edit(name, ours, node)
		}
	}
	if !s.VersionControl && len(whole) > 1 {
		p.note("%s/ comes back whole. If %s still runs, restart it.", s.root, s.Program)
	}
}

// versionToBringBack picks one moment for all files of a store. Normally that is the target.
// If others have written the store since, it is the moment just before the session removed
// the store, which includes their writes.
func (p *planner) versionToBringBack(s *store, wanted tree) tree {
	onlySessionWrote := !slices.ContainsFunc(s.changed, func(name string) bool {
		history := p.histories[name]
		return len(history.coalesced()) > 1 || !history.goal().SameOnDisk(wanted[name])
	})
	if onlySessionWrote {
		return wanted
	}
	for _, delta := range p.deltas {
		removed := tree{}
		var names []string
		for _, change := range delta.Files {
			if change.From.Kind == snapshot.Absent && isWithin(change.Path, s.root) {
				removed[change.Path] = change.To
				if path.Dir(change.Path) == s.root {
					names = append(names, path.Base(change.Path))
				}
			}
		}
		slices.Sort(names)
		_, withRoot := removed[s.root]
		// A version control store is recognised by its folder's name, so it went whole only if the folder did.
		wentWhole := withRoot || !s.VersionControl
		if wentWhole && datastore.Folder(path.Base(s.root), names).Exists() {
			return removed
		}
	}
	return wanted
}
