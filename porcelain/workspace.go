package porcelain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

// workspaceAction is a command that needs a repository.
type workspaceAction func(env *cli.Env, w *workspace.Workspace, args []string) error

func inWorkspace(action workspaceAction) cli.Action {
	return func(env *cli.Env, args []string) error {
		w, err := workspace.Open(env.Dir)
		if err != nil {
			return err
		}
		defer w.Close()
		return action(env, w, args)
	}
}

// inWorkspaceOrFolder is inWorkspace for a command that also works where agents have saved files in no repository.
func inWorkspaceOrFolder(action workspaceAction) cli.Action {
	return func(env *cli.Env, args []string) error {
		w, err := workspace.OpenHereOrOutside(env.Dir)
		if err == nil && w.IsOutside() {
			warnOfLostRepository(env)
		}
		if err != nil {
			return err
		}
		defer w.Close()
		return action(env, w, args)
	}
}

// optional returns the only argument, or "".
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// showProgress tells a terminal how long work is going, until stop is called. Quick work shows nothing.
func showProgress(env *cli.Env, w *workspace.Workspace, activity string) (stop func()) {
	if !cli.IsTerminal(env.Stderr) {
		return func() {}
	}
	const eraseLine = "\r\x1b[K"
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		erase := ""
		for wait := 500 * time.Millisecond; ; wait, erase = 100*time.Millisecond, eraseLine {
			select {
			case <-done:
				fmt.Fprint(env.Stderr, erase)
				return
			case <-time.After(wait):
				fmt.Fprintf(env.Stderr, "%s%s: %d paths seen, %d of %d changed files read", eraseLine, activity,
					w.Progress.Seen.Load(), w.Progress.Read.Load(), w.Progress.ToRead.Load())
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}

// writeUnprotected names what a checkpoint does not hold.
func writeUnprotected(out io.Writer, w *workspace.Workspace, skipped []scan.Skipped) {
	if w.IsHome() {
		fmt.Fprintln(out, "Warning: this repository is your whole home folder, "+
			"so checkpoints hold all that git does not ignore there.")
	}
	byReason := map[snapshot.Reason][]string{}
	var reasons []snapshot.Reason
	for _, path := range skipped {
		if byReason[path.Reason] == nil {
			reasons = append(reasons, path.Reason)
		}
		byReason[path.Reason] = append(byReason[path.Reason], path.Path)
	}
	slices.Sort(reasons)
	for _, reason := range reasons {
		// Nobody misses build output by name; anything else may be somebody's work.
		limit := 50
		if reason == snapshot.Rebuildable {
			limit = 5
		}
		fmt.Fprintf(out, "Not protected (%s): %s\n", reason, listSome(byReason[reason], limit))
	}
}

// listSome joins the first few names for a terminal, and counts the rest.
func listSome(names []string, limit int) string {
	list := render.Line(strings.Join(names[:min(limit, len(names))], ", "))
	if len(names) > limit {
		list += fmt.Sprintf(" and %d more", len(names)-limit)
	}
	return list
}

// nullable turns the zero value into JSON's null.
func nullable[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
