package porcelain

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/hooks/agents"
	"viberevert/hooks/gate"
	"viberevert/porcelain/cli"
)

// hookGateCommand takes the event as an argument, so that a misspelt event blocks the call. As an unknown
// command it would exit with 1, which lets the call pass.
func hookGateCommand() cli.Command {
	return cli.Command{
		Name:    "hook",
		Group:   cli.Check,
		Usage:   "EVENT < PAYLOAD",
		Summary: "Answer a coding agent's hook",
		Description: `Reads the agent's JSON payload, applies the rules, and takes a checkpoint before
and after a call that may write. A block exits 2, or is a denial in JSON for an
agent that needs that.

EVENT is one of: ` + strings.Trim(fmt.Sprint(agents.Events()), "[]") + `.

The program viberevert-gate does the same and starts faster, so installed hooks
call that. For git's own hooks, see "hook install".`,
		Examples: []string{
			`echo '{"tool_name":"Bash","tool_input":{"command":"git clean -fd"}}' | git viberevert hook pre-bash`,
		},
		MaxArgs: cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			flags.SetInterspersed(false)
			return func(env *cli.Env, args []string) error {
				if len(args) == 0 {
					Program().Family("hook").WriteOverview(env.Stderr)
				}
				event := agents.Event(strings.Join(args, " "))
				if status := gate.Run(event, env.Stdin, env.Stdout, env.Stderr, recordNotice); status != 0 {
					return cli.Exit(status)
				}
				return nil
			}
		},
	}
}
