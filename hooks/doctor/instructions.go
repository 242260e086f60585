package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"viberevert/rules/bom"
	"viberevert/rules/pack"
)

const maxInstructionLines = 200

// checkInstructions looks at the files that tell the agent the project's rules. Agents share those files, so
// a finding about one names no agent.
func (s *setup) checkInstructions() {
	if s.repo == nil {
		return
	}
	found := false
	for _, name := range s.agent.Instructions {
		file := filepath.Join(s.root, name)
		text, err := readHead(file)
		found = found || err == errNotRegular || strings.TrimSpace(text) != ""
		if lines := strings.Count(strings.TrimRight(text, "\r\n"), "\n") + 1; lines > maxInstructionLines {
			s.add(Finding{
				ID: "instructions-long", Level: pack.Medium, Dimension: Context, File: file,
				Message: fmt.Sprintf("%s is %d lines (limit %d).", name, lines, maxInstructionLines),
				Fix:     "Move detail into other files, and keep this one an index.",
			})
		}
		s.checkImports(file, text)
	}
	if !found && s.agent.UsedIn(s.root) {
		s.report("", Finding{
			ID: "instructions-missing", Level: pack.Low, Dimension: Context,
			Message: "No " + s.agent.Instructions[0] + " tells the agent how this project works.",
			Fix:     "Write a short one.",
		})
	}
}

// checkImports finds an @path.md that leads nowhere, which agents skip silently.
func (e *exam) checkImports(file, text string) {
	fenced := false
	for line := range strings.Lines(bom.Trim(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			target, isImport := strings.CutPrefix(strings.TrimRight(word, ".,;:)"), "@")
			if !isImport || !strings.HasSuffix(target, ".md") || strings.ContainsAny(target[:1], "~/") {
				continue
			}
			if _, err := os.Stat(filepath.Join(filepath.Dir(file), target)); err != nil {
				e.add(Finding{
					ID: "instructions-import-missing", Level: pack.Low, Dimension: Context, File: file,
					Message: "The import @" + target + " leads nowhere.", Fix: "Correct the path, or remove it.",
				})
			}
		}
	}
}
