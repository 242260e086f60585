package shell

import (
	"cmp"
	"slices"
	"strings"
)

// search follows the programs that run a command on each of many names. A
// pattern such as src/**/*.go stands for the names.
func (a *analyzer) search(s *scope, c Command) (string, bool) {
	switch c.Program {
	case "find":
		return a.find(s, c.Argv[1:]), true
	case "fd", "fdfind":
		return a.fd(s, c), true
	case "xargs":
		o := leadingOptions(c.Argv[1:], "-I -J -n -P -L -d -s -a -E --max-args --max-procs --delimiter --arg-file")
		placeholder := o.value("-I", "-J", "--replace")
		if o.Has("-i", "--replace") {
			placeholder = cmp.Or(placeholder, "{}")
		}
		return a.runOnEach(s, o.Operands, placeholder, namesIn(c.Input, placeholder != "" || o.Has("-0", "-d"))), true
	case "parallel":
		return a.parallel(s, c), true
	}
	return "", false
}

// namesIn splits the input of xargs into names. An unknown name may be at any depth.
func namesIn(input string, byLine bool) []string {
	separators := " \t\n"
	if byLine {
		separators = "\n"
	}
	names := splitAtAny(cmp.Or(input, Unknown), separators)
	for i, name := range names {
		if name == Unknown {
			names[i] = AnyDepth + "/" + Unknown
		}
	}
	return names
}

// runOnEach puts each name in the place of placeholder, or without one, all at the end.
func (a *analyzer) runOnEach(s *scope, argv []string, placeholder string, names []string) string {
	if len(argv) == 0 {
		return strings.Join(names, " ")
	}
	if placeholder == "" {
		return a.run(s.subshell(), slices.Concat(argv, names), "")
	}
	return a.repeat(names, func(name string) string {
		filled := make([]string, len(argv))
		for i, word := range argv {
			enforceLimit(strings.Count(word, placeholder)*len(name), maxExpanded, tooLong)
			filled[i] = strings.ReplaceAll(word, placeholder, name)
		}
		return a.run(s.subshell(), filled, "")
	})
}

func (a *analyzer) parallel(s *scope, c Command) string {
	a.Opaque = true
	words, names := leadingOptions(c.Argv[1:], "-j --jobs -n -N").Operands, namesIn(c.Input, true)
	if i := slices.Index(words, ":::"); i >= 0 {
		words, names = words[:i], slices.Clone(words[i+1:])
	}
	line := strings.Join(words, " ")
	if !strings.Contains(line, "{}") {
		line += " {}"
	}
	return a.repeat(names, func(name string) string {
		if len(words) > 0 { // without a command, each name is a command line
			name = quote(name)[1:]
		}
		enforceLimit(strings.Count(line, "{}")*len(name), maxExpanded, tooLong)
		return a.source(s.newProcess(), strings.ReplaceAll(line, "{}", name), "")
	})
}

func (a *analyzer) fd(s *scope, c Command) string {
	end := slices.IndexFunc(c.Argv, func(word string) bool { return listed("-x -X --exec --exec-batch", word) })
	if end < 0 {
		end = len(c.Argv)
	}
	o := parseOptions(c.Argv[1:end], valuedFlags("fd"))
	a.Opaque = a.Opaque || o.Has("-x", "-X", "--exec", "--exec-batch")
	name := cmp.Or(strings.NewReplacer("^", "", "$", "", `\`, "").Replace(first(o.Operands)), "*")
	if extension := o.value("-e", "--extension"); extension != "" {
		name = "*." + extension
	}
	found, argv := patternsBelow(rest(o.Operands), []string{name}), rest(c.Argv[end:])
	if len(argv) == 0 {
		return lines(found)
	}
	if !slices.Contains(argv, "{}") {
		argv = append(slices.Clone(argv), "{}")
	}
	return a.runOnEach(s, argv, "{}", found)
}

// patternsBelow returns a pattern for each name at any depth below each folder.
func patternsBelow(folders, names []string) []string {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	enforceLimit(len(folders)*len(names), maxSteps, tooMany)
	var patterns []string
	for _, folder := range folders {
		for _, name := range names {
			patterns = append(patterns, strings.TrimSuffix(folder, "/")+"/"+AnyDepth+"/"+name)
		}
	}
	return patterns
}

// finder reads find's expression, and tracks which names can reach each action.
type finder struct {
	*analyzer
	scope         *scope
	folders, args []string
	printed       strings.Builder
	acted         bool // the expression has an action, so find does not print by default
}

func (a *analyzer) find(s *scope, args []string) string {
	for listed("-H -L -P -E -x", first(args)) {
		args = args[1:]
	}
	f := &finder{analyzer: a, scope: s, args: args}
	for len(f.args) > 0 && !strings.HasPrefix(f.args[0], "-") && !listed("( !", f.args[0]) {
		f.folders = append(f.folders, f.take())
	}
	var names []string
	for names = f.alternatives([]string{"*"}); len(f.args) > 0; { // after a stray bracket
		names = f.alternatives([]string{"*"})
	}
	if !f.acted {
		return lines(patternsBelow(f.folders, names))
	}
	return f.printed.String()
}

func (f *finder) take() string {
	word := first(f.args)
	f.args = rest(f.args)
	return word
}

// alternatives reads up to a closing bracket, and returns the names for which that is true.
func (f *finder) alternatives(reaching []string) []string {
	defer f.descend()()
	var all []string
	names := reaching
	for len(f.args) > 0 {
		switch word := f.take(); word {
		case ")":
			return append(all, names...)
		case "-o", "-or", ",":
			all, names = append(all, names...), reaching
			enforceLimit(len(all), maxSteps, tooMany)
		case "!", "-not":
			f.term(f.take(), names)
		default:
			names = f.term(word, names)
		}
	}
	return append(all, names...)
}

// term follows one test or action, and returns the names that pass it.
func (f *finder) term(word string, names []string) []string {
	switch word {
	case "(":
		return f.alternatives(names)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		if pattern := f.take(); slices.Contains(names, "*") {
			return []string{pattern}
		}
	case "-empty": // deleting what is empty loses nothing
		return nil
	case "-print", "-print0":
		f.acted = true
		f.printed.WriteString(f.charge(lines(patternsBelow(f.folders, names))))
	case "-printf":
		f.take()
		f.acted = true
		f.printed.WriteString(Unknown)
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.noteChange(f.scope, Write, f.take())
	case "-delete":
		f.acted, f.Opaque = true, true
		f.noteChange(f.scope, Delete, patternsBelow(f.folders, names)...)
	case "-exec", "-execdir", "-ok", "-okdir":
		var argv []string
		for len(f.args) > 0 && !listed("; +", f.args[0]) {
			argv = append(argv, f.take())
		}
		f.acted = true
		found := patternsBelow(f.folders, names)
		if len(found) == 0 {
			found = []string{""}
			f.Opaque = true
		}
		f.printed.WriteString(f.runOnEach(f.scope, argv, "{}", found))
	default:
		f.Opaque = f.Opaque || word == Unknown
	}
	return names
}

func lines(words []string) string { return strings.Join(words, "\n") + "\n" }
