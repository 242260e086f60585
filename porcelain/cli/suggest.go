package cli

import (
	"fmt"
	"slices"
	"strings"
)

// synonyms leads from what other tools call a command to ours.
var synonyms = map[string]string{
	"rewind": "rollback", "revert": "rollback", "reset": "rollback", "redo": "undo",
	"checkout": "restore", "recover": "restore", "add": "stage", "cat": "show",
	"history": "log", "timeline": "log", "steps": "log", "annotate": "blame", "why": "blame",
	"list": "sessions", "ls": "sessions", "save": "checkpoint", "snapshot": "checkpoint",
	"stop": "end", "gc": "prune", "clean": "prune", "rm": "drop", "delete": "drop",
	"push": "backup push", "fetch": "backup fetch", "pull": "backup fetch",
}

// unknownCommand says what may have been meant by the start of a command line.
func (p Program) unknownCommand(args []string) string {
	typed := args[0]
	if len(args) > 1 && len(p.Family(typed)) > 0 {
		typed += " " + args[1]
	}
	word := strings.ToLower(typed)
	visible := slices.DeleteFunc(slices.Clone(p), func(c Command) bool { return c.Group == "" })
	i := slices.IndexFunc(visible, func(c Command) bool { return c.Name == synonyms[word] })
	if i < 0 {
		i = slices.IndexFunc(visible, func(c Command) bool { return isSlip(word, c.Name) })
	}
	text := fmt.Sprintf("unknown command %q; `%s help` lists the commands", typed, Invocation)
	if i >= 0 {
		text += fmt.Sprintf("\nDid you mean `%s`? %s.", visible[i].Name, visible[i].Summary)
	}
	return text
}

// isSlip reports whether a word is a name with one letter wrong, more or less, or with two swapped.
func isSlip(word, name string) bool {
	for word != "" && name != "" && word[0] == name[0] {
		word, name = word[1:], name[1:]
	}
	for word != "" && name != "" && word[len(word)-1] == name[len(name)-1] {
		word, name = word[:len(word)-1], name[:len(name)-1]
	}
	isSwap := len(word) == 2 && name == string([]byte{word[1], word[0]})
	return isSwap || max(len(word), len(name)) <= 1
}
