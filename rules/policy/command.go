package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/shell"
)

// Line decides a command line that a shell would run in dir.
func (p Policy) Line(line, dir string) (Decision, error) {
	script, err := shell.Analyze(line, p.Place.shellEnv(dir))
	if err != nil {
		return Decision{}, err
	}
	return p.decide(line, script)
}

// Argv decides a program that would be started in dir, without a shell.
func (p Policy) Argv(argv []string, dir string) (Decision, error) {
	script, err := shell.AnalyzeArgv(argv, p.Place.shellEnv(dir))
	if err != nil {
		return Decision{}, err
	}
	return p.decide(strings.Join(argv, " "), script)
}

// Effects analyses a command without applying any rule. It looks at argv if there is one, and else at the
// line. A command that is beyond the limits of the analysis counts as one that may do anything.
func (p Place) Effects(line string, argv []string, dir string) Effects {
	analyze := func(env shell.Env) (*shell.Script, error) { return shell.Analyze(line, env) }
	if argv != nil {
		analyze = func(env shell.Env) (*shell.Script, error) { return shell.AnalyzeArgv(argv, env) }
	}
	script, err := analyze(p.shellEnv(dir))
	if err != nil {
		return Effects{}
	}
	return effectsOf(script)
}

func effectsOf(script *shell.Script) Effects {
	return Effects{ReadOnly: script.ReadOnly(), LeavesProcess: script.LeavesProcess(), script: script}
}

// parsedLine is an analysed command line, or a script that it starts, ready to be matched against rules.
type parsedLine struct {
	*shell.Script
	place    Place
	line     string
	patterns pack.Patterns
	secrets  exposure
}

// SQL decides statements that a tool sends to a database, as if they were piped to a database client.
func (p Policy) SQL(statements, dir string) (Decision, error) {
	p.Config = &config.Config{Packs: p.Config.Packs, Overrides: p.Config.Overrides, Custom: p.Config.Custom}
	decision, err := p.Line("sql <<< '"+strings.ReplaceAll(statements, "'", `'\''`)+"'", dir)
	decision.Effects = Effects{}
	return decision, err
}

// Reads decides a tool that shows the text of files.
func (p Policy) Reads(files []shell.Shown) (Decision, error) {
	// The user's own rules are for commands.
	p.Config = &config.Config{Packs: p.Config.Packs, Overrides: p.Config.Overrides}
	return p.decide("", &shell.Script{Shown: files})
}

// MayShowSecret reports whether Reads could object to these files under any config. It loads no rules.
func (p Place) MayShowSecret(files []shell.Shown) bool {
	return !parsedLine{Script: &shell.Script{Shown: files}, place: p}.shownSecrets().isEmpty()
}

// decide matches an analysed line against the config's command lists and all rules in force.
func (p Policy) decide(line string, script *shell.Script) (Decision, error) {
	l := parsedLine{Script: script, place: p.Place, line: strings.TrimSpace(line), patterns: pack.Patterns{}}
	l.secrets = l.shownSecrets()
	decision := allowed()
	decision.Effects = effectsOf(script)
	selection := p.Selection()
	if decision.ReadOnly && l.secrets.isEmpty() {
		// Only the rule on secrets is about reading.
		selection.Packs = nil
	}
	rules, err := selection.Load(pack.PreBash, pack.PreEdit)
	if err != nil {
		return Decision{}, err
	}
	guard, confirm := ListRules()
	decision.Add(l.listedHits(guard, p.Config.Commands.Guard)...)
	decision.Add(l.listedHits(confirm, p.Config.Commands.RequireConfirm)...)
	targets := l.targets()
	var toWeigh []pendingRule
	for _, rule := range rules {
		_, overridden := p.Config.Overrides[rule.ID]
		isTarget := func(t target) bool { return t.matches(rule, l.patterns) }
		if rule.Match.Shell && slices.ContainsFunc(targets, isTarget) {
			decision.Add(hitOf(rule.Rule))
		}
		for _, one := range l.withCalled(rule.Rule) {
			switch found := one.exposureTo(rule.Rule); {
			case found.isEmpty():
			case rule.Match.Weighed:
				toWeigh = append(toWeigh, pendingRule{
					exposure: found, rule: one.withOrigin(rule.Rule), overridden: overridden, inScript: one.Name != "",
				})
			case found.matched:
				decision.Add(hitOf(one.withOrigin(rule.Rule)))
			}
		}
	}
	p.weigh(toWeigh, &decision)
	decision.OnlyConfig = !script.Opaque && onlyConfig(targets)
	return decision, nil
}

// withCalled lists the line, and the scripts on disk to which a rule applies.
func (l parsedLine) withCalled(rule pack.Rule) []parsedLine {
	parsedLines := []parsedLine{l}
	for _, called := range l.Called {
		// A test's own database and containers are made to be wiped, so that harm is not certain.
		isTest := l.patterns.Match(`(?i)(^|[^a-z])(tests?|e2e|ci|integration|smoke)([^a-z]|$)`, called.Name)
		isExcused := rule.Match.Scripts == pack.NoTestScripts && isTest
		if rule.Match.Scripts != "" && !isExcused {
			parsedLines = append(parsedLines, parsedLine{Script: called, place: l.place, patterns: l.patterns})
		}
	}
	return parsedLines
}

// withOrigin adds to a rule's message that the match is in a script, if it is not on the line itself.
func (l parsedLine) withOrigin(rule pack.Rule) pack.Rule {
	if l.Name != "" {
		rule.Message = strings.TrimSpace(rule.Message) + " It is in a script or a task that the command starts."
	}
	return rule
}

// listedHits returns a hit for the first entry of a config list that begins the line, or any command in it.
func (l parsedLine) listedHits(rule pack.Rule, entries []string) []Hit {
	if len(entries) == 0 {
		return nil
	}
	texts := []string{l.line + " "}
	for _, c := range l.Commands {
		args := strings.Join(append(slices.Clone(c.Argv[1:]), ""), " ")
		texts = append(texts, c.Argv[0]+" "+args, path.Base(c.Argv[0])+" "+args)
	}
	for _, entry := range entries {
		expanded := strings.NewReplacer(" ~", " "+l.place.Home, "$HOME", l.place.Home).Replace(entry)
		if slices.ContainsFunc(texts, func(text string) bool {
			return strings.HasPrefix(text, entry+" ") || strings.HasPrefix(text, expanded+" ")
		}) {
			hit := hitOf(rule)
			hit.Message = fmt.Sprintf("%s The entry is %q.", hit.Message, entry)
			return []Hit{hit}
		}
	}
	return nil
}
