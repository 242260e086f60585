package porcelain

import (
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

func revParseCommand() cli.Command {
	return cli.Command{
		Name:    "rev-parse",
		Group:   cli.Inspect,
		Usage:   "TARGET[^]",
		Summary: "Print a commit that git's own commands can read",
		Description: `The commit has the shape of a stash. For a step, a turn or a session it is the state
after it, and with ^ the state before.

No ref keeps the commit of a step, so git's gc removes it in time; ask again then.

` + targetHelp,
		Examples: []string{
			"git diff $(git viberevert rev-parse @3^) $(git viberevert rev-parse @3)",
			"git stash apply $(git viberevert rev-parse @t2)",
		},
		Operand: cli.TargetOperand,
		MaxArgs: 1,
		Bind:    func(*pflag.FlagSet) cli.Action { return inWorkspace(runRevParse) },
	}
}

func runRevParse(env *cli.Env, w *workspace.Workspace, args []string) error {
	// An unset variable in a script must not stand for the latest session.
	name := firstOrEmpty(args)
	if name == "" {
		return cli.Usagef("give a target, such as @3, @t2^ or a checkpoint's name")
	}
	found, err := target.Resolve(w, name)
	if err != nil {
		return err
	}
	commit, err := found.StashCommit(w)
	if err == nil {
		fmt.Fprintln(env.Stdout, commit)
	}
	return err
}
