package privacy

import (
	"crypto/sha256"
	"fmt"
	"path"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

const ignoreFile = ".gitignore"

// ruleReader finds the ignore rules of many states. It reads each folder once. Rules that are lost ignore nothing.
type ruleReader struct {
	objects snapshot.Objects
	folders map[snapshot.Layers]*ruleFolder
	seen    map[ruleSet]bool
}

// ruleFolder is a folder with a .gitignore in it or below it.
type ruleFolder struct {
	sum    [sha256.Size]byte // of all those files
	file   snapshot.Node
	inside map[string]*ruleFolder
}

type ruleSet struct {
	inTree      [sha256.Size]byte
	local, user git.ID
}

func newRuleReader(objects snapshot.Objects) *ruleReader {
	return &ruleReader{objects: objects, folders: map[snapshot.Layers]*ruleFolder{}, seen: map[ruleSet]bool{}}
}

// read returns the rules of a state, unless an earlier state had the same.
func (r *ruleReader) read(state snapshot.State) (rules git.IgnoreRules, isNew bool) {
	gitFiles, _ := r.objects.GitFiles(state.Local)
	top, exclude := r.folder(state.Files), gitFiles[git.InfoExclude]
	set := ruleSet{inTree: top.sum, local: exclude.Content, user: state.Local.UserIgnore}
	if r.seen[set] {
		return rules, false
	}
	r.seen[set] = true
	rules.InTree = map[string][]byte{}
	rules.User, _ = r.objects.UserIgnore(state.Local)
	if exclude.HasContent() {
		rules.Local, _ = r.objects.ReadContent(exclude)
	}
	r.collect(top, ".", rules.InTree)
	return rules, true
}

func (r *ruleReader) folder(layers snapshot.Layers) *ruleFolder {
	if known := r.folders[layers]; known != nil {
		return known
	}
	folder := &ruleFolder{inside: map[string]*ruleFolder{}}
	var summary []byte
	entries, _ := r.objects.List(layers)
	for _, entry := range entries {
		if node, isFile := entry.AsRuleFile(); isFile && entry.Name == ignoreFile {
			folder.file, summary = node, fmt.Appendf(summary, "%s/", node.Content)
		}
		if entry.Kind != snapshot.Folder {
			continue
		}
		if inside := r.folder(entry.Inside); !inside.isEmpty() {
			folder.inside[entry.Name], summary = inside, fmt.Appendf(summary, "%s/%x/", entry.Name, inside.sum)
		}
	}
	folder.sum = sha256.Sum256(summary)
	r.folders[layers] = folder
	return folder
}

func (f *ruleFolder) isEmpty() bool { return !f.file.HasContent() && len(f.inside) == 0 }

func (r *ruleReader) collect(folder *ruleFolder, at string, files map[string][]byte) {
	if folder.file.HasContent() {
		files[path.Join(at, ignoreFile)], _ = r.objects.ReadContent(folder.file)
	}
	for name, inside := range folder.inside {
		r.collect(inside, path.Join(at, name), files)
	}
}
