package pack

import (
	"strings"

	"viberevert/rules/spelling"
)

// Suggest asks whether a wrong id stands for one of the rules. The question
// names up to three, and ends in a space. It is empty if none is near.
func Suggest(wrong string, rules []Rule) string {
	var ids []string
	for _, rule := range rules {
		ids = append(ids, rule.ID)
	}
	near := spelling.Containing(wrong, ids)
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near[:min(3, len(near))], " or ") + "? "
}
