package agents

import "strings"

// Command is the line that a hook runs to call the gate.
func (a *Agent) Command(event Event) string {
	const unlessInstalled = "command -v " + GateProgram + " >/dev/null || "
	line := GateProgram + " " + string(event)
	if !event.Guards() {
		if a.FailureBlocks { // a missing program must not refuse every prompt, or keep the agent from stopping
			return unlessInstalled + "exit 1; " + line
		}
		return line
	}
	line += " || exit 2" // every agent reads 2 as a block, and few read 127 as one
	if a.HidesStderr {   // the others show the shell's own complaint
		const missing = "viberevert: blocked, because " + GateProgram + " is not on PATH. Have the user install it."
		refusal := Payload{Agent: a, Event: event}.Answer(Deny, missing)
		line = unlessInstalled + "{ echo '" + strings.TrimSpace(refusal.Stdout) + "'; exit 2; }; " + line
	}
	if a.GetsHereDoc { // without the braces it would go to `exit`
		line = "{ " + line + "; }"
	}
	return line
}
