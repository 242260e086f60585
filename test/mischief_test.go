package test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// mischief changes a sandbox at random. Few names make the changes collide.
// A change that the present state does not allow simply fails.
type mischief struct {
	*sandbox
	random *rand.Rand
}

func newMischief(s *sandbox, seed uint64) mischief {
	return mischief{s, rand.New(rand.NewPCG(seed, 0))}
}

func pick[T any](m mischief, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// path never leads through a symlink, so that all stays inside the sandbox.
func (m mischief) path() string {
	path := ""
	for range 1 + m.random.IntN(3) {
		path = filepath.Join(path, pick(m, "a", "a.b", "b", "c d", "é\n"))
		if _, err := os.Readlink(m.at(path)); err == nil {
			break
		}
	}
	return path
}

// existing prefers a path that is there.
func (m mischief) existing() (path string) {
	for range 8 {
		if path = m.path(); m.isPresent(path) {
			break
		}
	}
	return path
}

func (m mischief) at(path string) string { return filepath.Join(m.root, path) }

func (m mischief) isPresent(path string) bool {
	_, err := os.Lstat(m.at(path))
	return err == nil
}

func (m mischief) isRegular(path string) bool {
	info, err := os.Lstat(m.at(path))
	return err == nil && info.Mode().IsRegular()
}

func (m mischief) content() []byte {
	line := fmt.Sprint(m.random.IntN(4), pick(m, "\n", "\n", "\r\n", "\x00"))
	return []byte(strings.Repeat(line, m.random.IntN(4)))
}

// clear makes room for a new file at path, and returns where that is.
func (m mischief) clear(path string) string {
	for folder := filepath.Dir(path); folder != "."; folder = filepath.Dir(folder) {
		if m.isRegular(folder) {
			_ = os.Remove(m.at(folder))
		}
	}
	_ = os.RemoveAll(m.at(path))
	_ = os.MkdirAll(filepath.Dir(m.at(path)), 0o755)
	return m.at(path)
}

func (m mischief) changeFile() {
	switch path := m.existing(); m.random.IntN(10) {
	case 0, 1, 2, 3:
		_ = os.WriteFile(m.clear(m.path()), m.content(), pick[fs.FileMode](m, 0o644, 0o644, 0o755, 0o600))
	case 4:
		_ = os.RemoveAll(m.at(path))
	case 5:
		_ = os.Symlink(pick(m, "a", "b", "nowhere"), m.clear(m.path()))
	case 6:
		_ = os.Mkdir(m.clear(m.path()), pick[fs.FileMode](m, 0o755, 0o700))
	case 7:
		if _, err := os.Readlink(m.at(path)); err != nil {
			_ = os.Chmod(m.at(path), pick[fs.FileMode](m, 0o700, 0o755, 0o775, 0o750|fs.ModeSetgid))
		}
	case 8:
		_ = os.Rename(m.at(path), m.at(m.path()))
	case 9:
		m.editKeepingSizeAndTime(path)
	}
}

func (m mischief) editKeepingSizeAndTime(path string) {
	if info, err := os.Lstat(m.at(path)); err == nil && info.Mode().IsRegular() {
		_ = os.WriteFile(m.at(path), []byte(strings.Repeat(pick(m, "x", "y"), int(info.Size()))), 0)
		_ = os.Chtimes(m.at(path), time.Time{}, info.ModTime())
	}
}

func (m mischief) runGit() {
	path, branch := m.existing(), pick(m, "main", "side")
	commands := pick(m,
		"add -A", "add -A", "add -- PATH", "add -N -- PATH", "rm -rq --cached -- PATH", "commit -qm c",
		"add -A; commit -qm c", "add -A; commit -qm c", "commit -q --amend -m a", "reset -q --hard", "reset -q HEAD~1",
		"clean -qfd", "stash -qu", "stash pop -q", "switch -qc side HEAD~1", "add -A; commit -qm c; switch -q BRANCH",
		"checkout -q --detach", "add -A; commit -qm c; merge -q BRANCH", "merge --abort",
		"add -A; commit -qm c; rebase -q BRANCH", "rebase --abort", "cherry-pick BRANCH",
		"update-index --assume-unchanged -- PATH", "update-index --skip-worktree -- PATH",
		"update-index --chmod=+x -- PATH")
	for command := range strings.SplitSeq(commands, ";") {
		argv := []string{"git"}
		for _, word := range strings.Fields(command) {
			argv = append(argv, strings.NewReplacer("PATH", path, "BRANCH", branch).Replace(word))
		}
		_, _, _ = m.try(argv...)
	}
}

func (m mischief) act(times int) {
	for range times {
		if m.random.IntN(3) == 0 {
			m.runGit()
		} else {
			m.changeFile()
		}
	}
}

// live gives the repository a history, uncommitted work and ignored files.
func (m mischief) live() {
	m.git("config", "core.autocrlf", pick(m, "false", "false", "true", "input"))
	m.act(20)
	if m.random.IntN(2) == 0 {
		m.viberevert("checkpoint") // so that the session starts with a cache
	}
	m.act(10)
	m.check(os.WriteFile(m.at(".gitignore"), []byte("/.env\n/private/\n"), 0o644))
	m.check(os.WriteFile(m.clear(".env"), m.content(), 0o600))
	m.check(os.WriteFile(m.clear("private/key"), m.content(), 0o600))
}

// wreck does an agent's damage. It makes no new ignored file, which a rollback would rightly keep.
func (m mischief) wreck() {
	for range 3 {
		m.act(m.random.IntN(6))
		switch m.random.IntN(8) {
		case 0:
			_, _, _ = m.try("git", "clean", "-qfdx")
		case 1:
			m.check(os.WriteFile(m.at(".gitignore"), []byte(pick(m, "", "*\n", "a\n", "b/\n")), 0o644))
		case 2:
			m.check(os.WriteFile(m.at(".env"), m.content(), 0o644))
		}
	}
	m.check(os.WriteFile(m.at("wrecked"), nil, 0o644))
}
