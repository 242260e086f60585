package porcelain

import (
	"strings"

	"github.com/spf13/pflag"

	"viberevert/hooks/agents"
	"viberevert/hooks/gate"
	"viberevert/porcelain/cli"
)

// hookGateCommand takes the event as an argument, so that a misspelt one blocks
// the call. An unknown command's exit status would let it pass.
func hookGateCommand() cli.Command {
	return cli.Command{
		Name:    "hook",
		Group:   cli.Check,
		Usage:   "EVENT < PAYLOAD",
		Summary: "Answer a coding agent's hook",
		Description: `Reads the agent's JSON payload, applies the rules, and takes a checkpoint before a call that may write. A block exits 2.

EVENT is pre-bash, pre-edit, pre-tool, post-edit, post-tool, session-start, turn-start, interrupt, stop, session-end, or another of those that the gate's page lists. The program viberevert-gate does the same and starts faster, so installed hooks call that. For git's own hooks, see "hook install".`,
		Examples: []string{`echo '{"tool_name":"Bash","tool_input":{"command":"git clean -fd"}}' | git viberevert hook pre-bash`},
		MaxArgs:  cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			flags.SetInterspersed(false)
			return func(env *cli.Env, args []string) error {
				if len(args) == 0 {
					Program().Family("hook").WriteOverview(env.Stderr)
				}
				if status := gate.Run(agents.Event(strings.Join(args, " ")), env.Stdin, env.Stdout, env.Stderr, recordNotice); status != 0 {
					return cli.Exit(status)
				}
				return nil
			}
		},
	}
}
