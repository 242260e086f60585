package doctor

import (
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/shell"
)

func (s *setup) checkPermissions() {
	for _, setting := range s.agent.Unguarded {
		if l, value := s.strongest(setting.Key); value.Raw == setting.Value {
			s.report(l.file, Finding{
				ID: "approvals-off", Level: pack.High, Dimension: Permissions,
				Message: setting.Key + ": " + setting.Value + " leaves the hooks as the only check on the agent.",
				Fix:     "Remove that setting.",
			})
		}
	}
	if s.agent.AllowList == "" {
		return
	}
	for _, l := range s.layers {
		var broad []string
		for _, rule := range l.settings.Get(s.agent.AllowList).Array() {
			if s.isBroad(rule.String()) {
				broad = append(broad, rule.String())
			}
		}
		if broad != nil {
			s.report(l.file, Finding{
				ID: "broad-permission", Level: pack.High, Dimension: Permissions,
				Message: "Overly broad allow rules: " + strings.Join(broad, ", ") + ".",
				Fix:     "Narrow them to the commands that you need.",
			})
		}
	}
}

// isBroad reports whether an allow rule, such as Bash(python *), admits any code or any deletion.
func (s *setup) isBroad(rule string) bool {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(rule), ")"), "(")
	if tool != "*" && !slices.Contains(s.agent.ShellTools, tool) {
		return false
	}
	words := strings.Fields(strings.TrimRight(pattern, ":* "))
	if len(words) == 0 {
		return true
	}
	if !strings.HasSuffix(pattern, "*") && !s.agent.AllowsByPrefix {
		return false
	}
	program := programName(words[0])
	operands := slices.DeleteFunc(words[1:], func(word string) bool { return strings.HasPrefix(word, "-") })
	if len(operands) > 0 {
		return slices.Contains([]string{"uv run", "npm exec", "pnpm exec", "pnpm dlx", "docker run", "deno run"},
			program+" "+strings.Join(operands, " "))
	}
	return shell.IsInterpreter(program) || shell.IsFetcher(program) || shell.IsWrapper(program) ||
		slices.Contains(strings.Fields("eval xargs rm dd chmod curl wget ssh git docker npm pnpm yarn uv"), program)
}
