// Package notice is how the gate tells the recorder what an agent is doing. The
// recorder needs libgit2, which the gate cannot afford to load, so the two may
// be different processes.
package notice

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"viberevert/rules/stake"
)

// Kind says what happened.
type Kind string

// The kinds of notice.
const (
	TurnStart   Kind = "turn-start"  // the user has sent a prompt
	BeforeCall  Kind = "before-call" // a tool call that may write is about to run
	Approval    Kind = "approval"    // that call waits for the user's consent
	AfterCall   Kind = "after-call"  // that call is over, in whatever way
	Activity    Kind = "activity"    // any other sign of life, such as a call that only reads
	Interrupt   Kind = "interrupt"   // the user, or an error, has cut the turn short
	SubagentEnd Kind = "subagent-end"
	TurnEnd     Kind = "turn-end"
	SessionEnd  Kind = "session-end"

	// These two are questions, and add nothing to the timeline.
	Weigh   Kind = "weigh"   // what do these Threats put at stake?
	Blocked Kind = "blocked" // has the user allowed the call of this Block?
)

// Outcome says how a call ended.
type Outcome string

// The outcomes. A call that went well has none.
const (
	Failed Outcome = "failed"
	NotRun Outcome = "not-run" // it was refused; in an Interrupt, this is said of the call that waited for consent
)

// Notice is one event of an agent's conversation. What the agent did not say is empty.
type Notice struct {
	Kind  Kind   `json:"kind"`
	Agent string `json:"agent"` // the agent's key, such as claude
	// AgentSession names the conversation. For a subagent it is the parent's.
	AgentSession string `json:"agent_session,omitempty"`
	Subagent     string `json:"subagent,omitempty"`
	// EventID is the same in two notices of one kind only if they are one event that arrived twice.
	EventID string `json:"event_id,omitempty"`
	Dir     string `json:"dir"` // absolute, inside the project
	// NoRepository says that Dir is the folder in which the agent started, and that no repository holds it.
	NoRepository bool `json:"no_repository,omitempty"`
	// Placeholders are the empty files and folders that the agent's sandbox puts
	// into a project for a while, with their parents, from the top of the project.
	Placeholders []string `json:"placeholders,omitempty"`

	Prompt string `json:"prompt,omitempty"` // the user's own words

	// CallID pairs the notices of one call. Without it, Command and Paths do.
	// In an Activity it names a background command that has ended.
	CallID  string `json:"call_id,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Command string `json:"command,omitempty"`
	// Paths are all that an edit tool writes, absolute and resolved. A call without any may write anything.
	Paths []string `json:"paths,omitempty"`
	// Trees, before a call, are the tops of the other working trees and repositories that it touches.
	Trees []string `json:"trees,omitempty"`
	// Outside, before a call, are the files in no repository that it names, absolute.
	Outside []string `json:"outside,omitempty"`
	// Background says, before or after a call, that its command goes on after the call.
	Background bool    `json:"background,omitempty"`
	Outcome    Outcome `json:"outcome,omitempty"`
	// Detached says that the agent does not track a Background command, as after `&`, so nobody reports its end.
	Detached bool `json:"detached,omitempty"`
	// NoReport says that no AfterCall will follow this BeforeCall. The call is over at the agent's next event.
	NoReport bool `json:"no_report,omitempty"`
	// Task, after a call, is the name by which an Activity will report the end of its background command.
	Task string `json:"task,omitempty"`
	// Asked says that the gate has left this call to the user's consent.
	Asked bool `json:"asked,omitempty"`
	// RanMillis is how long the tool itself ran, without any wait for consent.
	RanMillis *int64 `json:"ran_millis,omitempty"`

	// RunningCommands, at an end of a turn or subagent, counts the background commands.
	// It is nil if the agent does not tell.
	RunningCommands *int `json:"running_commands,omitempty"`
	// SilentCallsRun, at the end of a turn or subagent, says that a shell call without an AfterCall is still running.
	SilentCallsRun bool `json:"silent_calls_run,omitempty"`
	// Continued marks a TurnEnd after which the agent must not be sent back to work. Its findings go to the user.
	Continued bool `json:"continued,omitempty"`

	Threats []stake.Threat `json:"threats,omitempty"`
	Block   *Block         `json:"block,omitempty"`
}

// Block is a call that the rules stop.
type Block struct {
	Digest string `json:"digest"` // the same whenever the conversation makes this call
	Hook   string `json:"hook"`   // tells apart two hooks that hear of one call
	Reason string `json:"reason"`
}

// Reply is what the agent should hear back.
type Reply struct {
	Findings string `json:"findings,omitempty"` // new blocking findings, for TurnEnd
	Warning  string `json:"warning,omitempty"`
	ForUser  string `json:"for_user,omitempty"` // what the user should hear, for BeforeCall
	Step     string `json:"step,omitempty"`     // the arguments that select the step of a BeforeCall for a rollback
	// InLargeTree says that it is worth keeping a recorder running for the conversation.
	InLargeTree bool `json:"in_large_tree,omitempty"`

	Stakes  []stake.Finding `json:"stakes,omitempty"` // one for each threat
	Allowed bool            `json:"allowed,omitempty"`
	BlockID string          `json:"block_id,omitempty"`
}

// Recorder records a notice.
type Recorder func(Notice) (Reply, error)

// SessionKey names an agent's session in a form that is safe as a file name.
func SessionKey(agent, agentSession string) string {
	sum := sha256.Sum256([]byte(agent + "\x00" + agentSession))
	return hex.EncodeToString(sum[:12])
}

// AwaitsActivity reports whether the recorder needs to hear of a call that only reads. That is so just after
// an edit: until the agent's next event, changes to the edited file are put down to a formatter hook.
func AwaitsActivity(gitDir, sessionKey string) bool {
	return isAmongOpenSessions(gitDir, sessionKey+".edited")
}

// ManualSession stands in the place of a session's key for the one that `run` or `start` has opened.
const ManualSession = "active"

// HasOpenSession reports whether a session is open in a working tree, to which a conversation's events would go.
func HasOpenSession(gitDir, sessionKey string) bool {
	return isAmongOpenSessions(gitDir, sessionKey+".json") || isAmongOpenSessions(gitDir, ManualSession+".json")
}

func isAmongOpenSessions(gitDir, name string) bool {
	_, err := os.Stat(filepath.Join(gitDir, "viberevert", "frozen", name))
	return err == nil
}
