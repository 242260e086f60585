package shell

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// windowsShell follows PowerShell and cmd, as they are started from WSL.
func (a *analyzer) windowsShell(s *scope, c Command) (string, bool) {
	var text string
	switch {
	case isPowerShell(c.Program):
		text = powerShellText(c.Argv[1:], c.Input)
	case c.Program == "cmd":
		isStart := func(word string) bool { return listed("/c /k //c", strings.ToLower(word)) }
		text = joinWindowsWords(c.Argv[slices.IndexFunc(c.Argv, isStart)+1:])
	default:
		return "", false
	}
	a.Opaque = true
	s = s.newProcess()
	piped := []string{Unknown}
	for _, words := range windowsCommands(text) {
		piped = a.windowsCommand(s, words, piped)
	}
	return Unknown, true
}

// isParameter reports whether a word names a parameter of PowerShell, which may be abbreviated to any prefix.
func isParameter(word, name string) bool {
	word, _, _ = strings.Cut(strings.ToLower(word), ":")
	return len(word) > 1 && strings.HasPrefix(name, word)
}

func powerShellText(args []string, input string) string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		flag := args[0]
		switch args = args[1:]; {
		case isParameter(flag, "-command") && first(args) != "-":
			return joinWindowsWords(args)
		case isParameter(flag, "-file"):
			return ""
		case isParameter(flag, "-encodedcommand"), flag == "-ec":
			return decodeUTF16(first(args))
		case isParameter(flag, "-executionpolicy"), isParameter(flag, "-windowstyle"), flag == "-ep":
			args = rest(args)
		}
	}
	return pick(len(args) == 0, input, joinWindowsWords(args))
}

// joinWindowsWords keeps a later argument with spaces in one piece. The first may be a whole line.
func joinWindowsWords(words []string) string {
	line := first(words)
	for _, word := range rest(words) {
		line += " " + pick(strings.Contains(word, " "), `"`+word+`"`, word)
	}
	return line
}

func decodeUTF16(encoded string) string {
	raw, _ := base64.StdEncoding.DecodeString(encoded) // PowerShell runs no part of a broken one either
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = uint16(raw[2*i]) | uint16(raw[2*i+1])<<8
	}
	return string(utf16.Decode(units))
}

// windowsCommands cuts a line into commands and words. A backslash escapes nothing.
func windowsCommands(text string) (commands [][]string) {
	var words []string
	var word strings.Builder
	var openQuote rune
	for _, r := range text + "\n" {
		endsCommand := strings.ContainsRune(";|&\n{}()", r)
		endsWord := endsCommand || r == ',' || unicode.IsSpace(r)
		switch {
		case openQuote != 0 && r == openQuote:
			openQuote = 0
		case openQuote == 0 && strings.ContainsRune(`"'`, r):
			openQuote = r
		case openQuote != 0 || !endsWord:
			word.WriteRune(r)
		default:
			if word.Len() > 0 {
				words = append(words, word.String())
				word.Reset()
			}
			if endsCommand && len(words) > 0 {
				commands, words = append(commands, words), nil
			}
		}
	}
	return commands
}

// windowsCommand takes the paths that earlier commands may pipe into this one, and returns those for the next.
func (a *analyzer) windowsCommand(s *scope, words, piped []string) []string {
	a.countStep()
	name, args := strings.ToLower(words[0]), a.readWindowsArguments(words[1:])
	switch {
	case listed("remove-item ri rm del erase rd rmdir", name):
		a.removeItems(s, args, piped)
	case listed("cd chdir sl set-location pushd push-location", name):
		s.changeDir(first(append(args.paths, Unknown)))
	case listed("get-childitem gci dir ls", name):
		folder := first(append(args.paths, "."))
		if strings.Contains(folder, "*") {
			return args.paths
		}
		return []string{folder + pick(args.recursive, "/"+AnyDepth+"/", "/") + args.names()[0]}
	case listed("get-item gi", name):
		return args.paths
	case name == "if": // if exist PATH COMMAND
		i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "exist") })
		if i > 0 && len(words) > i+2 {
			return a.windowsCommand(s, words[i+2:], piped)
		}
	default:
		a.run(s, words, "")
	}
	return piped
}

type windowsArguments struct {
	paths, filters []string
	recursive      bool
	isDryRun       bool // -WhatIf
}

func (w windowsArguments) names() []string { return pick(len(w.filters) > 0, w.filters, []string{"*"}) }

func (a *analyzer) readWindowsArguments(words []string) (args windowsArguments) {
	for len(words) > 0 {
		word := words[0]
		switch words = words[1:]; {
		case isParameter(word, "-recurse"), listed("/s /s/q /q/s -rf", strings.ToLower(word)):
			args.recursive = true
		case isParameter(word, "-whatif"):
			args.isDryRun = true
		case isParameter(word, "-include"), isParameter(word, "-filter") && len(word) > len("-f"):
			args.filters, words = append(args.filters, first(words)), rest(words)
		case isParameter(word, "-erroraction"), isParameter(word, "-exclude"), strings.EqualFold(word, "-ea"):
			words = rest(words)
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "2>"), len(word) == 2 && word[0] == '/':
		default:
			args.paths = append(args.paths, a.fromWindows(word))
		}
	}
	return args
}

func (a *analyzer) removeItems(s *scope, args windowsArguments, piped []string) {
	if args.isDryRun {
		return
	}
	paths := pick(len(args.paths) > 0, args.paths, piped)
	if len(args.filters) > 0 && args.recursive {
		paths = patternsBelow(paths, args.filters)
	}
	a.noteChange(s, pick(args.recursive, DeleteTree, Delete), paths...)
}

// fromWindows spells a path as WSL sees it.
func (a *analyzer) fromWindows(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	start, after, hasMore := strings.Cut(name, "/")
	after = pick(hasMore, "/"+after, "")
	switch start = strings.ToLower(start); {
	case listed("~ $home $env:userprofile %userprofile%", start):
		return a.env.Home + after
	case listed("$env:temp $env:tmp %temp% %tmp%", start):
		return "/tmp" + after
	case len(start) == 2 && start[1] == ':':
		return "/mnt/" + start[:1] + after
	case strings.ContainsAny(start, "$%"):
		return Unknown + after
	}
	return name
}
