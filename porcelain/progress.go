package porcelain

import (
	"fmt"
	"time"

	"viberevert/plumbing/workspace"
	"viberevert/porcelain/cli"
)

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
