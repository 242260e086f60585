package risk

import (
	"bytes"
	"path"
	"strings"
)

const pythonString = `(?:"""(?:[^"]|"[^"]|""[^"])*"""|"[^"\n]*"|'[^'\n]*')`

var (
	downFile = lazyRegexp(
		`(?i)(^|[/.])(down|undo|rollback)\.[a-z]+$|[_-]down\.sql$|(^|/)(revert|rollbacks?|down)/|(^|/)U[\d._]+__[^/]*$`)

	// The markers of goose, sql-migrate, dbmate, tern, MyBatis, Play and node-pg-migrate.
	sqlHalf = lazyRegexp(`(?im)^[ \t]*(?:--|#)[ \t-]*(?:` +
		`(?:\+goose |\+migrate |migrate:|!)[ \t]*(up|down)|(up|down)(?: ` +
		`migration)?[ \t\r]*$|create above / drop (below)|//[ \t]*@(undo))`)

	// Django's RunSQL takes the way back as its second argument.
	runSQL = lazyRegexp(`RunSQL\(\s*` + pythonString + `\s*,\s*(` + pythonString + `)`)

	// A method, function, key or block that is named after a direction.
	codeHalf = lazyRegexp(`\b(?:(?:def|function|func|fn|void|const|let|var|async|Task)[ \t]+(?:self\.)?|exports\.|` +
		`\b(?:dir|direction|d|r)\.)` +
		`(?:safe)?(?:([dD]own(?:grade)?|backwards?|reverse|rollback)|[uU]p(?:grade)?)(?:\b|[A-Z_\d])` +
		`|(?m:^|[{,])[ \t]*["']?(?:(down|rollback|reverse_sql)|up)["']?[ \t]*(?::|=|\([^()\n]*\)[\w <>:]*\{)`)
)

// blankDownHalf overwrites the part of a migration that takes it back: dropping
// what the other half creates is its job. code is source without its comments.
func blankDownHalf(file, source string, code []byte) {
	switch {
	case downFile().MatchString(file):
		blank(code)
	case syntaxOf(file).sql:
		blankSQLDown(source, code)
	case path.Ext(file) == ".xml":
		blankRollbackElements(code)
	default:
		if bytes.Contains(code, []byte("RunSQL")) {
			for _, call := range runSQL().FindAllSubmatchIndex(code, -1) {
				blank(code[call[2]:call[3]])
			}
		}
		blankDownBlocks(code)
	}
}

func blankSQLDown(source string, code []byte) {
	offset, down := 0, false
	for line := range strings.Lines(source) {
		comment := strings.TrimLeft(line, " \t")
		if strings.HasPrefix(comment, "--") || strings.HasPrefix(comment, "#") {
			if marker := sqlHalf().FindStringSubmatch(comment); marker != nil {
				down = !strings.EqualFold(strings.Join(marker[1:], ""), "up")
			}
		}
		if down {
			blank(code[offset : offset+len(line)])
		}
		offset += len(line)
	}
}

func blankRollbackElements(code []byte) {
	for {
		start := bytes.Index(code, []byte("<rollback>"))
		if start < 0 {
			return
		}
		end := endOf(code, start, "</rollback>")
		blank(code[start:end])
		code = code[end:]
	}
}

// blankDownBlocks ends a down block where its indentation ends, or at the next marker.
func blankDownBlocks(code []byte) {
	markers := codeHalf().FindAllSubmatchIndex(code, -1)
	var blocks []span
	for i, marker := range markers {
		if isDown := marker[2] >= 0 || marker[4] >= 0; !isDown {
			continue
		}
		limit := len(code)
		if i+1 < len(markers) {
			limit = markers[i+1][0]
		}
		blocks = append(blocks, span{marker[0], endOfBlock(code[:limit], marker[0])})
	}
	for _, block := range blocks {
		blank(code[block.start:block.end])
	}
}

// endOfBlock finds the first later line that is indented no deeper than the one at start.
func endOfBlock(code []byte, start int) int {
	indent := func(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t")) }
	before := code[max(0, start-lookBack):start]
	depth := indent(code[start-len(before)+bytes.LastIndexByte(before, '\n')+1:])
	end := endOf(code, start, "\n")
	for line := range bytes.Lines(code[end:]) {
		text := bytes.TrimSpace(line)
		endsParameters := bytes.HasPrefix(text, []byte(")")) && bytes.ContainsAny(text[len(text)-1:], "{:")
		opensBody := bytes.HasPrefix(text, []byte("{")) || endsParameters
		if len(text) > 0 && !opensBody && indent(line) <= depth {
			break
		}
		end += len(line)
	}
	return end
}
