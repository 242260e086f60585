package gate

import (
	"slices"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/pack"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

// readCall returns the payload's call with absolute paths.
func (h hook) readCall() (agents.Call, error) {
	call, err := h.Call()
	h.project.makeAbsolute(&call)
	return call, err
}

// noticeOf describes a call in the same way at each of its events.
func (h hook) noticeOf(kind notice.Kind, call agents.Call, effects policy.Effects) notice.Notice {
	n := notice.Notice{
		Kind: kind, EventID: h.EventID, CallID: call.ID, Tool: call.Tool, Command: call.Command,
		Outcome: call.Outcome, RanMillis: call.RanMillis,
		NoReport: call.NoReport, Task: call.Task,
		Detached: effects.LeavesProcess && call.Outcome != notice.NotRun,
	}
	sentOff := call.Background && call.Outcome == "" // a call that fails has not gone to the background
	n.Background = sentOff || n.Detached
	if kind == notice.BeforeCall {
		reach := h.project.reach(call, effects)
		for _, tree := range reach.Trees {
			n.Trees = append(n.Trees, tree.Root)
		}
		n.Outside = reach.Files
	}
	if call.OnlyEdits {
		for _, edit := range call.Edits {
			n.Paths = append(n.Paths, policy.Resolve(edit.Path))
		}
	}
	return n
}

func (h hook) beforeCall() (agents.Answer, error) {
	call, err := h.readCall()
	if h.Event == agents.PreRead { // this hook is installed only for tools that read, whatever their names
		call.Kind, call.SQL = agents.Quiet, ""
		err = nil
	}
	if err != nil {
		return agents.Answer{}, err
	}
	if call.Kind == agents.Quiet && !h.project.place.MayShowSecret(call.Shown) {
		return h.beforeQuietCall(call), nil
	}
	h.project.stakes = assessor{hook: h, answers: map[string][]stake.Finding{}}
	decision, err := h.project.decide(pack.PreEdit, call)
	if err != nil {
		return agents.Answer{}, err
	}
	if call.Kind == agents.Quiet && len(decision.Hits) == 0 {
		return h.beforeQuietCall(call), nil
	}
	asks := decision.Verdict == pack.Ask && !h.share.AskedElsewhere
	cannotAsk := asks && !h.canAsk()
	var consent string
	if decision.Verdict == pack.Block || cannotAsk {
		allowed, id := h.redeemConsent(call, decision)
		if !allowed {
			return h.refuse(call, decision, id), nil
		}
		decision.Verdict, decision.Hits = policy.Allow, nil
		asks = false
		consent = "the user has allowed this call, once."
	}
	var reply notice.Reply
	if decision.ReadOnly {
		reply.Warning = h.endFormatterTime()
	} else {
		n := h.noticeOf(notice.BeforeCall, call, decision.Effects)
		n.Asked = decision.Verdict == pack.Ask
		if reply, err = h.record(n); err == nil {
			h.rememberCall(n)
		}
	}
	text := message(consent, decision.Reason(), howToTakeBack(decision, reply.Step), h.project.warning(), reply.Warning)
	switch {
	case asks:
		return h.Answer(agents.Ask, text), err
	case h.share.RecordedElsewhere: // the other hook for this call passes on the warnings
		return h.pass(), nil
	case text == "":
		return h.Answer(agents.Notify, message(reply.ForUser)), err
	}
	return h.Answer(agents.Inform, message(strings.TrimPrefix(text, prefix), reply.ForUser)), err
}

func (h hook) canAsk() bool { return h.CanAsk && !isUnattended(h.Payload) }

// refuse puts the cause into the first line, which is all that some agents show the user.
func (h hook) refuse(call agents.Call, decision policy.Decision, id string) agents.Answer {
	h.traceBlock(call, decision.Hits[0], id)
	opening := "blocked."
	if decision.Verdict == pack.Ask {
		opening = "blocked: this needs the user's consent, and the hook cannot ask for it. Ask the user to do it."
	}
	headline := opening + " " + policy.OneLine(decision.Hits[0].Message)
	text := message(headline, decision.Reason(), howToAllow(id), h.project.warning(), h.endFormatterTime())
	return h.Answer(agents.Deny, text)
}

func (h hook) beforeQuietCall(call agents.Call) agents.Answer {
	if call.StartsSession {
		return h.Answer(agents.Notify, message(h.recordOrWarn(notice.Notice{Kind: notice.Activity, Tool: call.Tool})))
	}
	return h.Answer(agents.Notify, message(h.endFormatterTime()))
}

// endFormatterTime ends the time after an edit in which a formatter may still change the file. It tells
// the recorder of a call that is no step, but only if the recorder waits for one.
func (h hook) endFormatterTime() (warning string) {
	if !notice.AwaitsActivity(h.project.home.GitDir, notice.SessionKey(h.Agent.Key, h.Session)) {
		return ""
	}
	return h.recordOrWarn(notice.Notice{Kind: notice.Activity})
}

func (h hook) awaitApproval() (agents.Answer, error) {
	call, err := h.readCall()
	if err != nil {
		return agents.Answer{}, err
	}
	return h.Answer(agents.Notify, message(h.recordStepOrWarn(notice.Approval, call))), nil
}

// recordStepOrWarn records an event of a call, unless the call is no step.
func (h hook) recordStepOrWarn(kind notice.Kind, call agents.Call) (warning string) {
	effects := h.project.effects(call)
	if effects.ReadOnly {
		return ""
	}
	return h.recordOrWarn(h.noticeOf(kind, call, effects))
}

func (h hook) afterCall() (agents.Answer, error) {
	call, err := h.readCall()
	h.forgetCall(call.ID)
	if err != nil && call.Outcome != "" { // the agent could not read the input either
		return h.pass(), nil
	} else if err != nil {
		return agents.Answer{}, err
	}
	if call.Kind == agents.Quiet {
		return h.endBackgroundCalls(), nil
	}
	warning := h.recordStepOrWarn(notice.AfterCall, call)
	if h.Interrupted {
		interrupt := h.recordOrWarn(notice.Notice{Kind: notice.Interrupt, EventID: h.EventID})
		return h.Answer(agents.Notify, message(warning, interrupt)), nil
	}
	decision, err := h.judgeEdits(call)
	switch {
	case err != nil:
		return h.Answer(agents.Object, message("the edit could not be checked: "+err.Error(), warning)), nil
	case decision.Verdict.Rank() > pack.Warn.Rank():
		const objection = "the edit was made, and breaks a rule. Mend it now."
		return h.Answer(agents.Object, message(objection, decision.Reason(), warning)), nil
	}
	forModel := []string{h.lateWarnings(call), decision.Reason(), h.project.warning()}
	if message(forModel...) == "" {
		return h.Answer(agents.Notify, message(warning)), nil
	}
	return h.Answer(agents.Inform, message(append(forModel, warning)...)), nil
}

// judgeEdits applies the rules for edits that have been made. A shell command's edits are those of a patch in it.
func (h hook) judgeEdits(call agents.Call) (policy.Decision, error) {
	if len(call.Edits) == 0 || call.Outcome != "" {
		return policy.Decision{}, nil
	}
	return h.project.decide(pack.PostEdit, agents.Call{Kind: agents.Editor, Edits: call.Edits})
}

// lateWarnings repeats what the gate said before a call, for a model that could not be told then.
func (h hook) lateWarnings(call agents.Call) string {
	if !h.Agent.WarnsAfterCall {
		return ""
	}
	// The call has run, so it was not blocked then. An error or a block now comes from what it has changed.
	earlier, _ := h.project.decide(pack.PreEdit, call)
	earlier.Hits = slices.DeleteFunc(earlier.Hits, func(hit policy.Hit) bool { return hit.Verdict == pack.Block })
	return earlier.Reason()
}
