package porcelain

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

const maxCommandWidth = 48

func logCommand() cli.Command {
	return cli.Command{
		Name:    "log",
		Group:   cli.Inspect,
		Usage:   "[SESSION] [--json]",
		Summary: "Show a session's turns and steps, with what each changed",
		Description: `Without SESSION it shows the latest. diff and rollback take a step as SESSION@3 and a
turn as SESSION@t2. Step 0 holds what run or start recorded without hooks.`,
		Examples: []string{"git viberevert log", "git viberevert log @t2 --json"},
		Operand:  cli.SessionOperand,
		MaxArgs:  1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			asJSON := flags.Bool("json", false, "print JSON")
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				return runLog(env, w, optional(args), *asJSON)
			})
		},
	}
}

func runLog(env *cli.Env, w *workspace.Workspace, name string, asJSON bool) error {
	of, err := target.ResolveSession(w, name)
	if err != nil {
		return err
	}
	stop := showProgress(env, w, "Comparing")
	history, err := timeline.Of(w, of)
	stop()
	if err != nil {
		return err
	}
	row := newSessionRow(w, of.Session)
	if asJSON {
		return render.JSON(env.Stdout, struct {
			Session sessionRow `json:"session"`
			timeline.Timeline
		}{row, history})
	}
	return page(env, w.Repo, func(out io.Writer) error {
		writeSessionHeading(out, row)
		if len(history.Turns)+len(history.Steps) == 0 {
			fmt.Fprintln(out, "\nNo steps, and no changes.")
			return nil
		}
		fmt.Fprintln(out)
		err := render.Table(out, logTable(history))
		for _, step := range history.Steps {
			writeLosses(out, fmt.Sprint("Lost in step ", step.Step), step.Losses)
		}
		fmt.Fprintf(out, "\nSee or take back a step with `%s diff` or `rollback`, as %s@N; a turn is @tN.\n", cli.Invocation, row.ID)
		return err
	})
}

func writeSessionHeading(out io.Writer, row sessionRow) {
	fmt.Fprintf(out, "Session %s (%s), %s, started %s\n", row.ID, render.Line(brief(cmp.Or(row.AgentCommand, string(row.Kind)))), row.Status, row.StartedAt)
	if row.Task != nil {
		fmt.Fprintf(out, "Task: %s\n", render.Line(*row.Task))
	}
}

func logTable(history timeline.Timeline) [][]string {
	table := [][]string{{"TURN", "STEP", "TOOL", "COMMAND", "FILES", "LINES", "RISK"}}
	turns := history.Turns
	addTurnsUpTo := func(number int) {
		for ; len(turns) > 0 && turns[0].Turn <= number; turns = turns[1:] {
			if turns[0].Prompt != "" {
				table = append(table, []string{turnName(turns[0].Turn), "-", "(prompt)", brief(turns[0].Prompt), "-", "-", "-"})
			}
		}
	}
	for _, step := range history.Steps {
		addTurnsUpTo(step.Turn)
		table = append(table, stepRow(step))
	}
	if len(turns) > 0 {
		addTurnsUpTo(turns[len(turns)-1].Turn)
	}
	return table
}

func stepRow(step *timeline.Step) []string {
	risk := cmp.Or(string(step.Risk), "-")
	if step.TakenBack {
		risk += " (taken back)"
	}
	if len(step.UnsureFiles) > 0 {
		risk += " (" + render.Count(len(step.UnsureFiles), "file") + " unsure)"
	}
	if step.Thinned {
		risk += " (thinned)"
	}
	return []string{
		turnName(step.Turn), strconv.Itoa(step.Step), cmp.Or(step.Tool, "-"), brief(cmp.Or(step.Command, strings.Join(step.Paths, ", "), "-")),
		strconv.Itoa(len(step.Files) + len(step.IgnoredFiles)), fmt.Sprintf("+%d -%d", step.Added, step.Removed), risk,
	}
}

func turnName(number int) string {
	if number == 0 {
		return "-"
	}
	return fmt.Sprint("t", number)
}

// brief fits a command or a prompt into a column.
func brief(text string) string {
	return render.Shorten(strings.Join(strings.Fields(text), " "), maxCommandWidth)
}
