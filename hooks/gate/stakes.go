package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"viberevert/hooks/agents"
	"viberevert/hooks/notice"
	"viberevert/rules/policy"
	"viberevert/rules/stake"
)

// ask sends the recorder a question. That adds nothing to the timeline, so two hooks for one call may both ask.
func (h hook) ask(question notice.Notice) (notice.Reply, error) {
	question.Agent, question.AgentSession, question.Dir = h.Agent.Key, h.Session, h.project.recordDir
	return h.recorder(question)
}

// assessor asks the recorder what is at stake. It keeps the answers, since several configs judge each call.
type assessor struct {
	hook    hook
	answers map[string][]stake.Finding
}

func (a assessor) Assess(threats []stake.Threat) ([]stake.Finding, error) {
	key := fmt.Sprintf("%#v", threats)
	if findings, known := a.answers[key]; known {
		return findings, nil
	}
	reply, err := a.hook.ask(notice.Notice{Kind: notice.Weigh, Threats: threats})
	if err == nil {
		a.answers[key] = reply.Stakes
	}
	return reply.Stakes, err
}

// redeemConsent uses up the user's consent for a blocked call, if there is one. If not, it
// returns the id with which the user can allow the call.
func (h hook) redeemConsent(call agents.Call, decision policy.Decision) (allowed bool, id string) {
	var rules []string
	for _, hit := range decision.Hits {
		rules = append(rules, hit.ID)
	}
	text := call.Describe()
	parts := []any{h.Agent.Key, h.Session, policy.Resolve(call.Dir), text, call.Edits, rules}
	identity, _ := json.Marshal(parts) // these always encode
	digest := sha256.Sum256(identity)
	reply, err := h.ask(notice.Notice{Kind: notice.Blocked, Command: text, Block: &notice.Block{
		Digest: hex.EncodeToString(digest[:]), Hook: fmt.Sprint(h.EventName, h.Imported, agents.HookScope()),
		Reason: strings.Join(rules, ", ") + ": " + policy.OneLine(decision.Hits[0].Message),
	}})
	if err != nil { // the block stands, without a way to lift it
		return false, ""
	}
	return reply.Allowed, reply.BlockID
}

func howToAllow(id string) string {
	if id == "" {
		return ""
	}
	return "The user can let this call through once, from their own terminal: git viberevert allow " + id
}

// howToTakeBack names the step of a discard that was allowed since it loses only the session's own work.
func howToTakeBack(decision policy.Decision, step string) string {
	if decision.Discards.Level != stake.Own || step == "" {
		return ""
	}
	const text = "This discards %s. `git viberevert rollback %s --apply` takes it back."
	return fmt.Sprintf(text, policy.Describe(decision.Discards), step)
}
