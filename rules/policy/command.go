package policy

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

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

// Effects looks at a command without any rule: at argv if there is one, and else at the line.
// One that is beyond the limits may do anything.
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

// judge holds one analysed line against the rules.
type judge struct {
	*shell.Script
	place    Place
	line     string
	patterns pack.Patterns
}

func (p Policy) decide(line string, script *shell.Script) (Decision, error) {
	decision, selection := allowed(), p.Selection()
	if decision.Effects = effectsOf(script); decision.ReadOnly {
		selection.Packs = nil // no bundled rule is about reading, and parsing them would take longer than all the rest
	}
	rules, err := selection.Load(pack.PreBash, pack.PreEdit)
	if err != nil {
		return Decision{}, err
	}
	j := judge{Script: script, place: p.Place, line: strings.TrimSpace(line), patterns: pack.Patterns{}}
	guard, confirm := ListRules()
	decision.Add(j.listed(guard, p.Config.Commands.Guard)...)
	decision.Add(j.listed(confirm, p.Config.Commands.RequireConfirm)...)
	targets := j.targets()
	for _, rule := range rules {
		if j.matches(rule.Match.CommandMatch) || rule.Match.Shell && slices.ContainsFunc(targets, func(t target) bool { return t.matches(rule, j.patterns) }) {
			decision.Add(hitOf(rule.Rule))
		}
	}
	decision.OnlyConfig = !script.Opaque && onlyConfig(targets)
	return decision, nil
}

// listed finds the first entry that begins the line, or any command in it.
func (j judge) listed(rule pack.Rule, entries []string) []Hit {
	if len(entries) == 0 {
		return nil
	}
	texts := []string{j.line + " "}
	for _, c := range j.Commands {
		args := strings.Join(append(slices.Clone(c.Argv[1:]), ""), " ")
		texts = append(texts, c.Argv[0]+" "+args, path.Base(c.Argv[0])+" "+args)
	}
	for _, entry := range entries {
		expanded := strings.NewReplacer(" ~", " "+j.place.Home, "$HOME", j.place.Home).Replace(entry)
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

func (j judge) matches(match pack.CommandMatch) bool {
	for _, run := range match.Runs {
		if slices.ContainsFunc(j.Commands, func(c shell.Command) bool { return j.matchesRun(run, c) }) {
			return true
		}
	}
	return match.Command != "" && j.matchesText(match.Command) || j.has(match.Effect)
}

// matchesText tries a pattern on the line and on each command. A match that lies
// wholly in prose, such as a commit message, does not count.
func (j judge) matchesText(pattern string) bool {
	match := func(text string) bool { return j.patterns.Match(pattern, text) }
	var removals []string
	for _, mention := range j.Mentions {
		if match(mention) {
			removals = append(removals, mention, "")
		}
	}
	withoutProse := strings.NewReplacer(removals...).Replace
	for _, c := range j.Commands {
		words := slices.Concat([]string{path.Base(c.Argv[0])}, c.Argv[1:])
		for i := range words {
			words[i] = withoutProse(words[i])
		}
		if match(strings.Join(words, " ")) || len(c.Statements()) > 0 && match(c.Input) {
			return true
		}
	}
	return match(withoutProse(j.line))
}

func (j judge) matchesRun(run pack.Run, c shell.Command) bool {
	if len(run.Program) > 0 && !slices.Contains(run.Program, c.Program) || asksForHelp(c) || c.Has(run.Not...) {
		return false
	}
	if slices.ContainsFunc(run.Flags, func(flags string) bool { return !c.Has(strings.Split(flags, "|")...) }) {
		return false
	}
	return (run.SQL == "" || j.matchesAny("(?i)"+run.SQL, c.Statements())) &&
		(run.Setting == "" || j.matchesAny(run.Setting, c.Settings)) &&
		(run.Args == "" || j.matchesWords(run.Args, c.Operands)) &&
		(run.NotArgs == "" || !j.matchesWords(run.NotArgs, c.Operands)) &&
		j.patterns.Match(run.Input, c.Input)
}

func asksForHelp(c shell.Command) bool {
	return c.Has("--help", "-help") || slices.Index(c.Argv, "help") == 1 || c.Program == "aws" && c.Argv[len(c.Argv)-1] == "help"
}

func (j judge) matchesAny(pattern string, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return j.patterns.Match(pattern, text) })
}

// matchesWords keeps each operand one word, so that a pattern cannot match a part of a sentence.
func (j judge) matchesWords(pattern string, operands []string) bool {
	words := make([]string, len(operands))
	for i, operand := range operands {
		words[i] = strings.Join(strings.Fields(operand), "_")
	}
	return j.patterns.Match("(?:^| )(?:"+pattern+")(?: |$)", strings.Join(words, " "))
}

func (j judge) has(effect pack.Effect) bool {
	switch effect {
	case pack.DeletesTree:
		return j.deletesTree()
	case pack.RestoresFile:
		return slices.ContainsFunc(j.Commands, restoresFile)
	case pack.WritesToDrive:
		return slices.ContainsFunc(j.Changes, func(c shell.Change) bool {
			return c.Action != shell.Displace && j.patterns.Match(`^/dev/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper/|md\d)`, c.Path)
		})
	}
	return false
}

func restoresFile(c shell.Command) bool {
	if c.Program != "git checkout" || len(c.Operands) != 1 || c.Has("-b", "-B", "--ours", "--theirs", "-p", "--patch") {
		return false
	}
	info, err := os.Lstat(c.Path(c.Operands[0]))
	// A program built into the root often has a branch's name, such as main.
	return err == nil && (strings.Contains(c.Operands[0], "/") || info.Mode().IsRegular() && info.Mode()&0o100 == 0)
}
