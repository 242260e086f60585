package test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"
)

// describeState is the judge of "exact": it lists all that a user can see of a
// working tree, by the file system and stock git alone.
func describeState(root string, git func(args ...string) string) (string, error) {
	var out strings.Builder
	if err := describeFiles(&out, root, root, true); err != nil {
		return "", err
	}
	for _, query := range []string{
		"ls-files --stage -v",
		"status --porcelain=v2 --branch --untracked-files=all --ignore-submodules=all --no-ahead-behind",
		"rev-parse -q --verify CHERRY_PICK_HEAD",
		"rev-parse -q --verify REVERT_HEAD",
	} {
		fmt.Fprintf(&out, "git %s:\n%s", query, git(strings.Fields(query)...))
	}
	gitDir := strings.TrimSpace(git("rev-parse", "--absolute-git-dir"))
	names := []string{"MERGE_HEAD", "MERGE_MSG", "rebase-merge", "rebase-apply", "sequencer", "info/exclude"}
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(gitDir, name)); err == nil {
			if err := describeFiles(&out, gitDir, filepath.Join(gitDir, name), false); err != nil {
				return "", err
			}
		}
	}
	return out.String(), nil
}

func describeFiles(out io.Writer, base, top string, withModes bool) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == base {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, mode := "", info.Mode()
		if mode.IsRegular() {
			content, err = digest(path)
		} else if mode.Type() == fs.ModeSymlink {
			content, err = os.Readlink(path)
		}
		if !withModes {
			mode = mode.Type()
		}
		fmt.Fprintf(out, "%q %v %q\n", path[len(base):], mode, content)
		return err
	})
}

func digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

func difference(want, got string) string {
	return string(diff.Diff("want", []byte(want), "got", []byte(got)))
}

func scriptState(ts *testscript.TestScript) string {
	state, err := describeState(filepath.Clean(ts.MkAbs(".")), func(args ...string) string {
		// Through env, so that the script's own PATH finds git.
		git := exec.Command("env", append([]string{"git"}, args...)...)
		var out bytes.Buffer
		git.Dir, git.Stdout = ts.MkAbs("."), &out
		git.Env = []string{
			"GIT_OPTIONAL_LOCKS=0", "GIT_CONFIG_NOSYSTEM=1", "PATH=" + ts.Getenv("PATH"), "HOME=" + ts.Getenv("HOME"),
		}
		if err := git.Run(); err != nil && args[0] != "rev-parse" {
			ts.Fatalf("git %s: %v", args[0], err)
		}
		return out.String()
	})
	ts.Check(err)
	return state
}

// scriptRemember is `remember NAME`: it keeps the state of the working tree in the current folder.
func scriptRemember(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: remember NAME")
	}
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), "state-"+args[0]), []byte(scriptState(ts)), 0o600))
}

// scriptSame is `[!] same NAME`: the state is exactly the remembered one.
func scriptSame(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: same NAME")
	}
	want, got := ts.ReadFile(filepath.Join(ts.Getenv("HOME"), "state-"+args[0])), scriptState(ts)
	if negated && want == got {
		ts.Fatalf("the state is still %s", args[0])
	} else if !negated && want != got {
		ts.Fatalf("the state is not %s:\n%s", args[0], difference(want, got))
	}
}

// scriptRoundTrip is `roundtrip SHELL-COMMAND`: the command does damage in a
// session, a rollback restores the state before, and undo the damage and back.
func scriptRoundTrip(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: roundtrip SHELL-COMMAND")
	}
	scriptRemember(ts, false, []string{"before"})
	ts.Check(ts.Exec("git", "viberevert", "run", "sh", "-ec", args[0]))
	scriptSame(ts, true, []string{"before"})
	scriptRemember(ts, false, []string{"damaged"})
	steps := [][2]string{
		{"rollback", "damaged"}, {"rollback --apply", "before"}, {"undo", "damaged"}, {"undo", "before"},
	}
	for _, step := range steps {
		ts.Check(ts.Exec("git", append([]string{"viberevert"}, strings.Fields(step[0])...)...))
		scriptSame(ts, false, step[1:])
	}
	ts.Check(ts.Exec("git", "fsck", "--strict", "--no-dangling"))
}

// scriptShell is `[!] sh SHELL-COMMAND`.
func scriptShell(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: sh SHELL-COMMAND")
	}
	if err := ts.Exec("sh", "-ec", args[0]); (err != nil) != negated {
		ts.Fatalf("unexpected outcome: %v", err)
	}
}

// scriptProject is `project`: it makes and enters a repository with history and
// with uncommitted work of every kind.
func scriptProject(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", append([]string{"init", "-q", "project"}, args...)...))
	ts.Check(ts.Chdir("project"))
	ts.Check(ts.Exec("sh", "-ec", projectScript))
}

const projectScript = `
mkdir -p src/deep docs
seq 1 40 >src/app.txt; echo deep >src/deep/file.txt; echo guide >docs/guide.md; echo head >three.txt
printf '#!/bin/sh\n' >tool.sh; chmod +x tool.sh; ln -s src/app.txt link
printf '.env\n/data/\nnode_modules/\n*.log\n*.sqlite3*\n' >.gitignore
git add -A; git commit -qm first; echo more >>docs/guide.md; git commit -qam second
echo index >three.txt; git add three.txt; echo work >three.txt
echo notes >untracked.txt; echo KEY=1 >.env; chmod 600 .env; mkdir -p data empty/inside; echo rows >data/table.csv
`

// scriptAgent is `agent SHELL-COMMAND...`: one turn of an agent with hooks, in which each command is a step.
func scriptAgent(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", append([]string{"-ec", agentScript, "agent"}, args...)...))
}

const agentScript = `
event() {
	printf '{"session_id":"s","cwd":"%s","hook_event_name":"%s"%s}' "$PWD" "$2" "$3" | viberevert-gate "$1" >/dev/null
}
for command; do
	event pre-bash PreToolUse ',"tool_name":"Bash","tool_input":{"command":"make"}'
	sh -ec "$command"
done
event stop Stop
`
