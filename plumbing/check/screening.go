package check

import (
	"maps"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/rules/risk"
)

// screening is the blocking findings of a set, with all that they rest on.
type screening struct {
	risk.Screening
	*ruleInput
	// pathSecrets are the keys that stand in the names of its files.
	pathSecrets []string
}

// screen is Assess for the findings that block. The set is what remains of a change besides rest.
func (a *Assessor) screen(set *changes.Set, task string, rest risk.Rest) (*screening, error) {
	input := a.prepare(set, task)
	defer input.close()
	input.change.Rest = rest
	found, err := a.checker.Screen(input.change, a.settings.Risk.BlockOn)
	if err != nil {
		return nil, err
	}
	result := &screening{Screening: found, ruleInput: input}
	var names pathList
	for i, file := range input.files {
		if isExcluded := found.Files[i].Kinds == 0; !isExcluded {
			names.add(file.Path, file.PreviousPath)
		}
	}
	result.pathSecrets = names.secrets()
	maskFindings(result.Findings, redactor(result.pathSecrets))
	return result, nil
}

// lookedUp lists the paths that the rules have asked the set about by name.
func (s *screening) lookedUp() []string { return slices.Collect(maps.Keys(s.askedPaths)) }

// keptPaths picks what the next stop must judge again, even if it does not change.
func (s *screening) keptPaths(always []string) map[string]bool {
	kept := maps.Clone(s.askedPaths)
	for _, path := range always {
		kept[path] = true
	}
	keep := func(file changes.File) {
		kept[file.Path] = true
		if file.PreviousPath != "" {
			kept[file.PreviousPath] = true
		}
	}
	// Which of several equal files is the renamed one depends on all of them.
	sides, keptContents := s.sidesByContent(), map[contentKey]bool{}
	for i, file := range s.files {
		if !kept[file.Path] && !kept[file.PreviousPath] && s.isHarmless(i) {
			continue
		}
		keep(file)
		for content := range renameSidesOf(file) {
			keptContents[content] = sides[content] == bothSides
		}
	}
	for _, file := range s.files {
		for content := range renameSidesOf(file) {
			if keptContents[content] {
				keep(file)
			}
		}
	}
	return kept
}

func (s *screening) isHarmless(i int) bool {
	file := s.files[i]
	isSubmodule := file.From.Mode == 0 && file.To.Mode == 0
	namesSecret := func(secret string) bool { return strings.Contains(file.Path+"\n"+file.PreviousPath, secret) }
	if isSubmodule || isEditedRename(file) || s.isUnread[i] || slices.ContainsFunc(s.pathSecrets, namesSecret) {
		return false
	}
	return s.Files[i].IsNone
}

func isEditedRename(file changes.File) bool {
	return file.Status == changes.Renamed && file.From.ID != file.To.ID
}

// sidesByContent says of each content whether it has left a path, has come to one, or both.
func (s *screening) sidesByContent() map[contentKey]renameSide {
	sides := map[contentKey]renameSide{}
	hasLeft := func(file changes.File) bool { return file.Status == changes.Deleted || file.Status == changes.Renamed }
	if !slices.ContainsFunc(s.files, hasLeft) {
		return sides // no content is on both sides
	}
	for _, file := range s.files {
		for content, side := range renameSidesOf(file) {
			sides[content] |= side
		}
	}
	return sides
}

// question is something that was looked for across a change, with the files that could have it.
type question struct {
	text  string
	kinds risk.Kinds
	// unpaired stands for the added or the deleted files that are part of no rename.
	unpaired renameSide
}

// questions adds to those of the rules what the search for similar files has asked.
func (s *screening) questions() (all []question) {
	for text, kinds := range s.Questions {
		all = append(all, question{text: text, kinds: kinds})
	}
	if !s.set.ComparedContents {
		return all
	}
	similarTo := func(from, to git.ID, among renameSide) {
		all = append(all, question{text: "similar " + from.String() + " " + to.String(), unpaired: among})
	}
	similarTo(git.ID{}, git.ID{}, bothSides) // any two files
	for _, file := range s.files {
		switch {
		case isEditedRename(file):
			similarTo(file.From.ID, file.To.ID, bothSides)
		case file.IsUnpaired() && file.Status == changes.Deleted:
			similarTo(file.From.ID, git.ID{}, arrived)
		case file.IsUnpaired():
			similarTo(git.ID{}, file.To.ID, left)
		}
	}
	return all
}
