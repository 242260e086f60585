package install

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"viberevert/rules/bom"
)

// spot is where a new block goes.
type spot struct {
	line     int    // how many of the file's lines come before it
	indent   string // of each of its lines
	scaffold string // lines that it needs above it, such as parent keys
}

// A locator chooses the spot in a file that has no block yet. It sees plain text.
type locator func(text string) (spot, error)

func blockPiece(target, id, content string, locate locator) piece {
	return piece{
		op: op{Kind: blockInsert, Target: placeIn("repo", target), BlockID: nullable(id)}, content: []string{content},
		mode: plainMode, locate: locate,
	}
}

func beginFence(id nullable) string { return "# viberevert:begin:" + string(id) }
func endFence(id nullable) string   { return "# viberevert:end:" + string(id) }

// fencedBlock edits the lines between two comments that carry the block's id.
type fencedBlock struct{}

// fencedText is a file cut at its fences. Without a block, all lines are before it.
type fencedText struct {
	mark                 string   // the byte-order mark, if there is one
	before, block, after []string // lines with their line ends
}

func cutAtFences(text string, o op) (fencedText, error) {
	if strings.ContainsRune(text, 0) {
		return fencedText{}, errors.New("the text is UTF-16 or binary, not UTF-8")
	}
	if strings.Contains(bom.PlainText(text), "\r") {
		return fencedText{}, errors.New("a line ends in a lone CR, not LF or CRLF")
	}
	body := bom.Trim(text)
	lines := slices.Collect(strings.Lines(body))
	cut := fencedText{mark: text[:len(text)-len(body)], before: lines}
	var begins, ends []int
	for i, line := range lines {
		switch strings.TrimSpace(line) {
		case beginFence(o.BlockID):
			begins = append(begins, i)
		case endFence(o.BlockID):
			ends = append(ends, i)
		}
	}
	if begins == nil && ends == nil {
		return cut, nil
	}
	if len(begins) != 1 || len(ends) != 1 || ends[0] < begins[0] {
		return cut, refuse(BrokenFences, "%s needs exactly one begin and one end comment; mend or remove them",
			o.describe())
	}
	cut.before, cut.block, cut.after = lines[:begins[0]], lines[begins[0]:ends[0]+1], lines[ends[0]+1:]
	return cut, nil
}

func (fencedBlock) find(text string, o op) (string, error) {
	cut, err := cutAtFences(text, o)
	if err != nil || cut.block == nil {
		return "", err
	}
	return hash(strings.Join(strings.Fields(strings.Join(cut.block, "")), " ")), nil
}

func (fencedBlock) put(text string, wanted piece) (string, undo, error) {
	cut, err := cutAtFences(text, wanted.op)
	if err != nil {
		return "", undo{}, err
	}
	var at spot
	if cut.block != nil {
		at.indent = indentOf(cut.block[0])
	} else if at, err = wanted.locate(bom.PlainText(text)); err != nil {
		return "", undo{}, err
	} else {
		line := min(at.line, len(cut.before))
		cut.before, cut.after = cut.before[:line], cut.before[line:]
		if line > 0 && !strings.HasSuffix(cut.before[line-1], "\n") {
			at.scaffold = "\n" + at.scaffold
		}
	}
	addition := at.scaffold
	fenced := beginFence(wanted.BlockID) + "\n" + wanted.content[0] + endFence(wanted.BlockID) + "\n"
	for line := range strings.Lines(fenced) {
		addition += at.indent + line
	}
	addition = strings.ReplaceAll(addition, "\n", lineEnd(text))
	edited := cut.mark + strings.Join(cut.before, "") + addition + strings.Join(cut.after, "")
	return edited, undo{Scaffold: at.scaffold}, nil
}

func (fencedBlock) remove(text string, o op) (string, error) {
	cut, err := cutAtFences(text, o)
	if err != nil || cut.block == nil {
		return text, err
	}
	before := strings.Join(cut.before, "")
	for _, line := range slices.Backward(slices.Collect(strings.Lines(o.Undo.Scaffold))) {
		shorter, present := strings.CutSuffix(before, strings.ReplaceAll(line, "\n", lineEnd(text)))
		if !present || dependsOn(cut.after, line) {
			break
		}
		before = shorter
	}
	return cut.mark + before + strings.Join(cut.after, ""), nil
}

// dependsOn reports whether the lines that follow a block need a line of its
// scaffold. A YAML key is needed by what is nested in it, anything else by any line.
func dependsOn(following []string, scaffold string) bool {
	if !strings.HasSuffix(scaffold, ":\n") {
		return len(following) > 0
	}
	for _, line := range following {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			return len(indentOf(line)) > len(indentOf(scaffold))
		}
	}
	return false
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func atEnd(text string) (spot, error) { return spot{line: strings.Count(text, "\n") + 1}, nil }

const shebang = "#!/usr/bin/env sh\n"

// atScriptStart is for a block that must see standard input before the script does.
func atScriptStart(text string) (spot, error) {
	switch {
	case text == "":
		return spot{scaffold: shebang}, nil
	case strings.HasPrefix(text, "#!"):
		return spot{line: 1}, nil
	}
	return spot{}, nil
}

// belowSetUp locates the start of a hook's own work. The variables that the hook sets first, such as PATH,
// then apply to the check too.
func belowSetUp(text string) (spot, error) {
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return spot{}, err
	}
	at, err := atScriptStart(text)
	for i, statement := range script.Stmts {
		if !setsUp(statement, text) {
			break
		}
		line := statement.End().Line()
		if endsLine := i+1 == len(script.Stmts) || script.Stmts[i+1].Pos().Line() > line; endsLine {
			at.line = int(line)
		}
	}
	return at, err
}

// setsUp reports whether a statement only prepares the hook: an export, a new PATH, or the line that loads
// Husky 8's script, which runs the hook anew.
func setsUp(statement *syntax.Stmt, text string) bool {
	source := text[statement.Pos().Offset():statement.End().Offset()]
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		onlyPath := len(command.Args) == 0 && strings.HasPrefix(source, "PATH=")
		return onlyPath || strings.Contains(source, "/_/husky.sh")
	case *syntax.DeclClause:
		return command.Variant.Value == "export"
	}
	return false
}
