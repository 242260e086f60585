package porcelain

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

// listOptions are those of a command that lists records.
type listOptions struct {
	color  colorChoice
	asJSON bool
}

func (o *listOptions) bind(flags *pflag.FlagSet) {
	o.color.bind(flags)
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
}

// listing prints records through the pager, each as a heading with a few lines below it.
type listing struct {
	out    io.Writer
	width  int
	colors render.Colors
}

func (o listOptions) page(env *cli.Env, w *workspace.Workspace, write func(listing)) error {
	colors, err := o.color.resolve(env, w.Repo)
	if err != nil {
		return err
	}
	return page(env, w.Repo, func(out io.Writer) error {
		write(listing{out: out, width: max(outputWidth(env), 40), colors: colors})
		return nil
	})
}

// record prints a heading of an id and some cells, and below it the details that are not empty.
func (l listing) record(id string, cells []string, details ...string) {
	prefix, _, _ := strings.Cut(id, "_")
	heading := l.colors.Paint(render.Yellow, prefix+"_"+target.Short(id))
	room := l.width - len(prefix+"_"+target.Short(id))
	for _, cell := range cells {
		if cell = render.Fit(cell, max(room-2, 1)); cell != "" {
			heading += "  " + cell
			room -= render.Width(cell) + 2
		}
	}
	fmt.Fprintln(l.out, heading)
	for _, detail := range details {
		if detail != "" {
			fmt.Fprintln(l.out, "    "+render.Fit(detail, l.width-4))
		}
	}
}

// describeFiles counts files, and names the first.
func describeFiles(paths []string, how string) string {
	if len(paths) == 0 {
		return "no files " + how
	}
	return fmt.Sprintf("%s %s: %s", render.Count(len(paths), "file"), how, listSome(paths, maxNamedFiles))
}

// describePlace names a branch and a linked working tree, where there are any.
func describePlace(branch *string, worktree string) (place string) {
	if branch != nil {
		place += " on " + *branch
	}
	if worktree != "" {
		place += " in worktree " + worktree
	}
	return place
}
