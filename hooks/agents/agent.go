// Package agents holds all that we know of each coding agent, in one file for each:
// its settings, events and tools, what it sends to a hook, and how it is answered.
// The gate, the installer, doctor and the packs' lists of protected files all go by
// these descriptions. The gate loads this package before every tool call.
package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// GateProgram is the program that agents call.
const GateProgram = "viberevert-gate"

// ServerName is what agents call our MCP server.
const ServerName = "viberevert"

const stdioServer = `{"type":"stdio","command":"viberevert","args":["mcp","serve"]}`

// Wire connects one of an agent's events to one of the gate's.
type Wire struct {
	Event   string
	Matcher string
	Gate    Event
}

// Scope says who a settings file belongs to.
type Scope int

// The scopes.
const (
	Project Scope = iota
	User
	System
)

// Location is a settings file, or a glob of them. Its path is relative to the
// repository or the agent's user folder, or absolute for System.
type Location struct {
	Scope Scope
	Path  string
}

// Setting is a dotted key with a value in JSON.
type Setting struct {
	Key   string
	Value string
}

// Matching is how an agent compares a hook's matcher with a tool's name.
type Matching int

// The ways to match.
const (
	RegexpSearch  Matching = iota // anywhere in the name
	RegexpWhole                   // the whole name
	NamesOrRegexp                 // a list of plain names is exact, anything else is a search
)

// Agent describes one agent.
type Agent struct {
	Key      string // as in `install --KEY`
	Name     string
	Markers  []string // a repository with one of these paths uses the agent
	Programs []string // a machine with one of these on PATH has it

	HooksFile string   // where the installer puts the hooks
	Plugin    string   // the text of HooksFile, for an agent that runs code of ours in place of hooks
	MCPFiles  []string // the installer takes the first that exists, or else the last
	MCPKey    string   // under which the servers are listed
	MCPEntry  string   // JSON; empty where the file is TOML
	MCPSchema string   // the "$schema" that the agent would otherwise write into the file
	Trust     string   // what the user must still do before hooks run

	// SubfolderHooksFile is a clone's own file, which it reads in the subfolders where it skips HooksFile.
	SubfolderHooksFile string

	UserHooksFile string // these are the same for the user's folder
	UserMCPFiles  []string
	TrustFile     string // lists the trusted folders, if no settings file does
	UserTrust     string
	userMCPPath   func() string // optional, for a file outside that folder

	UserFolder      string     // under the home folder
	UserFolderEnv   string     // moves UserFolder
	UserParentEnv   string     // moves the folder that holds it
	Settings        []Location // weakest first
	StartOnly       []string   // of the project's, those that it looks for only in the folder where it starts
	ReadsUpward     bool       // it looks for them in each folder from there to the top
	UsesMainTree    bool       // in a linked worktree it takes the hooks of the repository's first
	HooksAtTop      bool       // it starts hooks at the top of the project
	ExtensionRoot   []string   // variables that name the folder of a plugin in its hooks
	ProjectDirEnv   []string   // set for hooks to the folder in which the agent started
	HooksAtStart    bool       // it sets none, and starts its hooks in that folder
	Instructions    []string   // files that the agent reads at the start
	HookFolders     []string   // in the project, where it keeps or loads the code of hooks
	AllowsComments  bool
	RunsClaudes     bool // it also runs the hooks in Claude Code's project settings
	OwnHooksFirst   bool // it runs its own before those
	UserHooksAtHome bool // user hooks start in UserFolder

	Grouped         bool // an event lists groups of a matcher and handlers, not handlers
	Versioned       bool // a hooks file needs "version": 1
	Typed           bool // a handler has "type": "command"
	Named           bool // a handler has a "name", which the user is shown in place of its command
	CommandKey      string
	TimeoutKey      string
	TimeoutUnit     time.Duration
	MaxAtExit       time.Duration // the most that a hook may take at an interrupt or exit, where there is a limit
	FailClosed      Setting       // the handler option, where there is one
	FailureBlocks   bool          // a missing program blocks without being asked to
	AnyStatusBlocks bool          // even exit status 1 does
	GetsHereDoc     bool          // the payload may come as a here-document, appended to the command line
	HidesStderr     bool          // of a refusal, the user or the model sees only what comes as JSON
	CommandsOnly    bool          // handlers of other types load but never run

	Events      []string
	BeforeTool  []string // events whose matcher selects tools that are about to run
	BeforeShell []string // events that come before every shell command
	AfterTool   []string
	Wiring      []Wire
	Matching    Matching
	ShellTools  []string
	EditTools   []string
	ToolAliases map[string][]string // other names by which a matcher selects a tool

	OffSwitches    []Setting
	PolicySwitches []Setting // count only in a System file
	ApprovalKey    string    // where the user's settings hold each hook's approval
	OffEnv         []string  // environment variables that switch hooks off
	ProjectOffEnv  string    // one that switches off only a project's
	DisabledList   string    // key of a list of hook names that are switched off
	AllowList      string    // key of the rules that need no approval
	AllowsByPrefix bool      // such a rule names the start of a command, and needs no wildcard
	Unguarded      []Setting

	// Placeholders are the empty files and folders that its sandbox puts into a project while a command runs.
	Placeholders []string
	// WarnsAfterCall says that nothing but a refusal reaches the model before a call.
	WarnsAfterCall bool
	// NestsSessions says that a subagent names only its parent, which may be a subagent too.
	NestsSessions bool

	rareShells, rareEditors []string // tools of other versions and systems, which doctor does not ask for
	quietTools              []string
	ownToolPrefix           string // starts the names of our MCP server's tools

	readPayload    func(*Payload)       // adds what is particular to the agent
	readCall       func(Payload, *Call) // likewise
	answer         func(Payload, Act, string) Answer
	shareOf        func(p Payload, root string) Share // optional
	silentCallsRun func(a *Agent, root string) bool   // optional

	// These are optional too, and only doctor calls them.
	distrust   func(*Agent, Survey) *Distrust
	unapproved func(*Agent, Survey, Handler) string
	extensions func(*Agent, Survey) []Extension
}

// UsedIn reports whether the repository at root is set up for the agent.
func (a *Agent) UsedIn(root string) bool {
	return slices.ContainsFunc(a.Markers, func(marker string) bool {
		_, err := os.Lstat(filepath.Join(root, marker))
		return err == nil
	})
}

// Wires reports whether one of the agent's events leads to this one of the gate's.
func (a *Agent) Wires(event Event) bool {
	return slices.ContainsFunc(a.Wiring, func(wire Wire) bool { return wire.Gate == event })
}

// Selects reports whether a matcher selects a tool. The error is an invalid matcher's.
func (a *Agent) Selects(matcher, tool string) (bool, error) {
	if matcher == "" || matcher == "*" {
		return true, nil
	}
	names := append([]string{tool}, a.ToolAliases[tool]...)
	if a.Matching == NamesOrRegexp && !strings.ContainsAny(matcher, `.*+?()[]{}^$\`) {
		listed := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' })
		isNamed := func(name string) bool { return slices.Contains(names, strings.TrimSpace(name)) }
		return slices.ContainsFunc(listed, isNamed), nil
	}
	if a.Matching == RegexpWhole {
		matcher = "^(?:" + matcher + ")$"
	}
	pattern, err := regexp.Compile(matcher)
	return err == nil && slices.ContainsFunc(names, pattern.MatchString), err
}
