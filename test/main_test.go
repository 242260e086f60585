// Package test runs the built programs on real repositories, with stock git as the judge.
package test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// projectRoot holds bin/, which `make` fills, and .tools/, which `make tools` fills.
var projectRoot, _ = filepath.Abs("..")

var withMonitor = flag.Bool("monitor", false, "use git's file monitor and a resident recorder in trees of any size")

func TestMain(m *testing.M) {
	build := exec.Command("make", "--silent", "--no-print-directory", "-C", projectRoot)
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "make: %v\n%s", err, out)
		os.Exit(1)
	}
	m.Run()
}

// privateEnv is the whole environment of a program under test: the built
// programs come first on PATH, and nothing of the user's own git set-up applies.
func privateEnv(home string) []string {
	dependOnSources()
	path := []string{filepath.Join(projectRoot, "bin")}
	if *withMonitor {
		path = append(path, filepath.Join(projectRoot, ".tools/conda/bin")) // its git has a monitor
	}
	env := []string{
		"PATH=" + strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator)),
		"HOME=" + home,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(home),
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=init.defaultBranch", "GIT_CONFIG_VALUE_0=main",
		// A newer git repacks in the background after a commit, at a moment that no test controls.
		"GIT_CONFIG_KEY_1=maintenance.auto", "GIT_CONFIG_VALUE_1=false",
		"LC_ALL=C.UTF-8",
		"VIBEREVERT_FOREGROUND=1", // so that nothing writes into a test's folder after its end
	}
	if *withMonitor {
		env = append(env, "GIT_CONFIG_PARAMETERS='viberevert.monitor'='true'")
	}
	if folder := os.Getenv("GOCOVERDIR"); folder != "" { // set by `make cover`
		env = append(env, "GOCOVERDIR="+folder)
	}
	return env
}
