package porcelain

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/restore"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/receiptview"
)

// partialStatus is the exit status of an apply that did what it could, and names what it left.
const partialStatus = 2

// receiptFormat is the choice among the ways to print a receipt.
type receiptFormat struct {
	json, markdown bool
	color          colorChoice
}

func (f *receiptFormat) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print the receipt as JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print the receipt as Markdown")
	f.color.bind(flags)
}

func (f receiptFormat) validate() error {
	if f.json && f.markdown {
		return cli.Usagef("give --json or --markdown, not both")
	}
	return nil
}

// write prints a receipt, and gives an apply its exit status.
func (f receiptFormat) write(env *cli.Env, repo *git.Repo, receipt *restore.Receipt, apply string) error {
	switch err := f.print(env, repo, receipt, apply); {
	case err != nil || receipt.Mode == restore.DryRun:
		return err
	case len(receipt.Failures) > 0:
		receiptview.Failures(env.Stderr, "viberevert: ", receipt)
		return cli.Exit(1)
	case receipt.IsPartial():
		return cli.Exit(partialStatus)
	}
	return nil
}

// print pages only a preview: the receipt of an apply has to stay on the screen, and must not hold up a script.
func (f receiptFormat) print(env *cli.Env, repo *git.Repo, receipt *restore.Receipt, apply string) error {
	if f.json {
		return render.JSON(env.Stdout, receipt)
	}
	colors, err := f.color.resolve(env, repo)
	if err != nil && receipt.Mode == restore.DryRun {
		return err // after an apply, a bad colour setting must not hide what was done
	}
	write := func(out io.Writer) error {
		if f.markdown {
			receiptview.Markdown(out, receipt)
		} else {
			receiptview.Terminal(out, receipt, apply, colors)
		}
		return nil
	}
	if receipt.Mode == restore.DryRun {
		return page(env, repo, write)
	}
	return buffered(env.Stdout, write)
}

// noteSubfolderHint explains a choice of paths that has matched nothing.
func noteSubfolderHint(repo *git.Repo, given []string, receipt *restore.Receipt) {
	hint := subfolderHint(repo, given)
	if hint != "" && !slices.ContainsFunc(receipt.Results, restore.Result.IsChange) {
		receipt.Notes = append(receipt.Notes, strings.TrimSpace(hint))
	}
}
