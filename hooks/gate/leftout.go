package gate

import (
	"os"
	"os/exec"

	"viberevert/hooks/agents"
	"viberevert/rules/policy"
)

const optOutUndone = policy.EnabledKey + " was set to false while the agent's call ran, and has been unset again. " +
	"Only the user may leave this repository out, between the agent's calls."

// answerLeftOut answers in a repository that is left out. Rules cannot see into every program
// that might write the setting, so one that appears during the agent's own call is taken back.
func (h hook) answerLeftOut() (agents.Answer, error) {
	stamp := stampPath(h.Agent, h.project.home.Root)
	if wasGated := !LastFired(h.Agent, h.project.home.Root).IsZero(); !wasGated || h.share.RecordedElsewhere {
		return h.pass(), nil
	}
	if !h.endsOpaqueCall() {
		_ = os.Remove(stamp) // so that the end of the next call is known to have had no gate
		return h.pass(), nil
	}
	for _, file := range h.project.home.OwnConfigs() {
		// This fails for the files that do not have the key.
		_ = exec.Command("git", "config", "--file", file, "--unset-all", policy.EnabledKey).Run()
	}
	_, err := h.afterCall()
	return h.Answer(agents.Object, message(optOutUndone)), err
}

// endsOpaqueCall reports whether a call has ended that may have written anything.
func (h hook) endsOpaqueCall() bool {
	if !h.Event.EndsCall() || h.Event == agents.ToolRefused {
		return false
	}
	call, err := h.readCall()
	if err != nil || call.OnlyEdits {
		return false
	}
	return !h.project.effects(call).ReadOnly
}
