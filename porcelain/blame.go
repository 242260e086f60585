package porcelain

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/blame"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/logview"
)

type blameOptions struct {
	lines  string
	color  colorChoice
	asJSON bool
}

func blameCommand() cli.Command {
	return cli.Command{
		Name:    "blame",
		Group:   cli.Inspect,
		Usage:   "FILE [-L FIRST,LAST] [--json]",
		Summary: "Show the step and the prompt behind each line of a file",
		Description: `A line that no agent wrote has its commit, or else "you". A ? marks a step that may
have written it. The answer holds after commits, rebases, merges from another working
tree, and moves of the file or of its lines. Secrets are hidden.`,
		Examples: []string{"git viberevert blame src/app.js", "git viberevert blame -L 40,60 --json src/app.js"},
		MaxArgs:  1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options blameOptions
			flags.StringVarP(&options.lines, "lines", "L", "", "show only this `RANGE`: 40,60 or 40,+5, or from 40 on")
			options.color.bind(flags)
			flags.BoolVar(&options.asJSON, "json", false, "print JSON")
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				if len(args) == 0 {
					return cli.Usagef("give a file")
				}
				return runBlame(env, w, args[0], options)
			})
		},
	}
}

func runBlame(env *cli.Env, w *workspace.Workspace, given string, options blameOptions) error {
	path, err := pathFromTop(w.Repo, given)
	if err != nil {
		return err
	}
	first, last, err := parseLineRange(options.lines)
	if err != nil {
		return err
	}
	file, err := blame.Of(w, path)
	if hint := subfolderHint(w.Repo, []string{given}); hint != "" && errors.Is(err, blame.ErrNoText) {
		return fmt.Errorf("%w.%s", err, hint)
	}
	if err == nil {
		err = file.Narrow(first, last)
	}
	if err != nil {
		return err
	}
	if options.asJSON {
		err = render.JSON(env.Stdout, file)
	} else {
		err = writeBlame(env, w, file, options.color)
	}
	return errors.Join(err, damageError(firstOrEmpty(file.Damage)))
}

func writeBlame(env *cli.Env, w *workspace.Workspace, file *blame.File, color colorChoice) error {
	colors, err := color.resolve(env, w.Repo)
	if err != nil {
		return err
	}
	return page(env, w.Repo, func(out io.Writer) error {
		logview.WriteBlame(out, file.Lines, outputWidth(env), colors)
		return nil
	})
}

// parseLineRange reads -L. Zero stands for an open end.
func parseLineRange(text string) (first, last int, err error) {
	if text == "" {
		return 0, 0, nil
	}
	start, end, _ := strings.Cut(text, ",")
	first, err = strconv.Atoi(start)
	if err == nil && end != "" {
		last, err = strconv.Atoi(end)
	}
	if strings.HasPrefix(end, "+") {
		last += first - 1
	}
	isBackwards := end != "" && last < first
	if err != nil || first < 1 || isBackwards {
		return 0, 0, cli.Usagef("-L takes lines such as 40,60 or 40,+5, counted from 1")
	}
	return first, last, nil
}
