package scan

import (
	"maps"
	"os"
	"path"
	"slices"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// maxNamedBytes bounds all that Named reads.
const maxNamedBytes = 256 << 20

// Named reads single files, and lists no folder. Its state has those files, as untracked ones,
// and the folders that lead to them. The paths count from the top of the working tree.
func Named(repo *git.Repo, objects snapshot.Objects, paths []string) (*Result, error) {
	settings, err := repo.Settings()
	if err != nil {
		return nil, err
	}
	result := &Result{Settings: settings}
	result.State.Head.Branch = git.BranchPrefix + "main"
	folders := map[string]map[string]snapshot.Entry{".": {}}
	budget := int64(maxNamedBytes)
	for _, name := range paths {
		node, err := readNamed(objects, path.Join(repo.Root, name), &budget)
		if err != nil {
			return nil, err
		}
		if node.Kind == snapshot.NotStored {
			result.Skipped = append(result.Skipped, Skipped{Path: name, Reason: node.Reason})
		}
		// Enter the file, and then each folder above it.
		for ; node.Kind != snapshot.Absent && name != "."; name = path.Dir(name) {
			parent, base := path.Dir(name), path.Base(name)
			if folders[parent] == nil {
				folders[parent] = map[string]snapshot.Entry{}
			}
			if folders[parent][base].Kind != snapshot.Folder {
				folders[parent][base] = snapshot.Entry{Name: base, Node: node}
			}
			node = namedFolder(path.Join(repo.Root, parent))
		}
	}
	result.State.Files, err = putNamed(objects, folders, ".")
	return result, err
}

func namedFolder(folder string) snapshot.Node {
	node := snapshot.Node{Kind: snapshot.Folder, Perm: snapshot.UsualFolderPerm}
	if stat, err := disk.Lstat(folder); err == nil && stat.IsFolder() {
		node.Perm = stat.Perm()
	}
	return node
}

func readNamed(objects snapshot.Objects, file string, budget *int64) (snapshot.Node, error) {
	notStored := func(reason snapshot.Reason) (snapshot.Node, error) {
		return snapshot.Node{Kind: snapshot.NotStored, Class: snapshot.Untracked, Reason: reason}, nil
	}
	stat, err := disk.Lstat(file)
	node := snapshot.Node{Kind: snapshot.File, Class: snapshot.Untracked, Perm: stat.Perm()}
	var data []byte
	switch {
	case disk.IsGone(err):
		return snapshot.Node{}, nil
	case err != nil:
		return notStored(snapshot.Unreadable)
	case stat.IsFolder():
		return notStored(snapshot.OutsideFolder)
	case stat.IsSymlink():
		var target string
		target, err = os.Readlink(file)
		node.Kind, node.Perm, data = snapshot.Symlink, 0, []byte(target)
	case !stat.IsFile():
		return notStored(snapshot.Special)
	case stat.Size > min(snapshot.MaxWholeSize, *budget):
		return notStored(snapshot.OverBudget)
	default:
		*budget -= stat.Size
		data, err = os.ReadFile(file)
	}
	if err != nil {
		return notStored(snapshot.Unreadable)
	}
	node.Content, err = objects.Public.Put(odb.Blob, data)
	node.Blob, node.Mode = node.Content, node.ModeOnDisk()
	return node, err
}

func putNamed(
	objects snapshot.Objects, folders map[string]map[string]snapshot.Entry, folder string,
) (_ snapshot.Layers, err error) {
	var entries []snapshot.Entry
	for _, name := range slices.Sorted(maps.Keys(folders[folder])) {
		entry := folders[folder][name]
		if entry.Kind == snapshot.Folder {
			if entry.Inside, err = putNamed(objects, folders, path.Join(folder, name)); err != nil {
				return snapshot.Layers{}, err
			}
		}
		entries = append(entries, entry)
	}
	return objects.PutFolder(entries)
}
