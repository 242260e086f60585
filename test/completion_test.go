package test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// completingShell is a shell, and how a user turns on its completion.
type completingShell struct {
	argv   []string
	rcFile string
	rc     string
}

const bashCompletion = "/usr/share/bash-completion/bash_completion"

var completingShells = []completingShell{
	{[]string{"bash", "-i"}, ".bashrc", ". " + bashCompletion},
	{[]string{"zsh", "-di"}, ".zshrc", "fpath+=($XDG_DATA_HOME/zsh/site-functions); autoload compinit; compinit -uD"},
	// Without this folder, fish starts a background job that reads every manual page.
	{[]string{"fish", "-i"}, ".config/fish/config.fish", "mkdir -p $XDG_DATA_HOME/fish/generated_completions"},
}

// recordingProgram stands before the real program on PATH. It notes what a
// finished command line passes, and has `named` offer the name in a file.
const recordingProgram = `#!/bin/sh
if [ "$1" != __complete ]; then
	(IFS='|'; printf '%s\n' "$*") >>"$HOME/passed"
elif [ "$3" = named ]; then
	printf 'words\n%s\t\n' "$(cat "$HOME/name-$4")"
else
	exec "$XDG_DATA_HOME/../bin/git-viberevert" "$@"
fi
`

func TestCompletionInShells(t *testing.T) {
	names := []string{
		"two words", "a$(echo ran)", "a`echo ran`", `it's "so"`, `a\b;c|d&`, "a:b=c", "a*?[b]{c,d}!e", "año #1",
	}
	for _, shell := range completingShells {
		t.Run(shell.argv[0], func(t *testing.T) {
			t.Parallel()
			need(t, shell.argv[0])
			if strings.Contains(shell.rc, bashCompletion) {
				need(t, bashCompletion)
			}
			home := t.TempDir()
			files := map[string]string{
				shell.rcFile: shell.rc, "recorder/git-viberevert": recordingProgram,
				"recorder/viberevert": recordingProgram,
			}
			typed := []string{"viberevert vers\t", "git viberevert vers\t", "git -C . viberevert help vers\t"}
			want := []string{"version", "version", "help|version"}
			add := func(program, name, start string) {
				files[fmt.Sprint("name-", len(want))] = name
				typed = append(typed, fmt.Sprintf("%s named %d %s\t", program, len(want), start))
				want = append(want, fmt.Sprintf("named|%d|%s", len(want), name))
			}
			for _, program := range []string{"viberevert", "git viberevert"} {
				for _, name := range names {
					add(program, name, name[:1])
				}
				add(program, "two words", `two\ w`)
				add(program, "two words", `"two w`)
				add(program, "it's $so", `'it`)
				add(program, "a:b c", "a:b")
				add(program, "--since=a b", "--since=a")
			}
			if got := shell.typeLines(t, home, files, typed); !slices.Equal(got, want) {
				t.Errorf("the program was passed\n%s\n\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}

// typeLines installs the product under home, types into the shell on a
// terminal, and returns the lines that recordingProgram noted.
func (s completingShell) typeLines(t *testing.T, home string, files map[string]string, lines []string) []string {
	t.Helper()
	install := exec.Command("make", "-C", projectRoot, "--assume-old=all", "install", "DESTDIR=", "PREFIX="+home)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("make install: %v\n%s", err, out)
	}
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, s.argv[0], s.argv[1:]...)
	shell.Dir = home
	shell.Env = append(privateEnv(home), "TERM=vt100", "PATH="+home+"/recorder:"+os.Getenv("PATH"),
		"XDG_DATA_HOME="+home+"/share", "XDG_DATA_DIRS="+home+"/share:/usr/share")
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	if _, err := io.WriteString(terminal, strings.Join(lines, "\n")+"\nexit\n"); err != nil {
		t.Fatal(err)
	}
	screen, _ := io.ReadAll(terminal) // ends with an error when the shell exits
	if err := shell.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, screen)
	}
	passed, err := os.ReadFile(filepath.Join(home, "passed"))
	if err != nil {
		t.Fatalf("%v\n%s", err, screen)
	}
	return strings.Split(strings.TrimSuffix(string(passed), "\n"), "\n")
}
