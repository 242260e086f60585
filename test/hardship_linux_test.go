package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

// smallDisk mounts a file system of 8 MB on a temporary folder.
func smallDisk(t *testing.T) string {
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=8m"); err != nil {
		t.Skipf("a small disk takes the right to mount: %v", err)
	}
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	return dir
}

// leaveFree fills the sandbox's disk up to a number of bytes, until release is called.
func (s *sandbox) leaveFree(bytes int) (release func()) {
	filler := filepath.Join(s.root, "..", "filler")
	var disk unix.Statfs_t
	s.check(unix.Statfs(s.root, &disk))
	s.check(os.WriteFile(filler, make([]byte, int(disk.Bavail)*int(disk.Bsize)-bytes), 0o600))
	return func() { s.check(os.Remove(filler)) }
}

func TestFullDiskLosesNothing(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount/4; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newMischief(newSandboxIn(t, smallDisk(t)), seed)
			before, damaged := m.wreckedSession()
			steps := []struct{ command, want string }{
				{"checkpoint", damaged}, {"rollback --apply", before}, {"undo", damaged},
			}
			for _, step := range steps {
				release := m.leaveFree(4096 * m.random.IntN(pick(m, 4, 16, 40)))
				_, stderr, err := m.try(append([]string{"git-viberevert"}, strings.Fields(step.command)...)...)
				if release(); err != nil {
					if !strings.Contains(strings.ToLower(stderr), "space") {
						t.Fatalf("%s does not name the cause:\n%s", step.command, stderr)
					}
					m.viberevert(strings.Fields(step.command)...)
				}
				m.expectState("after "+step.command, step.want)
				m.expectSound()
			}
		})
	}
}

// asOrdinaryUser returns a shell that is bound by permission bits, as root is not.
func (s *sandbox) asOrdinaryUser() []string {
	if os.Geteuid() != 0 {
		return []string{"sh", "-ec"}
	}
	top := filepath.Dir(s.root)
	s.run("cp", filepath.Join(projectRoot, "bin", "git-viberevert"), top)
	s.run("chown", "-R", "65534:65534", top)
	s.check(os.Chmod(filepath.Dir(top), 0o711))
	s.run("git", "config", "--global", "safe.directory", "*")
	return []string{
		"PATH=" + top + ":/usr/bin:/bin", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh", "-ec",
	}
}

func TestPermissionsOfAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	shell := s.asOrdinaryUser()
	run := func(script string) { t.Helper(); s.run(append(shell, script)...) }
	refused := func(script, cause string) {
		t.Helper()
		if _, stderr, err := s.try(append(shell, script)...); err == nil || !strings.Contains(stderr, cause) {
			t.Fatalf("%s: got %v, want a failure that names %q:\n%s", script, err, cause, stderr)
		}
	}
	run(projectScript + "mkdir sealed; echo old >sealed/file; chmod 555 sealed")
	before := s.state()

	// A folder that was closed later stops the rollback before its first write.
	run("git viberevert run sh -c 'echo x >three.txt; echo x >docs/guide.md'; chmod 555 docs")
	closed := s.state()
	refused("git viberevert rollback --apply", "make them writable, and run this again\n  docs\n")
	s.expectState("after the refusal", closed)
	run("chmod 755 docs; git viberevert rollback --apply")
	s.expectState("after the rollback", before)

	// One that the session closed, or that was closed all along, does not.
	run("git viberevert run sh -c 'echo new >sealed/file; echo x >docs/new; mkdir made; echo x >made/x; " +
		"chmod 555 docs made'")
	damaged := s.state()
	run("git viberevert rollback --apply")
	s.expectState("after the rollback in closed folders", before)
	run("git viberevert undo")
	s.expectState("after the undo", damaged)
	run("git viberevert undo")

	// What cannot be read is named, is never overwritten, and does not keep the rest from being stored.
	run("git viberevert run sh -c 'echo x >>three.txt; echo x >>untracked.txt; chmod 0 three.txt src/deep'")
	run("git viberevert checkpoint 2>&1 | grep -F 'Not protected (unreadable): src/deep/, three.txt'")
	refused("git viberevert rollback --apply", "three.txt")
	run("chmod 755 src/deep; chmod 644 three.txt; git viberevert rollback --apply")
	s.expectState("after the files became readable", before)
	run("chmod 755 sealed")
}

