package policy

import (
	"os"
	"path"
	"slices"
	"strings"

	"viberevert/rules/pack"
	"viberevert/rules/shell"
	"viberevert/rules/stake"
)

// exposureTo finds what a rule matches. It is empty if that is nothing.
func (j parsedLine) exposureTo(rule pack.Rule) (found exposure) {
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

// matchesText tries a pattern on the line and on each command. A match that lies
// wholly in prose, such as a commit message, does not count.
func (j parsedLine) matchesText(pattern string) bool {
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
		if match(strings.Join(words, " ")) {
			return true
		}
		if len(c.Statements()) > 0 && match(c.Input) {
			return true
		}
	}
	return match(withoutProse(j.line))
}

func (j parsedLine) matchesRun(run pack.Run, c shell.Command) bool {
	isOtherProgram := len(run.Program) > 0 && !slices.Contains(run.Program, c.Program)
	if isOtherProgram || asksForHelp(c) || c.Has(run.Not...) {
		return false
	}
	if slices.ContainsFunc(run.Flags, func(flags string) bool { return !c.Has(strings.Split(flags, "|")...) }) {
		return false
	}
	if run.SQL != "" && j.isScratchDatabase(c) {
		return false
	}
	switch {
	case run.SQL != "" && !j.matchesAny("(?i)"+run.SQL, c.Statements()),
		run.Setting != "" && !j.matchesAny(run.Setting, c.Settings),
		run.Args != "" && !j.matchesWords(run.Args, c.Operands),
		run.NotArgs != "" && j.matchesWords(run.NotArgs, c.Operands):
		return false
	}
	return j.patterns.Match(run.Input, c.Input)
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

func (j parsedLine) matchesAny(pattern string, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return j.patterns.Match(pattern, text) })
}

// matchesWords keeps each operand one word, so that a pattern cannot match a part of a sentence.
func (j parsedLine) matchesWords(pattern string, operands []string) bool {
	words := make([]string, len(operands))
	for i, operand := range operands {
		words[i] = strings.Join(strings.Fields(operand), "_")
	}
	return j.patterns.Match("(?:^| )(?:"+pattern+")(?: |$)", strings.Join(words, " "))
}

func (j parsedLine) writesToDrive(c shell.Change) bool {
	const drive = `^/dev/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper/|md\d)`
	return c.Action != shell.Displace && j.patterns.Match(drive, c.Path)
}

func restoresFile(c shell.Command) bool {
	if c.Has("-b", "-B", "--ours", "--theirs", "-p", "--patch", "-h") {
		return false
	}
	return c.Program == "git checkout" && len(c.Operands) == 1 && exists(c.Path(c.Operands[0]))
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
func (j parsedLine) isScratchDatabase(c shell.Command) bool {
	file := c.Path(firstOf(c.Operands))
	return slices.Contains([]string{"sqlite3", "duckdb"}, c.Program) && j.place.isTemporary(file, path.Clean(file))
}
