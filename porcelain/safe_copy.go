package porcelain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"viberevert/hooks/notice"
	"viberevert/plumbing/safecopy"
	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
)

// foregroundVariable, if set, makes each update of a safe copy end before the command that asks for it.
const foregroundVariable = "VIBEREVERT_FOREGROUND"

const backgroundNiceness = 10

func safeCopyCommand() cli.Command {
	return cli.Command{
		Name:    "safe-copy",
		Summary: "Keep the safe copy of a working tree up to date while its turn lasts",
		MaxArgs: 1,
		Bind:    func(*pflag.FlagSet) cli.Action { return runSafeCopy },
	}
}

func runSafeCopy(_ *cli.Env, args []string) error {
	// Fails unless this process leads its group, as a detached one does.
	_ = syscall.Setpriority(syscall.PRIO_PGRP, os.Getpid(), backgroundNiceness)
	w, err := workspace.OpenElsewhere(firstOrEmpty(args))
	if err != nil {
		return err
	}
	defer w.Close()
	return safecopy.Follow(w)
}

// keepSafeCopy asks for an update at both ends of a turn, and at the first call that is recorded in a project.
func keepSafeCopy(kind notice.Kind, w *workspace.Workspace) {
	switch kind {
	case notice.TurnStart, notice.TurnEnd, notice.Interrupt, notice.SessionEnd:
		updateSafeCopySoon(w)
	case notice.BeforeCall:
		if safecopy.Enabled() && safecopy.ClaimFirstRequest(w) {
			updateSafeCopySoon(w)
		}
	}
}

// updateSafeCopySoon starts an update, and does not wait for it. A failure must not hold up a recording;
// `status` reports it.
func updateSafeCopySoon(w *workspace.Workspace) {
	switch {
	case !safecopy.Enabled() || w.IsOutside():
	case os.Getenv(foregroundVariable) != "":
		_, _ = safecopy.Update(w)
	default:
		// Not from the project's folder, which must stay free to be deleted or unmounted.
		if process := detached("/", "safe-copy", w.Repo.Root); process.Start() == nil {
			go func() { _ = process.Wait() }() // reap it, or a long `run` keeps a zombie
		}
	}
}

// eraseFromSafeCopy updates the project's safe copy at once, so that what was just removed goes from there
// too. It reports whether there is a copy.
func eraseFromSafeCopy(env *cli.Env, w *workspace.Workspace) bool {
	if safecopy.Of(w.Repo) == nil {
		return false
	}
	_, err := safecopy.Update(w)
	remaining := safecopy.Of(w.Repo)
	if remaining == nil || !remaining.Exists() {
		return false
	}
	if err != nil {
		fmt.Fprintf(env.Stderr, "warning: the safe copy still holds what was removed, "+
			"until `%s recover --forget %s`: %s\n",
			cli.Invocation, remaining.ID, render.Line(err.Error()))
	}
	return true
}

// safeCopyRow describes a copy in JSON.
type safeCopyRow struct {
	ID        string             `json:"id"`
	Path      string             `json:"path"`
	Condition safecopy.Condition `json:"condition"`
	UpdatedAt *string            `json:"updated_at"`
	ExpiresAt *string            `json:"expires_at"`
	Bytes     int64              `json:"bytes"`
	Problem   *string            `json:"problem"`
}

func newSafeCopyRow(c *safecopy.Copy) safeCopyRow {
	optionalTime := func(t time.Time) *string {
		if t.IsZero() {
			return nil
		}
		return new(timestamp(t))
	}
	row := safeCopyRow{
		ID: c.ID, Condition: safecopy.Present, Bytes: c.Bytes, Problem: nullable(c.Problem),
		UpdatedAt: optionalTime(c.UpdatedAt), ExpiresAt: optionalTime(c.ExpiresAt()),
	}
	if c.Exists() {
		row.Path, row.Condition = c.Root(), c.Condition()
	}
	return row
}

// safeCopyOf is nil for a project without a copy.
func safeCopyOf(w *workspace.Workspace) *safeCopyRow {
	c := safecopy.Of(w.Repo)
	if c == nil {
		return nil
	}
	return new(newSafeCopyRow(c))
}

// writeSafeCopy says nothing to a user who has no copies.
func writeSafeCopy(out io.Writer, w *workspace.Workspace) {
	c := safecopy.Of(w.Repo)
	switch {
	case c != nil && c.Exists():
		fmt.Fprintf(out, "Safe copy: updated %s.\n", ago(c.UpdatedAt))
	case !safecopy.Enabled() || w.IsOutside():
		return
	default:
		if err := safecopy.Wanted(w); errors.Is(err, safecopy.ErrOff) {
			fmt.Fprintf(out, "Safe copy: none, since %s.\n", render.Line(err.Error()))
		} else {
			fmt.Fprintln(out, "Safe copy: none yet.")
		}
	}
	if c != nil && c.Problem != "" {
		fmt.Fprintf(out, "Its last update failed: %s\n", render.Line(c.Problem))
	}
	if c != nil && c.Damaged {
		fmt.Fprintf(out, "`%s recover .` puts back what is missing.\n", cli.Invocation)
	}
	for _, earlier := range lostCopiesAround(w.Repo.Root) {
		if earlier.Condition() == safecopy.Replaced {
			fmt.Fprintln(out, recoverAdvice(earlier))
			break
		}
	}
}
