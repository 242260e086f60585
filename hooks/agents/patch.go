package agents

import (
	"slices"
	"strings"

	"viberevert/rules/policy"
)

// patchIn returns the patch that a shell command hands to Codex's apply_patch program.
func patchIn(command string) string {
	before, patch, _ := strings.Cut(command, "*** Begin Patch")
	if !strings.Contains(before, "apply_patch") && !strings.Contains(before, "applypatch") {
		return ""
	}
	return patch
}

// isOnlyPatch reports whether a command is apply_patch with a quoted here-document, and no more.
func isOnlyPatch(command string) bool {
	opening, body, _ := strings.Cut(strings.TrimSpace(command), "\n")
	quoted, isPatch := strings.CutPrefix(strings.ReplaceAll(opening, "<< ", "<<"), "apply_patch <<")
	delimiter := strings.Trim(quoted, `'"`)
	if !isPatch || len(quoted) != len(delimiter)+2 || strings.ContainsAny(delimiter, `'" `) {
		return false
	}
	lines := strings.Split(body, "\n")
	return slices.Index(lines, delimiter) == len(lines)-1
}

// parsePatch reads the format of the apply_patch tool. Each hunk is one replacement.
func parsePatch(patch string) []policy.Edit {
	var edits []policy.Edit
	var before, after strings.Builder
	endHunk := func() {
		if len(edits) > 0 {
			edit := &edits[len(edits)-1]
			hunk := policy.Replacement{Old: before.String(), New: after.String()}
			emptyFile := edit.Whole && edit.Replacements == nil
			if emptyFile || hunk != (policy.Replacement{}) {
				edit.Replacements = append(edit.Replacements, hunk)
			}
		}
		before.Reset()
		after.Reset()
	}
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch header {
		case "*** Add File", "*** Delete File", "*** Update File", "*** Move to":
			if header == "*** Move to" && len(edits) > 0 {
				edits[len(edits)-1].Whole = true // it is gone from the old path
			}
			endHunk()
			whole := header == "*** Add File" || header == "*** Delete File"
			edits = append(edits, policy.Edit{Path: strings.TrimSpace(path), Whole: whole})
			continue
		}
		switch line[0] {
		case '@':
			endHunk()
		case '+':
			after.WriteString(line[1:])
		case '-':
			before.WriteString(line[1:])
		case ' ':
			before.WriteString(line[1:])
			after.WriteString(line[1:])
		}
	}
	endHunk()
	return edits
}
