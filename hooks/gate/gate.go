// Package gate answers an agent's hooks. It runs before and after every tool
// call, so it loads nothing that it does not need.
//
// Start at Run, and at hook.answer, which picks the handler for each event. call.go handles tool calls and turn.go all
// other events. project.go finds where a call runs, and decide.go judges it by the configs there.
package gate

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
)

const (
	// timeLimit is shorter than the 60 seconds that installed hooks get, since agents let a hook that times out pass.
	timeLimit  = 50 * time.Second
	maxPayload = 64 << 20
	prefix     = "viberevert: "
)

// Run answers one hook, and returns the exit status.
func Run(event agents.Event, stdin io.Reader, stdout, stderr io.Writer, record notice.Recorder) int {
	answer := answerWithin(timeLimit, event, stdin, record)
	fmt.Fprint(stdout, answer.Stdout)
	fmt.Fprint(stderr, answer.Stderr)
	return answer.Status
}

// hook is one call of the gate.
type hook struct {
	agents.Payload
	recorder notice.Recorder
	project  *project
	share    agents.Share
}

func answerWithin(deadline time.Duration, event agents.Event, stdin io.Reader, record notice.Recorder) agents.Answer {
	if !event.Known() {
		return fail(agents.Unread(event), fmt.Errorf("%q is not an event; use one of %v", event, agents.Events()))
	}
	read := make(chan agents.Payload, 1)
	answered := make(chan agents.Answer, 1)
	go func() { answered <- readAndAnswer(event, stdin, record, read) }()
	select {
	case answer := <-answered:
		return answer
	case <-time.After(deadline):
		late := agents.Unread(event)
		if len(read) > 0 {
			late = <-read
		}
		return fail(late, fmt.Errorf("no answer after %v; try again", deadline))
	}
}

// readAndAnswer answers one hook. It sends the payload on read as soon as that is parsed,
// so that a timeout can be answered in the agent's own format.
func readAndAnswer(
	event agents.Event, stdin io.Reader, record notice.Recorder, read chan<- agents.Payload,
) (answer agents.Answer) {
	payload := agents.Unread(event)
	defer func() {
		if fault := recover(); fault != nil {
			answer = fail(payload, fmt.Errorf("internal error (%T)", fault)) // its text could quote the payload
		}
	}()
	data, err := io.ReadAll(io.LimitReader(stdin, maxPayload+1))
	if len(data) > maxPayload {
		err = errors.New("the payload is beyond the limit of 64 MiB; make the change in smaller steps")
	}
	if err == nil {
		payload, err = agents.Parse(event, data)
	}
	if err == nil {
		read <- payload
		answer, err = newHook(payload, record).answer()
	}
	if err != nil {
		return fail(payload, err)
	}
	return answer
}

func newHook(payload agents.Payload, record notice.Recorder) hook {
	if payload.Agent.NestsSessions && payload.Subagent != "" {
		payload.Session = noteConversation(payload)
	}
	project := findProject(payload)
	return hook{Payload: payload, recorder: record, project: project, share: claimShare(payload, project.home.Root)}
}

func (h hook) answer() (agents.Answer, error) {
	if h.project.home.LeftOut() {
		return h.answerLeftOut()
	}
	h.stampFired()
	switch {
	case h.Event.Guards(), h.Event == agents.PreRead:
		return h.beforeCall()
	case h.Irrelevant, h.share.RecordedElsewhere:
		return h.pass(), nil
	case h.Event.EndsCall():
		return h.afterCall()
	}
	switch h.Event {
	case agents.Approval:
		return h.awaitApproval()
	case agents.BatchEnd:
		return h.endBatch(), nil
	case agents.SessionStart:
		return h.startSession()
	case agents.TurnStart:
		return h.startTurn()
	case agents.SessionEnd:
		return h.endSession()
	}
	return h.endTurn()
}

func (h hook) pass() agents.Answer { return h.Answer(agents.Pass, "") }

// fail blocks a tool call. At the other events a refusal would swallow the user's
// prompt, hide a result or keep the agent from stopping, so there it only reports.
func fail(p agents.Payload, err error) agents.Answer {
	switch {
	case p.Event.Guards(), !p.Event.Known():
		return p.Answer(agents.Deny, message("blocked, because the gate failed: "+err.Error()))
	case p.Event == agents.PostEdit:
		return p.Answer(agents.Object, message("the edit could not be checked: "+err.Error()))
	}
	return p.Answer(agents.Notify, message(err.Error()))
}

// record adds the agent, session and folder to a notice, and sends it to the recorder.
func (h hook) record(n notice.Notice) (notice.Reply, error) {
	if h.share.RecordedElsewhere {
		return notice.Reply{}, nil
	}
	n.Agent, n.AgentSession, n.Subagent = h.Agent.Key, h.Session, h.Subagent
	n.Dir, n.Placeholders = h.project.recordDir, h.Agent.Placeholders
	n.NoRepository = h.project.home.GitDir == ""
	reply, err := h.recorder(n)
	if err != nil {
		return notice.Reply{}, fmt.Errorf("cannot record this step: %w", err)
	}
	return reply, nil
}

// recordOrWarn records a notice whose failure must not block the agent. It returns the warning or the error as text.
func (h hook) recordOrWarn(n notice.Notice) string {
	reply, err := h.record(n)
	if err != nil {
		return err.Error()
	}
	return reply.Warning
}

// message joins the parts that are not empty, behind our prefix.
func message(parts ...string) string {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return ""
	}
	return prefix + strings.Join(parts, "\n")
}
