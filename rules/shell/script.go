// Package shell works out what a command line would run and change, without running it. It reads no file
// except through Env.
//
// Start at Analyze, which returns a Script. walk.go follows the shell's syntax, and run.go follows each
// program. Most functions there take the text on standard input and return the predicted output, so that a
// pipe or a substitution can be followed into the next command.
package shell

import (
	"fmt"
	"path"
	"strings"
)

// Unknown stands in a word for text that only running the command would reveal. It is a private-use character.
const Unknown = "\ue000"

// MktempFolder starts every path that the analysis gives for `mktemp`.
const MktempFolder = "/tmp/tmp." + Unknown

// AnyDepth stands in a path for the folders that a search would descend through.
const AnyDepth = "**"

// The limits of an analysis.
const (
	maxLine        = 1 << 20
	maxSyntaxDepth = 10_000   // of the parser's calls, and of an expression's tree
	maxDepth       = 64       // shells, substitutions and wrappers inside each other
	maxFolders     = 256      // in one path
	maxSteps       = 100_000  // statements and commands, with loops unrolled
	maxExpanded    = 32 << 20 // bytes of words and output
)

const (
	tooDeep = "64 levels of nesting"
	tooMany = "100,000 steps"
	tooLong = "32 MiB of expanded text"
)

// LimitError reports a command line that is too large or too deeply nested to analyse.
type LimitError struct{ limit string }

func (e *LimitError) Error() string {
	return fmt.Sprintf("the command is beyond the limit of %s; split it, or put it in a script file", e.limit)
}

// Env is where a command line starts.
type Env struct {
	Dir, Root, Home, Temp string
	// GitAlias returns the definition of an alias in git's config, or "".
	GitAlias func(name string) string
	// ProjectFile returns the text of a small file of the project, or "".
	ProjectFile func(path string) string
}

// Host says whose files a command sees.
type Host int

// The hosts.
const (
	Local   Host = iota
	Remote       // another machine, or a container that has data
	Scratch      // a new container without volumes
)

// Script is all that a command line would do.
type Script struct {
	// Commands has each layer: `sudo git -C x push` gives that, `git -C x push` and `git push`.
	Commands []Command
	Changes  []Change
	// Mentions are comments, messages, search patterns and other prose that nothing runs.
	Mentions []string
	// Opaque means that something may write to files that Changes does not name.
	Opaque bool
	// Reach lists the folders and files at which such unnamed writes may happen, as far as the line shows.
	Reach []string
	Shown []Shown
	// Called has one entry for each script or task of the project that the line starts. An entry holds only
	// what that script is certain to do.
	Called []*Script
	Name   string // of such a script or task

	hasJobs     bool // a background job that no `wait` has waited for
	hasDetached bool // a process that the shell cannot wait for
}

// ReadOnly reports whether the script is known to change nothing.
func (s *Script) ReadOnly() bool { return !s.Opaque && len(s.Changes) == 0 }

// Command is one program with its expanded arguments.
type Command struct {
	Argv    []string
	Program string // the base name, with the subcommand for git: "rm", "git push"
	Options
	Settings []string // NAME=VALUE, from the environment and from git's -c
	Input    string
	Dir      string
	Host     Host
	// DirOnFailure takes the place of Dir if an earlier `cd` fails and the line goes on.
	DirOnFailure string
	// Redirected says that git is pointed to another repository or tree than that of Dir.
	Redirected bool
	// Chain is the same in two commands if the later one runs only after the earlier has succeeded.
	Chain int
}

// Path makes an argument absolute. It is not cleaned, so it still shows the way
// that was taken. It starts with Unknown if its start is not known.
func (c Command) Path(arg string) string { return join(c.Dir, arg) }

func join(dir, arg string) string {
	if path.IsAbs(arg) || strings.HasPrefix(arg, Unknown) {
		return arg
	}
	return dir + "/" + arg
}

// Analyze follows a command line. Its only error is a *LimitError.
func Analyze(line string, env Env) (*Script, error) {
	return analyze(env, len(line), func(a *analyzer, s *scope) { a.source(s, line, "") })
}

// AnalyzeArgv follows a program that is started without a shell.
func AnalyzeArgv(argv []string, env Env) (*Script, error) {
	return analyze(env, len(strings.Join(argv, " ")), func(a *analyzer, s *scope) { a.run(s, argv, "") })
}

// analyzer builds the Script of one command line, or of one script on disk.
type analyzer struct {
	Script
	env                    Env
	files                  map[string]string // what the line itself has written, by path
	functions              map[string]*function
	aliases                map[string]string
	atExit                 []func() // traps and uncalled functions, which are followed last
	depth, steps, expanded int      // counted against the limits
	chain                  int      // the present Command.Chain
	// callers counts the scripts on disk that lead to this one.
	callers int
	// conditions counts the conditions around the present command, under which it may not run.
	conditions int
	// followed counts the scripts on disk that the whole line has read.
	followed *int
}

// analyze runs start on a new analyzer, and turns the panic of a passed limit into an error.
func analyze(env Env, size int, start func(*analyzer, *scope)) (script *Script, err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case *LimitError:
			script, err = nil, stop
		default:
			panic(stop)
		}
	}()
	enforceLimit(size, maxLine, "1 MiB")
	a := &analyzer{
		env: env, files: map[string]string{}, functions: map[string]*function{}, aliases: map[string]string{},
	}
	a.followed = new(int)
	start(a, newScope(env))
	for len(a.atExit) > 0 { // these may add more
		next := a.atExit[0]
		a.atExit = a.atExit[1:]
		next()
	}
	return &a.Script, nil
}

// enforceLimit ends the analysis, by a panic that analyze recovers, if count is over the limit.
func enforceLimit(count, limit int, name string) {
	if count > limit {
		panic(&LimitError{name})
	}
}

func (a *analyzer) countStep() {
	a.steps++
	enforceLimit(a.steps, maxSteps, tooMany)
}

// charge counts a text against the limit on expanded text, and returns it.
func (a *analyzer) charge(text string) string {
	a.expanded += len(text) + 16 // so that empty words count too
	enforceLimit(a.expanded, maxExpanded, tooLong)
	return text
}

// descend counts a level of nesting, and returns the function that leaves it.
func (a *analyzer) descend() func() {
	a.depth++
	enforceLimit(a.depth, maxDepth, tooDeep)
	return func() { a.depth-- }
}

// listed reports whether word is in a list of words separated by single spaces.
func listed(list, word string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word {
			return word != ""
		}
	}
	return false
}
