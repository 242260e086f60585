package porcelain

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/watch"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/child"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/config"
)

const (
	minSettle = 100 * time.Millisecond
	maxSettle = 10 * time.Minute
)

type watchOptions struct {
	task   string
	settle time.Duration
	color  colorChoice
}

func watchCommand() cli.Command {
	return cli.Command{
		Name:    "watch",
		Group:   cli.Record,
		Usage:   "[--task TEXT] [--settle DURATION]",
		Summary: "Record an editor or an agent that has no hooks, until Ctrl-C",
		Description: `It opens a session, makes each burst of changes a step about two seconds after it
settles, and prints a line for each with its findings. In a large tree that has long
been idle, it takes longer to notice a change. Ctrl-C or end closes the session.

A watch cannot tell your typing from an agent's: both become steps. What an agent with
hooks changes, or a command under run, stays in that one's session.`,
		Examples: []string{"git viberevert watch", `git viberevert watch --task "try the new editor" --settle 5s`},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options watchOptions
			flags.StringVar(&options.task, "task", "", taskUsage)
			flags.DurationVar(&options.settle, "settle", watch.DefaultQuiet,
				"end a step when nothing changes for `DURATION`")
			options.color.bind(flags)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				return runWatch(env, w, options)
			})
		},
	}
}

func runWatch(env *cli.Env, w *workspace.Workspace, options watchOptions) error {
	if options.settle < minSettle || options.settle > maxSettle {
		return cli.Usagef("--settle takes a time from 100ms to 10m, such as 5s")
	}
	colors, err := options.color.resolve(env, w.Repo)
	if err != nil {
		return err
	}
	source, err := config.Read(w.Repo.Root)
	if err != nil {
		return err
	}
	s, err := startSession(env, w, session.Options{Kind: session.Watch, Task: options.task, Config: source})
	if err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	fmt.Fprintf(env.Stderr, "Watching %s as session %s. Ctrl-C ends it.\n",
		render.Line(w.Repo.Root), target.Short(s.ID))
	fmt.Fprintln(env.Stderr, "A watch cannot tell your typing from an agent's: both become steps.")
	if active, _ := session.Active(w); active != nil { // the watch reports what cannot be read
		fmt.Fprintf(env.Stderr, "A session of `%s` is open too, and keeps its own changes.\n", active.Kind)
	}
	printer := &stepPrinter{env: env, workspace: w, session: s, log: logview.Log{Out: env.Stdout, Colors: colors}}
	if err := watch.Run(ctx, w, s, options.settle, printer); err != nil {
		return fmt.Errorf("the watch has stopped: %w", err)
	}
	// End the session here, so that the last step is printed above the summary. closeSession reports a failure.
	if s.End() == nil {
		if last, err := s.LastMark(); err == nil {
			printer.Stepped(last.Step)
		}
	}
	return closeSession(env, w, s)
}

// untilSignal returns a context that is done at the first signal to stop. It ignores SIGPIPE, so the watch
// outlives a reader of its output.
func untilSignal() (ctx context.Context, stop func()) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals, release := child.CatchSignals()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(); release() }
}

// stepPrinter prints the steps of a watch as log does.
type stepPrinter struct {
	env       *cli.Env
	workspace *workspace.Workspace
	session   *session.Session
	log       logview.Log
	printed   int
}

func (p *stepPrinter) Stepped(steps int) {
	for p.printed < steps {
		p.printed++
		if err := p.print(p.printed); err != nil {
			p.warn(fmt.Sprintf("step %d is recorded, but cannot be shown", p.printed), err)
		}
	}
}

func (p *stepPrinter) print(step int) error {
	history, err := timeline.OpenRecorded(p.workspace, target.Target{Session: p.session, Step: step})
	if err != nil {
		return err
	}
	defer history.Close()
	// If there is another session, a bare @N could be taken for a step of that one.
	p.log.Qualified = len(history.Archive.Recordings) > 1
	p.log.Width = outputWidth(p.env)
	for e := range history.Measured(timeline.Selection{}) {
		if e.SessionID != p.session.ID || e.Step != step {
			continue
		}
		p.log.Write(e)
		if e.Work == nil {
			continue
		}
		for _, finding := range e.Findings[:min(len(e.Findings), maxSummaryNames)] {
			p.log.Note(reportview.FindingLine(finding))
		}
		if more := len(e.Findings) - maxSummaryNames; more > 0 {
			p.log.Note(fmt.Sprintf("and %d more: %s check --since %s", more, cli.Invocation, target.Short(e.Target)))
		}
	}
	return nil
}

func (p *stepPrinter) warn(what string, cause error) {
	fmt.Fprintf(p.env.Stderr, "warning: %s: %s\n", what, render.Line(cause.Error()))
}

func (p *stepPrinter) Stalled(err error) {
	p.warn("nothing is being recorded, and the watch keeps trying", err)
}

func (p *stepPrinter) Recovered() { fmt.Fprintln(p.env.Stderr, "Recording again.") }
