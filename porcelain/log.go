package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
)

type logOptions struct {
	patchOptions
	session, since     string
	paths              []string
	all, patch, asJSON bool
	limit              int
}

// isAcross reports whether the log covers all sessions.
func (o logOptions) isAcross() bool { return o.all || len(o.paths) > 0 }

func logCommand() cli.Command {
	return cli.Command{
		Name:    "log",
		Group:   cli.Inspect,
		Usage:   "[SESSION | --all] [--since TIME] [-p | --stat] [--json] [-- PATH...]",
		Summary: "Show turns and steps, with your edits, commits and rollbacks between them",
		Description: `Without SESSION it shows the latest, oldest first. --all crosses all sessions and
working trees, newest first. So does a PATH, which is followed through renames.

show, diff and rollback take a step as SESSION@3 and a turn as SESSION@t2. Times are
in your own zone, and in UTC in JSON.`,
		Examples: []string{
			"git viberevert log", "git viberevert log --all --since '2 hours ago'",
			"git viberevert log -p -- src/app.js", "git viberevert log @t2 --json",
		},
		Operand: cli.SessionOperand,
		MaxArgs: cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options logOptions
			flags.BoolVar(&options.all, "all", false, "show all sessions, in all working trees")
			flags.StringVar(&options.since, "since", "", "leave out what is older than `TIME`, such as '1 hour ago'")
			flags.IntVarP(&options.limit, "max-count", "n", 0, "show only the newest `N` entries")
			flags.BoolVarP(&options.patch, "patch", "p", false, "show the patch of each entry")
			options.bind(flags)
			flags.BoolVar(&options.asJSON, "json", false, "print JSON")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				args, options.paths = cutAtDash(flags, args)
				options.session = firstOrEmpty(args)
				switch {
				case len(args) > 1:
					return cli.Usagef("give one session, and put paths after --")
				case options.all && len(args) > 0:
					return cli.Usagef("give a session or --all, not both; paths go after --")
				case flags.Changed("max-count") && options.limit < 1:
					return cli.Usagef("--max-count takes a number from 1 on")
				}
				if err := options.validate(); err != nil {
					return err
				}
				return runLog(env, w, options)
			})
		},
	}
}

func (o logOptions) selection(w *workspace.Workspace) (selection timeline.Selection, err error) {
	selection.NewestFirst, selection.Limit = o.isAcross(), o.limit
	if o.since != "" {
		if selection.Since, err = target.ParseTime(o.since, time.Now()); err != nil {
			return selection, err
		}
	}
	if len(o.paths) > 0 {
		scope, err := pathScope(w.Repo, o.paths)
		selection.Paths = &scope
		return selection, err
	}
	return selection, nil
}

func runLog(env *cli.Env, w *workspace.Workspace, options logOptions) error {
	selection, err := options.selection(w)
	if err != nil {
		return err
	}
	var of target.Target
	if options.session != "" || !options.isAcross() {
		if of, err = target.ResolveSession(w, options.session); err != nil {
			return explainPathAsTarget(env, err, options.session, "log -- ")
		}
	}
	history, err := timeline.OpenAt(w, of)
	if err != nil {
		return err
	}
	defer history.Close()
	defer warnOfDamaged(env, history.Archive.Damaged)
	var damage string
	entries := func(yield func(*timeline.Entry) bool) {
		for e := range history.Measured(selection) {
			damage = cmp.Or(damage, e.Damage)
			if !yield(e) {
				return
			}
		}
	}
	if options.asJSON {
		err = render.JSON(env.Stdout, logDocument(w, of, options.isAcross(), entries))
	} else {
		err = writeLog(env, w, history, of, entries, options)
	}
	return cmp.Or(err, damageError(damage))
}

// damageError is the error of a command that printed what it could. It is nil if there was no damage.
func damageError(damage string) error {
	if damage == "" {
		return nil
	}
	return fmt.Errorf("not all could be read: %s; `%s doctor` looks for damage", damage, cli.Invocation)
}

// sessionLog is the JSON of one session.
type sessionLog struct {
	Session sessionRow        `json:"session"`
	Turns   []turnRow         `json:"turns"`
	Steps   []*timeline.Entry `json:"steps"`
	Events  []*timeline.Entry `json:"events"` // all other entries
}

type turnRow struct {
	Turn   int       `json:"turn"`
	Target string    `json:"target"`
	At     time.Time `json:"at"`
	Prompt string    `json:"prompt,omitempty"`
}

func logDocument(w *workspace.Workspace, of target.Target, isAcross bool, entries iter.Seq[*timeline.Entry]) any {
	if isAcross {
		return map[string]any{"entries": slices.AppendSeq([]*timeline.Entry{}, entries)}
	}
	log := sessionLog{
		Session: newSessionRow(w, of.Session), Turns: []turnRow{}, Steps: []*timeline.Entry{},
		Events: []*timeline.Entry{},
	}
	for e := range entries {
		if turnHasPrompt := e.Kind != timeline.TurnEntry && len(log.Turns) > 0; turnHasPrompt {
			e.Prompt = ""
		}
		switch e.Kind {
		case timeline.TurnEntry:
			log.Turns = append(log.Turns, turnRow{Turn: e.Turn, Target: e.Target, At: e.At, Prompt: e.Prompt})
		case timeline.StepEntry:
			log.Steps = append(log.Steps, e)
		default:
			log.Events = append(log.Events, e)
		}
	}
	return log
}

func writeLog(
	env *cli.Env, w *workspace.Workspace, history *timeline.History, of target.Target,
	entries iter.Seq[*timeline.Entry], options logOptions,
) error {
	colors, err := options.color.resolve(env, w.Repo)
	var printer patchPrinter
	showsChanges := options.patch || options.words || options.listsFiles()
	if err == nil && showsChanges {
		printer, err = options.printer(env, w)
	}
	if err != nil {
		return err
	}
	log := logview.Log{Width: outputWidth(env), Colors: colors, Across: options.isAcross()}
	namesSession := options.session != "" && options.session[0] != '@'
	log.Qualified = log.Across || namesSession
	return page(env, w.Repo, func(out io.Writer) error {
		log.Out = out
		if !log.Across {
			writeSessionHeading(out, of.Session, log.Width, colors)
			fmt.Fprintln(out)
		}
		isEmpty := true
		for e := range entries {
			log.Write(e)
			isEmpty = false
			if showsChanges && e.Damage == "" {
				if err := writeEntryChanges(out, printer, history, e); err != nil {
					return err
				}
			}
			if isClosed(out) {
				return nil
			}
		}
		fmt.Fprint(out, logFooter(w, of, options, isEmpty))
		return nil
	})
}

func writeEntryChanges(out io.Writer, printer patchPrinter, history *timeline.History, e *timeline.Entry) error {
	pieces := history.Pieces(e)
	err := printer.writePieces(out, pieces)
	if len(pieces) > 0 {
		fmt.Fprintln(out)
	}
	return err
}

func logFooter(w *workspace.Workspace, of target.Target, options logOptions, isEmpty bool) string {
	switch {
	case isEmpty && len(options.paths) > 0:
		return "No change of that is recorded." + subfolderHint(w.Repo, options.paths) + "\n"
	case isEmpty && options.since != "":
		return "Nothing is recorded since then.\n"
	case isEmpty && options.all:
		return "Nothing is recorded yet.\n"
	case isEmpty:
		return "No steps, and no changes.\n"
	case options.isAcross():
		return ""
	}
	id := target.Short(of.Session.ID)
	return fmt.Sprintf("\nshow, diff and rollback take a step as %s@N, and a turn as %s@tN.\n", id, id)
}
