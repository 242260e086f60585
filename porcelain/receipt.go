package porcelain

import (
	"bufio"
	"errors"

	"github.com/spf13/pflag"

	"viberevert/plumbing/restore"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/receiptview"
)

// partialStatus is that of an apply which did what it could, and names what it left.
const partialStatus = 2

// receiptFormat is the choice among the ways to print a receipt.
type receiptFormat struct {
	json, markdown bool
}

func (f *receiptFormat) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print the receipt as JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print the receipt as Markdown")
}

func (f receiptFormat) validate() error {
	if f.json && f.markdown {
		return cli.Usagef("give --json or --markdown, not both")
	}
	return nil
}

// write prints a receipt, and gives an apply its exit status.
func (f receiptFormat) write(env *cli.Env, receipt *restore.Receipt, apply string) (err error) {
	out := bufio.NewWriter(env.Stdout)
	switch {
	case f.json:
		err = render.JSON(out, receipt)
	case f.markdown:
		receiptview.Markdown(out, receipt)
	default:
		receiptview.Terminal(out, receipt, apply)
	}
	switch err = errors.Join(err, out.Flush()); {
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
