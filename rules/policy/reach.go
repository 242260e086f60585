package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/shell"
)

// Reach is what a call may change besides the working tree in which it is recorded.
type Reach struct {
	Trees []Place  // other working trees and repositories
	Files []string // what it names outside any repository, absolute
}

// ReachOf finds the other working trees, and the files in no repository, that the edits or a command would touch.
func (p Place) ReachOf(edits []Edit, effects Effects) (reach Reach) {
	finder := treeFinder{home: p, reach: &reach, byFolder: map[string]Place{}}
	for _, edit := range edits {
		finder.addFile(edit.Path)
	}
	if effects.script == nil {
		return reach
	}
	folders, changes := slices.Clone(effects.script.Reach), slices.Clone(effects.script.Changes)
	for _, called := range effects.script.Called {
		folders, changes = append(folders, called.Reach...), append(changes, called.Changes...)
	}
	for _, folder := range folders {
		if known, _, _ := strings.Cut(folder, shell.Unknown); known != "" {
			finder.addTreeOf(Resolve(known))
		}
	}
	expander := parsedLine{place: p}
	for _, change := range changes {
		isPlaced := change.Host == shell.Local && !strings.HasPrefix(change.Path, shell.Unknown)
		if !isPlaced || change.Action == shell.MakeFolder {
			continue
		}
		for _, path := range expander.expand(change) {
			finder.addFile(path)
		}
	}
	return reach
}

// treeFinder sorts paths into working trees. It looks for the tree of each folder once.
type treeFinder struct {
	home     Place // the tree in which the call is recorded
	reach    *Reach
	byFolder map[string]Place
}

// addFile adds both a link and its target, since a write changes the target and a delete removes the link.
func (f treeFinder) addFile(path string) {
	for _, file := range []string{resolveParent(path), Resolve(path)} {
		isPattern := strings.ContainsAny(file, "*?"+shell.Unknown) && !exists(file)
		isInNoTree := f.addTreeOf(file).GitDir == ""
		needsSaving := isInNoTree && !isPattern && !f.home.isScratch(file)
		if needsSaving && !slices.Contains(f.reach.Files, file) {
			f.reach.Files = append(f.reach.Files, file)
		}
	}
}

// addTreeOf returns the working tree of a resolved path, and adds it to the reach if it is another one.
func (f treeFinder) addTreeOf(path string) Place {
	folder := path
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		folder = filepath.Dir(path)
	}
	tree, known := f.byFolder[folder]
	if known {
		return tree
	}
	tree = f.home.TreeAt(folder)
	f.byFolder[folder] = tree
	isOther := tree.GitDir != "" && tree.Root != f.home.Root && !f.home.isScratch(tree.Root)
	if isOther && !slices.Contains(f.reach.Trees, tree) && !tree.LeftOut() {
		f.reach.Trees = append(f.reach.Trees, tree)
	}
	return tree
}

// TreeAt finds the working tree that protects a folder. Its GitDir is empty if there is none.
func (p Place) TreeAt(folder string) Place {
	tree := Locate(folder)
	// A repository of dot files would be the whole home folder. Its files are saved one by one.
	if tree.Root == tree.Home && tree.Root != p.Root {
		return Place{}
	}
	return tree
}

// isScratch reports whether a path is nobody's work: a device, or a temporary file of a project that lives elsewhere.
func (p Place) isScratch(path string) bool {
	under := func(folder, path string) bool { _, inside := Inside(folder, path); return inside }
	isDevice := under("/dev", path) && !under("/dev/shm", path)
	if isDevice || under("/proc", path) || under("/sys", path) {
		return true
	}
	return slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, func(temp string) bool {
		temp = Resolve(temp)
		return under(temp, path) && !under(temp, p.Root)
	})
}

// TreesAt lists the working tree that holds a folder. The list is empty if there is none, or it is p itself.
func (p Place) TreesAt(folder string) []Place {
	var reach Reach
	treeFinder{home: p, reach: &reach, byFolder: map[string]Place{}}.addTreeOf(Resolve(folder))
	return reach.Trees
}
