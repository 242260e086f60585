package porcelain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"viberevert/git"
	"viberevert/hooks/install"
	"viberevert/hooks/notice"
	"viberevert/plumbing/safecopy"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/policy"
)

// withRecoverHints wraps the commands, so that one that fails where a repository was lost says how to get it back.
func withRecoverHints(program cli.Program) cli.Program {
	for i, command := range program {
		if command.Group == "" || command.Name == recoverName {
			continue
		}
		program[i].Bind = func(flags *pflag.FlagSet) cli.Action {
			action := command.Bind(flags)
			return func(env *cli.Env, args []string) error {
				// Resolve the folder first: by the end of a `run`, it may be gone.
				dir := resolvedPath(env.Dir)
				return addRecoverHint(action(env, args), dir)
			}
		}
	}
	return program
}

func addRecoverHint(err error, dir string) error {
	if _, isReported := errors.AsType[cli.Exit](err); err == nil || isReported {
		return err
	}
	hint := recoverHint(dir)
	if !errors.Is(err, git.ErrNoRepository) {
		if hint == "" {
			return err
		}
		return fmt.Errorf("%w\n%s", err, hint)
	}
	// The usual advice, `git init`, would stand in the way of a recovery.
	if hint = cmp.Or(hint, backupHint(dir)); hint != "" {
		return errors.New(hint)
	}
	return err
}

// warnOfLostRepository is for a command that carries on without a repository, with only the files that were
// saved singly.
func warnOfLostRepository(env *cli.Env) {
	dir := resolvedPath(env.Dir)
	if hint := cmp.Or(recoverHint(dir), backupHint(dir)); hint != "" {
		fmt.Fprintf(env.Stderr, "warning: %s\nWhat follows is only about the files that were saved since.\n", hint)
	}
}

// resolvedPath makes a path absolute and resolves it, even if it or the current folder has been deleted.
func resolvedPath(path string) string {
	if !filepath.IsAbs(path) {
		current, _ := os.Getwd() // if the folder is deleted, only $PWD has its name
		path = filepath.Join(cmp.Or(current, os.Getenv("PWD")), path)
	}
	return policy.Resolve(filepath.Clean(path))
}

// lostCopiesAround lists the safe copies of the project around a folder whose repository is gone, damaged or
// replaced.
func lostCopiesAround(dir string) []*safecopy.Copy {
	return slices.DeleteFunc(safecopy.Around(dir), func(c *safecopy.Copy) bool {
		return c.ConditionAt(dir) == safecopy.Present
	})
}

// recoverable returns the latest safe copy that could be recovered in place around a folder, or nil.
func recoverable(dir string) *safecopy.Copy {
	for _, c := range lostCopiesAround(dir) {
		if c.Condition() != safecopy.Replaced {
			return c
		}
	}
	return nil
}

// recoverHint says how to recover the project around a folder. It is "" if no safe copy can help.
func recoverHint(dir string) string {
	if c := recoverable(dir); c != nil {
		return recoverAdvice(c)
	}
	if c := safecopy.MovedTo(dir); c != nil {
		return fmt.Sprintf("This project's `.git` is gone. `%s recover .` brings it back from its safe copy of %s.",
			cli.Invocation, ago(c.UpdatedAt))
	}
	return ""
}

func recoverAdvice(c *safecopy.Copy) string {
	if c.Condition() == safecopy.Replaced {
		return render.Line(fmt.Sprintf("A new repository has taken the place of the one in %s. "+
			"`%s recover %s --to FOLDER` brings back the old one from its safe copy of %s.",
			c.Root(), cli.Invocation, c.ID, ago(c.UpdatedAt)))
	}
	return render.Line(fmt.Sprintf("The repository of %s is %s. "+
		"`%s recover %s` brings it back from its safe copy of %s.",
		c.Root(), c.Condition(), cli.Invocation, render.ShellWord(c.Root()), ago(c.UpdatedAt)))
}

// backupHint points to `backup fetch`, for a folder in no repository that still has the files of our install.
func backupHint(dir string) string {
	for folder := dir; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, install.RegistryFile)); err == nil {
			return render.Line(fmt.Sprintf("%s is in no git repository, and has no safe copy. "+
				"If its `.git` was deleted and you have a backup remote, "+
				"run `git init` there, and `%s backup fetch URL`.", folder, cli.Invocation))
		}
	}
	return ""
}

// takeLostProjectNews returns the notice of a lost project, and marks it as given, so that the user hears it
// once. While there is a repository, it looks only at the end of a turn, to keep the other hooks fast.
func takeLostProjectNews(n notice.Notice) string {
	isUnrecordedCall := n.Kind == notice.BeforeCall && n.NoRepository
	if !isUnrecordedCall && n.Kind != notice.TurnEnd {
		return ""
	}
	for _, c := range lostCopiesAround(n.Dir) {
		switch {
		case !c.ClaimAnnouncement():
		case n.NoRepository:
			return recoverAdvice(c) + " Until then, the project is not recorded."
		default:
			return recoverAdvice(c)
		}
	}
	return ""
}

// withNews adds to a reply what the user should hear of a lost project.
func withNews(reply notice.Reply, n notice.Notice) notice.Reply {
	switch news := takeLostProjectNews(n); {
	case news == "":
	case n.Kind == notice.BeforeCall:
		reply.ForUser = news
	default:
		reply.Warning = strings.TrimSpace(reply.Warning + "\n" + news)
	}
	return reply
}
