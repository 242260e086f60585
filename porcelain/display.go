package porcelain

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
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

// resolve decides whether to colour: by the flag, then by NO_COLOR, then by git's settings.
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

// diffPalette returns git's colours for a diff, or none if the output is not to be coloured.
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

// cutAtDash splits the arguments before `--` from the paths after it.
func cutAtDash(flags *pflag.FlagSet, args []string) (names, paths []string) {
	if dash := flags.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// listSome joins the first few names for a terminal, and counts the rest.
func listSome(names []string, limit int) string {
	list := render.Line(strings.Join(names[:min(limit, len(names))], ", "))
	if len(names) > limit {
		list += fmt.Sprintf(" and %d more", len(names)-limit)
	}
	return list
}

// nullable turns the zero value into JSON's null.
func nullable[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// ago says roughly how long before now a time was.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch age := max(time.Since(t), 0); {
	case age < 2*time.Minute:
		return render.Count(int(age/time.Second), "second") + " ago"
	case age < 2*time.Hour:
		return render.Count(int(age/time.Minute), "minute") + " ago"
	case age < 2*day:
		return render.Count(int(age/time.Hour), "hour") + " ago"
	default:
		return render.Count(int(age/day), "day") + " ago"
	}
}