func TestSixteenHooksBesideTheUsersGit(t *testing.T) {
	t.Parallel()
	const agents, steps = 16, 3
	s := newSandbox(t)
	s.run("sh", "-ec", projectScript)
	var calls sync.WaitGroup
	for agent := range agents {
		calls.Go(func() {
			for step := range steps {
				file := filepath.Join(s.root, fmt.Sprintf("agent-%d-%d", agent, step))
				hook := s.command("viberevert-gate", "pre-edit")
				hook.Stdin = strings.NewReader(
					fmt.Sprintf(`{"session_id":"s%d","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Write",`+
						`"tool_input":{"file_path":%q,"content":"x"}}`, agent%2, s.root, file))
				if out, err := hook.CombinedOutput(); err != nil {
					t.Errorf("hook: %v\n%s", err, out)
				}
				if err := os.WriteFile(file, []byte(file), 0o644); err != nil {
					t.Error(err)
				}
			}
		})
	}
	defer calls.Wait()
	for round := range 10 {
		s.run("sh", "-ec", fmt.Sprintf(
			"echo %d >mine.txt; git add mine.txt; git commit -qm mine mine.txt; git status; git gc -q", round))
	}
	calls.Wait()
	s.expectSound()
	recorded := strings.Count(s.run("sh", "-c", "cat .git/viberevert/sessions/*/timeline.jsonl"), `"kind":"step"`)
	if recorded != agents*steps {
		t.Errorf("%d steps are recorded, want %d", recorded, agents*steps)
	}
	s.expectRestorable()
}

// expectRestorable checks that a checkpoint taken now, with whatever is cached, is exact.
func (s *sandbox) expectRestorable() {
	s.t.Helper()
	want := s.state()
	s.viberevert("checkpoint", "--name", "settled")
	s.run("find", ".", "-mindepth", "1", "-maxdepth", "1", "!", "-name", ".git", "-exec", "rm", "-r", "{}", "+")
	s.viberevert("rollback", "settled", "--apply")
	s.expectState("after restoring it all", want)
}

func TestFilesChangingDuringAScan(t *testing.T) {
	forEachSeed(t, *seedCount/8, func(m mischief) {
		m.live()
		var stop atomic.Bool
		var writer sync.WaitGroup
		writer.Go(func() {
			for !stop.Load() {
				m.changeFile()
			}
		})
		for range 10 {
			if _, stderr, err := m.try("git-viberevert", "checkpoint"); err != nil {
				m.t.Errorf("checkpoint: %v\n%s", err, stderr)
			}
		}
		stop.Store(true)
		writer.Wait()
		m.expectSound()
		m.expectRestorable()
	})
}

func TestWorktreeOnAnotherDiskThanItsGitDirectory(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.run("sh", "-ec", projectScript)
	linked := filepath.Join(smallDisk(t), "linked")
	s.git("worktree", "add", "-q", linked)
	s.root = linked
	before := s.state()
	s.viberevert("run", "sh", "-c", "rm -r src link; echo x >three.txt; echo x >tool.sh")
	s.viberevert("rollback", "--apply")
	s.expectState("after the rollback", before)
}

func TestOutputThatWouldFillTheDiskIsLeftOut(t *testing.T) {
	t.Parallel()
	s := newSandboxIn(t, smallDisk(t))
	s.run("sh", "-ec", "echo mine >notes; head -c 5M /dev/urandom >output")
	_, stderr, err := s.try("git-viberevert", "run", "rm", "notes")
	if err != nil || !strings.Contains(stderr, "(too little room on the disk): output\n") {
		t.Fatalf("run: %v\n%s", err, stderr)
	}
	s.viberevert("rollback", "--apply")
	s.run("sh", "-ec", "grep mine notes; test -s output")
}
