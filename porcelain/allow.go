package porcelain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/consent"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

func allowCommand() cli.Command {
	return cli.Command{
		Name:    "allow",
		Group:   cli.Check,
		Usage:   "[ID]",
		Summary: "Let one blocked call of an agent through, once",
		Description: `A block prints its id. After this, the same call of the same conversation passes
once, within an hour. Without an id, lists the calls that were blocked in the last day.

It works only on a terminal of your own, and not while a command runs that the
agent started after the block.`,
		Examples: []string{"git viberevert allow", "git viberevert allow 4f9c21ab"},
		MaxArgs:  1,
		Bind:     func(*pflag.FlagSet) cli.Action { return runAllow },
	}
}

// agentVariables are set by the agents for the commands that they run.
var agentVariables = []string{
	"CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI", "CURSOR_AGENT", "OPENCODE",
}

func runAllow(env *cli.Env, args []string) error {
	if len(args) == 0 {
		waiting := consent.Waiting()
		if len(waiting) == 0 {
			fmt.Fprintln(env.Stdout, "No call has been blocked in the last day.")
		}
		for _, block := range waiting {
			writeBlock(env.Stdout, block)
		}
		return nil
	}
	if !cli.IsTerminal(env.Stdin) {
		return errors.New("only the user can allow a call; run this on a terminal of your own")
	}
	underAgent := slices.ContainsFunc(agentVariables, func(name string) bool { return os.Getenv(name) != "" })
	block, err := consent.Allow(args[0], underAgent)
	if err != nil {
		return err
	}
	writeBlock(env.Stdout, block)
	fmt.Fprintln(env.Stdout, "Allowed once, within an hour. Tell the agent to make the same call again.")
	return nil
}

func writeBlock(out io.Writer, block consent.Block) {
	fmt.Fprintf(out, "%s  %s  in %s\n", block.ID(), timestamp(block.At), render.Line(block.Dir))
	for line := range strings.Lines(block.Call) {
		fmt.Fprintln(out, "    "+render.Line(strings.TrimRight(line, "\r\n")))
	}
	fmt.Fprintln(out, "  "+render.Line(block.Reason))
}
