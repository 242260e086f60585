package policy

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/config"
	"viberevert/rules/pack"
	"viberevert/rules/shell"
	"viberevert/rules/stake"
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
	secrets  exposure
}

// SQL decides statements that a tool sends to a database.
func (p Policy) SQL(statements, dir string) (Decision, error) {
	p.Config = &config.Config{Packs: p.Config.Packs, Overrides: p.Config.Overrides, Custom: p.Config.Custom}
	decision, err := p.Line("sql <<< '"+strings.ReplaceAll(statements, "'", `'\''`)+"'", dir)
	decision.Effects = Effects{}
	return decision, err
}

// Reads decides a tool that shows the text of files.
func (p Policy) Reads(files []shell.Shown) (Decision, error) {
	p.Config = &config.Config{Packs: p.Config.Packs, Overrides: p.Config.Overrides} // the user's own rules are for commands
	return p.decide("", &shell.Script{Shown: files})
}

// MayShowSecret reports whether Reads could have anything to say, under any config.
func (p Place) MayShowSecret(files []shell.Shown) bool {
	return !judge{Script: &shell.Script{Shown: files}, place: p}.shownSecrets().isEmpty()
}

func (p Policy) decide(line string, script *shell.Script) (Decision, error) {
	j := judge{Script: script, place: p.Place, line: strings.TrimSpace(line), patterns: pack.Patterns{}}
	j.secrets = j.shownSecrets()
	decision, selection := allowed(), p.Selection()
	if decision.Effects = effectsOf(script); decision.ReadOnly && j.secrets.isEmpty() {
		selection.Packs = nil // no other bundled rule is about reading, and parsing them would take longer than all the rest
	}
	rules, err := selection.Load(pack.PreBash, pack.PreEdit)
	if err != nil {
		return Decision{}, err
	}
	guard, confirm := ListRules()
	decision.Add(j.listed(guard, p.Config.Commands.Guard)...)
	decision.Add(j.listed(confirm, p.Config.Commands.RequireConfirm)...)
	targets := j.targets()
	var open []pending
	for _, rule := range rules {
		_, overridden := p.Config.Overrides[rule.ID]
		isTarget := func(t target) bool { return t.matches(rule, j.patterns) }
		if rule.Match.Shell && slices.ContainsFunc(targets, isTarget) {
			decision.Add(hitOf(rule.Rule))
		}
		for _, one := range j.withCalled(rule.Rule) {
			switch found := one.exposureTo(rule.Rule); {
			case found.isEmpty():
			case rule.Match.Weighed:
				open = append(open, pending{found, one.ruleAsMet(rule.Rule), overridden, one.Name != ""})
			case found.matched:
				decision.Add(hitOf(one.ruleAsMet(rule.Rule)))
			}
		}
	}
	p.weigh(open, &decision)
	decision.OnlyConfig = !script.Opaque && onlyConfig(targets)
	return decision, nil
}

// withCalled lists the line, and the scripts on disk to which a rule applies.
func (j judge) withCalled(rule pack.Rule) []judge {
	judges := []judge{j}
	for _, called := range j.Called {
		// A test's own database and containers are made to be wiped, so that harm is not certain.
		isTest := j.patterns.Match(`(?i)(^|[^a-z])(tests?|e2e|ci|integration|smoke)([^a-z]|$)`, called.Name)
		isExcused := rule.Match.Scripts == pack.NoTestScripts && isTest
		if rule.Match.Scripts != "" && !isExcused {
			judges = append(judges, judge{Script: called, place: j.place, patterns: j.patterns})
		}
	}
	return judges
}

// ruleAsMet says so if the match is not on the line itself.
func (j judge) ruleAsMet(rule pack.Rule) pack.Rule {
	if j.Name != "" {
		rule.Message = strings.TrimSpace(rule.Message) + " It is in a script or a task that the command starts."
	}
	return rule
}

// exposureTo finds what a rule matches. It is empty if that is nothing.
func (j judge) exposureTo(rule pack.Rule) (found exposure) {
	match := rule.Match.CommandMatch
	for at, c := range j.Commands {
		isMatch := slices.ContainsFunc(match.Runs, func(run pack.Run) bool { return j.matchesRun(run, c) })
		isRestore := match.Effect == pack.RestoresFile && restoresFile(c)
		switch {
		case !isMatch && !isRestore:
		case match.Weighed:
			found.merge(j.exposureOf(at))
		default:
			found.matched = true
		}
	}
	if match.Command != "" && j.matchesText(match.Command) {
		found.settle(stake.Unknown, "")
	}
	switch match.Effect {
	case pack.DeletesTree:
		found.merge(j.deletions().trees)
	case pack.DeletesFile:
		found.merge(j.deletions().files)
	case pack.ShowsSecret:
		found.merge(j.secrets)
	case pack.WritesToDrive:
		found.matched = found.matched || slices.ContainsFunc(j.Changes, j.writesToDrive)
	}
	return found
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
	if run.SQL != "" && j.isScratchDatabase(c) {
		return false
	}
	return (run.SQL == "" || j.matchesAny("(?i)"+run.SQL, c.Statements())) &&
		(run.Setting == "" || j.matchesAny(run.Setting, c.Settings)) &&
		(run.Args == "" || j.matchesWords(run.Args, c.Operands)) &&
		(run.NotArgs == "" || !j.matchesWords(run.NotArgs, c.Operands)) &&
		j.patterns.Match(run.Input, c.Input)
}

func asksForHelp(c shell.Command) bool {
	last := c.Argv[len(c.Argv)-1]
	endsInHelp := c.Program == "aws" && last == "help"
	return c.Has("--help", "-help") || slices.Index(c.Argv, "help") == 1 || endsInHelp || hasShortHelp(c)
}

// hasShortHelp knows that -h names a host for database clients, and asks rsync for readable sizes.
func hasShortHelp(c shell.Command) bool {
	meansOnlyHelp := strings.Fields("terraform tofu kubectl oc helm pulumi gh prisma restic borg rclone az vault cdk")
	switch {
	case !slices.Contains(c.Argv, "-h") || !c.Has("-h") || c.Program == "rsync":
		return false
	case strings.HasPrefix(c.Program, "git "), slices.Contains(meansOnlyHelp, c.Program):
		return true
	}
	return c.Argv[len(c.Argv)-1] == "-h"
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

func (j judge) writesToDrive(c shell.Change) bool {
	return c.Action != shell.Displace && j.patterns.Match(`^/dev/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper/|md\d)`, c.Path)
}

func restoresFile(c shell.Command) bool {
	if c.Program != "git checkout" || len(c.Operands) != 1 || c.Has("-b", "-B", "--ours", "--theirs", "-p", "--patch", "-h") {
		return false
	}
	return exists(c.Path(c.Operands[0]))
}

// isFileToRestore knows that a folder or a program in the root often has a branch's name, such as main.
func isFileToRestore(absolute, word string) bool {
	info, err := os.Lstat(absolute)
	if err != nil {
		return false
	}
	isPlainFile := info.Mode().IsRegular() && info.Mode()&0o100 == 0
	return isPlainFile || strings.Contains(word, "/")
}

// isScratchDatabase reports whether a client works on a temporary file.
func (j judge) isScratchDatabase(c shell.Command) bool {
	file := c.Path(firstOf(c.Operands))
	return slices.Contains([]string{"sqlite3", "duckdb"}, c.Program) && j.place.isTemporary(file, path.Clean(file))
}
