package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/shell"
)

// target is a file or a folder that a call would change.
type target struct {
	path          string   // resolved
	names         []string // as rules spell it: resolved, and as it was reached
	whole         bool     // what is inside it changes too
	before, after func() string
	added         func() []string
}

func (p Place) target(path string) target {
	resolved := Resolve(path)
	names := []string{p.Name(resolved), p.Name(resolveParent(path))}
	if info, err := os.Stat(resolved); err == nil { // a config may be a link to this file
		for _, name := range []string{config.ViberevertFile, config.RevetFile} {
			if other, err := os.Stat(filepath.Join(p.Root, name)); err == nil && os.SameFile(info, other) {
				names = append(names, name)
			}
		}
	}
	if isUserHooks(resolved) {
		names = append(names, userHooksName)
	}
	return target{
		path:   resolved,
		names:  slices.Compact(names),
		before: func() string { return readText(resolved) },
		after:  func() string { return "" },
		added:  func() []string { return nil },
	}
}

// matches reports whether a rule on paths applies to the target, under any of its names.
func (t target) matches(rule *pack.Matcher, patterns pack.Patterns) bool {
	names := t.names
	if rule.Match.Shell {
		names = append(slices.Clone(names), strings.ToLower(names[0])) // many file systems ignore letter case
		names = slices.DeleteFunc(names, inTemp)                       // a scratch copy needs no protection
	}
	if t.whole && holdsUserHooks(t.path) {
		names = append(slices.Clone(names), userHooksName)
	}
	reached := slices.ContainsFunc(names, func(name string) bool {
		_, ok := rule.MatchFile(pack.File{Path: name, Content: t.after, Added: t.added})
		if ok {
			return true
		}
		return t.whole && namesInside(rule.Match.Path, name)
	})
	loses := rule.Match.Loses
	if !reached || loses == "" {
		return reached
	}
	return patterns.Match(loses, t.before()) && !patterns.Match(loses, t.after())
}

// namesInside reports whether a glob spells out a path in a hidden folder of the project or of the home.
func namesInside(globs []string, folder string) bool {
	prefix := strings.TrimPrefix(folder, "~/") + "/"
	return prefix[0] == '.' && slices.ContainsFunc(globs, func(glob string) bool {
		return strings.HasPrefix(strings.TrimPrefix(glob, "**/"), prefix)
	})
}

// onlyConfig reports whether there are targets, and all of them are our config files.
func onlyConfig(targets []target) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(t target) bool {
		return !slices.Contains(t.names, config.ViberevertFile) && !slices.Contains(t.names, config.RevetFile)
	})
}

// targets lists what a command line changes on this machine.
func (l parsedLine) targets() []target {
	var targets []target
	seen := map[shell.Change]bool{}
	for _, change := range l.Changes {
		change.After = 0
		if seen[change] || change.Host != shell.Local || change.Action == shell.MakeFolder {
			continue
		}
		seen[change] = true
		for _, path := range l.expand(change) {
			t := l.place.target(path)
			t.whole = change.Action == shell.Displace || change.Action == shell.DeleteTree
			// An in-place edit whose command never says "viberevert" is assumed to leave our entries alone.
			isUnrelatedEdit := change.Action == shell.Edit && !strings.Contains(l.line, "viberevert")
			if change.Action == shell.Append || isUnrelatedEdit {
				t.after = t.before
			}
			targets = append(targets, t)
		}
	}
	return targets
}

// expand returns the path of a change, and the files that it names if it is a glob.
func (l parsedLine) expand(change shell.Change) []string {
	glob := strings.ReplaceAll(change.Path, "/"+shell.AnyDepth+"/", "/")
	if after, ok := strings.CutPrefix(glob, shell.Unknown); ok { // it may well start in the project
		glob = l.place.Root + "/" + strings.TrimPrefix(after, "/")
		if strings.Trim(after, "/*") == "" {
			return nil
		}
	}
	paths := []string{glob}
	const maxWildFolders = 2 // more could walk the whole disk
	if !strings.ContainsAny(glob, "*?[") || strings.Count(filepath.Dir(glob), "*") > maxWildFolders {
		return paths
	}
	matches, _ := filepath.Glob(filepath.Clean(glob)) // a malformed glob names only itself
	const maxMatches = 1000
	for _, match := range matches[:min(len(matches), maxMatches)] {
		// The shell's wildcards skip hidden names.
		if strings.Count(match, "/.") == strings.Count(filepath.Clean(glob), "/.") {
			paths = append(paths, match)
		}
	}
	return paths
}
