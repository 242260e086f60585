package agents

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"viberevert/hooks/notice"
	"viberevert/rules/policy"
	"viberevert/rules/shell"
)

// Kind says what sort of thing a tool does.
type Kind int

// The kinds of tool.
const (
	Other Kind = iota // it may write anything
	Quiet             // it reads, waits, or starts a subagent, whose calls have hooks of their own
	Shell
	Editor
)

// Call is one call of a tool.
type Call struct {
	ID      string
	Tool    string
	Kind    Kind
	Command string
	Argv    []string      // set if the agent runs Command without a shell
	Dir     string        // where the tool runs, if not in the payload's folder
	Edits   []policy.Edit // their paths may be relative
	Shown   []shell.Shown // the files whose text the tool gives to the model
	SQL     string        // what the tool sends to a database
	// OnlyEdits says that the tool writes no file but those of Edits.
	OnlyEdits bool
	// StartsSession marks the MCP tool with which an agent opens a session of ours.
	StartsSession bool

	// NoReport says that the agent has no event for the call's end.
	NoReport bool

	Background bool   // the command goes on after the call
	Task       string // the agent's name for the background command, where calls have no id
	Outcome    notice.Outcome
	RanMillis  *int64 // nil if the agent does not tell

	input object
}

// Call reads the tool call of a payload.
func (p Payload) Call() (Call, error) {
	call := Call{
		ID:      p.fields.text("tool_use_id", "toolCallId", "tool_call_id"),
		Tool:    p.fields.text("tool_name", "toolName"),
		Outcome: map[Event]notice.Outcome{ToolFailed: notice.Failed, ToolRefused: notice.NotRun}[p.Event],
		input:   p.fields.child("tool_input", "toolArgs"),
	}
	if call.input == nil && call.Tool == "" { // an event for one kind of tool
		call.input = p.fields
	} else if call.input == nil { // a bare patch
		call.input = object{"input": p.fields.text("tool_input", "toolArgs")}
	}
	call.Dir = call.input.text("dir_path", "working_directory", "workdir", "directory")
	err := p.readInput(&call)
	p.Agent.readCall(p, &call)
	call.Shown = filesShownBy(call)
	call.SQL = statementsOf(call)
	if call.Kind == Other && call.Tool == "" && p.Event != Approval {
		err = errors.New("the payload names no tool")
	}
	return call, err
}

// Describe spells the call out for the user: its command, its files, or its whole input.
func (c Call) Describe() string {
	words := []string{c.Tool}
	switch {
	case c.Kind == Shell:
		return c.Command
	case c.Kind == Editor:
		for _, edit := range c.Edits {
			words = append(words, edit.Path)
		}
	default:
		input, _ := json.Marshal(c.input) // it came from JSON
		words = append(words, string(input))
	}
	return strings.Join(words, " ")
}

// readInput sets the call's kind, and reads the command or the edits that go with it.
func (p Payload) readInput(call *Call) error {
	if name, isOurs := strings.CutPrefix(call.Tool, p.Agent.ownToolPrefix); isOurs {
		call.Kind = Quiet
		call.StartsSession = name == "start_session"
		return nil
	}
	known := p.Agent.kindOf(call.Tool)
	switch call.Kind = cmp.Or(known, kindOfInput(call.Tool, call.input, p.Event)); call.Kind {
	case Shell:
		return call.readCommand(call.input)
	case Editor:
		if call.Edits = p.edits(call.input); len(call.Edits) == 0 {
			return errors.New("the payload names no file for the edit")
		}
		call.OnlyEdits = known == Editor || call.Tool == "" // an MCP server's tool may write more than it names
	}
	return nil
}

// kindOf classifies a tool by its name. It also knows other agents' shells and editors, so that the rules
// apply even if the sender was recognised wrongly. Only the agent's own list can make a tool Quiet.
func (a *Agent) kindOf(tool string) Kind {
	among := func(lists ...[]string) bool {
		isTool := func(name string) bool { return strings.EqualFold(name, tool) }
		return slices.ContainsFunc(slices.Concat(lists...), isTool)
	}
	if among(a.quietTools) {
		return Quiet
	}
	if a.RunsClaudeHooks && among(claude().quietTools) {
		return Quiet
	}
	for _, agent := range All() {
		switch {
		case among(agent.ShellTools, agent.rareShells):
			return Shell
		case among(agent.EditTools, agent.rareEditors):
			return Editor
		}
	}
	return Other
}

// kindOfInput recognises a shell or an editor under an unknown name, as MCP servers offer them. If the name
// gives no hint, the event that the hook was wired for decides.
func kindOfInput(tool string, input object, event Event) Kind {
	named := func(words ...string) bool {
		return tool == "" || hasWord(tool, words...)
	}
	hasPath := input.text(pathKeys()...) != ""
	likeEditor := event == PreEdit || named("write", "edit", "replace", "delete", "create_file")
	likeShell := event == PreBash || named("monitor", "shell", "bash", "terminal", "exec", "command", "process")
	switch {
	case hasPath && input.text("command") == "view":
		return Quiet
	case hasPath && likeEditor:
		return Editor
	case input.text("command", "cmd") != "" && likeShell:
		return Shell
	}
	return Other
}

func pathKeys() []string {
	return []string{"file_path", "filePath", "path", "notebook_path", "target_file", "target_notebook"}
}

func (c *Call) readCommand(input object) error {
	for _, item := range input.list("command") {
		word, _ := item.(string)
		c.Argv = append(c.Argv, word)
	}
	c.Command = cmp.Or(input.text("command", "cmd"), strings.Join(c.Argv, " "))
	isEmptyString := input["command"] == "" // an empty command is still a command
	if c.Command == "" && !isEmptyString {
		return errors.New("the payload holds no command")
	}
	c.Edits = parsePatch(patchIn(c.Command))
	return nil
}

func (p Payload) edits(input object) []policy.Edit {
	path := input.text(pathKeys()...)
	if path == "" {
		return parsePatch(input.text("command", "input", "patch", "patchText"))
	}
	edit := policy.Edit{Path: path}
	for _, fields := range input.children("edits") {
		edit.Replacements = append(edit.Replacements, replacement(fields))
	}
	switch {
	case len(edit.Replacements) > 0:
	case input.has("old_string", "new_string", "old_str", "new_str", "oldString", "newString", "new_source"):
		edit.Replacements = []policy.Replacement{replacement(input)}
	default: // a write, or without content a deletion
		before := p.fields.child("tool_response").text("originalFile")
		edit.Whole = true
		edit.Replacements = []policy.Replacement{{Old: before, New: input.text("content", "contents", "file_text")}}
	}
	return []policy.Edit{edit}
}

func replacement(o object) policy.Replacement {
	return policy.Replacement{
		Old: o.text("old_string", "old_str", "oldString", "oldText"),
		New: o.text("new_string", "new_str", "newString", "newText", "new_source"),
		All: o.isTrue("replace_all", "replaceAll", "allow_multiple"),
	}
}
