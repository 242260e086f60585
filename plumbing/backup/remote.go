// Package backup copies checkpoints and sessions to a git remote, and back.
package backup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/workspace"
	"viberevert/rules/config"
	"viberevert/rules/secrets"
)

// RemoteKey is the setting of git's own that names the remote.
const RemoteKey = "viberevert.remote"

// Remote is a remote's name, a URL or a path. It prints without credentials.
type Remote struct {
	address    string
	configured bool // as a remote of the repository
}

func (r Remote) String() string { return hideCredentials(r.address) }

// ChooseRemote takes the remote that the user gave, or else the configured one. It never guesses.
func ChooseRemote(w *workspace.Workspace, given string) (Remote, error) {
	names, err := w.Repo.Remotes()
	if err == nil && given == "" {
		given, err = w.Repo.ConfigValue(RemoteKey)
	}
	if err == nil && given == "" {
		given, err = projectRemote(w, names)
	}
	if err != nil {
		return Remote{}, err
	}
	return Remote{address: given, configured: slices.Contains(names, given)}, nil
}

// projectRemote reads the project's config. Whoever wrote that can choose among the user's own remotes, and no more.
func projectRemote(w *workspace.Workspace, names []string) (string, error) {
	settings, err := config.Load(w.Repo.Root)
	if err != nil {
		return "", err
	}
	switch name := settings.Backup.Remote; {
	case name == "":
		return "", errors.New("no backup remote is set; name one, or run `git config " + RemoteKey +
			" REMOTE`. Choose a private one: checkpoints hold your uncommitted files")
	case !slices.Contains(names, name):
		return "", fmt.Errorf("backup.remote in %s is %q, which is not a remote of this repository; "+
			"add it with `git remote add`, or name a remote on the command line",
			config.ViberevertFile, hideCredentials(name))
	default:
		return name, nil
	}
}

// forPush is the remote as a push reaches it, which pushurl can make another than a fetch does.
func (r Remote) forPush(repo *git.Repo) (Remote, error) {
	if !r.configured {
		return r, nil
	}
	fetch, push, err := repo.RemoteURLs(r.address)
	switch {
	case err != nil:
		return r, r.explain(err)
	case len(push) > 1:
		return r, fmt.Errorf("%s has several push URLs, and each needs a backup of its own; give one of them instead",
			r)
	case push[0] != fetch:
		return Remote{address: push[0]}, nil
	}
	return r, nil
}

// explain passes on what git said, which may quote the URL.
func (r Remote) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("remote %s: %s", r, hideCredentials(err.Error()))
}

// hideCredentials removes the user, the password and the query of each URL, since a token can be any of them.
func hideCredentials(text string) string {
	if strings.Contains(text, "://") {
		text = regexp.MustCompile(`://\S*@`).ReplaceAllString(text, "://")
		text = regexp.MustCompile(`(://[^\s?]*)\?[^\s']*`).ReplaceAllString(text, "$1")
	}
	return secrets.Mask(text)
}

// recordID returns the id that follows a prefix in a ref's name, if that is all there is.
// In lower case it could stand for one of ours on a file system that ignores case.
func recordID(ref git.Ref, refPrefix, idPrefix string) (string, bool) {
	id, found := strings.CutPrefix(ref.Name, refPrefix)
	return id, found && workspace.IsID(idPrefix, id) && id[len(idPrefix):] == strings.ToUpper(id[len(idPrefix):])
}
