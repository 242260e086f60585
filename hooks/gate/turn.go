package gate

import (
	"os"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
)

func (h hook) startSession() (agents.Answer, error) {
	forgetUnattended(h.Payload) // a conversation can be resumed at a terminal
	warning := ""
	if _, err := os.Stat(h.project.frozenPath(notice.ManualSession)); err == nil {
		warning = h.recordOrWarn(notice.Notice{Kind: notice.Activity})
	}
	text, err := h.project.briefing(warning)
	return h.Answer(agents.Inform, text), err
}

func (h hook) startTurn() (agents.Answer, error) {
	if h.Unattended {
		rememberUnattended(h.Payload)
	}
	mayBeFromUser := !h.Automatic && h.Subagent == ""
	if mayBeFromUser && !isOwnFeedback(h.Prompt) {
		reply, err := h.record(notice.Notice{Kind: notice.TurnStart, EventID: h.EventID, Prompt: h.Prompt})
		return h.Answer(agents.Inform, message(reply.Warning)), err
	}
	if len(h.EndedCalls) > 0 {
		return h.endBackgroundCalls(), nil
	}
	return h.Answer(agents.Notify, message(h.recordOrWarn(notice.Notice{Kind: notice.Activity}))), nil
}

func (h hook) endBackgroundCalls() agents.Answer {
	var warnings []string
	for _, call := range h.EndedCalls {
		warnings = append(warnings, h.recordOrWarn(notice.Notice{Kind: notice.Activity, CallID: call}))
	}
	return h.Answer(agents.Notify, message(warnings...))
}

// isOwnFeedback recognises the findings of a stop, which some agents send back as a prompt.
func isOwnFeedback(prompt string) bool {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	return strings.HasPrefix(firstLine, prefix) && strings.Contains(firstLine, "blocking finding")
}

// endTurn answers a stop, an interrupt and the end of a subagent. Only a stop is
// told of findings: at the others nobody would hear them.
func (h hook) endTurn() (agents.Answer, error) {
	n := notice.Notice{
		Kind: notice.TurnEnd, EventID: h.EventID,
		RunningCommands: h.RunningCommands, SilentCallsRun: h.Agent.SilentCallsRun(h.project.start.Root),
	}
	switch {
	case h.Event == agents.Interrupt, h.Interrupted:
		n.Kind = notice.Interrupt
		if h.Declined {
			n.Outcome = notice.NotRun
		}
	case h.Event == agents.SubagentStop, h.Subagent != "":
		n.Kind = notice.SubagentEnd
	default:
		n.Continued = h.Continued
	}
	h.forgetCalls()
	reply, err := h.record(n)
	act := agents.Notify
	isFirstStop := n.Kind == notice.TurnEnd && !h.Continued
	if isFirstStop && reply.Findings != "" {
		act = agents.Resume
	}
	return h.Answer(act, message(reply.Findings, reply.Warning)), err
}

func (h hook) endSession() (agents.Answer, error) {
	forgetUnattended(h.Payload)
	h.forgetCalls()
	forgetOldMemos()
	reply, err := h.record(notice.Notice{Kind: notice.SessionEnd, EventID: h.EventID})
	return h.Answer(agents.Notify, message(reply.Warning)), err
}
