package agents

import "encoding/json"

// Act is what the gate wants of an agent. None grants a permission: that would
// override the user's own rules.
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

// blocked is the exit status that all agents take as a refusal.
const blocked = 2

// Answer words an act as the agent understands it. Without text there is nothing to say.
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

func document(fields any) Answer {
	text, _ := json.Marshal(fields) // strings always encode
	return Answer{Stdout: string(text) + "\n"}
}

// logging also prints the text to standard error.
func (a Answer) logging(text string) Answer {
	a.Stderr = text + "\n"
	return a
}

// refusing also ends with the status of a refusal.
func (a Answer) refusing(reason string) Answer {
	a.Status = blocked
	return a.logging(reason)
}
