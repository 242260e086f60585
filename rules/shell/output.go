package shell

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"
)

// output returns what a program would print, where a pipe or a substitution
// could turn that into a command or a path.
func (a *analyzer) output(s *scope, c Command) string {
	switch c.Program {
	case "echo":
		args := c.Argv[1:]
		for listed("-n -e -E -ne -en", first(args)) {
			args = args[1:]
		}
		return unescape(strings.Join(args, " ")) + "\n"
	case "printf":
		o := leadingOptions(c.Argv[1:], "-v")
		if !o.Has("-v") {
			return a.printf(o.Operands)
		}
		s.set(o.value("-v"), a.printf(o.Operands))
		return ""
	case "sed": // s/^/PREFIX/
		if parts := strings.Split(first(c.Operands), "/"); len(parts) == 4 && parts[0] == "s" {
			return strings.ReplaceAll(parts[2], "&", "") + Unknown
		}
	case "awk": // {print "PREFIX" $1}
		_, printed, _ := strings.Cut(first(c.Operands), "print")
		_, literals := maskStrings(printed, "#")
		return first(literals) + Unknown
	case "cat":
		return a.concatenate(s, c)
	case "tee":
		for _, name := range c.Operands {
			a.files[path.Clean(c.Path(name))] = c.Input
		}
		return c.Input
	case "grep", "egrep", "head", "tail", "sort", "uniq", "tac": // these print some of their input
		return cmp.Or(c.Input, Unknown)
	case "base64":
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.Input))
		if err == nil && c.Has("-d", "-D", "--decode") {
			return string(decoded)
		}
	case "ls":
		return listing(c)
	case "pwd":
		return s.dir
	case "mktemp":
		return MktempFolder
	case "which":
		return "/usr/bin/" + first(c.Operands)
	case "realpath", "readlink":
		return c.Path(first(c.Operands))
	case "dirname":
		if name := first(c.Operands); !strings.HasSuffix(name, Unknown) {
			return path.Dir(name)
		}
	case "true", "false", ":", "test", "[", "mkdir", "rm":
		return ""
	}
	return Unknown
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\0`, "\n", `\\`, `\`).Replace(text)
}

// printf treats every conversion as %s, and repeats the format while arguments remain.
func (a *analyzer) printf(operands []string) string {
	pieces, args := strings.Split(unescape(first(operands)), "%"), rest(operands)
	var out strings.Builder
	for {
		out.WriteString(a.charge(pieces[0]))
		for _, piece := range pieces[1:] {
			piece = strings.TrimLeft(piece, "-0123456789.")
			out.WriteString(a.charge(first(args) + piece[min(1, len(piece)):]))
			args = rest(args)
		}
		if len(args) == 0 || len(pieces) == 1 {
			return out.String()
		}
	}
}

func (a *analyzer) concatenate(s *scope, c Command) string {
	if len(c.Operands) == 0 {
		return c.Input
	}
	var out strings.Builder
	for _, name := range c.Operands {
		if name == "-" {
			out.WriteString(a.charge(c.Input))
		} else {
			out.WriteString(a.charge(a.read(s, name)))
		}
	}
	return out.String()
}

// listing predicts the output of ls.
func listing(c Command) string {
	listsOperands := c.Has("-d") || strings.Contains(path.Base(first(c.Operands)), "*")
	if len(c.Operands) > 0 && listsOperands {
		return lines(c.Operands)
	}
	return lines(patternsBelow(nil, []string{"*"})) // bare names, which count from the current folder
}
