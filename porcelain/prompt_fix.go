package porcelain

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"viberevert/plumbing/check"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/reportview"
)

func promptFixCommand() cli.Command {
	return cli.Command{
		Name:    "prompt-fix",
		Group:   cli.Check,
		Usage:   "[--session ID | --report ID]",
		Summary: "Print a prompt that asks an agent to fix a report's findings",
		Description: `The prompt comes from a template, and is also saved as fix-prompt.txt beside the
report. A report without findings gives exit status 1.

` + selectionHelp,
		Examples: []string{"git viberevert prompt-fix | claude"},
		Bind: func(flags *pflag.FlagSet) cli.Action {
			selection := bindSelection(flags)
			llm := flags.Bool("llm", false, "")
			flags.Lookup("llm").Hidden = true
			return inWorkspace(func(env *cli.Env, w *workspace.Workspace, _ []string) error {
				if *llm {
					return errors.New("--llm is reserved and not available: " +
						"the prompt comes from a template, and no model is called; leave the flag out")
				}
				return runPromptFix(env, w, *selection)
			})
		},
	}
}

func runPromptFix(env *cli.Env, w *workspace.Workspace, selection check.Selection) error {
	saved, err := check.Find(w, selection)
	if err != nil {
		return err
	}
	prompt, err := reportview.FixPrompt(saved.File, Version)
	if err := cmp.Or(saved.SetPrompt(prompt), err); err != nil {
		return err
	}
	_, err = io.WriteString(env.Stdout, prompt)
	return err
}
