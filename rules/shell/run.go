package shell

import (
	"path"
	"slices"
	"strings"
)

// run follows one program, and whatever it would start in turn.
func (a *analyzer) run(s *scope, argv []string, input string) string {
	if len(argv) == 0 {
		return ""
	}
	defer a.descend()()
	c := a.record(s, programName(argv[0]), argv, argv[1:], input)
	a.Opaque = a.Opaque || !isSystemProgram(argv[0])
	a.noteBackground(c)
	a.noteShown(s, c)
	a.task(s, c)
	if c.Program == "git" {
		return a.git(s, c)
	}
	type follower func(*scope, Command) (string, bool)
	for _, follow := range []follower{a.builtin, a.shell, a.windowsShell, a.wrapper, a.container, a.search} {
		if output, ok := follow(s, c); ok {
			return output
		}
	}
	a.inlineCode(s, c)
	a.mentionProse(c)
	if !a.noteFileChanges(s, c) && !readOnly(c) {
		a.Opaque = true
		a.noteReach(c, argv[1:])
	}
	return a.output(s, c)
}

// record builds a Command, and adds it to the script if it is certain to run.
func (a *analyzer) record(s *scope, program string, argv, args []string, input string) Command {
	a.countStep()
	for _, word := range argv {
		a.charge(word)
	}
	c := Command{Argv: argv, Program: program, Settings: s.settings, Input: a.charge(input), Dir: s.dir, Host: s.host}
	c.DirOnFailure = s.dirOnFailure
	c.Chain = a.chain
	c.Options = parseOptions(args, valuedFlags(program))
	c.abbreviates = listed("rm sed sort", program) || strings.HasPrefix(program, "git ")
	if isSQLClient(program) {
		for _, word := range args { // a file of statements that the line has written
			c.Input += "\n;" + a.charge(a.files[path.Clean(c.Path(strings.TrimPrefix(word, "--file=")))])
		}
	}
	a.Opaque = a.Opaque || slices.ContainsFunc(s.settings, func(setting string) bool {
		return !isHarmlessSetting(a.charge(setting))
	})
	if a.isCertain(argv...) {
		a.Commands = append(a.Commands, c)
	}
	return c
}

// programName reduces the ways to spell a program to one.
func programName(word string) string {
	name := strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at] // npx prisma@6
	}
	if plain := strings.TrimRight(name, "0123456789."); plain == "python" || plain == "php" {
		return plain
	}
	switch {
	case name == "viberevert" || strings.HasPrefix(name, "git-"):
		return "git"
	case name == "nawk":
		return "awk"
	case strings.HasPrefix(name, "mkfs."):
		return "mkfs"
	case listed("grm gsed gfind gxargs gtimeout", name):
		return name[1:]
	}
	return name
}

// builtin follows the commands that change the shell itself.
func (a *analyzer) builtin(s *scope, c Command) (string, bool) {
	args := c.Argv[1:]
	switch c.Program {
	case "cd", "pushd", "popd":
		s.navigate(c.Program, c.Operands)
	case "eval":
		return a.source(s, strings.Join(leadingOptions(args, "").Operands, " "), c.Input), true
	case "source", ".":
		return a.scriptFile(s, args, c.Input), true
	case "trap":
		a.atExit = append(a.atExit, func() { a.source(s, first(c.Operands), "") })
	case "alias":
		for _, definition := range c.Operands {
			name, text, _ := strings.Cut(definition, "=")
			a.aliases[name] = text
		}
	case "set":
		s.exitOnError = s.exitOnError || c.Has("-e")
		if c.Has("--") {
			s.setArguments(c.Operands)
		}
	case "shift":
		all, _ := s.lookup("@")
		s.setArguments(append(slices.Clone(rest(all.List)), Unknown)[:max(1, len(all.List)-1)])
	case "unset":
		for _, name := range c.Operands {
			s.set(name, "")
		}
	case "read":
		for _, name := range c.Operands {
			s.set(name, Unknown)
		}
		if line, _, _ := strings.Cut(c.Input, "\n"); len(c.Operands) == 1 && line != "" {
			s.set(c.Operands[0], pick(c.Has("-d"), c.Input, line))
		}
	default:
		return "", false
	}
	return "", true
}

// shell follows a new shell, or a shell script that is started by its path.
func (a *analyzer) shell(s *scope, c Command) (string, bool) {
	if strings.Contains(c.Argv[0], "/") {
		if text := a.read(s, c.Argv[0]); text != Unknown && isShellScript(text) {
			return a.scriptFile(s.newProcess(), c.Argv, c.Input), true
		}
		a.projectScript(s, c.Argv)
	}
	if !IsShell(c.Program) && !isOtherShell(c.Program) {
		return "", false
	}
	o := leadingOptions(c.Argv[1:], "-o -O --rcfile --init-file")
	child := s.newProcess()
	child.exitOnError = o.Has("-e")
	switch {
	case o.Has("-c", "--command"):
		child.set("0", first(rest(o.Operands)))
		child.setArguments(rest(rest(o.Operands)))
		return a.source(child, first(o.Operands), c.Input), true
	case o.Has("-n", "--version"):
		return "", true
	case o.Has("-s") || len(o.Operands) == 0:
		return a.scriptFile(child, append([]string{"-"}, o.Operands...), c.Input), true
	}
	return a.scriptFile(child, o.Operands, c.Input), true
}

// scriptFile follows a script that the line has written, that comes on standard input, or that is in the project.
func (a *analyzer) scriptFile(s *scope, argv []string, input string) string {
	text := a.read(s, first(argv))
	if listed("- /dev/stdin", first(argv)) {
		text, input = input, ""
	}
	if text == Unknown {
		a.projectScript(s, argv)
	}
	a.Opaque = a.Opaque || text == "" // it reads its commands from a terminal
	s.setArguments(rest(argv))
	return a.source(s, text, input)
}

// mentionProse notes the text that a command only prints, stores or looks for.
func (a *analyzer) mentionProse(c Command) {
	const takeProse = "echo printf cat tee grep egrep fgrep rg ag ack sed awk jq yq gh glab"
	if strings.HasPrefix(c.Program, "git ") || listed(takeProse, c.Program) {
		for _, word := range c.Argv[1:] {
			a.mention(word)
		}
		a.mention(c.Input)
	}
}

// mention adds the known parts of a text to Mentions, if they have several words.
func (a *analyzer) mention(text string) {
	for part := range strings.SplitSeq(text, Unknown) {
		if part = strings.TrimSpace(part); strings.ContainsAny(part, " \n") {
			a.Mentions = append(a.Mentions, part)
		}
	}
}
