// Package guard checks a command that a person typed for `run` or `shell` against the config's two lists, and
// records what a shell lets through. The rule packs are for agents: here they only warn.
package guard

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"viberevert/porcelain/cli"
	"viberevert/rules/config"
	"viberevert/rules/policy"
)

// ConfirmPhrase releases a command that commands.require_confirm lists.
const ConfirmPhrase = "run anyway"

// Passes applies commands.guard and commands.require_confirm, and says on stderr
// why a command may not run. It calls answer only if stdin is a terminal.
func Passes(env *cli.Env, decision policy.Decision, answer func() string) bool {
	hit, found := listed(decision)
	if !found {
		return true
	}
	if hit.ID == policy.GuardID || !cli.IsTerminal(env.Stdin) {
		fmt.Fprintf(env.Stderr, "viberevert: %v\n", Refusal(decision, "Run it on a terminal to confirm."))
		return false
	}
	fmt.Fprintf(env.Stderr, "%s: %s\nType %q to go ahead: ", hit.ID, policy.OneLine(hit.Message), ConfirmPhrase)
	if strings.TrimSpace(answer()) != ConfirmPhrase {
		fmt.Fprintln(env.Stderr, "viberevert: not confirmed, so the command was not run")
		return false
	}
	return true
}

// Refusal returns the error for a listed command at a prompt where nobody can be asked to confirm. It is nil
// for a command on neither list.
func Refusal(decision policy.Decision, howToConfirm string) error {
	hit, found := listed(decision)
	if !found {
		return nil
	}
	next := howToConfirm
	if hit.ID == policy.GuardID {
		next = "Change the list in " + config.ViberevertFile + " to allow it."
	}
	return fmt.Errorf("refused by %s: %s %s", hit.ID, policy.OneLine(hit.Message), next)
}

// listed finds the match in the two lists. A guard outranks a confirmation.
func listed(decision policy.Decision) (policy.Hit, bool) {
	for _, id := range []string{policy.GuardID, policy.ConfirmID} {
		if i := slices.IndexFunc(decision.Hits, func(hit policy.Hit) bool { return hit.ID == id }); i >= 0 {
			return decision.Hits[i], true
		}
	}
	return policy.Hit{}, false
}

// Warn names the strictest rule that matched, unless the command is on one of the lists, which have their own
// message.
func Warn(out io.Writer, decision policy.Decision) {
	if _, found := listed(decision); !found && len(decision.Hits) > 0 {
		hit := decision.Hits[0]
		fmt.Fprintf(out, "viberevert: warning: %s\n", policy.OneLine(hit.ID+": "+hit.Message))
	}
}
