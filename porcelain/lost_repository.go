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

// pointingToRecover makes each command that fails where a repository was lost say how to get it back.
func pointingToRecover(program cli.Program) cli.Program {
	for i, command := range program {
		if command.Group == "" || command.Name == recoverName {
			continue
		}
		program[i].Bind = func(flags *pflag.FlagSet) cli.Action {
			action := command.Bind(flags)
			return func(env *cli.Env, args []string) error {
				// By the end of a `run`, its folder may be gone.
				dir := placeOf(env.Dir)
				return withWayBack(action(env, args), dir)
			}
		}
	}
	return program
}

func withWayBack(err error, dir string) error {
	if _, hasSpoken := errors.AsType[cli.Exit](err); err == nil || hasSpoken {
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

// warnOfLostRepository is for a command that goes on with the files that were saved outside any repository.
func warnOfLostRepository(env *cli.Env) {
	dir := placeOf(env.Dir)
	if hint := cmp.Or(recoverHint(dir), backupHint(dir)); hint != "" {
		fmt.Fprintf(env.Stderr, "warning: %s\nWhat follows is only about the files that were saved since.\n", hint)
	}
}

// placeOf makes a path absolute and resolves it, even if it or the current folder has been deleted.
func placeOf(path string) string {
	if !filepath.IsAbs(path) {
		current, _ := os.Getwd() // the shell still knows
		path = filepath.Join(cmp.Or(current, os.Getenv("PWD")), path)
	}
	return policy.Resolve(filepath.Clean(path))
}

// lostCopiesAround lists the copies of the project around a folder whose original is not whole.
func lostCopiesAround(dir string) []*safecopy.Copy {
	return slices.DeleteFunc(safecopy.Around(dir), func(c *safecopy.Copy) bool {
		return c.ConditionAt(dir) == safecopy.Present
	})
}

// recoverable is the latest copy that could go back to its place around a folder; nil if there is none.
func recoverable(dir string) *safecopy.Copy {
	for _, c := range lostCopiesAround(dir) {
		if c.Condition() != safecopy.Replaced {
			return c
		}
	}
	return nil
}

func recoverHint(dir string) string {
	if c := recoverable(dir); c != nil {
		return wayBack(c)
	}
	if c := safecopy.MovedTo(dir); c != nil {
		return fmt.Sprintf("This project's `.git` is gone. `%s recover .` brings it back from its safe copy of %s.",
			cli.Invocation, ago(c.UpdatedAt))
	}
	return ""
}

func wayBack(c *safecopy.Copy) string {
	if c.Condition() == safecopy.Replaced {
		return render.Line(fmt.Sprintf("A new repository has taken the place of the one in %s. "+
			"`%s recover %s --to FOLDER` brings back the old one from its safe copy of %s.",
			c.Root(), cli.Invocation, c.ID, ago(c.UpdatedAt)))
	}
	return render.Line(fmt.Sprintf("The repository of %s is %s. "+
		"`%s recover %s` brings it back from its safe copy of %s.",
		c.Root(), c.Condition(), cli.Invocation, render.ShellWord(c.Root()), ago(c.UpdatedAt)))
}

// backupHint is for a folder in no repository that has the files of a project which was protected.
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

// newsOfLostProject is said once, at the first event at which the user can hear it.
// While there is a repository, only the end of a turn pays for the look.
func newsOfLostProject(n notice.Notice) string {
	isUnrecordedCall := n.Kind == notice.BeforeCall && n.NoRepository
	if !isUnrecordedCall && n.Kind != notice.TurnEnd {
		return ""
	}
	for _, c := range lostCopiesAround(n.Dir) {
		switch {
		case !c.FirstTelling():
		case n.NoRepository:
			return wayBack(c) + " Until then, the project is not recorded."
		default:
			return wayBack(c)
		}
	}
	return ""
}

// withNews adds to a reply what the user should hear of a lost project.
func withNews(reply notice.Reply, n notice.Notice) notice.Reply {
	switch news := newsOfLostProject(n); {
	case news == "":
	case n.Kind == notice.BeforeCall:
		reply.ForUser = news
	default:
		reply.Warning = strings.TrimSpace(reply.Warning + "\n" + news)
	}
	return reply
}
