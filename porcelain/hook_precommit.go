package porcelain

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/plumbing/check"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

// hookPreCommitCommand is the entry in .pre-commit-hooks.yaml.
func hookPreCommitCommand() cli.Command {
	return cli.Command{
		Name:    "hook pre-commit",
		Group:   cli.Check,
		Usage:   "[FILE...]",
		Summary: "Run the check for the pre-commit framework",
		Description: `It checks the range in PRE_COMMIT_FROM_REF and PRE_COMMIT_TO_REF, if there is one.
During a commit, or if every FILE is staged, it checks the staged changes.
Otherwise it checks each FILE as if all of it were new.`,
		MaxArgs: cli.Unlimited,
		Bind:    func(*pflag.FlagSet) cli.Action { return inWorkspace(runPreCommit) },
	}
}

func runPreCommit(env *cli.Env, w *workspace.Workspace, files []string) error {
	if os.Getenv("PRE_COMMIT_CHECKOUT_TYPE") != "" { // the range of a checkout is not a change to check
		return nil
	}
	options, err := preCommitScope(w.Repo, files)
	if err != nil {
		return err
	}
	return runCheck(env, w, options, reportFormat{})
}

func preCommitScope(repo *git.Repo, files []string) (check.Options, error) {
	from, to := os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	if from != "" && to != "" {
		return rangeScope(repo, from, to)
	}
	if inCommit := os.Getenv("GIT_INDEX_FILE") != ""; inCommit || len(files) == 0 {
		return check.Options{Staged: true}, nil
	}
	staged, err := repo.StagedPaths()
	if !slices.ContainsFunc(files, func(file string) bool { return !slices.Contains(staged, file) }) {
		return check.Options{Staged: true}, err
	}
	return check.Options{Whole: files}, err
}

// rangeScope checks from the merge base of the two commits, as the framework does. Without one, it starts at from.
func rangeScope(repo *git.Repo, from, to string) (check.Options, error) {
	var ends [2]git.ID
	for i, name := range []string{from, to} {
		commit, found, err := repo.ResolveCommit(name)
		if err != nil {
			return check.Options{}, err
		}
		if !found {
			return check.Options{}, fmt.Errorf("the range ends at %q, which this clone lacks; fetch more history", name)
		}
		ends[i] = commit
	}
	since, err := repo.Command("merge-base", ends[0].String(), ends[1].String()).Line()
	if git.ExitedWith(err, 1) {
		since, err = ends[0].String(), nil
	}
	return check.Options{Since: since, Until: ends[1]}, err
}
