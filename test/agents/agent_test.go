package agents

import (
	"maps"
	"runtime"
	"strings"
)

// madeUpKey is the only credential that an agent gets.
const madeUpKey = "made-up-key-for-the-mock-model"

// nativeSuffix ends the names of npm's packages for this machine.
var nativeSuffix = "-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// agent is all that the conversations need to know of one agent.
type agent struct {
	name    string // as in `install --NAME`
	program []string

	// configure points the agent at the model, and trust lets it run the project's hooks.
	configure, trust func(*project)

	// The arguments for one prompt without a terminal, for one more in that conversation, and for a terminal.
	headless, resume, interactive func(prompt string) []string

	tools
	keys
	habits
}

// tools are the calls that the model can make. Paths are absolute.
type tools struct {
	shell      func(command string) call
	background func(command string) call
	create     func(path, content string) call
	read       func(path string) call // if an edit needs that first
	replace    func(path, old, new string) call
	mcp        func(tool string, args object) call
	delegate   call
	awaitChild reply // if delegating does not wait for the subagent
	handBack   reply // if a subagent must end with a call
	// delegateAndGoOn starts a subagent in the background, where the agent has such.
	delegateAndGoOn call
	// needsConsent makes the agent itself ask, for one that cannot ask for the gate.
	needsConsent func(command string) call
}

// keys is how the user works the agent's terminal.
type keys struct {
	interrupt   func(terminal)
	interrupted string // on the screen afterwards
	question    string // on the screen while a call waits for consent
}

// habits are the ways in which agents differ, and with them what a user can expect.
type habits struct {
	hearsStop      bool   // it goes back to work on the feedback of a stop hook
	asksForGate    bool   // it puts the gate's question to the user
	declineEvent   string // the last that the gate hears of a declined command, if anything
	reportsNo      bool   // it says that the command was declined, and not merely that the turn is over
	goesOnAfterNo  bool   // a declined command does not end the turn
	announcesEnd   bool   // it calls the model when a background command or subagent has ended
	interruptEvent string // the last that the gate hears of an interrupted command, if anything
	keepsCommand   bool   // an interrupted command goes on in the background
	ownFile        string // it writes this into the project when it starts
}

// with returns the call with one more argument.
func (c call) with(name string, value any) call {
	c.args = maps.Clone(c.args)
	c.args[name] = value
	return c
}

func pressEscape(t terminal) { t.press("Escape") }
