package porcelain

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"viberevert/git"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/diffview"
	"viberevert/porcelain/render/logview"
)

// colorChoice is the value of --color. Empty leaves it to git's settings.
type colorChoice string

func (c *colorChoice) String() string { return string(*c) }
func (c *colorChoice) Type() string   { return "string" }

func (c *colorChoice) Set(when string) error {
	if !slices.Contains([]string{"always", "never", "auto"}, when) {
		return errors.New("--color takes always, never or auto")
	}
	*c = colorChoice(when)
	return nil
}

func (c *colorChoice) bind(flags *pflag.FlagSet) {
	flags.VarPF(c, "color", "", "`WHEN` to use colour: always, never or auto").NoOptDefVal = "always"
}

func (c colorChoice) resolve(env *cli.Env, repo *git.Repo) (render.Colors, error) {
	onTerminal := cli.IsTerminal(env.Stdout)
	switch {
	case c == "auto":
		return render.Colors(onTerminal), nil
	case c != "":
		return c == "always", nil
	case os.Getenv("NO_COLOR") != "":
		return false, nil
	}
	colored, err := repo.ColorsDiff(onTerminal)
	return render.Colors(colored), err
}

// diffPalette follows git's settings, unless when says otherwise.
func diffPalette(env *cli.Env, repo *git.Repo, when colorChoice) (palette diffview.Palette, err error) {
	if colored, err := when.resolve(env, repo); err != nil || !colored {
		return palette, err
	}
	return diffview.ReadPalette(repo)
}

// outputWidth is that of the terminal, or else 80 columns.
func outputWidth(env *cli.Env) int {
	if file, isFile := env.Stdout.(*os.File); isFile {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 80
}

// localTime is a time as lists print it.
func localTime(t time.Time) string { return t.Local().Format(logview.MinuteLayout) }

// cutAtDash parts the arguments before `--` from the paths after it.
func cutAtDash(flags *pflag.FlagSet, args []string) (names, paths []string) {
	if dash := flags.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}
