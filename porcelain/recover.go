package porcelain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"viberevert/plumbing/safecopy"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

const recoverName = "recover"

// maxRecoveredNames is how many files a recovery names, where others were still there.
const maxRecoveredNames = 20

type recoverOptions struct {
	to                     string
	asJSON, update, forget bool
}

func recoverCommand() cli.Command {
	return cli.Command{
		Name:    recoverName,
		Group:   cli.Restore,
		Usage:   "[PATH|ID [--to FOLDER | --forget]] [--json] [--update]",
		Summary: "Bring back a deleted project, or its .git, from its safe copy",
		Description: `After install --user, each recorded project has a safe copy in your state folder.
This rebuilds the project at PATH from it, with no network: history, branches, stashes,
config, index, uncommitted and ignored files, and sessions. It only adds what is
missing, and overwrites nothing. Without a path, it lists the copies.

The status is 2 if the repository still lacks something that the copy never had.`,
		Examples: []string{"git viberevert recover", "git viberevert recover ~/src/shop"},
		MaxArgs:  1,
		Bind: func(flags *pflag.FlagSet) cli.Action {
			var options recoverOptions
			flags.StringVar(&options.to, "to", "", "rebuild it in this new `FOLDER`")
			flags.BoolVar(&options.asJSON, "json", false, "print the list as JSON")
			flags.BoolVar(&options.update, "update", false, "bring this project's copy up to date now")
			flags.BoolVar(&options.forget, "forget", false, "delete the copy, for good")
			return func(env *cli.Env, args []string) error { return runRecover(env, args, options) }
		},
	}
}

func runRecover(env *cli.Env, args []string, options recoverOptions) error {
	needsCopy := options.forget || options.to != ""
	takesNone := options.asJSON || options.update
	switch {
	case options.forget && options.to != "", options.asJSON && options.update:
		return cli.Usagef("give only one of --to, --forget, --json and --update")
	case len(args) == 0 && needsCopy, len(args) > 0 && args[0] == "":
		return cli.Usagef("name the project, by its path or by the id of its copy")
	case len(args) > 0 && takesNone:
		return cli.Usagef("--json and --update take no path")
	case options.update:
		return inWorkspace(updateSafeCopyNow)(env, nil)
	case len(args) == 0:
		return listSafeCopies(env, options.asJSON)
	}
	if moved := safecopy.MovedTo(resolvedPath(args[0])); moved != nil && !options.forget {
		return recoverProject(env, moved, cmp.Or(options.to, args[0]))
	}
	c, err := findSafeCopy(args[0], options.forget)
	if err != nil {
		return err
	}
	if !options.forget {
		return recoverProject(env, c, options.to)
	}
	if err := c.Remove(); err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "Deleted the safe copy of %s.\n", render.Line(c.Root()))
	return nil
}

func updateSafeCopyNow(env *cli.Env, w *workspace.Workspace, _ []string) error {
	if _, err := safecopy.Update(w); err != nil {
		return fmt.Errorf("the safe copy was not updated: %w", err)
	}
	fmt.Fprintln(env.Stdout, "The safe copy is up to date.")
	return nil
}

func listSafeCopies(env *cli.Env, asJSON bool) error {
	safecopy.NoteLosses()
	copies := safecopy.List()
	if asJSON {
		rows := []safeCopyRow{}
		for _, c := range copies {
			rows = append(rows, newSafeCopyRow(c))
		}
		return render.JSON(env.Stdout, map[string]any{"enabled": safecopy.Enabled(), "copies": rows})
	}
	if len(copies) == 0 {
		fmt.Fprintln(env.Stdout, "There are no safe copies. "+whenCopiesAreMade())
		return nil
	}
	if err := writeSafeCopies(env.Stdout, copies); err != nil {
		return err
	}
	fmt.Fprintf(env.Stdout, "To bring one back: %s recover PATH\n", cli.Invocation)
	return nil
}

func whenCopiesAreMade() string {
	if safecopy.Enabled() {
		return "A project gets one when an agent first works in it."
	}
	return "After `" + cli.Invocation + " install --user`, each recorded project gets one."
}

