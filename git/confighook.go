package git

import (
	"errors"
	"slices"
	"strings"
)

// SetConfigHook sets a hook in the repository's config. A git before 2.54 passes over it.
func (r *Repo) SetConfigHook(name, event, script string) error {
	// Git appends the hook's arguments to the command.
	return errors.Join(
		r.plumb("config", "--local", "--replace-all", "hook."+name+".command", script+"true").Run(),
		r.plumb("config", "--local", "--replace-all", "hook."+name+".event", event).Run())
}

// RunsConfigHook reports whether this git runs a hook of the config at an event.
func (r *Repo) RunsConfigHook(name, event string) bool {
	names, err := r.Command("hook", "list", event).Line()
	return err == nil && slices.Contains(strings.Split(names, "\n"), name)
}

// ConfigIsFalse reports whether a key of git's configuration is set, to false in any of its spellings.
func (r *Repo) ConfigIsFalse(key string) (bool, error) {
	value, err := r.Command("config", "--type=bool", "--default=true", "--get", key).Line()
	return value == "false", err
}

// IgnoresUntracked reports whether a path is ignored, and not in the index.
func (r *Repo) IgnoresUntracked(path string) (bool, error) {
	err := r.plumb("check-ignore", "--quiet", "--", "./"+path).Run()
	if ExitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Tracks reports whether the index has a path.
func (r *Repo) Tracks(path string) bool {
	return r.plumb("ls-files", "--error-unmatch", "--", ":(literal)"+path).Run() == nil
}

// StagedPaths lists the files that a commit would change.
func (r *Repo) StagedPaths() ([]string, error) {
	names, err := r.Command("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z").Line()
	return strings.Split(names, "\x00"), err
}
