package restore

import (
	"maps"
	"path"
	"slices"

	"viberevert/rules/datastore"
)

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

// recognizeStore returns the store that a folder is, or nil. It goes by all names that the folder has had
// since the target, because the files that identify a store may have been deleted.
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
