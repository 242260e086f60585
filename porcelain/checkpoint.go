package porcelain

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

func checkpointCommand() cli.Command {
	return cli.Command{
		Name:    "checkpoint",
		Group:   cli.Record,
		Usage:   "[--name NAME]",
		Summary: "Save the working tree, the index and HEAD as they are",
		Description: `A checkpoint holds tracked, staged and untracked files, and ignored files that were
made by hand, such as .env. It changes nothing that you can see, and names what it
does not hold. Between start and end, it also begins a step of that session.`,
		Examples: []string{
			"git viberevert checkpoint --name before-refactor", "git viberevert rollback before-refactor --apply",
		},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			name := flags.String("name", "", "a unique `NAME` to find it by; named checkpoints are never pruned")
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				if flags.Changed("name") && *name == "" {
					return cli.Usagef("--name is empty")
				}
				return runCheckpoint(env, w, *name)
			})
		},
	}
}

func runCheckpoint(env *cli.Env, w *workspace.Workspace, name string) error {
	settings, err := session.ConfigInForce(w, nil)
	if err != nil {
		return err
	}
	stop := showProgress(env, w, "Taking a checkpoint")
	checkpoint, skipped, err := w.Checkpoint(settings.Rollback, name)
	stop()
	if err != nil {
		return err
	}
	if err := session.StepAfterCheckpoint(w, cmp.Or(name, target.Short(checkpoint.ID))); err != nil {
		fmt.Fprintf(env.Stderr, "warning: it begins no step of the active session: %s\n", render.Line(err.Error()))
	}
	pruneWhenDue(w)
	writeUnprotected(env.Stderr, w, skipped)
	fmt.Fprintf(env.Stdout, "Checkpoint created.\nID: %s\n", checkpoint.ID)
	if name != "" {
		fmt.Fprintf(env.Stdout, "Name: %s\n", render.Line(name))
	}
	fmt.Fprintf(env.Stdout, "Ref: %s\n", workspace.CheckpointRefs+checkpoint.ID)
	return nil
}
