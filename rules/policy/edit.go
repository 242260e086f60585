package policy

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"viberevert/rules/bom"
	"viberevert/rules/pack"
)

// Edit is what an edit tool does to one file.
type Edit struct {
	Path string // absolute
	// Whole means that there is one replacement, whose New is the whole file. Its Old may be left out.
	Whole        bool
	Replacements []Replacement
}

// Replacement puts New in the place of Old. With no Old, it adds New.
type Replacement struct {
	Old, New string
	All      bool
}

// Edits decides the edits of one tool call, before (pack.PreEdit) or after (pack.PostEdit) they are made.
func (p Policy) Edits(event pack.Event, edits []Edit) (Decision, error) {
	rules, err := p.Selection().Load(event, pack.PostEdit)
	if err != nil {
		return Decision{}, err
	}
	rules = slices.DeleteFunc(rules, func(rule *pack.Matcher) bool {
		blocksEarly := rule.Match.Early && rule.Verdict == pack.Block
		return rule.Event != event && !blocksEarly
	})
	decision := allowed()
	patterns := pack.Patterns{}
	var targets []target
	for _, edit := range edits {
		if len(edit.Path) > longestPath {
			return Decision{}, errors.New("a path is beyond the limit of 4,096 bytes")
		}
		t := p.Place.editTarget(event, edit)
		targets = append(targets, t)
		for _, rule := range rules {
			if t.matches(rule, patterns) {
				hit := hitOf(rule.Rule)
				hit.Path = t.names[0]
				decision.Add(hit)
			}
		}
	}
	decision.OnlyConfig = onlyConfig(targets)
	return decision, nil
}

// editTarget describes an edited file for the rules. Its text is read only if a rule asks for it.
func (p Place) editTarget(event pack.Event, edit Edit) target {
	t := p.target(edit.Path)
	t.whole = edit.Whole // a tool that deletes also takes folders
	read := t.before
	onDisk := sync.OnceValue(func() string { return bom.PlainText(read()) })
	edit.Replacements = slices.Clone(edit.Replacements)
	for i, r := range edit.Replacements {
		edit.Replacements[i].Old, edit.Replacements[i].New = bom.PlainText(r.Old), bom.PlainText(r.New)
	}
	t.after = sync.OnceValue(func() string {
		if event == pack.PostEdit && onDisk() != "" {
			return onDisk()
		}
		return edit.apply(onDisk())
	})
	t.added = sync.OnceValue(func() []string {
		if edit.Whole && event == pack.PreEdit {
			return addedLines(onDisk(), t.after())
		}
		var lines []string
		for _, r := range edit.Replacements {
			lines = append(lines, addedLines(r.Old, r.New)...)
		}
		return lines
	})
	return t
}

// apply predicts the text of the file after the edit.
func (e Edit) apply(text string) string {
	for _, r := range e.Replacements {
		switch {
		case e.Whole:
			text = r.New
		case r.Old == "" || !strings.Contains(text, r.Old): // a tool may still find Old, by a looser match
			text += "\n" + r.New
		case r.All:
			text = strings.ReplaceAll(text, r.Old, r.New)
		default:
			text = strings.Replace(text, r.Old, r.New, 1)
		}
	}
	return text
}

// addedLines returns the lines of after that before lacks. One that only moved or was indented is not new.
func addedLines(before, after string) []string {
	old := map[string]int{}
	for line := range strings.Lines(before) {
		old[strings.TrimSpace(line)]++
	}
	var added []string
	for line := range strings.Lines(after) {
		if old[strings.TrimSpace(line)]--; old[strings.TrimSpace(line)] < 0 {
			added = append(added, strings.TrimSuffix(line, "\n"))
		}
	}
	return added
}
