package check

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"

	"viberevert/plumbing/changes"
	"viberevert/rules/config"
	"viberevert/rules/framework"
)

// Frameworks names those of the config, or else those that the working tree shows.
func Frameworks(root string, settings *config.Config) []string { return detect(root, settings).names }

// detection is the frameworks of a tree. As a file system, it notes each name that the search consults.
type detection struct {
	fs.FS
	names     []string
	consulted map[string]bool
}

func (d detection) Open(name string) (fs.File, error) {
	d.consulted[name] = true
	return d.FS.Open(name)
}

func (d detection) Stat(name string) (fs.FileInfo, error) {
	d.consulted[name] = true
	return fs.Stat(d.FS, name)
}

func detect(root string, settings *config.Config) detection {
	found := detection{FS: os.DirFS(root), names: settings.Frameworks, consulted: map[string]bool{}}
	if len(found.names) == 0 {
		found.names = framework.Detect(found)
	}
	return found
}

// frameworks looks at both ends of a change, so that deleting a framework's mark does not switch its rules off.
func (in *ruleInput) frameworks() []string {
	present := in.assessor.detected()
	maps.Copy(in.askedPaths, present.consulted)
	isConsulted := func(file changes.File) bool { return present.consulted[cmp.Or(file.PreviousPath, file.Path)] }
	if !slices.ContainsFunc(in.set.Files, isConsulted) {
		return present.names
	}
	before := detection{FS: in.set.Before(present.FS), consulted: in.askedPaths}
	names := slices.Concat(present.names, framework.Detect(before))
	slices.Sort(names)
	return slices.Compact(names)
}
