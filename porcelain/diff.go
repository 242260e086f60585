package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/plumbing/places"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

type diffOptions struct {
	patchOptions
	targets, paths      []string
	unsure              restore.Decision
	takenBack, rollback bool
}

func diffCommand() cli.Command {
	return cli.Command{
		Name:    "diff",
		Group:   cli.Inspect,
		Usage:   "[TARGET [TARGET]] [--stat | --name-status | --name-only] [-- PATH...]",
		Summary: "Show what a session changed, or what differs between two moments",
		Description: `For a session, a turn or a step it shows its own changes, and for a checkpoint or a
time all that has changed since. Two targets lead from one moment to the other.

Untracked files are included. Ignored files are named on stderr and never shown; of a
.env it names the changed keys. Secrets are hidden. Pager and colours follow git's
settings.

` + targetHelp,
		Examples: []string{
			"git viberevert diff --stat", "git viberevert diff @4", "git viberevert diff @t2^ @t5 -- src",
			"git viberevert diff '@{1 hour ago}'", "git viberevert diff --rollback @t2",
		},
		Operand: cli.TargetOperand,
		MaxArgs: cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options diffOptions
			options.bind(flags)
			bindUnsure(flags, &options.unsure, "with take, also show the changes that may be yours")
			flags.BoolVar(&options.takenBack, "taken-back", false, "also show what a rollback has removed")
			flags.BoolVar(&options.rollback, "rollback", false, "show the patch that a rollback of TARGET would apply")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				options.targets, options.paths = cutAtDash(flags, args)
				switch {
				case len(options.targets) > 2:
					return cli.Usagef("give at most two targets, and put paths after --")
				case len(options.targets) == 2 && options.rollback:
					return cli.Usagef("--rollback takes one target")
				}
				if err := options.validate(); err != nil {
					return err
				}
				return runDiff(env, w, options)
			})
		},
	}
}

func runDiff(env *cli.Env, w *workspace.Workspace, options diffOptions) error {
	wanted, err := pathFilter(w.Repo, options.paths)
	if err != nil {
		return err
	}
	show := func(objects snapshot.Objects, list []snapshot.Change) error {
		list = slices.DeleteFunc(slices.Clone(list), func(c snapshot.Change) bool { return !wanted(c.Path) })
		if hint := subfolderHint(w.Repo, options.paths); hint != "" && len(list) == 0 {
			fmt.Fprintln(env.Stderr, "Nothing has changed there."+hint)
		}
		if w.IsOutside() && !options.rollback {
			list = places.Respelled(w, w, list)
		}
		return showDiff(env, w, objects, list, options)
	}
	first, err := target.Resolve(w, firstOrEmpty(options.targets))
	switch {
	case err != nil:
		return explainPathAsTarget(env, err, firstOrEmpty(options.targets), "diff -- ")
	case len(options.targets) == 2:
		list, err := changesBetween(w, first, options.targets[1])
		if err != nil {
			return explainPathAsTarget(env, err, options.targets[1],
				"diff "+render.ShellWord(options.targets[0])+" -- ")
		}
		return show(w.Reader(), list)
	case options.rollback:
		receipt, err := places.Rollback(w, first, restore.Options{Unsure: options.unsure, Review: show})
		if err == nil && len(receipt.Failures) > 0 {
			err = fmt.Errorf("this rollback would be refused; `%s rollback %s` says why", cli.Invocation, first)
		}
		return err
	}
	reading := first.Inspect(w)
	defer reading.Close()
	stop := showProgress(env, w, "Comparing")
	extent := target.WorkOptions{WithUnsure: options.unsure == restore.TakeUnsure, WithTakenBack: options.takenBack}
	work, err := reading.Work(extent)
	stop()
	if err != nil {
		return err
	}
	err = show(reading.Objects(), work.Changes)
	if err == nil && len(options.paths) == 0 {
		var elsewhere []string
		elsewhere, err = places.ChangedElsewhere(w, first, extent)
		writeChangedElsewhere(env.Stderr, elsewhere)
	}
	unsure := session.ChangedPaths(reading.Objects(), work.Unsure)
	unsure = slices.DeleteFunc(unsure, func(path string) bool { return !wanted(path) })
	if len(unsure) > 0 && options.unsure == restore.Undecided {
		fmt.Fprintf(env.Stderr, "Unsure whether by the agent or by you, and shown with --unsure take: %s\n",
			listSome(unsure, maxNamedFiles))
	}
	switch {
	case !work.WasTakenBack || options.takenBack:
	case first.Step > 0:
		fmt.Fprintln(env.Stderr, "This step has been taken back.")
	default:
		fmt.Fprintln(env.Stderr, "What a rollback has removed is left out, and shown with --taken-back.")
	}
	return err
}

// writeChangedElsewhere names what a patch of this working tree cannot hold.
func writeChangedElsewhere(out io.Writer, paths []string) {
	if len(paths) > 0 {
		fmt.Fprintf(out, "Also changed outside this working tree, as `%s show` prints: %s\n",
			cli.Invocation, listSome(paths, maxNamedFiles))
	}
}

func changesBetween(w *workspace.Workspace, first target.Target, second string) ([]snapshot.Change, error) {
	from, fromErr := first.Moment(w)
	to, toErr := target.Moment(w, second)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	return w.Reader().Diff(from.Files, to.Files)
}
