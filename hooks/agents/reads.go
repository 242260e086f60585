package agents

import (
	"slices"
	"strings"

	"viberevert/rules/shell"
)

func hasWord(tool string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(tool), word) })
}

// filesShownBy lists the files whose text a reader or a search gives to the model. Their paths may be relative.
func filesShownBy(call Call) (files []shell.Shown) {
	var lines string
	switch {
	case call.Kind == Shell || call.Kind == Editor:
		return nil
	case hasWord(call.Tool, "grep", "search_file") || call.Tool == "rg":
		// A search tool that has output modes lists only file names, unless it is asked for content.
		hasModes := slices.Contains([]string{"Grep", "rg"}, call.Tool) || call.input.has("output_mode")
		if hasModes && call.input.text("output_mode") != "content" {
			return nil
		}
		if !call.input.has("-A", "-B", "-C", "context") {
			lines = "(?i)" + call.input.text("pattern")
		}
	case call.Tool != "" && !hasWord(call.Tool, "read", "view") && call.input.text("command") != "view":
		return nil
	}
	paths := []any{call.input.text(append(pathKeys(), "absolute_path")...)}
	for _, item := range slices.Concat(paths, call.input.list("paths"), call.input.list("include")) {
		if path, _ := item.(string); path != "" {
			files = append(files, shell.Shown{Path: path, Lines: lines})
		}
	}
	return files
}

// statementsOf finds what an MCP server's tool would send to a database. Search tools have a `query` too.
func statementsOf(call Call) string {
	if call.Kind != Other {
		return ""
	}
	keys := []string{"sql", "sql_query", "sqlQuery", "sql_statement", "sqlStatement", "sqlStatements", "migrationSql"}
	isDatabase := hasWord(call.Tool, "sql", "query", "execute", "migration", "statement", "postgres", "database", "db_")
	if isDatabase && !hasWord(call.Tool, "search", "docs", "explain") {
		keys = append(keys, "query", "queries", "statement", "statements")
	}
	var statements []string
	for _, key := range keys {
		for _, item := range append(call.input.list(key), call.input[key]) {
			if text, _ := item.(string); text != "" {
				statements = append(statements, text)
			}
		}
	}
	return strings.Join(statements, "\n;\n")
}
