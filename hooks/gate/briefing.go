package gate

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

// briefing tells the agent the rules in a few lines, so that it need not find them by being blocked.
func (p *project) briefing(warning string) (string, error) {
	configs, err := p.loadConfigs()
	if err != nil || len(configs) == 0 {
		return message(p.warning(), "Until then, only reading and edits of that file go ahead.", warning), err
	}
	lists := map[pack.Verdict][]string{}
	add := func(verdict pack.Verdict, item string) {
		if !slices.Contains(lists[verdict], item) {
			lists[verdict] = append(lists[verdict], item)
		}
	}
	for _, settings := range configs {
		rules, err := policy.Policy{Config: settings}.Selection().Load(pack.PreBash, pack.PreEdit, pack.PostEdit)
		if err != nil {
			return "", err
		}
		for _, entry := range settings.Commands.Guard {
			add(pack.Block, "`"+entry+"`")
		}
		for _, entry := range settings.Commands.RequireConfirm {
			add(pack.Ask, "`"+entry+"`")
		}
		for _, rule := range rules {
			add(rule.Verdict, rule.ID)
		}
	}
	opening := "tool calls here are checked against rules"
	if p.place.GitDir != "" {
		opening += ", and a checkpoint is taken before each one that may write"
	}
	return message(opening+".",
		listing("Blocked", lists[pack.Block]), listing("Needs the user's consent", lists[pack.Ask]),
		listing("Warned about", lists[pack.Warn]),
		"If a call is blocked, follow its fix or ask the user; do not look for a way around. "+
			"`git viberevert explain RULE` gives a rule's reason, "+
			"and `git viberevert explain --command '...'` tries a command without running it.",
		p.warning(), warning), nil
}

func listing(heading string, items []string) string {
	const longest = 80
	if len(items) > longest {
		items = append(items[:longest], fmt.Sprintf("and %d more", len(items)-longest))
	}
	if len(items) == 0 {
		return ""
	}
	return policy.OneLine(heading + ": " + strings.Join(items, ", ") + ".")
}
