package porcelain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/hooks/install"
	"viberevert/plumbing/purge"
	"viberevert/plumbing/safecopy"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/render/installview"
	"viberevert/rules/config"
)

// runPurge removes nothing unless a dry run shows that all can go.
func runPurge(env *cli.Env, flags *pflag.FlagSet, apply, force bool) error {
	if err := checkPurgeFlags(flags); err != nil {
		return err
	}
	w, err := workspace.Open(env.Dir)
	if err != nil {
		return err
	}
	defer w.Close()
	plan, err := purge.Prepare(w)
	if err != nil {
		return err
	}
	results := purgeHooks(w, install.Options{DryRun: true, Force: force})
	isRefused := slices.ContainsFunc(results, isRefusal)
	switch {
	case plan.IsEmpty() && len(results) == 0:
		fmt.Fprintln(env.Stdout, "There is nothing to remove from this repository.")
		return nil
	case !apply:
		writePurgePreview(env.Stdout, w, plan, results)
		return nil
	case plan.Obstacle != nil && !force:
		return fmt.Errorf("nothing was removed: %w\n--force removes it all the same", plan.Obstacle)
	case isRefused:
		_ = printInstallResults(env, slices.DeleteFunc(results, func(r install.Result) bool { return !isRefusal(r) }))
		return errors.New("nothing was removed")
	}
	// The hooks go first: they would record again, and putting the user's files back takes our backups of them.
	if err := printInstallResults(env, purgeHooks(w, install.Options{Force: force})); err != nil {
		return err
	}
	rescued, err := install.Engine{Repo: w.Repo}.RescueBackups()
	if err == nil {
		err = plan.Apply()
	}
	if err != nil {
		return fmt.Errorf("not all is removed; mend the cause, and run this again: %w", err)
	}
	if rescued != "" {
		fmt.Fprintf(env.Stdout, "The backups of your own files are now in %s.\n", render.Line(rescued))
	}
	writePurged(env.Stdout, w, plan, "Removed")
	if len(plan.Refs) > 0 {
		fmt.Fprintln(env.Stdout, "The checkpoints' objects stay until git's own gc removes them; "+
			"`git gc --prune=now` does that now.")
	}
	writePurgeLeftovers(env.Stdout, w)
	return nil
}

func checkPurgeFlags(flags *pflag.FlagSet) (err error) {
	if purging, _ := flags.GetBool("purge"); !purging {
		return cli.Usagef("--apply goes with --purge")
	}
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"purge", "apply", "force", "all"}, flag.Name) {
			err = cli.Usagef("--purge is for the whole of one repository, and does not go with --%s", flag.Name)
		}
	})
	return err
}

func isRefusal(result install.Result) bool { return result.Status == install.Refused }

// purgeHooks goes through all working trees, since each has the agents' files of its own.
func purgeHooks(w *workspace.Workspace, options install.Options) []install.Result {
	results := install.Engine{Repo: w.Repo, Version: Version}.Purge(options)
	linked, _ := w.Linked() // purge.Prepare has reported any failure
	for _, other := range linked {
		tree, gone := w.Sibling(other.Name())
		if gone != nil || other.Name() == w.Name() {
			continue
		}
		for _, result := range (install.Engine{Repo: tree.Repo, Version: Version}).Purge(options) {
			// The worktrees share their git hooks, which a dry run would report for each of them.
			if isShared := result.Adapter == install.GitHooksName && tree.Repo.HooksDir == w.Repo.HooksDir; !isShared {
				result.Adapter += " in " + tree.Repo.Root
				results = append(results, result)
			}
		}
	}
	return results
}

func writePurgePreview(out io.Writer, w *workspace.Workspace, plan *purge.Plan, results []install.Result) {
	for _, result := range results {
		result.Files = nil // the diffs would bury the rest
		installview.Result(out, result)
	}
	writePurged(out, w, plan, "Would remove")
	writePurgeLeftovers(out, w)
	if plan.Obstacle != nil {
		fmt.Fprintf(out, "It needs --force while %s\n", render.Lines(plan.Obstacle.Error()))
	}
	fmt.Fprintf(out, "This cannot be undone. To apply: %s uninstall --purge --apply\n", cli.Invocation)
}

func writePurged(out io.Writer, w *workspace.Workspace, plan *purge.Plan, verb string) {
	spell := func(path string) string {
		if relative := w.Relative(path); filepath.IsLocal(relative) {
			path = relative
		}
		return render.Line(path)
	}
	if len(plan.Refs) > 0 {
		fmt.Fprintf(out, "%s %s under %s with their reflogs: all checkpoints, and %s\n",
			verb, render.Count(len(plan.Refs), "ref"), workspace.RefPrefix, render.Count(plan.Sessions, "session"))
	}
	for _, folder := range plan.Folders {
		fmt.Fprintf(out, "%s %s/\n", verb, spell(folder))
	}
	for _, section := range plan.Settings {
		fmt.Fprintf(out, "%s the settings %s.* from %s\n", verb, render.Line(section.Name), spell(section.File))
	}
	if plan.SafeCopy != nil {
		fmt.Fprintf(out, "%s the safe copy %s\n", verb, render.Line(filepath.Join(safecopy.Folder(), plan.SafeCopy.ID)))
	}
	writeLostCommits(out, plan.LostCommits)
}

func writePurgeLeftovers(out io.Writer, w *workspace.Workspace) {
	if _, err := os.Stat(filepath.Join(w.Repo.Root, config.ViberevertFile)); err == nil {
		fmt.Fprintf(out, "Your %s stays.\n", config.ViberevertFile)
	}
	if safecopy.Enabled() {
		fmt.Fprintln(out, "Your user-level hooks will record here again, "+
			"unless you then run `git config viberevert.enabled false`.")
	}
}
