package restore

import (
	"path"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/pathglob"
)

// spareIgnored keeps what the rules of the target ignore or exclude, whatever today's rules say.
func (p *planner) spareIgnored(deletions []snapshot.Change, reasons map[string]string) error {
	if len(deletions) == 0 {
		return nil
	}
	globs, err := p.objects.Exclude(p.goal.Local)
	if err != nil {
		return err
	}
	exclude, err := pathglob.Compile(globs...)
	if err != nil {
		return err
	}
	ignored, err := p.ignoredByGoal(deletions)
	if err != nil {
		return err
	}
	for i, deletion := range deletions {
		class := deletion.From.Class
		isNeverBackedUp := class == snapshot.Ignored || class == snapshot.Nested
		switch {
		case ignored[i]:
			reasons[deletion.Path] = "kept, since it is ignored"
		case class != snapshot.Tracked && exclude.Match(deletion.Path):
			reasons[deletion.Path] = "kept, since rollback.exclude matches it"
		case p.goal.Foreign && isNeverBackedUp:
			reasons[deletion.Path] = "kept, since a checkpoint from another machine cannot know it"
		}
	}
	return nil
}

func (p *planner) ignoredByGoal(deletions []snapshot.Change) ([]bool, error) {
	rules, err := p.ignoreRules(deletions)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(deletions))
	for i, deletion := range deletions {
		paths[i] = deletion.Path
	}
	ignored, err := p.repo.IgnoredBy(rules, paths)
	if err != nil {
		return nil, err
	}
	// Ignore rules do not apply to a tracked file, such as one that was deleted but still in the index.
	index, err := p.objects.IndexView(p.goal.Index)
	for i := 0; err == nil && i < len(paths); i++ {
		var entries []git.IndexEntry
		if ignored[i] {
			entries, err = index.At(paths[i])
			ignored[i] = len(entries) == 0
		}
	}
	return ignored, err
}

// ignoreRules collects the target's rules that bear on the paths.
func (p *planner) ignoreRules(deletions []snapshot.Change) (rules git.IgnoreRules, err error) {
	gitFiles, err := p.objects.GitFiles(p.goal.Local)
	if node, exists := gitFiles[git.InfoExclude]; err == nil && exists {
		rules.Local, err = p.objects.ReadContent(node)
	}
	if err == nil {
		rules.User, err = p.objects.UserIgnore(p.goal.Local)
	}
	if err != nil {
		return rules, err
	}
	var paths []string
	for _, deletion := range deletions {
		paths = append(paths, deletion.Path)
		if deletion.From.Kind == snapshot.Folder {
			rules.Folders = append(rules.Folders, deletion.Path)
		}
	}
	files, err := p.ruleFilesAbove(paths, ".gitignore")
	rules.InTree, rules.IgnoreCase = map[string][]byte{}, p.settings.IgnoreCase
	for name, node := range files {
		if err == nil {
			rules.InTree[name], err = p.objects.ReadContent(node)
		}
	}
	return rules, err
}

// ruleFilesAbove finds the target's files of one name in the folders above the paths.
func (p *planner) ruleFilesAbove(paths []string, base string) (map[string]snapshot.Node, error) {
	files, visited := map[string]snapshot.Node{}, map[string]bool{}
	for _, name := range paths {
		for folder := path.Dir(name); !visited[folder]; folder = path.Dir(folder) {
			visited[folder] = true
			entry, err := p.wanted.At(path.Join(folder, base))
			if err != nil {
				return nil, err
			}
			if node, isFile := entry.AsRuleFile(); isFile {
				files[path.Join(folder, base)] = node
			}
		}
	}
	return files, nil
}
