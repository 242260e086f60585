package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// deletions collects what a line would delete, apart from disposable paths.
type deletions struct {
	parsedLine
	trees, files exposure
	moves        []move
}

// move is a rename by the line. A later delete of the new path destroys what is now at the old one.
type move struct{ from, to string }

func (l parsedLine) deletions() *deletions {
	d := &deletions{parsedLine: l}
	for _, change := range l.Changes {
		switch {
		case change.Host == shell.Scratch:
		case change.Action == shell.Displace && change.To != "" && change.Host == shell.Local:
			d.noteMove(change)
		case change.Action != shell.Delete && change.Action != shell.DeleteTree:
		case change.Host == shell.Local:
			d.noteLocal(change)
		case l.deletesTree(change):
			if name := path.Clean(change.Path); !inTemp(name) && !disposableElsewhere(name) {
				d.trees.noteKnown(stake.NotStored, "it is on another machine, or in a container")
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

// noteLocal adds what a delete on this machine would destroy.
func (d *deletions) noteLocal(change shell.Change) {
	wasMovedHere := false
	for _, moved := range d.moves {
		if covers(change.Path, moved.to) || isWithin(moved.to, change.Path) {
			wasMovedHere = true
			for _, source := range matchesOf(moved.from) {
				d.noteDelete(source, true)
			}
		}
	}
	isNew := wasMovedHere || d.isMade(change.Path, change.After)
	if !isNew || len(matchesOf(change.Path)) > 0 {
		d.noteDelete(change.Path, d.deletesTree(change))
	}
	// `cd gone; rm -rf *` empties the folder that it started in.
	cdMayFail := change.DirOnFailure != "" && !strings.Contains(change.Dir, shell.Unknown) && !exists(change.Dir)
	takesAll := path.Clean(change.Path) == path.Join(change.Dir, "*")
	if cdMayFail && takesAll && !d.isMade(change.Dir, change.After) {
		d.noteDelete(change.DirOnFailure+"/*", true)
	}
}

// noteDelete sorts one deleted path into files and trees, or drops it as disposable.
func (d *deletions) noteDelete(spelled string, isWholeTree bool) {
	isKnown := !strings.Contains(spelled, shell.Unknown)
	isOwnFolder := d.Name != "" && d.place.GitDir == "" && isWithin(d.place.Root, spelled)
	switch {
	case isOwnFolder: // without git, nothing tells a script's output from source
	case d.place.disposable(spelled):
		if isWholeTree && isKnown {
			d.noteOutput(spelled)
		}
	case !isWholeTree && isKnown:
		d.noteFiles(spelled)
	case !isWholeTree:
	case !isKnown:
		d.trees.noteKnown(stake.Unknown, "the path is known only when the command runs")
	case singleFile(resolveParent(spelled)) && d.existsOrIsInProject(spelled):
		d.noteFiles(spelled)
	default:
		d.noteTrees(spelled)
	}
}

// existsOrIsInProject reports whether a path's name may be trusted to say what the path is.
func (d *deletions) existsOrIsInProject(spelled string) bool {
	_, inProject := d.place.inProject(resolveParent(spelled))
	return inProject || exists(spelled)
}

// noteOutput asks about a folder that is named like build output, but may hold source.
func (d *deletions) noteOutput(spelled string) {
	name := resolveParent(spelled)
	if relative, inside := Inside(d.place.Root, name); inside && mayHoldSource(relative) && !singleFile(name) {
		if threat := treeThreat(stake.Output, spelled); len(threat.Paths) > 0 {
			d.trees.add(threat)
		}
	}
}

func (d *deletions) noteTrees(spelled string) {
	threat := treeThreat(stake.Trees, spelled)
	name := resolveParent(spelled)
	_, inProject := d.place.inProject(name)
	switch {
	case d.place.coversRootOrHome(name):
		d.trees.noteKnown(stake.NotStored, "it is the whole project, or the home folder")
	case inProject && mayBeOutput(name) && threat.Name == "":
		d.trees.add(stake.Threat{Kind: stake.Vendored, Paths: []string{strings.TrimSuffix(name, "/*")}})
	case len(threat.Paths) > 0:
		d.trees.add(threat)
	case inProject && path.Base(name) == "*" && isFolder(path.Dir(name)):
		d.trees.matched = true
	case !inProject && isWithin(d.place.Home, name):
		d.trees.noteKnown(stake.NotStored, outsideRepositories)
	default:
		d.trees.noteKnown(stake.Missing, "")
	}
}

const outsideRepositories = "it is outside the project"

// treeThreat builds the threat to the paths that exist. For a search, those are the folders where it starts.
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

func (d *deletions) noteFiles(spelled string) {
	name := resolveParent(spelled)
	_, inProject := d.place.inProject(name)
	isPattern := strings.ContainsAny(name, "*?[") && !exists(name)
	isOutsidePattern := isPattern && !inProject && !isLitter(name)
	if isOutsidePattern && d.place.TreeAt(path.Dir(name)).GitDir == "" {
		d.files.noteKnown(stake.NotStored, outsideRepositories)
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
