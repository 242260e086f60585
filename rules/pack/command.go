package pack

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// Effect is something that a command does, and that no pattern on its words can tell.
type Effect string

// The effects.
const (
	DeletesTree   Effect = "deletes-tree"   // a recursive delete of something that is not disposable
	DeletesFile   Effect = "deletes-file"   // a delete of named files that are not disposable
	ShowsSecret   Effect = "shows-secret"   // printing a key, or a private file that holds a secret
	RestoresFile  Effect = "restores-file"  // `git checkout` of a name that is a file
	WritesToDrive Effect = "writes-a-drive" // output to a block device
)

// CommandMatch holds the conditions on a shell command. One of them must hold.
type CommandMatch struct {
	Command string `yaml:"command"` // a regular expression for the line, or for a command in it
	Runs    []Run  `yaml:"runs"`
	Effect  Effect `yaml:"effect"`
	// Weighed lets what is at stake decide the verdict. The rule's own verdict is then only the upper bound.
	Weighed bool    `yaml:"weighed"`
	Scripts Scripts `yaml:"scripts"`
}

// Scripts says in which scripts and tasks of the project a rule also applies. By default, in none.
type Scripts string

// The choices.
const (
	AllScripts    Scripts = "all"
	NoTestScripts Scripts = "not-tests"
)

// Run describes one analysed command. All that is given must hold.
type Run struct {
	Program List   `yaml:"program"` // base names, with the subcommand for git; none means any
	Flags   List   `yaml:"flags"`   // each must be there; `-f|--force` is either
	Not     List   `yaml:"not"`     // flags, of which none may be there
	Args    string `yaml:"args"`    // a regular expression for whole words of the operands
	NotArgs string `yaml:"not_args"`
	Setting string `yaml:"setting"` // a regular expression for a NAME=VALUE of the environment or of `git -c`
	Input   string `yaml:"input"`   // a regular expression for standard input
	SQL     string `yaml:"sql"`     // a regular expression for a statement sent to a database, in any letter case
}

// EditMatch holds the conditions on a file that the gate's packs use.
type EditMatch struct {
	Code  bool   `yaml:"code"`  // Added does not see the comments and strings of a language like C
	Early bool   `yaml:"early"` // a post-edit rule that blocks is also tested before the edit
	Shell bool   `yaml:"shell"` // the rule also applies to shell commands that change the path
	Loses string `yaml:"loses"` // a regular expression that matches the file before the change, and not after
}

func (c CommandMatch) empty() bool { return c.Command == "" && len(c.Runs) == 0 && c.Effect == "" }

func (c CommandMatch) patterns() []keyedPattern {
	patterns := []keyedPattern{{"command", c.Command}}
	for _, run := range c.Runs {
		for _, text := range []string{run.Args, run.NotArgs, run.Setting, run.Input, run.SQL} {
			patterns = append(patterns, keyedPattern{"runs", text})
		}
	}
	return patterns
}

// validateGate checks the keys that only the gate reads.
func (r Rule) validateGate() error {
	effects := []Effect{DeletesTree, DeletesFile, ShowsSecret, RestoresFile, WritesToDrive}
	if r.Match.Effect != "" && !slices.Contains(effects, r.Match.Effect) {
		return fmt.Errorf("match.effect must be one of %v", effects)
	}
	if !slices.Contains([]Scripts{"", AllScripts, NoTestScripts}, r.Match.Scripts) {
		return fmt.Errorf("match.scripts must be %s or %s", AllScripts, NoTestScripts)
	}
	looksAtEdits := r.Match.Shell || r.Match.Loses != ""
	if looksAtEdits && r.Event != PreEdit {
		return fmt.Errorf("match.shell and match.loses need `event: %s`", PreEdit)
	}
	return nil
}

// commentOrString matches the comments and strings that start on one line of a language like C, and the
// middle lines of a block comment.
var commentOrString = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(\\.|[^"\\])*"?|'(\\.|[^'\\])*'?|/\*.*?(\*/|$)|(//|#|^\s*\*).*`)
})

// visible returns the part of an added line that the rule's pattern may see.
func (e EditMatch) visible(line string) string {
	if e.Code {
		return commentOrString().ReplaceAllString(line, `""`)
	}
	return line
}

// Patterns caches the regular expressions of valid rules. Each is compiled when it is first needed. The empty
// pattern matches any text.
type Patterns map[string]func(string) bool

// Match reports whether pattern matches text.
func (p Patterns) Match(pattern, text string) bool {
	if pattern == "" {
		return true
	}
	if p[pattern] == nil {
		p[pattern] = lazyPattern(pattern)
	}
	return p[pattern](text)
}
