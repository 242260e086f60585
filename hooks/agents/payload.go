package agents

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"viberevert/rules/bom"
)

// Payload is one call of a hook. What the agent did not say is empty.
type Payload struct {
	Agent     *Agent
	Event     Event
	EventName string // the agent's own name for it
	// EventID is the same in two payloads only if they are one event that arrived twice.
	EventID string
	// Session names the conversation. A subagent's payload has the session that started it.
	Session   string
	Subagent  string
	Dir       string
	Workspace string // the first folder that the editor has open
	// Imported says that another agent has sent this to a hook of Claude Code's settings.
	Imported bool

	Prompt string // without the context that hooks have added
	// Automatic says that the agent, not the user, has sent the prompt.
	Automatic bool
	// EndedCalls are the calls whose end this event reports: background calls named by an automatic prompt or
	// by a tool's result, or the calls of a batch.
	EndedCalls []string
	// Unattended, at a prompt, says that nobody will answer a question in this conversation.
	Unattended bool
	// CanAsk says that the agent would put a question to the user, or refuse the call itself.
	CanAsk bool

	// Interrupted says that the turn is cut short, and that no other event will say so.
	Interrupted bool
	// Declined says that the interrupt is the user's no to the call that waited for consent.
	Declined bool
	// Continued says that the agent must not be sent back to work: it has been once, or it cannot be.
	Continued bool
	// RunningCommands counts the background commands. It is nil if the agent does not tell.
	RunningCommands *int
	// Irrelevant marks an event that is not what its hook was wired for.
	Irrelevant bool

	fields object
}

// Unread returns a stand-in for a payload that could not be read yet, so that the hook can still answer.
func Unread(event Event) Payload { return Payload{Agent: claude(), Event: event} }

// Parse reads the payload of an event. After an error the result can still be answered.
func Parse(event Event, data []byte) (Payload, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return Unread(event), errors.New("standard input is empty, and should hold the hook's JSON; " +
			"if an agent ran this, have the user renew its hooks with `git viberevert install --all`")
	}
	var fields object
	if json.Unmarshal(bom.Trim(data), &fields) != nil || fields == nil {
		// The decoder's own message quotes the input.
		return Unread(event), errors.New("standard input is not a JSON object; an agent's hook sends one")
	}
	// Most agents have taken these names from Claude Code.
	p := Payload{
		Agent:     recognise(fields),
		Event:     event,
		EventName: fields.text("hook_event_name"),
		EventID:   fields.text("tool_use_id"),
		Session:   fields.text("session_id"),
		Subagent:  fields.text("agent_id"),
		Dir:       fields.text("cwd"),
		Prompt:    fields.text("prompt"),
		Continued: fields.isTrue("stop_hook_active"),
		fields:    fields,
	}
	p.Event = p.Agent.narrow(event, p.EventName)
	p.Agent.readPayload(&p)
	p.Dir = cmp.Or(p.Dir, p.Workspace)
	return p, nil
}

// narrow returns the more exact event for a hook that was wired by hand. Such a hook may send a failure as
// post-tool, or an interrupt as stop.
func (a *Agent) narrow(event Event, name string) Event {
	for _, wire := range a.Wiring {
		failed := event.EndsCall() && slices.Contains([]Event{ToolFailed, ToolRefused}, wire.Gate)
		cutShort := event == Stop && wire.Gate == Interrupt
		narrower := failed || cutShort
		if narrower && wire.Event == name {
			return wire.Gate
		}
	}
	return event
}

// setEventID derives the event's id from the whole payload. Use it only if the payload is sure to differ from
// that of the next event.
func (p *Payload) setEventID() { p.EventID = p.Digest() }

// Digest is the same for two payloads with the same content.
func (p Payload) Digest() string {
	content, _ := json.Marshal(p.fields) // it came from JSON
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

// setEventIDIfTimed calls setEventID if the payload has a time finer than seconds. Two events can fall into
// one second.
func (p *Payload) setEventIDIfTimed() {
	at, err := time.Parse(time.RFC3339Nano, p.fields.text("timestamp"))
	if millis := p.fields.number("timestamp"); millis != nil {
		at, err = time.UnixMilli(*millis), nil
	}
	if err == nil && at.Unix() > 0 && at.Nanosecond() != 0 {
		p.setEventID()
	}
}

// cutElement returns the content of the first <tag> in text, and what follows its end.
func cutElement(text, tag string) (content, rest string, found bool) {
	_, inside, _ := strings.Cut(text, "<"+tag+">")
	return strings.Cut(inside, "</"+tag+">")
}

func startsWithElement(text, tag string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<"+tag+">")
}

// StartDir is the folder in which the agent started, if it tells.
func (p Payload) StartDir() string {
	if p.Workspace != "" {
		return p.Workspace
	}
	for _, name := range p.Agent.ProjectDirEnv {
		if dir := os.Getenv(name); dir != "" {
			return dir
		}
	}
	if p.Agent.HooksAtStart {
		dir, _ := os.Getwd() // it may be gone
		return dir
	}
	return ""
}
