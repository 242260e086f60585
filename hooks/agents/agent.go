// Package agents holds all that we know of each coding agent, in one file for each: its settings, events and
// tools, what it sends to a hook, and how it is answered. The gate, the installer, doctor and the packs'
// lists of protected files all use these descriptions.
//
// Start at Agent, and at claude.go for an example. A hook calls Parse, then Payload.Call and Payload.Answer.
// The gate loads this package before every tool call, so it must do no work at start-up.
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

// Agent describes one agent. In the comments of its fields, "it" is that agent.
type Agent struct {
	Key      string // as in `install --KEY`
	Name     string
	Markers  []string // a repository with one of these paths uses the agent
	Programs []string // a machine with one of these on PATH has the agent

	// What `install` writes into a project.

	HooksFile string
	Plugin    string   // the text of HooksFile, for an agent that runs a plugin of ours in place of hooks
	MCPFiles  []string // the installer takes the first that exists, or else the last
	MCPKey    string   // the key under which the servers are listed
	MCPEntry  string   // our server's entry in JSON; empty where the file is TOML
	MCPSchema string   // the "$schema" that the agent would otherwise write into the file
	Trust     string   // what the user must still do before hooks run
	// SubfolderHooksFile is an uncommitted file that it reads even in a subfolder, where it skips HooksFile.
	SubfolderHooksFile string

	// What `install --user` writes. The paths count from UserDir.

	UserHooksFile string
	UserMCPFiles  []string
	UserTrust     string        // what the user must still do before hooks run
	TrustFile     string        // lists the trusted folders, if no settings file does
	userMCPPath   func() string // replaces UserMCPFiles, for a file outside UserDir

	// Where it finds its settings, and how it starts hooks.

	UserFolder      string     // counts from the home folder
	UserFolderEnv   string     // the variable that moves UserFolder
	UserParentEnv   string     // the variable that moves the parent of UserFolder
	Settings        []Location // weakest first
	StartOnly       []string   // the project files that it looks for only in the folder where it starts
	ReadsUpward     bool       // it looks for project files in each folder from there up to the project's top
	UsesMainTree    bool       // in a linked worktree it takes the hooks of the main worktree
	HooksAtTop      bool       // it starts hooks at the top of the project
	HooksAtStart    bool       // it has no ProjectDirEnv, and starts hooks in the folder where it started
	UserHooksAtHome bool       // it starts the user's hooks in UserFolder
	ProjectDirEnv   []string   // variables that tell a hook the folder where the agent started
	ExtensionRoot   []string   // variables that tell a plugin's hook the folder of the plugin
	Instructions    []string   // files that it reads at the start
	HookFolders     []string   // the project's folders for the code of hooks
	AllowsComments  bool       // its JSON may have comments and trailing commas
	RunsClaudeHooks bool       // it also runs the hooks in Claude Code's project settings
	OwnHooksFirst   bool       // it runs its own hooks before those of Claude Code

	// The format of a hooks file, and what becomes of a hook's result.

	Grouped         bool   // an event lists groups of a matcher and handlers, not handlers
	Versioned       bool   // a hooks file needs "version": 1
	Typed           bool   // a handler has "type": "command"
	Named           bool   // a handler has a "name", which the user is shown in place of its command
	CommandKey      string // the key of a handler's command line
	TimeoutKey      string
	TimeoutUnit     time.Duration
	MaxAtExit       time.Duration // the most that a hook may take at an interrupt or exit; 0 means no limit
	FailClosed      Setting       // the handler option that makes a failed hook block the call, if there is one
	FailureBlocks   bool          // a hook whose program is missing blocks, even without that option
	AnyStatusBlocks bool          // even exit status 1 blocks
	GetsHereDoc     bool          // the payload may come as a here-document, appended to the command line
	HidesStderr     bool          // the reason for a refusal is shown only if it comes as JSON
	CommandsOnly    bool          // handlers of other types load but never run

	// Its events and tools.

	Events      []string // every event that it has
	BeforeTool  []string // events whose matcher selects tools that are about to run
	BeforeShell []string // events that come before every shell command
	AfterTool   []string // events whose matcher selects tools that have run
	Wiring      []Wire   // the hooks that we install
	Matching    Matching
	ShellTools  []string
	EditTools   []string
	ToolAliases map[string][]string // other names by which a matcher selects a tool

	rareShells, rareEditors []string // tools of other versions and systems, for which doctor wants no gate
	quietTools              []string // tools that write nothing
	ownToolPrefix           string   // starts the names of our MCP server's tools

	// The settings that doctor looks for.

	OffSwitches    []Setting // settings that switch all hooks off
	PolicySwitches []Setting // the same, but only in a System file
	OffEnv         []string  // variables that switch all hooks off
	ProjectOffEnv  string    // a variable that switches off only a project's hooks
	ApprovalKey    string    // the key under which the user's settings hold each hook's approval
	DisabledList   string    // the key of a list of hook names that are switched off
	AllowList      string    // the key of the rules for calls that need no approval
	AllowsByPrefix bool      // such a rule names the start of a command, and needs no wildcard
	Unguarded      []Setting // settings that switch its own approvals or sandbox off

	// Placeholders are the empty files and folders that its sandbox puts into a project while a command runs.
	Placeholders []string
	// WarnsAfterCall says that a warning must wait until after the call. Before it, the model sees only a refusal.
	WarnsAfterCall bool
	// NestsSessions says that a subagent names only its parent, which may be a subagent too.
	NestsSessions bool

	readPayload func(*Payload)       // fills in the fields that are particular to the agent
	readCall    func(Payload, *Call) // likewise, for a tool call
	answer      func(Payload, Act, string) Answer

	// These are optional. Each has an exported method of a like name, which states its contract.

	shareOf        func(p Payload, root string) Share
	silentCallsRun func(a *Agent, root string) bool
	distrust       func(*Agent, Survey) *Distrust
	unapproved     func(*Agent, Survey, Handler) string
	extensions     func(*Agent, Survey) []Extension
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

// Selects reports whether a matcher selects a tool. It fails if the matcher is not a valid regular expression.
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
