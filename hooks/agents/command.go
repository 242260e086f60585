package agents

import (
	"encoding/json"
	"os"
	"strings"
)

// The hooks of `install --user` set LevelVariable to userLevel, so that the gate can tell them from a project's.
const (
	LevelVariable = "VIBEREVERT_HOOK"
	userLevel     = "user"
)

// HookScope says whose hook has started this process.
func HookScope() Scope {
	if os.Getenv(LevelVariable) == userLevel {
		return User
	}
	return Project
}

// Command returns the shell line by which a hook calls the gate. For a user's hook, programs is a folder to
// add to PATH, since an editor often lacks the shell's PATH. For a project's hook it is empty, since that
// must work on every machine.
func (a *Agent) Command(event Event, programs string) string {
	const unlessInstalled = "command -v " + GateProgram + " >/dev/null || "
	line := GateProgram + " " + string(event)
	switch {
	case !event.Guards() && a.FailureBlocks: // a missing program must not refuse every prompt, or every stop
		line = unlessInstalled + "exit 1; " + line
	case event.Guards():
		line += " || exit 2" // every agent reads 2 as a block, and few read 127 as one
		if refusal := a.refusalIfMissing(event, programs); refusal != "" {
			line = unlessInstalled + refusal + "; " + line
		}
	}
	if programs != "" {
		line = `export PATH="$PATH":` + shellQuote(programs) + " " + LevelVariable + "=" + userLevel + "; " + line
	}
	if event.Guards() && a.GetsHereDoc { // without braces, the here-document would go to `exit`
		line = "{ " + line + "; }"
	}
	return line
}

// refusalIfMissing is the shell code that says why a call is blocked, or "" where the shell's own complaint will do.
func (a *Agent) refusalIfMissing(event Event, programs string) string {
	missing := "viberevert: blocked, because " + GateProgram + " is not on PATH. Have the user install it."
	if programs != "" {
		missing = "viberevert: blocked, because " + GateProgram + " has been moved or removed. " +
			"Have the user install it, and run: git viberevert install --user"
	}
	switch {
	case a.HidesStderr:
		refusal := Payload{Agent: a, Event: event}.Answer(Deny, missing)
		return "{ echo " + shellQuote(strings.TrimSpace(refusal.Stdout)) + "; exit 2; }"
	case programs != "": // without braces, since it may be the user's fish that reads this
		return "echo " + shellQuote(missing) + " >&2"
	}
	return ""
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// PluginText returns the plugin to install. programs is as for Command.
func (a *Agent) PluginText(programs string) string {
	if programs == "" {
		return a.Plugin
	}
	suffix, _ := json.Marshal(":" + programs) // a string always encodes
	env := "{ ...process.env, PATH: process.env.PATH + " + string(suffix) + ", " +
		LevelVariable + `: "` + userLevel + `" }`
	return strings.NewReplacer(
		"env: process.env", "env: "+env,
		"Install it, or remove this project's plugin.", "Install it, and run: git viberevert install --user",
	).Replace(a.Plugin)
}
