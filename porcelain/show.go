package porcelain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
	"viberevert/porcelain/render/reportview"
)

type showOptions struct {
	patchOptions
	asJSON bool
}

func showCommand() cli.Command {
	return cli.Command{
		Name:    "show",
		Group:   cli.Inspect,
		Usage:   "[TARGET[:PATH]] [--stat] [--json]",
		Summary: "Show a step with its prompt, findings and patch, or a file as it was",
		Description: `A step, a turn or a session comes as it was recorded, even after its rollback. Of a
checkpoint or a time it shows what was uncommitted then.

TARGET:PATH gives a file, or lists a folder. As in git, PATH counts from the top of the
working tree, unless it begins with ./ or ../. A pipe or a file gets the exact bytes. A
terminal gets the text with its secrets hidden.

` + targetHelp,
		Examples: []string{
			"git viberevert show @3", "git viberevert show @3^:src/app.js",
			"git viberevert show '@{yesterday 17:00}:.env' >old.env",
		},
		Operand: cli.TargetOperand,
		MaxArgs: 1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options showOptions
			options.bind(flags)
			flags.BoolVar(&options.asJSON, "json", false, "print JSON, without the patch")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				if err := options.validate(); err != nil {
					return err
				}
				return runShow(env, w, firstOrEmpty(args), options)
			})
		},
	}
}

func runShow(env *cli.Env, w *workspace.Workspace, text string, options showOptions) error {
	found, path, err := target.ResolveWithPath(w, text)
	switch {
	case err != nil:
		return explainPathAsTarget(env, err, text, "show @last:./")
	case path != nil && options.asJSON:
		return cli.Usagef("a file has no JSON; leave out --json")
	case path != nil:
		return showPath(env, w, found, *path)
	case found.Session == nil || found.Before:
		return showMoment(env, w, found, options)
	}
	return showWork(env, w, found, options)
}

// showWork prints a step, a turn or a session.
func showWork(env *cli.Env, w *workspace.Workspace, of target.Target, options showOptions) error {
	history, err := timeline.OpenAt(w, of)
	if err != nil {
		return err
	}
	defer history.Close()
	entries := slices.DeleteFunc(slices.Collect(history.Measured(timeline.Selection{})), func(e *timeline.Entry) bool {
		isBesideStep := of.Step > 0 && e.Kind != timeline.StepEntry
		return e.Of == nil || isBesideStep
	})
	if i := slices.IndexFunc(entries, func(e *timeline.Entry) bool { return e.Damage != "" }); i >= 0 {
		return damageError(entries[i].Damage)
	}
	if options.asJSON {
		return render.JSON(env.Stdout, logDocument(w, of, false, slices.Values(entries)))
	}
	printer, err := options.printer(env, w)
	if err != nil {
		return err
	}
	return page(env, w.Repo, func(out io.Writer) error {
		log := logview.Log{Out: out, Width: outputWidth(env), Colors: printer.palette.IsColored(), Qualified: true}
		log.WriteWhole(of, entries)
		writeFindings(out, entries)
		fmt.Fprintln(out)
		return printer.writePieces(out, history.Pieces(entries...))
	})
}

func writeFindings(out io.Writer, entries []*timeline.Entry) {
	for _, e := range entries {
		if e.Work == nil || len(e.Findings) == 0 {
			continue
		}
		fmt.Fprintf(out, "\nFindings of %s:\n", target.Short(e.Target))
		for _, finding := range e.Findings {
			fmt.Fprint(out, reportview.Finding(finding))
		}
	}
}

// showMoment prints what a checkpoint holds beyond its HEAD.
func showMoment(env *cli.Env, w *workspace.Workspace, of target.Target, options showOptions) error {
	moment, err := of.Moment(w)
	if err != nil {
		return err
	}
	list, err := timeline.Uncommitted(w.Reader(), moment)
	if err != nil {
		return err
	}
	set, err := changes.Of(w.Reader(), list)
	if err != nil {
		return err
	}
	if options.asJSON {
		return render.JSON(env.Stdout, map[string]any{
			"target": moment.ID, "name": nullable(moment.Name), "at": nullable(moment.Time),
			"files":  check.ListFiles(set),
			"branch": nullable(timeline.BranchName(moment.Head.Branch)), "head_sha": nullable(moment.Head.Commit),
		})
	}
	printer, err := options.printer(env, w)
	if err != nil {
		return err
	}
	return page(env, w.Repo, func(out io.Writer) error {
		heading := render.Line(strings.TrimSpace("checkpoint " + moment.ID + " " + moment.Name))
		fmt.Fprintln(out, printer.palette.IsColored().Paint(render.Yellow, heading))
		if !moment.Time.IsZero() {
			fmt.Fprintln(out, "Date:   ", moment.Time.Local().Format(time.DateTime))
		}
		fmt.Fprintf(out, "HEAD:    %s\n\n", render.Line(moment.Head.String()))
		if len(set.Files) == 0 {
			fmt.Fprintln(out, "Nothing was uncommitted.")
		}
		omitted, err := printer.writeSet(out, set)
		omitted.write(out)
		return err
	})
}
