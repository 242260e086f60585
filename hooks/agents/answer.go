package agents

import "encoding/json"

// Act is what the gate wants an agent to do. No act grants a permission, since that would override the user's
// own rules.
type Act int

// The acts.
const (
	Pass   Act = iota // no opinion
	Deny              // refuse a call that has not run yet
	Ask               // leave a call to the user; it needs Payload.CanAsk
	Inform            // give the model text to read
	Object            // tell the model that an edit, which has been made, breaks a rule
	Resume            // send an agent that wants to stop back to work
	Notify            // show the user a message, and hold nothing up
)

// Answer is what a hook prints, and its exit status.
type Answer struct {
	Stdout, Stderr string
	Status         int
}

// refusalStatus is the exit status that all agents take as a refusal.
const refusalStatus = 2

// Answer words an act as the agent understands it. With an empty text, any act becomes Pass.
func (p Payload) Answer(act Act, text string) Answer {
	if text == "" {
		act = Pass
	}
	return p.Agent.answer(p, act, text)
}

// question is an answer that asks the user. The model reads the reason too.
type question struct {
	Event    string `json:"hookEventName,omitempty"`
	Decision string `json:"permissionDecision"`
	ForUser  string `json:"permissionDecisionReason"`
	ForModel string `json:"additionalContext"`
}

func jsonAnswer(fields any) Answer {
	text, _ := json.Marshal(fields) // strings always encode
	return Answer{Stdout: string(text) + "\n"}
}

// withStderr adds text for standard error.
func (a Answer) withStderr(text string) Answer {
	a.Stderr = text + "\n"
	return a
}

// asRefusal adds the exit status of a refusal, and the reason for standard error.
func (a Answer) asRefusal(reason string) Answer {
	a.Status = refusalStatus
	return a.withStderr(reason)
}
