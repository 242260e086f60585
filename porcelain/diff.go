package porcelain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/restore"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render/diffview"
	"viberevert/rules/pathglob"
)

type diffOptions struct {
	target           string
	paths            []string
	stat, nameStatus bool
	color            string
	unsure           restore.Decision
}

func diffCommand() cli.Command {
	return cli.Command{
		Name:    "diff",
		Group:   cli.Inspect,
		Usage:   "[TARGET] [--stat | --name-status] [-- PATH...]",
		Summary: "Show what a session changed, or what has changed since a checkpoint",
		Description: `Untracked files are included. Ignored files are named on stderr and never shown, and
secrets are hidden. Pager and colours follow git's settings.

` + targetHelp,
		Examples: []string{"git viberevert diff --stat", "git viberevert diff @4", "git viberevert diff before-refactor -- src"},
		Operand:  cli.TargetOperand,
		MaxArgs:  cli.Unlimited,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options diffOptions
			flags.BoolVar(&options.stat, "stat", false, "count the changed lines of each file")
			flags.BoolVar(&options.nameStatus, "name-status", false, "list the files, each with a letter")
			bindUnsure(flags, &options.unsure, "with take, also show the changes that may be yours")
			flags.StringVar(&options.color, "color", "", "`WHEN` to use colour: always, never or auto")
			flags.Lookup("color").NoOptDefVal = "always"
			return inWorkspaceOrFolder(func(env *cli.Env, w *workspace.Workspace, args []string) error {
				if dash := flags.ArgsLenAtDash(); dash >= 0 {
					args, options.paths = args[:dash], args[dash:]
				}
				switch options.target = optional(args); {
				case len(args) > 1:
					return cli.Usagef("give one target, and put paths after --")
				case options.stat && options.nameStatus:
					return cli.Usagef("give --stat or --name-status, not both")
				case !slices.Contains([]string{"", "always", "never", "auto"}, options.color):
					return cli.Usagef("--color takes always, never or auto")
				}
				return runDiff(env, w, options)
			})
		},
	}
}

func runDiff(env *cli.Env, w *workspace.Workspace, options diffOptions) error {
	wanted, err := pathFilter(w.Repo, options.paths)
	if err != nil {
		return err
	}
	of, err := target.Resolve(w, options.target)
	if err != nil {
		return err
	}
	reading := of.Read(w)
	defer reading.Close()
	stop := showProgress(env, w, "Comparing")
	list, unsure, err := changesToShow(reading, options.unsure)
	stop()
	if err != nil {
		return err
	}
	list = slices.DeleteFunc(list, func(c snapshot.Change) bool { return !wanted(c.Path) })
	err = showDiff(env, w, reading.Objects(), list, options)
	if unsure = slices.DeleteFunc(unsure, func(path string) bool { return !wanted(path) }); len(unsure) > 0 {
		fmt.Fprintf(env.Stderr, "Unsure whether by the agent or by you, and shown with --unsure take: %s\n", listSome(unsure, 20))
	}
	return err
}

// changesToShow gives what a rollback with the same decision would reverse, and names the unsure files that it leaves out.
func changesToShow(reading *target.Reading, decision restore.Decision) (list []snapshot.Change, unsure []string, err error) {
	if reading.Session == nil || decision == restore.TakeUnsure {
		list, err = reading.Changes()
		return list, nil, err
	}
	spans, err := reading.JoinedSpans()
	own, doubtful := session.SplitUnsure(spans)
	if decision == restore.Undecided {
		unsure = session.ChangedPaths(reading.Objects(), doubtful)
	}
	return session.NetChanges(reading.Objects(), own), unsure, err
}

// showDiff prints changes through the pager, and says on stderr what it held back.
func showDiff(env *cli.Env, w *workspace.Workspace, objects snapshot.Objects, list []snapshot.Change, options diffOptions) error {
	set, err := changes.Of(objects, list)
	if err != nil {
		return err
	}
	var ignored []string
	set.Files = slices.DeleteFunc(set.Files, func(file changes.File) bool {
		if file.Ignored || file.Unignored {
			ignored = append(ignored, file.Path)
		}
		return file.Ignored || file.Unignored
	})
	palette, err := diffPalette(env, w.Repo, options.color)
	if err != nil {
		return err
	}
	view := &diffview.View{Set: set, Palette: palette, Escape: cli.IsTerminal(env.Stdout) || palette != diffview.Palette{}}
	write := view.Patch
	if options.stat {
		write = view.Stat
	} else if options.nameStatus {
		write = view.NameStatus
	}
	err = page(env, w.Repo, write)
	if len(ignored) > 0 {
		fmt.Fprintf(env.Stderr, "Also changed, but ignored and so not shown: %s\n", listSome(ignored, 20))
	}
	if unseen := changes.UnseenByGit(list); len(unseen) > 0 {
		fmt.Fprintf(env.Stderr, "Also changed, in a way that git does not record: %s\n", listSome(unseen, 20))
	}
	if len(view.Masked) > 0 {
		fmt.Fprintf(env.Stderr, "Secrets are hidden in: %s\n", listSome(view.Masked, 20))
	}
	return err
}

// diffPalette follows git's settings, unless when says otherwise.
func diffPalette(env *cli.Env, repo *git.Repo, when string) (palette diffview.Palette, err error) {
	colored := when == "always" || when == "auto" && cli.IsTerminal(env.Stdout)
	if when == "" {
		colored, err = repo.ColorsDiff(cli.IsTerminal(env.Stdout))
	}
	if err != nil || !colored {
		return palette, err
	}
	var errs [4]error
	palette.Meta, errs[0] = repo.Color("color.diff.meta", "bold")
	palette.Fragment, errs[1] = repo.Color("color.diff.frag", "cyan")
	palette.Old, errs[2] = repo.Color("color.diff.old", "red")
	palette.New, errs[3] = repo.Color("color.diff.new", "green")
	return palette, cmp.Or(errs[:]...)
}

// pathFilter accepts the paths and globs that a user gave, counted from the user's folder. With none it accepts all.
func pathFilter(repo *git.Repo, given []string) (func(path string) bool, error) {
	var literals, globs []string
	for _, text := range given {
		path := filepath.Join(repo.Prefix, text)
		if filepath.IsAbs(text) {
			path, _ = filepath.Rel(repo.Root, text) // both are absolute
		}
		if text == "" || !filepath.IsLocal(path) {
			return nil, cli.Usagef("%q is no path inside the repository", text)
		}
		literals = append(literals, path)
		if !filepath.IsAbs(text) {
			// As in git, a bare `*.go` reaches into subfolders.
			if !strings.Contains(text, "/") && strings.ContainsAny(text, "*?") {
				text = "**/" + text
			}
			path = filepath.Join("/", pathglob.Literal(repo.Prefix), text)
		}
		if _, err := pathglob.Compile(path); err == nil {
			globs = append(globs, path)
		}
	}
	set, err := pathglob.Compile(globs...)
	return func(path string) bool {
		return len(given) == 0 || set.Match(path) ||
			slices.ContainsFunc(literals, func(literal string) bool { return literal == "." || strings.HasPrefix(path+"/", literal+"/") })
	}, err
}
