package shell

import (
	"slices"
	"strings"
)

// Shown is a file whose text reaches the output of the line, and so the agent's transcript.
type Shown struct {
	Path string // as from Command.Path; it may be a glob
	// Lines, if set, is a regular expression for the only lines that are shown.
	Lines string
	// Saved says that the text comes from a checkpoint, and not from the disk.
	Saved bool
}

// noteShown follows a program that prints its files, or what is piped into it.
func (a *analyzer) noteShown(s *scope, c Command) {
	files, lines, prints := printedBy(c)
	if !prints || c.Host != Local {
		return
	}
	if len(files) == 0 || slices.Contains(files, "-") {
		for _, piped := range s.piped {
			piped.Lines = pick(piped.Lines == "", lines, piped.Lines)
			a.noteShownFile(piped)
		}
	}
	for _, file := range files {
		a.noteShownFile(Shown{Path: c.Path(file), Lines: lines})
	}
}

func (a *analyzer) noteShownFile(shown Shown) {
	a.charge(shown.Path)
	a.Shown = append(a.Shown, shown)
}

// takeShownSince removes the entries of Shown from an index on, and returns them. It is for output that goes
// to a file, a pipe or a variable, and so does not reach the transcript.
func (a *analyzer) takeShownSince(from int) []Shown {
	from = min(from, len(a.Shown))
	withheld := slices.Clone(a.Shown[from:])
	a.Shown = a.Shown[:from]
	return withheld
}

// printedBy returns the files whose text a program prints, and a pattern for the printed lines. prints is
// false if it only counts the text, lists its keys or masks its values.
func printedBy(c Command) (files []string, lines string, prints bool) {
	switch c.Program {
	case "cat", "tac", "nl", "head", "tail", "less", "more", "bat", "batcat", "strings", "sort", "uniq", "rev", "fold",
		"column", "paste", "od", "xxd", "hexdump", "base64", "diff", "get-content":
		return slices.DeleteFunc(slices.Clone(c.Operands), isNumber), "", !c.Has("-o", "--output", "--brief")
	case "tee", "tr":
		return nil, "", true
	case "grep", "egrep", "fgrep", "rg", "ag":
		return searchedBy(c)
	case "cut":
		listsKeys := c.value("-f", "--fields") == "1" && c.Has("-d", "--delimiter")
		return c.Operands, "", !listsKeys && !c.Has("-c")
	case "sed":
		scripts, files := scriptsAndFiles(c, "-e", "--expression")
		return files, linesOfAddress(first(scripts), c.Has("-n")), !c.Has("-i", "--in-place") && !masksValues(scripts)
	case "awk", "gawk", "mawk":
		program := strings.ReplaceAll(first(c.Operands), " ", "")
		splitsLines := c.Has("-F") || strings.Contains(program, "FS")
		printsKey := splitsLines && strings.Contains(program, "$1")
		listsKeys := printsKey && !containsAny(program, "$0", "print$2")
		return rest(c.Operands), linesOfAddress(program, true), !listsKeys && !strings.Contains(program, "length")
	case "jq", "yq":
		filter := first(c.Operands)
		lastKey := filter[strings.LastIndexByte(filter, '.')+1:]
		listsKeys := containsAny(filter, "keys", "length", "has(")
		if isOneKey := lastKey != "" && !strings.ContainsAny(lastKey, "[]|{} "); isOneKey {
			lines = "(?i)" + lastKey
		}
		return rest(c.Operands), lines, !listsKeys && !c.Has("-i")
	}
	return nil, "", false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isNumber(word string) bool { return strings.Trim(word, "+0123456789") == "" }

// scriptsAndFiles splits the arguments of sed or grep. The script comes from the flags, or else is the first operand.
func scriptsAndFiles(c Command, flags ...string) (scripts, files []string) {
	if scripts = c.Values(flags...); len(scripts) > 0 {
		return scripts, c.Operands
	}
	return []string{first(c.Operands)}, rest(c.Operands)
}

// masksValues reports whether sed replaces the rest of a line, as in s/=.*/=hidden/.
func masksValues(scripts []string) bool {
	return slices.ContainsFunc(scripts, func(script string) bool {
		replacesRest := strings.Contains(script, "s") && containsAny(script, ".*", ".+", "[^")
		return replacesRest && !containsAny(script, ".*=//", `=\(.*`, "=(.*")
	})
}

// linesOfAddress reads the pattern of /PATTERN/p.
func linesOfAddress(script string, onlyThose bool) string {
	if parts := strings.Split(script, "/"); onlyThose && len(parts) == 3 && parts[0] == "" {
		return parts[1]
	}
	return ""
}

// searchedBy is printedBy for grep and its like.
func searchedBy(c Command) (files []string, lines string, prints bool) {
	patterns, files := scriptsAndFiles(c, "-e", "--regexp")
	lines = strings.ReplaceAll(strings.Join(patterns, "|"), `\|`, "|")
	isQuiet := c.Has("-c", "-l", "-L", "-q", "--count", "--quiet", "--files",
		"--files-with-matches", "--files-without-match")
	beyondKey := strings.NewReplacer("^=", "", "#=", "", "?=", "").Replace(strings.TrimRight(lines, "=)"))
	takesValues := strings.Contains(beyondKey, "=") || strings.HasSuffix(lines, ".*")
	listsKeys := c.Has("-o", "--only-matching") && strings.HasPrefix(lines, "^") && !takesValues
	// Unlike rg, grep also searches what git ignores.
	if c.Program != "rg" && c.Has("-r", "-R", "--recursive") && !c.Has("--include", "--exclude") {
		for _, folder := range pick(len(files) > 0, slices.Clone(files), []string{"."}) {
			files = append(files, folder+"/.env", folder+"/.env.local")
		}
	}
	switch {
	case c.Has("-v", "--invert-match", "-f"):
		lines = ""
	case c.Has("-i", "--ignore-case"):
		lines = "(?i)" + lines
	}
	if lines != "" && c.Has("-A", "-B", "-C") {
		lines = `(?:.*\n){0,5}.*(?:` + lines + `).*(?:\n.*){0,5}`
	}
	return files, lines, !isQuiet && !listsKeys
}
