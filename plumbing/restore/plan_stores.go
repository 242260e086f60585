package restore

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// The files of another program's store make sense only together. So a store is
// left alone while it exists, and comes back whole if it is gone.

// store is a folder that belongs to another program.
type store struct {
	datastore.Kind
	root string
	// isCommitted says that the target tracks it. Such a store counts only while it is in use.
	isCommitted bool
	// changed lists the paths in it that have a history.
	changed []string
}

// tree has nodes by their paths.
type tree map[string]snapshot.Node

type folderLister interface {
	At(name string) (snapshot.Entry, error)
	List(folder string) ([]snapshot.Entry, error)
}

// readTree returns a path with all that is below it.
func readTree(state folderLister, root string) (tree, error) {
	top, err := state.At(root)
	if err != nil || top.Kind == snapshot.Absent {
		return nil, err
	}
	nodes := tree{root: top.Node}
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		entries, err := state.List(queue[0])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := queue[0] + "/" + entry.Name
			if entry.Kind != snapshot.Absent {
				nodes[name] = entry.Node
			}
			if entry.Kind == snapshot.Folder {
				queue = append(queue, name)
			}
		}
	}
	return nodes, nil
}

func isTrackedFile(node snapshot.Node) bool {
	return node.HasContent() && node.Class == snapshot.Tracked
}

func isWithin(name, root string) bool {
	rest, hasPrefix := strings.CutPrefix(name, root)
	return hasPrefix && strings.HasPrefix(rest+"/", "/")
}

// planStores plans each store that has a changed path, and removes its paths from the histories.
func (p *planner) planStores() error {
	stores, err := p.findStores()
	for i := 0; err == nil && i < len(stores); i++ {
		err = p.planStore(stores[i])
	}
	return err
}

// findStores assigns each changed path to the outermost store that it lies in.
func (p *planner) findStores() (stores []*store, err error) {
	changedIn := map[string][]string{}
	for name := range p.histories {
		changedIn[path.Dir(name)] = append(changedIn[path.Dir(name)], name)
	}
	around := map[string]*store{".": nil}
	var storeAround func(folder string) (*store, error)
	storeAround = func(folder string) (*store, error) {
		if found, known := around[folder]; known {
			return found, nil
		}
		found, err := storeAround(path.Dir(folder))
		if found == nil && err == nil {
			if found, err = p.recognizeStore(folder, changedIn[folder]); found != nil {
				stores = append(stores, found)
			}
		}
		around[folder] = found
		return found, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.histories)) {
		folder := path.Dir(name)
		if history := p.histories[name]; isFolder(history.start()) || isFolder(history.goal()) {
			folder = name
		}
		found, err := storeAround(folder)
		if err != nil {
			return nil, err
		}
		if found != nil {
			found.changed = append(found.changed, name)
		}
	}
	return stores, nil
}

// recognizeStore goes by the names that a folder has now, had at the target,
// or had in between, since the markers themselves may have been deleted.
func (p *planner) recognizeStore(folder string, changed []string) (*store, error) {
	present, err := p.current.List(folder)
	if err != nil {
		return nil, err
	}
	wanted, err := p.wanted.List(folder)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range slices.Concat(present, wanted) {
		names = append(names, entry.Name)
	}
	for _, name := range changed {
		names = append(names, path.Base(name))
	}
	slices.Sort(names)
	kind := datastore.Folder(path.Base(folder), names)
	if !kind.Exists() {
		return nil, nil
	}
	tracked := map[string]bool{}
	for _, entry := range wanted {
		tracked[entry.Name] = isTrackedFile(entry.Node)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return tracked[name] })
	return &store{Kind: kind, root: folder, isCommitted: !datastore.Folder(path.Base(folder), names).Exists()}, nil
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
	if p.replay && p.isAsReplayLeftIt(data) && !p.isInUse(data) {
		return nil
	}
	differs := slices.ContainsFunc(s.changed, func(name string) bool {
		return !changesNothing(snapshot.Change{From: present[name], To: p.histories[name].goal()})
	})
	_, rootExists := p.disk.stat(s.root)
	switch {
	case !differs:
	case present[s.root].Kind == snapshot.NotStored && !rootExists:
		p.holdFirst(s.root)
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

// isAsReplayLeftIt reports whether only we have written a store, so that an undo or a resumed apply may go on with it.
func (p *planner) isAsReplayLeftIt(data tree) bool {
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

// missingPart names a path that a store needs, and that its checkpoint does not hold.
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
