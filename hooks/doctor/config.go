package doctor

import (
	"maps"
	"os"
	"slices"

	"viberevert/rules/config"
	"viberevert/rules/framework"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
)

func (e *exam) checkConfig() {
	e.facts.Config = "valid"
	e.facts.Frameworks = append([]string{}, framework.Detect(os.DirFS(e.root))...)
	if err := e.checkRules(); err != nil {
		e.facts.Config = "invalid"
		e.add(Finding{
			ID: "config-invalid", Level: pack.Critical, Dimension: Resilience,
			Message: "The config cannot be used, so the gate and the commit check fail: " + err.Error(),
			Fix:     "Mend the file.",
		})
	}
}

func (e *exam) checkRules() error {
	source, err := config.Read(e.root)
	if err != nil {
		return err
	}
	if source.Viberevert == nil && source.Revet == nil {
		e.facts.Config = "defaults"
		return nil
	}
	settings, err := source.Parse()
	if err != nil {
		return err
	}
	if len(settings.Frameworks) > 0 {
		e.facts.Frameworks = settings.Frameworks
	}
	selection := policy.Policy{Config: settings}.Selection()
	inForce, err := selection.Load(pack.PreBash)
	if err != nil {
		return err
	}
	all, err := selection.All()
	if err != nil {
		return err
	}
	e.checkVerdicts(settings, inForce)
	for _, id := range slices.Sorted(maps.Keys(settings.Overrides)) {
		if !slices.ContainsFunc(all, func(rule pack.Rule) bool { return rule.ID == id }) {
			e.add(Finding{
				ID: "override-unknown", Level: pack.Medium, Dimension: Enforcement,
				Message: "The override of " + id + " names no rule, so it does nothing.",
				Fix:     "Correct the id; " + pack.Suggest(id, all) + "`git viberevert explain` lists the rules.",
			})
		}
	}
	return nil
}

// checkVerdicts finds a config under which the gate lets destructive commands through.
func (e *exam) checkVerdicts(settings *config.Config, inForce []*pack.Matcher) {
	const destructive = "core/destructive-rm"
	stops := func(m *pack.Matcher) bool { return m.Verdict.Rank() >= pack.Ask.Rank() }
	f := Finding{
		Level: pack.High, Dimension: Enforcement,
		Fix: "Select the core pack, and remove the override of " + destructive + ".",
	}
	switch {
	case !slices.ContainsFunc(inForce, stops) &&
		len(settings.Commands.Guard)+len(settings.Commands.RequireConfirm) == 0:
		f.ID, f.Message = "rules-warn-only", "The rules are warn-only: none of them blocks a command."
	case !slices.ContainsFunc(inForce, func(m *pack.Matcher) bool { return m.ID == destructive && stops(m) }):
		f.ID, f.Message = "rule-downgraded", "The rule against recursive deletes is warn-only or off."
	default:
		return
	}
	e.add(f)
}
