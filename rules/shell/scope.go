package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// maxValue is the longest value that a variable keeps. Longer ones become Unknown.
const maxValue = 16 << 10

// scope is the state of one shell or process.
type scope struct {
	parent      *scope
	process     bool // a new process, which inherits only exported variables
	vars        map[string]expand.Variable
	settings    []string // as in Command
	host        Host
	exitOnError bool // set -e
	// piped are the files whose text arrives on standard input.
	piped []Shown

	dir, previousDir string
	dirStack         []string
	// dirOnFailure is where the shell still is if a `cd` whose status nothing checked has failed.
	dirOnFailure string
}

func newScope(env Env) *scope {
	s := &scope{dir: env.Dir, previousDir: Unknown}
	for name, value := range map[string]string{"HOME": env.Home, "TMPDIR": env.Temp, "CLAUDE_PROJECT_DIR": env.Root} {
		s.store(name, expand.Variable{Kind: expand.String, Str: cmp.Or(value, Unknown), Exported: true})
	}
	for name, value := range map[string]string{"SHELL": "/bin/sh", "BASH": "/bin/bash"} {
		s.store(name, expand.Variable{Kind: expand.String, Str: value, Exported: true})
	}
	return s
}

func (s *scope) subshell() *scope {
	child := *s
	child.parent, child.vars, child.process = s, nil, false
	child.settings, child.dirStack = slices.Clip(s.settings), slices.Clip(s.dirStack)
	return &child
}

func (s *scope) newProcess() *scope {
	child := s.subshell()
	child.process = true
	child.exitOnError = false
	return child
}

// on returns the scope of a command on another host, which inherits nothing.
func (s *scope) on(host Host) *scope {
	return &scope{host: host, dir: Unknown, previousDir: Unknown}
}

func (s *scope) lookup(name string) (expand.Variable, bool) {
	exportedOnly := false
	for ; s != nil; s = s.parent {
		if v, ok := s.vars[name]; ok {
			return v, v.Exported || !exportedOnly
		}
		exportedOnly = exportedOnly || s.process
	}
	return expand.Variable{}, false
}

func (s *scope) store(name string, v expand.Variable) {
	if s.vars == nil {
		s.vars = map[string]expand.Variable{}
	}
	if len(v.Str) > maxValue {
		v.Str = Unknown
	}
	old, _ := s.lookup(name)
	v.Set = true
	v.Exported = v.Exported || old.Exported
	s.vars[name] = v
}

func (s *scope) set(name, value string) {
	s.store(name, expand.Variable{Kind: expand.String, Str: value})
}

func (s *scope) export(name, value string) {
	s.store(name, expand.Variable{Kind: expand.String, Str: value, Exported: true})
	s.settings = append(s.settings, name+"="+value)
}

// setArguments sets $1 and on, and $@.
func (s *scope) setArguments(args []string) {
	for i := range 9 {
		s.set(strconv.Itoa(i+1), first(args[min(i, len(args)):]))
	}
	for _, name := range []string{"@", "*"} {
		s.store(name, expand.Variable{Kind: expand.Indexed, List: args})
	}
}

// followBranch follows code that may not run. A variable or a folder that it would change becomes Unknown.
func (s *scope) followBranch(follow func(*scope) string) string {
	branch := s.subshell()
	output := follow(branch)
	for name, v := range branch.vars {
		if old, ok := s.lookup(name); ok && old.String() != "" && old.String() != v.String() {
			v = expand.Variable{Kind: expand.String, Str: Unknown}
		}
		s.store(name, v)
	}
	s.settings = branch.settings
	if branch.dir != s.dir {
		s.dir = Unknown
	}
	return output
}

func (s *scope) changeDir(to string) {
	to = join(s.dir, to)
	if len(to) > maxValue {
		to = Unknown
	}
	s.previousDir, s.dir = s.dir, to
}

// navigate follows cd, pushd and popd.
func (s *scope) navigate(program string, operands []string) {
	home, _ := s.lookup("HOME")
	to := cmp.Or(first(operands), home.Str, Unknown)
	switch last := len(s.dirStack) - 1; {
	case program == "pushd":
		s.dirStack = append(s.dirStack, s.dir)
	case program == "popd" && last >= 0:
		to, s.dirStack = s.dirStack[last], slices.Clip(s.dirStack[:last])
	case program == "popd":
		to = Unknown
	case to == "-":
		to = s.previousDir
	}
	s.changeDir(to)
}

// environ shows a scope to the expander. A variable that the line has not set
// is Unknown, unless the word gives a default for it.
type environ struct {
	*scope
	analyzer  *analyzer
	defaulted map[string]bool
}

func (e environ) Get(name string) expand.Variable {
	if v, ok := e.lookup(name); ok {
		e.analyzer.charge(v.Str)
		for _, item := range v.List {
			e.analyzer.charge(item)
		}
		return v
	}
	value := Unknown
	// The expander asks for "HOME name" to expand ~name.
	switch user, isHome := strings.CutPrefix(name, "HOME "); {
	case name == "IFS":
		value = " \t\n"
	case e.defaulted[name]:
		return expand.Variable{}
	case name == "PWD":
		value = e.dir
	case name == "OLDPWD":
		value = e.previousDir
	case isHome:
		value = "/home/" + user
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (e environ) Set(name string, v expand.Variable) error {
	e.store(name, v)
	return nil
}

func (environ) Each(func(string, expand.Variable) bool) {}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func rest(words []string) []string { return words[min(1, len(words)):] }
