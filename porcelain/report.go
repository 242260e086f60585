package porcelain

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/plumbing/check"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/reportview"
	"viberevert/rules/pack"
	"viberevert/rules/report"
)

const selectionHelp = `Without --session or --report it takes the active session's report, if one is saved,
or else the newest.`

func reportCommand() cli.Command {
	return cli.Command{
		Name:        "report",
		Group:       cli.Check,
		Usage:       "[--session ID | --report ID] [options]",
		Summary:     "Print a saved report",
		Description: selectionHelp + " The exit status is 0 whatever the report says.",
		Examples:    []string{"git viberevert report --markdown --threshold high"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			selection := bindSelection(flags)
			var format reportFormat
			format.bind(flags)
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				if err := format.validate(); err != nil {
					return err
				}
				saved, err := check.Find(w, *selection)
				if err != nil {
					return err
				}
				return format.write(env, saved.File, pack.Low)
			})
		},
	}
}

func bindSelection(flags *pflag.FlagSet) *check.Selection {
	var selection check.Selection
	flags.StringVar(&selection.Session, "session", "", "take the report of the session with this `ID`")
	flags.StringVar(&selection.Report, "report", "",
		"take the report with this `ID`, which starts with "+workspace.ReportPrefix)
	return &selection
}

// reportFormat is the choice among the ways to print a report.
type reportFormat struct {
	json, markdown, sarif bool
	threshold             pack.Level // empty if not given
}

func (f *reportFormat) bind(flags *pflag.FlagSet) {
	flags.Func("threshold", "show findings from this `LEVEL` up: low, medium, high or critical",
		func(text string) (err error) {
			f.threshold, err = pack.ParseLevel(text)
			return err
		})
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print the report as Markdown")
	flags.BoolVar(&f.sarif, "sarif", false, "print the report as SARIF, for code scanning")
}

func (f reportFormat) validate() error {
	given := slices.DeleteFunc([]bool{f.json, f.markdown, f.sarif}, func(isSet bool) bool { return !isSet })
	if len(given) > 1 {
		return cli.Usagef("give only one of --json, --markdown and --sarif")
	}
	return nil
}

// write prints a report. Without a threshold, people see the findings from floor up, and programs see all.
func (f reportFormat) write(env *cli.Env, file report.File, floor pack.Level) error {
	view := reportview.Terminal
	switch {
	case f.json:
		return render.JSON(env.Stdout, file.AtLeast(f.threshold))
	case f.sarif:
		return render.JSON(env.Stdout, reportview.SARIF(file, cmp.Or(f.threshold, pack.Low), Version))
	case f.markdown:
		view = reportview.Markdown
	}
	_, err := io.WriteString(env.Stdout, view(file, cmp.Or(f.threshold, floor)))
	return err
}
