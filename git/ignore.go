package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Ignorer asks one `git check-ignore` about many paths. The process starts
// with the first question. It is safe for concurrent use.
type Ignorer struct {
	command func() *Cmd

	mutex     sync.Mutex
	process   *exec.Cmd // nil while none runs
	questions io.WriteCloser
	answers   *bufio.Reader
	stderr    bytes.Buffer
}

var checkIgnore = []string{"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"}

// Ignorer judges by the rules of a working tree: this repository's, or one nested in it.
// A nested repository's own configuration is never read, since it can name programs to run.
func (r *Repo) Ignorer(tree string) *Ignorer {
	return &Ignorer{command: func() *Cmd { return r.plumb(checkIgnore...).in(tree).withoutIndex(r) }}
}

// SparseIgnorer also reads the .gitignore files that a sparse checkout has only in the index. It is slower.
func (r *Repo) SparseIgnorer() *Ignorer {
	withIndex := slices.DeleteFunc(slices.Clone(checkIgnore), func(arg string) bool { return arg == "--no-index" })
	return &Ignorer{command: func() *Cmd { return r.plumb(withIndex...) }}
}

// IgnoreRules are the contents of the files that say what to ignore.
type IgnoreRules struct {
	User, Local []byte            // core.excludesFile and info/exclude
	InTree      map[string][]byte // .gitignore files, by path
	Folders     []string          // those of the paths to be judged that are folders
	IgnoreCase  bool
}

// IgnoredBy judges paths by the given rules instead of today's. It writes them into a temporary repository.
func (r *Repo) IgnoredBy(rules IgnoreRules, paths []string) ([]bool, error) {
	dir, err := os.MkdirTemp("", "viberevert-rules-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files := map[string][]byte{".git/HEAD": []byte("ref: refs/heads/main\n"), ".git/objects/.keep": nil,
		".git/refs/.keep": nil, ".git/user-ignore": rules.User, ".git/" + InfoExclude: rules.Local}
	for path, data := range rules.InTree {
		files[path] = data
	}
	for path, data := range files {
		file := filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
			return nil, err
		}
	}
	for _, folder := range rules.Folders {
		_ = os.MkdirAll(filepath.Join(dir, folder), 0o700) // one that cannot be made is judged as a file
	}
	stage := &Repo{Root: dir, GitDir: filepath.Join(dir, ".git")}
	options := []string{
		"-c", "core.excludesFile=.git/user-ignore", "-c", fmt.Sprint("core.ignoreCase=", rules.IgnoreCase),
	}
	ignorer := &Ignorer{command: func() *Cmd { return stage.plumb(append(options, checkIgnore...)...) }}
	defer ignorer.Close()
	return ignorer.Ignored(paths)
}

// Ignored answers for each path.
func (g *Ignorer) Ignored(paths []string) ([]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if err := g.start(); err != nil {
		return nil, err
	}
	// Write while reading, or both pipes could fill up. A failed write shows as a failed read.
	go func(questions io.Writer) {
		// The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
		_, _ = io.WriteString(questions, "./"+strings.Join(paths, "\x00./")+"\x00")
	}(g.questions)
	ignored := make([]bool, len(paths))
	for i := range paths {
		var fields [4]string // source, line, pattern, path
		for f := range fields {
			var err error
			if fields[f], err = g.answers.ReadString(0); err != nil {
				return nil, g.stoppedAt(paths[i])
			}
		}
		pattern := fields[2] // with its NUL; empty if no rule matches
		ignored[i] = pattern != "\x00" && pattern[0] != '!'
	}
	return ignored, nil
}

// stoppedAt explains why git has quit. The next question starts it again.
func (g *Ignorer) stoppedAt(path string) error {
	g.Close()
	cause := errors.New(strings.TrimSpace(g.stderr.String()))
	if strings.Contains(cause.Error(), "beyond a symbolic link") {
		cause = syscall.ENOTDIR // a link has taken the place of its folder
	}
	return fmt.Errorf("git check-ignore stopped at %q: %w", path, cause)
}

func (g *Ignorer) start() error {
	if g.process != nil {
		return nil
	}
	g.stderr.Reset()
	process := g.command().Env("GIT_FLUSH=1").process
	process.Stderr = &g.stderr
	questions, err := process.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	g.process, g.questions, g.answers = process, questions, bufio.NewReader(answers)
	return nil
}

// Close ends the process.
func (g *Ignorer) Close() {
	if g.process != nil {
		_ = g.questions.Close()
		_ = g.process.Wait() // status 1 only says that nothing was ignored
		g.process = nil
	}
}
