// Command git-viberevert is `git viberevert`.
package main

import (
	"os"

	"viberevert/porcelain"
	"viberevert/porcelain/cli"
	"viberevert/porcelain/memory"
)

func main() {
	memory.PostponeCollection()
	env := &cli.Env{Dir: ".", Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	porcelain.GuardPushes(env.Stderr)
	os.Exit(porcelain.Program().Run(env, os.Args[1:]))
}
