package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// deletions is what a line deletes that is not disposable.
type deletions struct {
	parsedLine
	trees, files exposure
	moves        []move
}

// move is something that the line has given another path, under which it may then delete it.
type move struct{ from, to string }

func (j parsedLine) deletions() *deletions {
	d := &deletions{parsedLine: j}
	for _, change := range j.Changes {
		switch {
		case change.Host == shell.Scratch:
		case change.Action == shell.Displace && change.To != "" && change.Host == shell.Local:
			d.noteMove(change)
		case change.Action != shell.Delete && change.Action != shell.DeleteTree:
		case change.Host == shell.Local:
			d.local(change)
		case j.wholesale(change):
			if name := path.Clean(change.Path); !inTemp(name) && !disposableElsewhere(name) {
				d.trees.settle(stake.NotStored, "it is on another machine, or in a container")
			}
		}
	}
	return d
}

func (d *deletions) noteMove(change shell.Change) {
	destination := func(source string) string {
		if strings.HasSuffix(change.To, "/") || isFolder(change.To) || d.isMade(change.To, change.After-1) {
			return path.Join(change.To, path.Base(source))
		}
		return path.Clean(change.To)
	}
	for i, earlier := range d.moves {
		if covers(change.Path, earlier.to) {
			d.moves[i].to = destination(earlier.to)
		}
	}
	d.moves = append(d.moves, move{from: change.Path, to: destination(change.Path)})
}

func (d *deletions) local(change shell.Change) {
	wasMovedHere := false
	for _, moved := range d.moves {
		if covers(change.Path, moved.to) || isWithin(moved.to, change.Path) {
			wasMovedHere = true
			for _, source := range matchesOf(moved.from) {
				d.remove(source, true)
			}
		}
	}
	isNew := wasMovedHere || d.isMade(change.Path, change.After)
	if !isNew || len(matchesOf(change.Path)) > 0 {
		d.remove(change.Path, d.wholesale(change))
	}
	// `cd gone; rm -rf *` empties the folder that it started in.
	cdMayFail := change.DirOnFailure != "" && !strings.Contains(change.Dir, shell.Unknown) && !exists(change.Dir)
	takesAll := path.Clean(change.Path) == path.Join(change.Dir, "*")
	if cdMayFail && takesAll && !d.isMade(change.Dir, change.After) {
		d.remove(change.DirOnFailure+"/*", true)
	}
}

func (d *deletions) remove(spelled string, wholesale bool) {
	isKnown := !strings.Contains(spelled, shell.Unknown)
	isOwnFolder := d.Name != "" && d.place.GitDir == "" && isWithin(d.place.Root, spelled)
	switch {
	case isOwnFolder: // without git, nothing tells a script's output from source
	case d.place.disposable(spelled):
		if wholesale && isKnown {
			d.removeOutput(spelled)
		}
	case !wholesale && isKnown:
		d.removeFiles(spelled)
	case !wholesale:
	case !isKnown:
		d.trees.settle(stake.Unknown, "the path is known only when the command runs")
	case singleFile(resolveParent(spelled)) && d.isNear(spelled):
		d.removeFiles(spelled)
	default:
		d.removeTrees(spelled)
	}
}

// isNear reports whether a path is there or in the project, so that its name may be trusted.
func (d *deletions) isNear(spelled string) bool {
	_, inProject := d.place.inProject(resolveParent(spelled))
	return inProject || exists(spelled)
}

func (d *deletions) removeOutput(spelled string) {
	name := resolveParent(spelled)
	if relative, inside := Inside(d.place.Root, name); inside && mayHoldSource(relative) && !singleFile(name) {
		if threat := treeThreat(stake.Output, spelled); len(threat.Paths) > 0 {
			d.trees.add(threat)
		}
	}
}

func (d *deletions) removeTrees(spelled string) {
	threat := treeThreat(stake.Trees, spelled)
	name := resolveParent(spelled)
	_, inProject := d.place.inProject(name)
	switch {
	case covers(name, d.place.Root) || covers(name, d.place.Home):
		d.trees.settle(stake.NotStored, "it is the whole project, or the home folder")
	case inProject && mayBeOutput(name) && threat.Name == "":
		d.trees.add(stake.Threat{Kind: stake.Vendored, Paths: []string{strings.TrimSuffix(name, "/*")}})
	case len(threat.Paths) > 0:
		d.trees.add(threat)
	case inProject && path.Base(name) == "*" && isFolder(path.Dir(name)):
		d.trees.matched = true
	case !inProject && isWithin(d.place.Home, name):
		d.trees.settle(stake.NotStored, outsideRepositories)
	default:
		d.trees.settle(stake.Missing, "")
	}
}

const outsideRepositories = "it is outside the project"

// treeThreat names what is on the disk. For a search, that is the folders where it starts.
func treeThreat(kind stake.Kind, spelled string) stake.Threat {
	folder, name, isSearch := strings.Cut(spelled, "/"+shell.AnyDepth+"/")
	if !isSearch {
		return stake.Threat{Kind: kind, Paths: matchesOf(spelled)}
	}
	if strings.Contains(name, "/") {
		name = "*"
	}
	return stake.Threat{Kind: kind, Paths: matchesOf(folder + "/"), Name: name}
}

func (d *deletions) removeFiles(spelled string) {
	name := resolveParent(spelled)
	_, inProject := d.place.inProject(name)
	isPattern := strings.ContainsAny(name, "*?[") && !exists(name)
	if isPattern && !inProject && !isLitter(name) && d.place.TreeAt(path.Dir(name)).GitDir == "" {
		d.files.settle(stake.NotStored, outsideRepositories)
		return
	}
	files := slices.DeleteFunc(matchesOf(spelled), func(file string) bool {
		isOutput := inProject && d.place.disposable(file)
		isSmallCopy := inProject && path.Ext(file) == ".bak" && isSmall(file)
		return isOutput || isSmallCopy || isFolder(file) || isLitter(file)
	})
	if len(files) > 0 {
		d.files.add(stake.Threat{Kind: stake.Files, Paths: files})
	}
}

// isSmall tells an editor's copy of a file from the backup of a database.
func isSmall(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Size() < 1<<20
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// matchesOf lists what a path or a glob names on the disk, with the links before each last name resolved.
func matchesOf(spelled string) (paths []string) {
	name := resolveParent(spelled)
	if exists(name) {
		return []string{name}
	}
	const maxWildFolders = 3 // more could walk the whole disk
	if !strings.ContainsAny(name, "*?[") || strings.Count(path.Dir(name), "*") > maxWildFolders {
		return nil
	}
	pattern := strings.ReplaceAll(name, "[!", "[^")
	// The folders that are there may have brackets in their names, as in app/[id].
	folder := path.Dir(name)
	for !exists(folder) && folder != path.Dir(folder) {
		folder = path.Dir(folder)
	}
	pattern = strings.ReplaceAll(folder, "[", `\[`) + strings.TrimPrefix(pattern, folder)
	matches, _ := filepath.Glob(pattern) // a malformed glob names only itself
	for _, match := range matches {
		skipsHidden := strings.Count(match, "/.") > strings.Count(name, "/.") // as the shell's wildcards do
		if !skipsHidden {
			paths = append(paths, resolveParent(match))
		}
	}
	return paths
}
