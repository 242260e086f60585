package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// terminalPatience only ends a test that has already failed.
const terminalPatience = 60 * time.Second

// desk is a repository and a home folder, for programs that run on a pseudo-terminal.
type desk struct {
	*testing.T
	*sandbox
	home string
}

// newDesk guards `touch forbidden`, and wants `touch risky` confirmed.
func newDesk(t *testing.T) *desk {
	s := newSandbox(t)
	s.env = append(s.env, "TERM=xterm")
	d := &desk{T: t, sandbox: s, home: filepath.Join(s.root, "../home")}
	d.write("sub/notes.txt", "first\n")
	d.write(".viberevert.yml", "version: 1\ncommands:\n  guard: [touch forbidden]\n  require_confirm: [touch risky]\n")
	d.git("add", ".")
	d.git("commit", "-qm", "first")
	return d
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.root, name)
	d.check(os.MkdirAll(filepath.Dir(path), 0o755))
	d.check(os.WriteFile(path, []byte(text), 0o755))
}

func (d *desk) has(name string) bool {
	_, err := os.Lstat(filepath.Join(d.root, name))
	return err == nil
}

// sessionRecord has the fields that the tests read from a session's files.
type sessionRecord struct {
	Kind, Command, Commit, Cwd string
	Argv                       []string
}

// records reads a file of JSON lines of the only session.
func (d *desk) records(name string) (records []sessionRecord) {
	files, _ := filepath.Glob(filepath.Join(d.root, ".git/viberevert/sessions/*", name))
	for _, file := range files {
		data, err := os.ReadFile(file)
		d.check(err)
		for line := range strings.Lines(string(data)) {
			var record sessionRecord
			d.check(json.Unmarshal([]byte(line), &record))
			records = append(records, record)
		}
	}
	return records
}

func (d *desk) steps() []sessionRecord {
	return slices.DeleteFunc(d.records("timeline.jsonl"), func(r sessionRecord) bool { return r.Kind != "step" })
}

func (d *desk) wantSteps(want ...string) {
	d.Helper()
	var got []string
	for _, step := range d.steps() {
		got = append(got, step.Command)
	}
	if !slices.Equal(got, want) {
		d.Errorf("steps are %q, want %q", got, want)
	}
}

// wantLog compares commands.log with lines of the form "FOLDER: COMMAND".
func (d *desk) wantLog(want ...string) {
	d.Helper()
	var got []string
	for _, record := range d.records("commands.log") {
		got = append(got, record.Cwd+": "+strings.Join(record.Argv, " "))
	}
	if !slices.Equal(got, want) {
		d.Errorf("commands.log has %q, want %q", got, want)
	}
}

// terminal is a program on a pseudo-terminal.
type terminal struct {
	*desk
	process  *exec.Cmd
	master   *os.File
	settings *term.State // before the program started
	output   chan string
	unread   string
}

// onTerminal starts one of our commands.
func (d *desk) onTerminal(args ...string) *terminal { return d.onTerminalOf(200, 30, args...) }

func (d *desk) onTerminalOf(columns, rows uint16, args ...string) *terminal {
	master, inner, err := pty.Open()
	d.check(err)
	d.check(pty.Setsize(master, &pty.Winsize{Rows: rows, Cols: columns}))
	t := &terminal{
		desk: d, process: d.command(append([]string{"git-viberevert"}, args...)...), master: master,
		output: make(chan string, 4096),
	}
	t.settings, err = term.GetState(int(master.Fd()))
	d.check(err)
	t.process.Stdin, t.process.Stdout, t.process.Stderr = inner, inner, inner
	t.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	d.check(t.process.Start())
	d.check(inner.Close())
	go func() {
		defer close(t.output)
		for buffer := make([]byte, 4096); ; {
			count, err := master.Read(buffer)
			if err != nil {
				return
			}
			t.output <- string(buffer[:count])
		}
	}()
	d.Cleanup(func() { _, _, _ = t.process.Process.Kill(), t.process.Wait(), master.Close() })
	return t
}

func (t *terminal) press(keys string) {
	_, err := t.master.WriteString(keys)
	t.check(err)
}

// expect waits for a pattern, and returns the output up to the end of its match.
func (t *terminal) expect(pattern string) string {
	t.Helper()
	wanted, giveUp := regexp.MustCompile(pattern), time.After(terminalPatience)
	for {
		if match := wanted.FindStringIndex(t.unread); match != nil {
			seen := t.unread[:match[1]]
			t.unread = t.unread[match[1]:]
			return seen
		}
		select {
		case chunk, open := <-t.output:
			if !open {
				t.Fatalf("the program ended without %q, after %q", pattern, t.unread)
			}
			t.unread += chunk
		case <-giveUp:
			t.Fatalf("no %q in %q", pattern, t.unread)
		}
	}
}

// wantExit waits for the program, which must leave the terminal as it found it.
func (t *terminal) wantExit(status int) {
	t.Helper()
	defer time.AfterFunc(terminalPatience, func() { _ = t.process.Process.Kill() }).Stop()
	if err := t.process.Wait(); t.process.ProcessState.ExitCode() != status {
		t.Fatalf("the program ended with %v, want status %d", err, status)
	}
	settings, err := term.GetState(int(t.master.Fd()))
	t.check(err)
	if !reflect.DeepEqual(settings, t.settings) {
		t.Errorf("the terminal is left as %v, want %v", settings, t.settings)
	}
}
