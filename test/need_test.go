package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"
)

// skipper is a test, or a script's test.
type skipper interface{ Skip(reason ...any) }

// skipKey finds a script's test among its values.
type skipKey struct{}

// linuxTools cannot be installed on a Mac.
var linuxTools = []string{
	"strace", "mkfs.exfat", "mount.exfat-fuse", bashCompletion, filepath.Join(projectRoot, ".tools/oldest-git/bin/git"),
}

// need skips a test that lacks one of these tools. Each is a program's name, or the absolute path of a file.
func need(t skipper, tools ...string) {
	for _, tool := range tools {
		if runtime.GOOS != "linux" && slices.Contains(linuxTools, tool) {
			t.Skip("needs " + tool + ", which is only on Linux")
		}
		if !isInstalled(tool) {
			t.Skip("needs " + tool + ", which `make tools` installs")
		}
	}
}

func isInstalled(tool string) bool {
	if filepath.IsAbs(tool) {
		_, err := os.Stat(tool)
		return err == nil
	}
	_, err := exec.LookPath(tool)
	return err == nil || isInstalled("/usr/sbin/"+tool)
}

// scriptNeed is `need TOOL...`: without one of them, the rest of the script is skipped.
func scriptNeed(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: need TOOL...")
	}
	need(ts.Value(skipKey{}).(skipper), args...)
}
