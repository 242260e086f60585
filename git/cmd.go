package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"viberevert/git/disk"
)

// Error is a git process that ended with a non-zero status.
type Error struct {
	Subcommand string
	Status     int
	Stderr     string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Subcommand, e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Subcommand, e.Stderr)
}

// ExitedWith reports whether err is a git process that ended with status.
func ExitedWith(err error, status int) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status == status
}

// Cmd is a stock git process that has not started yet.
type Cmd struct {
	process *exec.Cmd
}

// inheritedScope are the variables by which a calling git, as in a hook,
// would redirect our commands to its temporary index or reinterpret our paths.
var inheritedScope = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_NAMESPACE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func unscopedEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(inheritedScope, name)
	})
}

// Command prepares a git command that runs at the top of the working tree.
func (r *Repo) Command(args ...string) *Cmd {
	cmd := newCmd(r.Root, unscopedEnv(), args...).Env("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Root)
	if r.ObjectsDir != "" && r.ObjectsDir != filepath.Join(r.CommonDir, "objects") {
		cmd.Env("GIT_OBJECT_DIRECTORY=" + r.ObjectsDir)
	}
	return cmd
}

func newCmd(dir string, env []string, args ...string) *Cmd {
	process := exec.Command("git", args...)
	process.Dir = dir
	// Reading must not take the locks that the user's own git commands need.
	process.Env = append(slices.Clip(env), "GIT_OPTIONAL_LOCKS=0", "LANGUAGE=en")
	return &Cmd{process: process}
}

// Env adds NAME=value pairs to the environment.
func (c *Cmd) Env(pairs ...string) *Cmd {
	c.process.Env = append(c.process.Env, pairs...)
	return c
}

// Stdin feeds input to the process.
func (c *Cmd) Stdin(input io.Reader) *Cmd {
	c.process.Stdin = input
	return c
}

// Output runs the process and returns what it printed.
func (c *Cmd) Output() ([]byte, error) {
	var stdout bytes.Buffer
	err := c.Stream(&stdout)
	return stdout.Bytes(), err
}

// Line runs the process and returns its output without the final newline.
func (c *Cmd) Line() (string, error) {
	out, err := c.Output()
	return strings.TrimSuffix(string(out), "\n"), err
}

// Run runs the process for its effect.
func (c *Cmd) Run() error { return c.Stream(nil) }

// Stream runs the process and copies what it prints to stdout.
func (c *Cmd) Stream(stdout io.Writer) error {
	var stderr bytes.Buffer
	c.process.Stdout, c.process.Stderr = stdout, &stderr
	err := c.process.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{
			Subcommand: c.subcommand(), Status: exit.ExitCode(),
			Stderr: strings.TrimSpace(stderr.String()) + fullDiskHint(c.process.Dir),
		}
	}
	if err != nil {
		return fmt.Errorf("run git %s: %w", c.subcommand(), err)
	}
	return nil
}

// fullDiskHint names a cause that git leaves out of many of its messages.
func fullDiskHint(dir string) string {
	if space, known := disk.SpaceAt(dir); known && space.Free < 1<<20 {
		return " (the disk has almost no space left; free some, and run this again)"
	}
	return ""
}

func (c *Cmd) subcommand() string {
	args := c.process.Args[1:]
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// splitNUL cuts the output of a command that was given -z into its fields.
func splitNUL(out []byte) []string {
	fields := strings.Split(string(out), "\x00")
	return fields[:len(fields)-1]
}

// joinNUL is the input of a command that was given -z.
func joinNUL(fields []string) io.Reader {
	return strings.NewReader(strings.Join(fields, "\x00") + "\x00")
}

// plumb prepares a command for our own bookkeeping: it runs none of the
// repository's hooks, and fetches nothing into a partial clone.
func (r *Repo) plumb(args ...string) *Cmd {
	quiet := []string{
		"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
		// Hooks in the config do not heed core.hooksPath. These are the events that our commands cause.
		"-c", "hook.reference-transaction.enabled=false", "-c", "hook.post-index-change.enabled=false",
		// A gc beside us holds the locks of refs for longer than git waits by default.
		"-c", "core.filesRefLockTimeout=5000", "-c", "core.packedRefsTimeout=5000", "-c", "reftable.lockTimeout=5000",
	}
	for _, name := range r.configuredHooks() {
		quiet = append(quiet, "-c", "hook."+name+".enabled=false")
	}
	return r.Command(append(quiet, args...)...).Env("GIT_NO_LAZY_FETCH=1")
}

// withoutIndex spares a command that does not need the index the time to read it.
func (c *Cmd) withoutIndex(r *Repo) *Cmd {
	return c.Env("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "viberevert", "no-index"))
}

// unkillable lets the process finish, and release its lock files, even if our
// whole process group is killed. It inherits the repository's Guard meanwhile.
func (c *Cmd) unkillable(r *Repo) *Cmd {
	c.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if r.Guard != nil {
		c.process.ExtraFiles = []*os.File{r.Guard}
	}
	return c
}

// in runs the command on another folder, as if that were the working tree.
func (c *Cmd) in(tree string) *Cmd {
	c.process.Dir = tree
	return c.Env("GIT_WORK_TREE=" + tree)
}

// ForgetScope drops the variables that would send a child's git commands to
// this repository, wherever the child runs.
func ForgetScope() {
	for _, name := range inheritedScope {
		_ = os.Unsetenv(name) // fails only for an invalid name
	}
}
