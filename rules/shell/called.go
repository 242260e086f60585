package shell

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"viberevert/rules/bom"
)

// Bounds on the scripts on disk that one line leads to. The rest is not read.
const (
	maxCallers  = 6
	maxFollowed = 40
)

// isCertain reports whether a command or a change is to be noted. On the line itself, all are. In a script on
// disk, only those are that run unconditionally and whose first word is known.
func (a *analyzer) isCertain(words ...string) bool {
	if a.callers == 0 {
		return true
	}
	return a.conditions == 0 && !strings.Contains(first(words), Unknown)
}

func (a *analyzer) projectFile(name string) string {
	if a.env.ProjectFile == nil || strings.Contains(name, Unknown) {
		return ""
	}
	return a.env.ProjectFile(name)
}

func isShellScript(text string) bool {
	firstLine, _, _ := strings.Cut(bom.Trim(text), "\n")
	if !strings.HasPrefix(firstLine, "#!") {
		return !strings.ContainsRune(text, 0)
	}
	return slices.ContainsFunc(strings.Fields(firstLine), func(word string) bool { return IsShell(path.Base(word)) })
}

// projectScript follows a shell script of the project that argv starts.
func (a *analyzer) projectScript(s *scope, argv []string) {
	if s.host != Local || len(argv) == 0 {
		return
	}
	if text := a.projectFile(join(s.dir, argv[0])); text != "" && isShellScript(text) {
		child := s.newProcess()
		child.set("0", argv[0])
		child.set("BASH_SOURCE", argv[0])
		child.setArguments(argv[1:])
		a.follow(child, argv[0], text)
	}
}

// follow analyses a script on disk, and adds the result to Called. A script that is beyond the limits adds nothing.
func (a *analyzer) follow(s *scope, name, text string) {
	*a.followed++
	isBeyondLimits := *a.followed > maxFollowed || a.callers == maxCallers
	if isBeyondLimits || !a.isCertain() {
		return
	}
	called, err := analyze(a.env, len(text), func(inner *analyzer, _ *scope) {
		inner.callers, inner.followed = a.callers+1, a.followed
		inner.Name = strings.TrimSpace(a.Name + " " + name)
		inner.source(s, text, "")
	})
	if err == nil {
		a.Called = append(append(a.Called, called), called.Called...)
	}
}

// task follows what a task runner is asked for.
func (a *analyzer) task(s *scope, c Command) {
	switch {
	case c.Host != Local:
	case listed("npm pnpm yarn bun", c.Program):
		o := parseOptions(c.Argv[1:], "--prefix -C --dir --cwd -w --workspace -F --filter")
		dir := c.Path(cmp.Or(o.value("--prefix", "-C", "--dir", "--cwd"), "."))
		words := o.Operands
		isRun := listed("run run-script", first(words))
		if isRun {
			words = words[1:]
		}
		isOwnCommand := c.Program == "npm" && !listed("test start stop restart", first(words))
		isScript := isRun || !isOwnCommand
		if isScript && !o.Has("-w", "--workspace", "-F", "--filter") {
			a.packageScript(s, dir, first(words), rest(words))
		}
	case listed("run-s run-p npm-run-all", c.Program), c.Program == "turbo":
		for _, name := range c.Operands {
			a.packageScript(s, c.Dir, name, nil)
		}
	case listed("make gmake", c.Program) && !c.Has("-n", "--dry-run", "--just-print"):
		dir := c.Path(cmp.Or(c.value("-C", "--directory"), "."))
		a.recipes(s, dir, []string{c.value("-f", "--file"), "GNUmakefile", "Makefile", "makefile"}, c.Operands)
	case c.Program == "just" && !c.Has("-n", "--dry-run", "--show", "-s"):
		a.recipes(s, c.Dir, []string{"justfile", "Justfile", ".justfile"}, c.Operands[:min(1, len(c.Operands))])
	}
}

// packageScript follows a script of the nearest package.json, with its pre and post scripts.
func (a *analyzer) packageScript(s *scope, dir, name string, args []string) {
	if name == "" {
		return
	}
	for dir = path.Clean(dir); dir != path.Dir(dir); dir = path.Dir(dir) {
		text := a.projectFile(dir + "/package.json")
		if text == "" {
			continue
		}
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(bom.Trim(text)), &manifest) // no script of a broken manifest runs
		if manifest.Scripts[name] == "" {
			return
		}
		scripts := manifest.Scripts
		for _, line := range []string{scripts["pre"+name], scripts[name] + quote(args...), scripts["post"+name]} {
			a.followIn(s, dir, name, line)
		}
		return
	}
}

func (a *analyzer) followIn(s *scope, dir, name, text string) {
	if text != "" {
		child := s.newProcess()
		child.changeDir(dir)
		a.follow(child, name, text)
	}
}

// recipes follows targets of a Makefile or a justfile, and those that they need.
func (a *analyzer) recipes(s *scope, dir string, files, targets []string) {
	var text string
	for _, file := range files {
		if file != "" && text == "" && len(targets) > 0 {
			text = a.projectFile(join(dir, file))
		}
	}
	rules := readRecipes(text)
	for targets = slices.Clone(targets); len(targets) > 0; targets = targets[1:] {
		rule := rules[targets[0]]
		delete(rules, targets[0])
		a.followIn(s, dir, targets[0], rule.script)
		targets = append(targets, rule.needs...)
	}
}

type recipe struct {
	needs  []string
	script string
}

// readRecipes reads the plain rules of a Makefile or a justfile. It leaves out what stands under a condition,
// and takes any variable as Unknown.
func readRecipes(text string) map[string]recipe {
	rules := map[string]recipe{}
	var target string
	conditions := 0
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		command := strings.TrimSpace(line)
		keyword := first(strings.Fields(command))
		isIndented := line[0] == '\t' || line[0] == ' '
		switch head, needs, isRule := strings.Cut(command, ":"); {
		case command == "" || command[0] == '#':
		case listed("ifeq ifneq ifdef ifndef define", keyword):
			conditions++
		case listed("endif endef", keyword):
			conditions--
		case conditions > 0:
		case isIndented && target != "":
			rule := rules[target]
			rule.script += "(" + withoutVariables(strings.TrimLeft(command, "@-+")) + "\n)\n"
			rules[target] = rule
		case isRule && !strings.Contains(command, "="):
			needs, _, _ = strings.Cut(needs, "#")
			target = first(strings.Fields(strings.TrimPrefix(head, "@")))
			rule := rules[target]
			rule.needs = append(rule.needs, strings.Fields(needs)...)
			rules[target] = rule
		default:
			target = ""
		}
	}
	return rules
}

// withoutVariables turns make's $(NAME) and just's {{name}} into substitutions, whose output is Unknown.
func withoutVariables(command string) string {
	return strings.NewReplacer("$$", "$", "$(MAKE)", "make", "$(RM)", "rm -f", "$(HOME)", "$HOME",
		"$(", "$(_", "$@", Unknown, "$<", Unknown, "$^", Unknown, "{{", "$(_", "}}", ")").Replace(command)
}
