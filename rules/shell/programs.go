package shell

// The kinds of program that the gate and doctor both follow. The names are without folder and version.

// IsShell reports whether a program reads the language of sh.
func IsShell(name string) bool { return listed("sh bash zsh dash ksh ash mksh", name) }

func isOtherShell(name string) bool { return listed("fish csh tcsh", name) }
func isPowerShell(name string) bool { return listed("pwsh powershell", name) }
func isJavaScript(name string) bool { return listed("node nodejs bun deno tsx ts-node", name) }

// takesInlineCode reports whether a program runs code in a language other than a shell's.
func takesInlineCode(name string) bool {
	return isJavaScript(name) || listed("python pypy perl ruby php lua", name)
}

// IsInterpreter reports whether a program runs the script that its arguments name.
func IsInterpreter(name string) bool {
	return IsShell(name) || isOtherShell(name) || isPowerShell(name) || takesInlineCode(name)
}

// IsFetcher reports whether a program downloads the tool that it is asked to run.
func IsFetcher(name string) bool { return listed("npx pnpx bunx uvx", name) }

// IsWrapper reports whether a program runs the command that follows its flags, here and with the same exit status.
func IsWrapper(name string) bool {
	w, found := wrappingOf(name)
	return found && w.plain
}
