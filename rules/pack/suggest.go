package pack

import (
	"strings"

	"viberevert/rules/spelling"
)

// Suggest returns "did you mean ...? " with up to three rules that a wrong id may stand for, or "" if none is near.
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
