// Command git-viberevert is `git viberevert`.
package main

import (
	"os"
	"runtime"

	"viberevert/porcelain"
	"viberevert/porcelain/cli"
)

func main() {
	// Counted as live memory but never touched: it puts off the first garbage
	// collection, which most commands then end without.
	ballast := make([]byte, 24<<20)
	env := &cli.Env{Dir: ".", Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	porcelain.GuardPushes(env.Stderr)
	status := porcelain.Program().Run(env, os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
