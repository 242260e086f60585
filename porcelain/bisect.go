package porcelain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/bisect"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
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
				return runBisect(env, w, optional(args[:dash]), args[dash:])
			})
		},
	}
}

func runBisect(env *cli.Env, w *workspace.Workspace, name string, argv []string) error {
	of, err := target.ResolveSession(w, name)
	if err != nil {
		return err
	}
	reading := of.Read(w)
	defer reading.Close()
	spans, err := reading.Spans()
	if err != nil {
		return err
	}
	points := bisect.Points(spans)
	if len(points) == 0 {
		return fmt.Errorf("%s changed nothing, so there is no step to find", of)
	}
	interrupted, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	stage, err := stageFor(env, w, reading, points[len(points)-1].State, argv)
	if err != nil {
		return err
	}
	defer stage.Close()

	git.ForgetScope()
	good, bad, err := bisect.Search(len(points), func(place int) (bisect.Verdict, error) {
		return testPoint(interrupted, env, stage, w.Repo.Prefix, points[place], argv)
	})
	switch {
	case interrupted.Err() != nil:
		fmt.Fprintln(env.Stderr, "viberevert: interrupted; your files were not touched")
		return cli.Exit(interruptedStatus)
	case errors.Is(err, bisect.ErrOnlySkipped):
		fmt.Fprintf(env.Stdout, "Only skipped steps are left to test. The first bad one could be any of:\n")
		for _, point := range points[good+1 : bad+1] {
			fmt.Fprintf(env.Stdout, "  %s\n", culpritName(point))
		}
		return cli.Exit(onlySkippedStatus)
	case errors.Is(err, bisect.ErrNeverPassed):
		return fmt.Errorf("%w%s", err, earlierSessionHint(w, of.Session, argv))
	case err != nil:
		return err
	}
	return showCulprit(env, w, reading, points[good].State, points[bad])
}

func stageFor(env *cli.Env, w *workspace.Workspace, reading *target.Reading, last snapshot.State, argv []string) (*bisect.Stage, error) {
	now, err := reading.Now()
	if err != nil {
		return nil, err
	}
	later, err := reading.Objects().Diff(last.Files, now.Files)
	if err != nil {
		return nil, err
	}
	var extras []string
	for _, change := range later {
		spelled := strings.TrimPrefix(change.Path, w.Repo.Prefix)
		named := slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, spelled) })
		if change.From.Kind == snapshot.Absent && change.To.HasContent() && (named || change.To.Class == snapshot.Ignored) {
			extras = append(extras, change.Path)
		}
	}
	stage, err := bisect.NewStage(w, reading.Unheld(), extras)
	if err == nil && len(stage.Missing) > 0 {
		fmt.Fprintf(env.Stderr, "The copy lacks: %s\n", listSome(stage.Missing, 10))
	}
	return stage, err
}

func testPoint(interrupted context.Context, env *cli.Env, stage *bisect.Stage, folder string, point bisect.Point, argv []string) (bisect.Verdict, error) {
	// The command's output is not ours, so it goes to stderr.
	inStage := &cli.Env{Dir: filepath.Join(stage.Dir, folder), Stdin: env.Stdin, Stdout: env.Stderr, Stderr: env.Stderr}
	if err := cmp.Or(stage.Show(point.State), os.MkdirAll(inStage.Dir, 0o755), interrupted.Err()); err != nil {
		return bisect.Skip, err
	}
	exit := child.RunUntil(interrupted, inStage, argv)
	if isProgram := !strings.Contains(argv[0], "/") || filepath.IsAbs(argv[0]); exit.Err != nil && isProgram {
		return bisect.Skip, explainNotStarted(exit.Err, argv)
	} else if exit.Err != nil {
		// A script of the project may well be missing at an early step.
		fmt.Fprintf(env.Stderr, "viberevert: %s\n", render.Line(exit.Err.Error()))
	}
	verdict, err := bisect.VerdictOf(exit.Status)
	if err == nil {
		fmt.Fprintf(env.Stderr, "%s: %s\n", point, verdict)
	}
	return verdict, err
}

// explainNotStarted is for a command that says nothing about any step.
func explainNotStarted(err error, argv []string) error {
	if len(argv) == 1 && strings.Contains(argv[0], " ") {
		return fmt.Errorf("%w. Leave out the quotes, or write `-- sh -c %s`", err, render.ShellWord(secrets.Mask(argv[0])))
	}
	return fmt.Errorf("%w, so no step was judged", err)
}

// earlierSessionHint names the session that worked in this tree before another.
func earlierSessionHint(w *workspace.Workspace, later *session.Session, argv []string) string {
	all, _, _ := session.List(w) // it is only a hint
	i := slices.IndexFunc(all, func(s *session.Session) bool {
		return s.Worktree == w.Name() && s.StartedAt.Before(later.StartedAt)
	})
	if i < 0 {
		return ", and no earlier session is recorded; `git bisect` searches the commits"
	}
	words := []string{cli.Invocation, "bisect", target.Short(all[i].ID), "--"}
	for _, word := range secrets.MaskArgs(argv) {
		words = append(words, render.ShellWord(word))
	}
	return ". To search the session before it: " + strings.Join(words, " ")
}

func culpritName(point bisect.Point) string {
	if point.Between {
		return fmt.Sprintf("work outside the session, before step %d", point.Step)
	}
	return fmt.Sprintf("step %d", point.Step)
}

func showCulprit(env *cli.Env, w *workspace.Workspace, reading *target.Reading, before snapshot.State, culprit bisect.Point) error {
	marks, err := reading.Session.Marks()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(marks, func(m session.Mark) bool { return m.Step == culprit.Step })
	if i >= 0 && marks[i].Thinned && !culprit.Between {
		return fmt.Errorf("the command began to fail by step %d, among steps that were thinned out; `git viberevert diff %s@t%d` shows their turn",
			culprit.Step, reading.Session.ID, marks[i].Turn)
	}
	fmt.Fprintf(env.Stdout, "The command began to fail with %s of %s.\n", culpritName(culprit), reading.Session.ID)
	if i >= 0 && !culprit.Between {
		fmt.Fprintf(env.Stdout, "Call: %s\n", render.Line(strings.TrimSpace(marks[i].Tool+" "+cmp.Or(marks[i].Command, strings.Join(marks[i].Paths, " ")))))
	}
	fmt.Fprintln(env.Stdout)
	list, err := reading.Objects().Diff(before.Files, culprit.State.Files)
	if err == nil {
		err = showDiff(env, w, reading.Objects(), list, diffOptions{})
	}
	if err == nil && !culprit.Between {
		fmt.Fprintf(env.Stdout, "\nTake it back: %s rollback %s --step %d --apply\n", cli.Invocation, reading.Session.ID, culprit.Step)
	}
	return err
}
