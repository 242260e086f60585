package porcelain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/target"
	"viberevert/plumbing/timeline"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/rules/pathglob"
)

// pathFromTop turns a path that counts from the user's folder into one that counts from the top of the working tree.
func pathFromTop(repo *git.Repo, text string) (string, error) {
	path := filepath.Join(repo.Prefix, text)
	if filepath.IsAbs(text) {
		path, _ = filepath.Rel(repo.Root, text) // both are absolute
	}
	if text == "" || !filepath.IsLocal(path) {
		return "", cli.Usagef("%q is no path inside the repository", text)
	}
	return path, nil
}

// pathScope returns the scope of the paths and globs that a user gave. With none, it is the whole tree.
func pathScope(repo *git.Repo, given []string) (session.Scope, error) {
	if len(given) == 0 {
		return timeline.Below("."), nil
	}
	var literals, globs []string
	for _, text := range given {
		path, err := pathFromTop(repo, text)
		if err != nil {
			return session.Scope{}, err
		}
		literals = append(literals, path)
		if !strings.ContainsAny(text, `*?[{\`) {
			continue
		}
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
	literal := timeline.Below(literals...)
	if len(globs) == 0 {
		return literal, nil
	}
	set, err := pathglob.Compile(globs...)
	return session.Scope{Path: func(path string) bool { return set.Match(path) || literal.Path(path) }}, err
}

// pathFilter is pathScope as a test of one path.
func pathFilter(repo *git.Repo, given []string) (func(path string) bool, error) {
	scope, err := pathScope(repo, given)
	return scope.Path, err
}

// explainPathAsTarget improves the error for a name that is no target, but a file.
func explainPathAsTarget(env *cli.Env, err error, name, spelling string) error {
	if _, statErr := os.Lstat(filepath.Join(env.Dir, name)); statErr != nil || !errors.Is(err, target.ErrUnknown) {
		return err
	}
	return fmt.Errorf("%q is a path, not a session or a checkpoint; did you mean `%s %s%s`?",
		name, cli.Invocation, spelling, render.ShellWord(name))
}

// subfolderHint is for a search that found nothing. Our output counts paths from the top, so one that is
// pasted in a subfolder misses. The hint is "" if no path looks like that.
func subfolderHint(repo *git.Repo, given []string) string {
	i := slices.IndexFunc(given, func(text string) bool { return strings.HasPrefix(text, repo.Prefix) })
	if i < 0 || repo.Prefix == "" {
		return ""
	}
	return fmt.Sprintf(" Paths count from your folder; did you mean %s?",
		render.Line(render.ShellWord(strings.TrimPrefix(given[i], repo.Prefix))))
}
