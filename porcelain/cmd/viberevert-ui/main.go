// Command viberevert-ui is `git viberevert ui`. It is a program of its own, so
// that hooks, which run git-viberevert, do not pay for starting its libraries.
package main

import (
	"errors"
	"fmt"
	"os"

	"viberevert/porcelain/cli"
	"viberevert/porcelain/render"
	"viberevert/porcelain/sibling"
	"viberevert/porcelain/ui"
)

func main() {
	if len(os.Args) > 1 {
		fmt.Printf("usage: %s ui\n", cli.Invocation)
		return
	}
	if err := run(); err != nil {
		fmt.Fprintf(os.Stderr, "viberevert: %s\n", render.Lines(err.Error()))
		os.Exit(1)
	}
}

func run() error {
	instead := "; `" + cli.Invocation + " log` and `show` print the same history"
	switch {
	case !cli.IsTerminal(os.Stdin) || !cli.IsTerminal(os.Stdout):
		return errors.New("ui needs a terminal for its input and its output" + instead)
	case os.Getenv("TERM") == "dumb":
		return errors.New("ui needs a terminal that can move its cursor, and TERM is dumb" + instead)
	}
	return ui.Run(".", sibling.Find("git-viberevert"))
}
