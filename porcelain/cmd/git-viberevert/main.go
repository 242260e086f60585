// Command git-viberevert is `git viberevert`.
package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"viberevert/porcelain"
	"viberevert/porcelain/cli"
)

// firstCollection is the memory at which garbage is first collected. Most commands end below it.
const firstCollection = 32 << 20

func main() {
	postponeCollection()
	env := &cli.Env{Dir: ".", Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	porcelain.GuardPushes(env.Stderr)
	os.Exit(porcelain.Program().Run(env, os.Args[1:]))
}

func postponeCollection() {
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	// The first collection finds this object unused, and so brings the usual pace back.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, percent)
}
