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

// exposureTo matches a rule against the line, and returns what the matching commands put at stake. The result
// is empty if the rule does not match.
func (l parsedLine) exposureTo(rule pack.Rule) (found exposure) {
	match := rule.Match.CommandMatch
	for at, c := range l.Commands {
		isMatch := slices.ContainsFunc(match.Runs, func(run pack.Run) bool { return l.matchesRun(run, c) })
		isRestore := match.Effect == pack.RestoresFile && restoresFile(c)
		switch {
		case !isMatch && !isRestore:
		case match.Weighed:
			found.merge(l.discardedBy(at))
		default:
			found.matched = true
		}
	}
	if match.Command != "" && l.matchesText(match.Command) {
		found.noteKnown(stake.Unknown, "")
	}
	switch match.Effect {
	case pack.DeletesTree:
		found.merge(l.deletions().trees)
	case pack.DeletesFile:
		found.merge(l.deletions().files)
	case pack.ShowsSecret:
		found.merge(l.secrets)
	case pack.WritesToDrive:
		found.matched = found.matched || slices.ContainsFunc(l.Changes, l.writesToDrive)
	}
	return found
}

// matchesText tries a pattern on the line and on each command. A match that lies
// wholly in prose, such as a commit message, does not count.
func (l parsedLine) matchesText(pattern string) bool {
	match := func(text string) bool { return l.patterns.Match(pattern, text) }
	var removals []string
	for _, mention := range l.Mentions {
		if match(mention) {
			removals = append(removals, mention, "")
		}
	}
	withoutProse := strings.NewReplacer(removals...).Replace
	for _, c := range l.Commands {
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
	return match(withoutProse(l.line))
}

func (l parsedLine) matchesRun(run pack.Run, c shell.Command) bool {
	isOtherProgram := len(run.Program) > 0 && !slices.Contains(run.Program, c.Program)
	if isOtherProgram || asksForHelp(c) || c.Has(run.Not...) {
		return false
	}
	if slices.ContainsFunc(run.Flags, func(flags string) bool { return !c.Has(strings.Split(flags, "|")...) }) {
		return false
	}
	if run.SQL != "" && l.isScratchDatabase(c) {
		return false
	}
	switch {
	case run.SQL != "" && !l.matchesAny("(?i)"+run.SQL, c.Statements()),
		run.Setting != "" && !l.matchesAny(run.Setting, c.Settings),
		run.Args != "" && !l.matchesWords(run.Args, c.Operands),
		run.NotArgs != "" && l.matchesWords(run.NotArgs, c.Operands):
		return false
	}
	return l.patterns.Match(run.Input, c.Input)
}

func asksForHelp(c shell.Command) bool {
	last := c.Argv[len(c.Argv)-1]
	endsInHelp := c.Program == "aws" && last == "help"
	return c.Has("--help", "-help") || slices.Index(c.Argv, "help") == 1 || endsInHelp || hasShortHelp(c)
}

// hasShortHelp reports whether -h asks for help. For a database client it names a host, and for rsync it asks
// for readable sizes.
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

func (l parsedLine) matchesAny(pattern string, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return l.patterns.Match(pattern, text) })
}

// matchesWords matches a pattern against whole operands. Spaces inside an operand become underscores, so that
// the pattern cannot match a word of a quoted sentence.
func (l parsedLine) matchesWords(pattern string, operands []string) bool {
	words := make([]string, len(operands))
	for i, operand := range operands {
		words[i] = strings.Join(strings.Fields(operand), "_")
	}
	return l.patterns.Match("(?:^| )(?:"+pattern+")(?: |$)", strings.Join(words, " "))
}

func (l parsedLine) writesToDrive(c shell.Change) bool {
	const drive = `^/dev/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper/|md\d)`
	return c.Action != shell.Displace && l.patterns.Match(drive, c.Path)
}

// restoresFile reports whether a command is `git checkout NAME`, where NAME exists on the disk.
func restoresFile(c shell.Command) bool {
	if c.Has("-b", "-B", "--ours", "--theirs", "-p", "--patch", "-h") {
		return false
	}
	return c.Program == "git checkout" && len(c.Operands) == 1 && exists(c.Path(c.Operands[0]))
}

// isFileToRestore guesses whether `git checkout WORD` means a file. A folder or an executable in the root
// often has a branch's name, such as main, so those do not count.
func isFileToRestore(absolute, word string) bool {
	info, err := os.Lstat(absolute)
	if err != nil {
		return false
	}
	isPlainFile := info.Mode().IsRegular() && info.Mode()&0o100 == 0
	return isPlainFile || strings.Contains(word, "/")
}

// isScratchDatabase reports whether a client works on a temporary file.
func (l parsedLine) isScratchDatabase(c shell.Command) bool {
	file := c.Path(firstOf(c.Operands))
	return slices.Contains([]string{"sqlite3", "duckdb"}, c.Program) && l.place.isTemporary(file, path.Clean(file))
}
