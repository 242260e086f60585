package install

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"viberevert/hooks/tomlconv"
	"viberevert/rules/bom"
)

// tomlTable edits one table of a TOML file. It has no fences, since an agent that
// writes the file too would put its own tables between them.
type tomlTable struct{}

// find hashes only the keys that we write. The agent adds others, such as the approvals of tools.
func (tomlTable) find(text string, o op) (string, error) {
	settings, err := tomlconv.ToJSON(text)
	table := gjson.Get(settings, strings.Join(o.JSONKeyPath, "."))
	if err != nil || !table.Exists() {
		return "", err
	}
	return hashValue([]any{table.Get("command").Value(), table.Get("args").Value()})
}

func (tomlTable) put(text string, wanted piece) (string, undo, error) {
	header := "[" + strings.Join(wanted.JSONKeyPath, ".") + "]"
	table := strings.ReplaceAll(header+"\n"+wanted.content[0], "\n", lineEnd(text))
	lines := slices.Collect(strings.Lines(text))
	start := slices.IndexFunc(lines, func(line string) bool { return tableName(line) == tableName(header) })
	if start < 0 {
		var added undo
		if text != "" && !strings.HasSuffix(text, "\n") {
			added.Scaffold = lineEnd(text)
		}
		return text + added.Scaffold + table, added, nil
	}
	end := tableEnd(lines, start)
	others := slices.DeleteFunc(slices.Clone(lines[start+1:end]), func(line string) bool {
		key, _, _ := strings.Cut(line, "=")
		return slices.Contains([]string{"command", "args"}, strings.TrimSpace(key))
	})
	return strings.Join(slices.Concat(lines[:start], []string{table}, others, lines[end:]), ""), undo{}, nil
}

// remove also removes the sub-tables of ours. On their own they would define a server without a command.
func (t tomlTable) remove(text string, o op) (string, error) {
	name := strings.Join(o.JSONKeyPath, ".")
	lines := slices.Collect(strings.Lines(text))
	atEnd := false
	for i := len(lines) - 1; i >= 0; i-- {
		if strings.HasPrefix(tableName(lines[i])+".", name+".") {
			lines = slices.Delete(lines, i, tableEnd(lines, i))
			atEnd = i == len(lines)
		}
	}
	edited := strings.Join(lines, "")
	if atEnd {
		edited = strings.TrimSuffix(edited, o.Undo.Scaffold)
	}
	left, err := t.find(edited, o)
	if err == nil && left != "" {
		err = refuse(Malformed, "%s is no table of its own any more; remove it by hand", o.describe())
	}
	return edited, err
}

// tableName returns the name in a table's header, or "" for any other line.
func tableName(line string) string {
	inside, isHeader := strings.CutPrefix(strings.TrimSpace(bom.Trim(line)), "[")
	if !isHeader {
		return ""
	}
	name, _, _ := strings.Cut(inside, "]")
	return strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(name)
}

// tableEnd is the index after a table's last key. The comments and blank lines below belong to what follows.
func tableEnd(lines []string, start int) int {
	end := start + 1
	for i := end; i < len(lines) && tableName(lines[i]) == ""; i++ {
		if content := strings.TrimSpace(lines[i]); content != "" && content[0] != '#' {
			end = i + 1
		}
	}
	return end
}
