// Command bench times the built programs as whole processes, in turn with their
// peers, and prints Markdown tables. Run it through `make bench`, with
// BENCH="SUITE..." to choose suites.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type suite struct {
	name      string
	byDefault bool
	run       func(b *bench)
}

var suites = []suite{
	{"checkpoint", true, checkpointSuite},
	{"hooks", true, hooksSuite},
	{"gate", true, gateSuite},
	{"check", true, checkSuite},
	{"interfaces", true, interfacesSuite},
	{"history", true, historySuite},
	{"long", false, longSessionSuite},
	{"stops", false, stopsSuite},
	{"huge", false, hugeSuite},
	{"scale", false, scaleSuite},
}

// bench is the setting of one run.
type bench struct {
	dir   string // all repositories are in here
	tools string
	runs  int
	sizes []int
	tree  string
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 11, "how often each command is timed; the median counts")
	sizes := flag.String("sizes", "100,10000,80000,800000", "the file counts of the scale suite")
	tree := flag.String("tree", "", "a real source tree, which the suites checkpoint and hooks copy and time too")
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			log.Fatalf("there is no suite %q", name)
		}
	}
	b := &bench{
		dir: must(os.MkdirTemp("", "viberevert-bench-")), tools: must(filepath.Abs(".tools")), runs: *runs, tree: *tree,
	}
	defer os.RemoveAll(b.dir)
	for size := range strings.SplitSeq(*sizes, ",") {
		var count int
		must(fmt.Sscan(size, &count))
		b.sizes = append(b.sizes, count)
	}
	b.isolate()
	for _, s := range suites {
		runsByDefault := flag.NArg() == 0 && s.byDefault
		if slices.Contains(flag.Args(), s.name) || runsByDefault {
			s.run(b)
		}
	}
}

// isolate gives all that we start the built programs, and none of the user's settings.
func (b *bench) isolate() {
	check(os.Mkdir(filepath.Join(b.dir, "home"), 0o700))
	for name, value := range map[string]string{
		"PATH": must(filepath.Abs("bin")) + ":" + os.Getenv("PATH"), "HOME": filepath.Join(b.dir, "home"),
		"XDG_CONFIG_HOME":     "",
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "gc.auto", "GIT_CONFIG_VALUE_0": "0",
		"GIT_AUTHOR_NAME": "Bench", "GIT_AUTHOR_EMAIL": "bench@example.com", "GIT_COMMITTER_NAME": "Bench",
		"GIT_COMMITTER_EMAIL": "bench@example.com",
		"JJ_USER":             "Bench", "JJ_EMAIL": "bench@example.com", "SHELL": "/bin/bash",
	} {
		check(os.Setenv(name, value))
	}
}

// preferProgramsIn puts a folder first on the PATH, until restore.
func (b *bench) preferProgramsIn(folder string) (restore func()) {
	path := os.Getenv("PATH")
	check(os.Setenv("PATH", folder+":"+path))
	return func() { check(os.Setenv("PATH", path)) }
}

// check panics, so that the repositories are still removed.
func check(errs ...error) {
	if err := cmp.Or(errs...); err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
