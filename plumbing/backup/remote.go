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

// projectRemote reads backup.remote from the project's config. Anybody may have written that
// file, so it can only name a remote that the user has added.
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

// forPush returns the address that a push goes to. With a pushurl, that is not where a fetch goes.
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

// explain names the remote in an error of git's, and hides any credentials that git has quoted.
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

// idInRef returns the record's id from a ref named refPrefix and then an id. It refuses an id
// in lower case, whose ref could overwrite one of ours on a file system that ignores case.
func idInRef(ref git.Ref, refPrefix, idPrefix string) (string, bool) {
	id, found := strings.CutPrefix(ref.Name, refPrefix)
	if !found || !workspace.IsID(idPrefix, id) {
		return id, false
	}
	unique := strings.TrimPrefix(id, idPrefix)
	return id, unique == strings.ToUpper(unique)
}