func writeSafeCopies(out io.Writer, copies []*safecopy.Copy) error {
	rows := [][]string{{"ID", "PATH", "PROJECT", "UPDATED", "SIZE", "KEPT UNTIL"}}
	for _, c := range copies {
		size := fmt.Sprintf("%.1f MB", float64(c.Bytes)/(1<<20))
		row := []string{c.ID, c.Root(), string(c.Condition()), ago(c.UpdatedAt), size}
		if !c.ExpiresAt().IsZero() {
			row = append(row, c.ExpiresAt().Format(time.DateOnly))
		}
		rows = append(rows, row)
	}
	return render.Table(out, rows)
}

// findSafeCopy finds a copy by its id, or by a path in its project. With exact, the path must be the
// project's top. It never chooses among several copies: the latest may be that of an empty `git init`.
func findSafeCopy(name string, exact bool) (*safecopy.Copy, error) {
	for _, c := range safecopy.List() {
		if c.ID == name {
			return c, nil
		}
	}
	path := resolvedPath(name)
	found := safecopy.Around(path)
	if exact {
		found = slices.DeleteFunc(found, func(c *safecopy.Copy) bool { return c.Root() != path })
	} else if lost := lostCopiesAround(path); len(lost) > 0 {
		found = lost
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s has no safe copy; `%s recover` lists those that there are. %s\n"+
			"With a backup remote, run `git init` and `%[2]s backup fetch URL`",
			path, cli.Invocation, whenCopiesAreMade())
	case 1:
		return found[0], nil
	}
	var table strings.Builder
	err := writeSafeCopies(&table, found)
	return nil, cmp.Or(err, fmt.Errorf("several repositories have been at %s; give the id of one\n%s",
		path, strings.TrimSpace(table.String())))
}

func recoverProject(env *cli.Env, c *safecopy.Copy, to string) error {
	if to != "" {
		to = resolvedPath(to)
	}
	recovery, err := c.Recover(to)
	switch {
	case errors.Is(err, safecopy.ErrNothingLost):
		return fmt.Errorf("%s needs no recovery: %w\n`%s rollback` brings back files, "+
			"and `%[3]s recover %s --to FOLDER` rebuilds the copy beside it", c.Root(), err, cli.Invocation, c.ID)
	case errors.Is(err, safecopy.ErrReplaced):
		return fmt.Errorf("nothing was written to %s: %w\nEither move %s away and run `%s recover %s`, "+
			"or run `%[4]s recover %[5]s --to FOLDER`", c.Root(), err, c.CommonDir, cli.Invocation, c.ID)
	case err != nil:
		return err
	}
	out := env.Stdout
	fmt.Fprintf(out, "Recovered from the safe copy of %s (%s). What happened after that is not in it.\n",
		timestamp(c.UpdatedAt), ago(c.UpdatedAt))
	fmt.Fprintf(out, "Git's own files: %d restored\n", recovery.GitFiles)
	for _, tree := range recovery.Trees {
		writeRecoveredTree(out, tree)
	}
	if recovery.Unsound != nil {
		fmt.Fprintf(out, "The repository still lacks something that is newer than the copy; `git fsck` says more: %s\n",
			render.Line(recovery.Unsound.Error()))
		return cli.Exit(2)
	}
	fmt.Fprintf(out, "Next: cd %s && %s log\n", render.Line(render.ShellWord(cmp.Or(to, c.Root()))), cli.Invocation)
	return nil
}

func writeRecoveredTree(out io.Writer, tree safecopy.RecoveredTree) {
	root := render.Line(tree.Root)
	if tree.IsTaken {
		fmt.Fprintf(out, "%s: left alone, since another repository is there\n", root)
		return
	}
	fmt.Fprintf(out, "%s: %s restored", root, render.Count(len(tree.Restored), "file"))
	if tree.Kept > 0 {
		fmt.Fprintf(out, ", %d still there and left as they are", tree.Kept)
	}
	fmt.Fprintln(out)
	if tree.Kept > 0 && len(tree.Restored) > 0 {
		fmt.Fprintf(out, "  Restored: %s\n", listSome(tree.Restored, maxRecoveredNames))
	}
	var notStored []string
	for _, skipped := range tree.NotStored {
		notStored = append(notStored, fmt.Sprintf("%s (%s)", skipped.Path, skipped.Reason))
	}
	if len(notStored) > 0 {
		fmt.Fprintf(out, "  Not in the copy: %s\n", listSome(notStored, maxLossNames))
	}
}
