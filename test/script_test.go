package test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptCommands are the commands that scripts have besides testscript's own.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits":     scriptExits,
	"answer":    scriptAnswer,
	"await":     scriptAwait,
	"watch":     scriptWatch,
	"capture":   scriptCapture,
	"sh":        scriptShell,
	"project":   scriptProject,
	"agent":     scriptAgent,
	"remember":  scriptRemember,
	"need":      scriptNeed,
	"exfat":     scriptExFAT,
	"same":      scriptSame,
	"roundtrip": scriptRoundTrip,
}

// TestScripts runs testdata/script/AREA/NAME.txtar as TestScripts/AREA/NAME.
func TestScripts(t *testing.T) { runScripts(t, "sha1", regexp.MustCompile("")) }

var sha256Areas = flag.String("sha256", "core|storage|backup", "the areas of scripts that run on SHA-256 too")

// TestSHA256Scripts runs the scripts again, with SHA-256 as the default of `git init`.
func TestSHA256Scripts(t *testing.T) { runScripts(t, "sha256", regexp.MustCompile(*sha256Areas)) }

func runScripts(t *testing.T, hash string, wanted *regexp.Regexp) {
	areas, err := filepath.Glob("testdata/script/*")
	if err != nil {
		t.Fatal(err)
	}
	setUp := func(env *testscript.Env) error {
		env.Setenv("GIT_DEFAULT_HASH", hash)
		return setUpScript(env)
	}
	for _, area := range areas {
		if !wanted.MatchString(filepath.Base(area)) {
			continue
		}
		t.Run(filepath.Base(area), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: area, Setup: setUp, Cmds: scriptCommands, RequireExplicitExec: true,
			})
		})
	}
}

func setUpScript(env *testscript.Env) error {
	env.Values[skipKey{}] = env.T()
	home := filepath.Join(env.WorkDir, ".home")
	for _, pair := range privateEnv(home) {
		name, value, _ := strings.Cut(pair, "=")
		env.Setenv(name, value)
	}
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	env.Setenv("PROJECT", projectRoot)
	env.Setenv("TOOLS", filepath.Join(projectRoot, ".tools"))
	return os.Mkdir(home, 0o700)
}

// scriptExits is `exits STATUS PROGRAM ARGS...`: exec that expects an exact status.
func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// scriptCapture is `capture NAME FILE REGEXP`: it sets $NAME to the last group
// of the first match in FILE, which may be stdout or stderr.
func scriptCapture(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: capture NAME FILE REGEXP")
	}
	match := regexp.MustCompile("(?m)" + args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("%s has no match for %s", args[1], args[2])
	}
	ts.Setenv(args[0], match[len(match)-1])
}
