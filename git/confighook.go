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
