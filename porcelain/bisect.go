package porcelain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"viberevert/plumbing/bisect"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/secrets"
)

const (
	onlySkippedStatus = 2
	interruptedStatus = 130
)

func bisectCommand() cli.Command {
	return cli.Command{
		Name:    "bisect",
		Group:   cli.Inspect,
		Usage:   "[SESSION] -- COMMAND [ARGUMENT...]",
		Summary: "Find the step at which a command began to fail",
		Description: `The command runs in a temporary copy of the project, so your files are never touched.
As with git bisect run, status 0 means good, 125 skips the step, any other up to 127
means bad, and a higher one stops the search.

A file that the command names, and that you added after the session, is there at
every step. So a new test can judge old steps.`,
		Examples: []string{"git viberevert bisect -- npm test", "git viberevert bisect -- sh -c 'make && ./check.sh'"},
		Operand:  cli.SessionOperand,
		MaxArgs:  cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				dash := flags.ArgsLenAtDash()
				if dash < 0 || dash > 1 || dash == len(args) {
					return cli.Usagef("give at most one session, then -- and the command")
				}
				return runBisect(env, w, firstOrEmpty(args[:dash]), args[dash:])
			})
		},
	}
}

func runBisect(env *cli.Env, w *workspace.Workspace, name string, argv []string) error {
	of, err := target.ResolveSession(w, name)
	if err != nil {
		return err
	}
	interrupted, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	hunt, err := bisect.NewHunt(w, of, argv)
	if err != nil {
		return err
	}
	defer hunt.Close()
	if len(hunt.Missing) > 0 {
		fmt.Fprintf(env.Stderr, "The copy lacks: %s\n", listSome(hunt.Missing, 10))
	}
	culprit, err := hunt.Run(func(dir string, point bisect.Point) (bisect.Verdict, error) {
		verdict, err := runAtPoint(interrupted, env, dir, argv)
		if err == nil {
			fmt.Fprintf(env.Stderr, "%s: %s\n", point, verdict)
		}
		return verdict, err
	})
	switch skipped, isSkipped := errors.AsType[*bisect.SkippedError](err); {
	case interrupted.Err() != nil:
		fmt.Fprintln(env.Stderr, "viberevert: interrupted; your files were not touched")
		return cli.Exit(interruptedStatus)
	case isSkipped:
		fmt.Fprintf(env.Stdout, "Only skipped steps are left to test. The first bad one could be any of:\n")
		for _, point := range skipped.Suspects {
			fmt.Fprintf(env.Stdout, "  %s\n", culpritName(point))
		}
		return cli.Exit(onlySkippedStatus)
	case errors.Is(err, bisect.ErrNeverPassed):
		return fmt.Errorf("%w%s", err, earlierSessionHint(bisect.SessionBefore(w, of.Session), argv))
	case err != nil:
		return err
	}
	return showCulprit(env, w, of.Session, culprit)
}

// runAtPoint runs the command in the copy, and turns its exit status into a verdict.
func runAtPoint(interrupted context.Context, env *cli.Env, dir string, argv []string) (bisect.Verdict, error) {
	if err := interrupted.Err(); err != nil {
		return bisect.Skip, err
	}
	// The command's output is not ours, so it goes to stderr.
	exit := child.RunUntil(interrupted, &cli.Env{
		Dir: dir, Stdin: env.Stdin, Stdout: env.Stderr, Stderr: env.Stderr,
	}, argv)
	// A script of the project may well be missing at an early step.
	isOwnScript := strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0])
	switch isQuotedLine := len(argv) == 1 && strings.Contains(argv[0], " "); {
	case exit.Err == nil:
	case isQuotedLine:
		line := render.ShellWord(secrets.Mask(argv[0]))
		return bisect.Skip, fmt.Errorf("%w. Leave out the quotes, or write `-- sh -c %s`", exit.Err, line)
	case isOwnScript:
		fmt.Fprintf(env.Stderr, "viberevert: %s\n", render.Line(exit.Err.Error()))
	default:
		return bisect.Skip, fmt.Errorf("no step was judged: %w", exit.Err)
	}
	return bisect.VerdictOf(exit.Status)
}

func earlierSessionHint(earlier *session.Session, argv []string) string {
	if earlier == nil {
		return ", and no earlier session is recorded; `git bisect` searches the commits"
	}
	return fmt.Sprintf(". To search the session before it: %s bisect %s -- %s",
		cli.Invocation, target.Short(earlier.ID), render.ShellLine(secrets.MaskArgs(argv)))
}

func culpritName(point bisect.Point) string {
	if point.Between {
		return fmt.Sprintf("work outside the session, before step %d", point.Step)
	}
	return fmt.Sprintf("step %d", point.Step)
}

func showCulprit(env *cli.Env, w *workspace.Workspace, s *session.Session, culprit bisect.Culprit) error {
	fmt.Fprintf(env.Stdout, "The command began to fail with %s of %s.\n", culpritName(culprit.Point), s.ID)
	if call := culprit.Call; call != nil {
		text := call.Tool + " " + cmp.Or(call.Command, strings.Join(call.Paths, " "))
		fmt.Fprintf(env.Stdout, "Call: %s\n", render.Line(strings.TrimSpace(text)))
	}
	fmt.Fprintln(env.Stdout)
	err := showDiff(env, w, culprit.Objects, culprit.Changes, diffOptions{})
	if err == nil && !culprit.Between {
		fmt.Fprintf(env.Stdout, "\nTake it back: %s rollback %s --step %d --apply\n",
			cli.Invocation, s.ID, culprit.Step)
	}
	return err
}
