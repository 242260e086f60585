package cli

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/spelling"
)

// synonyms maps what other tools call a command to our name for it.
var synonyms = map[string]string{
	"rewind": "rollback", "revert": "rollback", "reset": "rollback", "redo": "undo",
	"checkout": "restore", "add": "stage", "cat": "show",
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
		i = slices.IndexFunc(visible, func(c Command) bool { return spelling.Distance(word, c.Name) <= 1 })
	}
	text := fmt.Sprintf("unknown command %q; `%s help` lists the commands", typed, Invocation)
	if i >= 0 {
		text += fmt.Sprintf("\nDid you mean `%s`? %s.", visible[i].Name, visible[i].Summary)
	}
	return text
}
