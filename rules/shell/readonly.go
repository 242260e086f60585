package shell

import (
	"path"
	"slices"
	"strings"
)

// isSystemProgram tells `ls` and `/bin/ls` from `./ls`, which could be anything.
func isSystemProgram(word string) bool {
	return !strings.Contains(word, "/") || listed("/bin /usr/bin /usr/local/bin /opt/homebrew/bin", path.Dir(word))
}

// isHarmlessSetting reports whether a variable or git setting cannot make a reader run something else.
func isHarmlessSetting(setting string) bool {
	name, value, _ := strings.Cut(setting, "=")
	if listed("PAGER GIT_PAGER core.pager", name) {
		return value == "" || value == "cat"
	}
	return strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "color.") ||
		listed("LANG TZ TERM IFS COLUMNS NO_COLOR FORCE_COLOR CI GIT_OPTIONAL_LOCKS core.quotepath core.quotePath",
			name)
}

// readOnly reports whether a program is known to change nothing. When in doubt, it is not.
func readOnly(c Command) bool {
	if listed(": [ basename cat cksum cmp column comm cut df diff dirname du echo egrep exit expr false "+
		"fgrep fold grep head hexdump id jq ls lsof "+
		"md5sum nl nproc od paste pgrep printenv printf ps pwd readlink realpath return rev seq sha1sum sha256sum "+
		"shasum sleep stat strings tac tail "+
		"test tr true type uname uptime wait wc whereis which whoami", c.Program) {
		return true
	}
	if slices.Contains(c.Argv, Unknown) { // it could be any flag
		return false
	}
	action := first(c.Operands)
	switch c.Program {
	case "rg":
		return !c.Has("--pre", "--hostname-bin")
	case "sort", "tree", "base64":
		return !c.Has("-o", "--output", "--compress-program", "-R")
	case "uniq", "xxd":
		return len(c.Operands) < 2
	case "file":
		return !c.Has("-C", "--compile")
	case "date", "hostname":
		onlyFormats := action == "" || action[0] == '+'
		return onlyFormats && !c.Has("-s", "--set")
	case "sed":
		return !c.Has("-i", "-I", "--in-place") && harmlessSedScripts(c)
	case "awk", "gawk", "mawk":
		return !slices.ContainsFunc(c.Flags, func(f Flag) bool {
			return !strings.HasPrefix(f.Name, "-F") && !strings.HasPrefix(f.Name, "-v")
		}) && harmlessAwk(action)
	case "go":
		readsEnvironment := action == "env" && !c.Has("-w", "-u")
		return listed("version doc", action) || readsEnvironment
	case "docker", "podman":
		return listed("ps images logs inspect version", action)
	case "kubectl":
		return listed("get describe logs top version", action)
	case "gh":
		return listed("pr issue run repo release", action) &&
			listed("view list diff status checks", first(rest(c.Operands)))
	case "node", "python", "npm", "cargo", "rustc", "ruby", "php", "java", "make", "gcc":
		return len(c.Argv) == 2 && c.Argv[1] == "--version"
	}
	return false
}

// harmlessAwk reports whether an awk program neither starts a command nor writes a file.
func harmlessAwk(program string) bool {
	_, afterPrint, _ := strings.Cut(program, "print")
	return !strings.ContainsAny(strings.ReplaceAll(program, "||", ""), "|@"+Unknown) &&
		!strings.Contains(program, "system") && !strings.Contains(afterPrint, ">")
}

// harmlessSedScripts reports whether sed's scripts are free of the commands that write (w) and execute (e).
func harmlessSedScripts(c Command) bool {
	scripts := c.Values("-e", "--expression")
	if len(scripts) == 0 {
		scripts = []string{first(c.Operands)}
	}
	return !c.Has("-f", "--file") &&
		!slices.ContainsFunc(scripts, func(script string) bool { return !harmlessSed(script) })
}

func harmlessSed(script string) bool {
	for script != "" {
		command := script[0]
		script = script[1:]
		switch {
		case command == '/':
			script = afterDelimiter(script, '/')
		case command == 's' && script != "":
			script = afterDelimiter(afterDelimiter(script[1:], script[0]), script[0])
		case !strings.ContainsRune("0123456789,$+~!;{} \npPdDqQnNgGhHxlI=", rune(command)):
			return false
		}
	}
	return true
}

// afterDelimiter returns what follows the first unescaped delimiter, or Unknown if there is none.
func afterDelimiter(text string, delimiter byte) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[i+1:]
		case '\\':
			i++
		}
	}
	return Unknown
}
