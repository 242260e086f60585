package workspace

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

const gitWithMonitor = "../../.tools/conda/bin/git"

// tick outlasts one of the disk's clock.
const tick = 12 * time.Millisecond

var monitoredStep = CaptureOptions{Step: true, FollowUp: true, Monitored: true, StartsMonitor: true}

// monitoredTree runs git's file monitor as a child, so that a test can stop and kill it.
type monitoredTree struct {
	*testTree
	daemon *exec.Cmd
}

func needMonitor(t *testing.T) {
	if _, err := os.Stat(gitWithMonitor); err != nil {
		t.Skip("needs a git with a file monitor, which `make tools` installs")
	}
}

func newMonitoredTree(t *testing.T) *monitoredTree {
	needMonitor(t)
	tree := &monitoredTree{testTree: newTestTree(t)}
	tree.shell("git config viberevert.monitor true")
	t.Cleanup(tree.kill)
	return tree
}

func (tree *monitoredTree) kill() {
	if tree.daemon != nil {
		_, _ = tree.daemon.Process.Kill(), tree.daemon.Wait() // it may have ended by itself
		tree.daemon = nil
	}
	_ = tree.Repo.StopMonitor() // the workspace may have started one in the place of a dead one
}

func (tree *monitoredTree) restart() {
	tree.kill()
	time.Sleep(tick)
	tree.check(WriteUnsynced(tree.OwnPath(monitorFile), []byte("as if the workspace had started it")))
	daemon := exec.Command(gitWithMonitor, "-C", tree.Repo.Root, "fsmonitor--daemon", "run", "--no-detach")
	tree.check(daemon.Start())
	tree.daemon = daemon
	for deadline := time.Now().Add(time.Minute); !tree.answers(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tree.t.Fatal("the monitor does not answer")
		}
	}
}

func (tree *monitoredTree) answers() bool {
	_, err := tree.Repo.ChangedSince("")
	return !errors.Is(err, git.ErrNoMonitor)
}

func (tree *monitoredTree) signal(signal syscall.Signal) {
	if tree.daemon != nil {
		_ = tree.daemon.Process.Signal(signal) // it may have ended by itself
	}
}

// step waits first: stamps of the present tick are never trusted, which would hide most faults.
func (tree *monitoredTree) step() *Capture {
	time.Sleep(tick)
	return tree.record(monitoredStep)
}

// expectExact compares a step with a scan of every folder from the same cache.
func (tree *monitoredTree) expectExact() *Capture {
	tree.t.Helper()
	full := monitoredStep
	full.Monitored = false
	want, err := tree.Peek(full)
	tree.check(err)
	defer want.Close()
	tree.expectExactPreviews()
	got := tree.step()
	if got.State != want.State {
		tree.t.Fatalf("a step (monitored: %v) differs from a full scan: %+v", got.Monitored, tree.diff(got, want))
	}
	return got
}

// expectExactPreviews does the same for the scans of a status and of a checkpoint, which also list what is left out.
func (tree *monitoredTree) expectExactPreviews() {
	tree.t.Helper()
	for _, followUp := range []bool{true, false} {
		want, err := tree.Peek(CaptureOptions{FollowUp: followUp})
		tree.check(err)
		got, err := tree.Peek(CaptureOptions{FollowUp: followUp, Monitored: true})
		tree.check(err)
		if got.State != want.State || !slices.Equal(got.Skipped, want.Skipped) {
			tree.t.Fatalf("a preview differs from a full scan: %+v; it leaves out %v, want %v",
				tree.diff(got, want), got.Skipped, want.Skipped)
		}
		got.Close()
		want.Close()
	}
}

// settle starts a monitor that watches all present folders, and returns once a step has relied on it.
func (tree *monitoredTree) settle() {
	tree.restart()
	tree.step()
	tree.expectMonitored()
}

// expectMonitored allows for a busy machine, on which an answer may come too late.
func (tree *monitoredTree) expectMonitored() {
	for range 5 {
		if tree.expectExact().Monitored {
			return
		}
	}
	tree.t.Fatal("the monitor is not used")
}

func TestAMonitoredStepPassesOverQuietFolders(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell(`mkdir -p busy quiet/deep; echo 1 >busy/file
		for i in $(seq 100); do echo $i >quiet/deep/$i; done; git add .`)
	tree.settle()
	tree.shell("echo 2 >busy/file")
	tree.expectExact()
	if seen := tree.Progress.Seen.Load(); seen != 3 {
		t.Errorf("the step went through %d names, want those of the top folder and of busy/", seen)
	}
}

func TestAMonitoredStepPassesOverFoldersThatTheIndexHasAsBefore(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell(`mkdir -p busy quiet/deep; echo 1 >busy/file
		for i in $(seq 100); do echo $i >quiet/deep/$i; done; git add quiet`)
	tree.settle()
	tree.shell("git add busy")
	if got := tree.expectExact(); tree.at(got, "busy/file").Class != snapshot.Tracked {
		t.Error("the file still counts as untracked")
	}
	if seen := tree.Progress.Seen.Load(); seen != 3 {
		t.Errorf("the step went through %d names, want those of the top folder and of busy/", seen)
	}
}

func TestACheckpointNamesWhatItLeavesOutInQuietFolders(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell("mkdir -p a/deep/node_modules; echo 1 >a/deep/node_modules/x; echo node_modules >.gitignore")
	tree.settle()
	got := tree.record(CaptureOptions{Monitored: true})
	if len(got.Skipped) != 1 || got.Skipped[0].Path != "a/deep/node_modules/" {
		t.Errorf("it leaves out %v", got.Skipped)
	}
}

func TestWhatTheMonitorDoesNotReportIsFoundAllTheSame(t *testing.T) {
	for name, c := range map[string]struct{ setUp, change string }{
		"a new hard link":               {"true", "ln a/deep/file b/link; echo more >>b/link"},
		"an old hard link from outside": {"ln a/deep/file $HOME/link", "echo more >>$HOME/link"},
		"staging":                       {"echo new >a/deep/new", "git add a; git rm -qr --cached b"},
		"rules in the git directory":    {"echo new >a/deep/new", "echo new >.git/info/exclude"},
		"rules above":                   {"printf 'x\\r\\n' >a/deep/file", "echo '* text' >.gitattributes"},
		"a folder that is closed":       {"echo new >a/deep/new", "chmod 700 a"},
		"an earlier copy of a secret":   {"echo password >a/deep/copy; echo .env >.gitignore", "echo password >b/.env"},
		"a submodule's index": {
			"git init -q --separate-git-dir $HOME/inner a/inner; echo x | tee a/inner/x >a/inner/.gitignore",
			"git -C a/inner add -f x",
		},
	} {
		t.Run(name, func(t *testing.T) {
			tree := newMonitoredTree(t)
			tree.shell("chmod 755 .; mkdir -p a/deep b; echo 1 >a/deep/file; echo 2 >b/file; git add .; " + c.setUp)
			tree.settle()
			before := tree.step()
			tree.shell(c.change)
			if tree.expectExact().State.Files == before.State.Files {
				t.Error("the change has no effect")
			}
		})
	}
}

func TestAMappedWriteToAnIgnoredFileNeedsNoReport(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell("mkdir -p var/data; echo 'app.db' >.gitignore; echo before >var/data/app.db; sync var/data/app.db")
	file, err := os.OpenFile(tree.path("var/data/app.db"), os.O_RDWR, 0)
	tree.check(err)
	defer file.Close()
	data, err := syscall.Mmap(int(file.Fd()), 0, len("before"), syscall.PROT_WRITE, syscall.MAP_SHARED)
	tree.check(err)
	tree.settle()
	before := tree.step()
	copy(data, "after!")
	tree.check(syscall.Munmap(data))
	if tree.expectExact().State.Files == before.State.Files {
		t.Error("the write was missed")
	}
}

func TestASessionsStartAndAnApplyIgnoreTheMonitor(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell("mkdir a; echo 1 >a/file")
	for _, reading := range []CaptureOptions{
		{}, {Step: true, FollowUp: true}, {Monitored: true, Recount: true},
		{Monitored: true, MustStore: []string{"a/file"}},
	} {
		tree.settle()
		if tree.record(reading).Monitored {
			t.Errorf("%+v relied on the monitor", reading)
		}
	}
}

func TestAMonitorThatHangsMeansAFullScan(t *testing.T) {
	tree := newMonitoredTree(t)
	tree.shell("mkdir a; echo 1 >a/file")
	tree.settle()
	tree.signal(syscall.SIGSTOP)
	tree.shell("echo 2 >a/file")
	if tree.expectExact().Monitored {
		t.Error("the step relied on the monitor")
	}
	tree.shell("echo 3 >a/file")
	tree.signal(syscall.SIGCONT)
	tree.expectMonitored()
}

func TestFoldersThatMovedWhileTheMonitorLaggedStayInSight(t *testing.T) {
	for _, forgets := range []bool{false, true} {
		tree := newMonitoredTree(t)
		tree.shell("mkdir -p a/deep b/deep c/deep")
		tree.settle()
		tree.signal(syscall.SIGSTOP)
		tree.shell("mv a t; mv b a; mv t b; mv c d; mv d e")
		tree.signal(syscall.SIGCONT)
		if forgets {
			tree.check(os.Remove(tree.OwnPath(CacheFile)))
		}
		tree.step()
		for _, folder := range []string{"a", "b", "e", "a/deep", "b/deep", "e/deep"} {
			tree.shell("echo new >" + folder + "/file")
			tree.expectExact()
		}
	}
}

// randomMove renames, links or changes a folder, also to and from the outside. Many of these fail.
func randomMove(tree *testTree, outside string, random *rand.Rand) {
	folders := []string{"a", "a/b", "a/b/d", "c", "c/build", "c/b", "e", "e/b"}
	pick := func() string { return tree.path(folders[random.IntN(len(folders))]) }
	switch from, to := pick(), pick(); random.IntN(12) {
	case 0:
		_ = os.Rename(from, outside)
	case 1:
		_ = os.Rename(outside, to)
	case 2:
		_ = os.Link(from+"/x", to+"/y")
	case 3:
		_ = os.Chmod(from, []os.FileMode{0o700, 0o755}[random.IntN(2)])
	case 4, 5:
		aside := tree.path("aside")
		_, _, _ = os.Rename(from, aside), os.Rename(to, from), os.Rename(aside, to)
	case 6, 7:
		_ = os.Rename(from, to)
	default:
		_ = os.MkdirAll(from, 0o755)
		_ = os.WriteFile(from+"/x", fmt.Append(nil, random.Int()), 0o644)
	}
}

func TestMonitoredStepsEqualFullScans(t *testing.T) {
	needMonitor(t)
	steps, monitored := 0, 0
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tree, random := newMonitoredTree(t), rand.New(rand.NewPCG(uint64(seed), 1))
			outside := filepath.Join(t.TempDir(), "moved")
			change := func() {
				if random.IntN(2) == 0 {
					randomMove(tree.testTree, outside, random)
				} else {
					randomChange(tree.testTree, random)
				}
			}
			for range 30 {
				change()
			}
			if seed%3 == 2 { // as on a Mac
				tree.shell("git config core.ignoreCase true; git config core.precomposeUnicode true")
			}
			tree.shell("git add .")
			tree.restart()
			for range 20 {
				switch random.IntN(16) {
				case 0:
					tree.kill()
				case 1, 7:
					change()
					tree.restart()
				case 8:
					change()
					tree.record(CaptureOptions{Step: true, FollowUp: true})
				case 10:
					change()
					tree.record(CaptureOptions{Monitored: true})
				case 11:
					tree.shell("git add -A; git write-tree")
				case 9:
					tree.check(os.RemoveAll(tree.OwnPath(CacheFile)))
					tree.step()
				case 2, 3, 4:
					tree.signal(syscall.SIGSTOP) // it then hears of the changes late, and all at once
				case 5, 6:
					partial := monitoredStep
					partial.Only = []string{randomChange(tree.testTree, random)}
					tree.record(partial)
				}
				for range random.IntN(5) {
					change()
				}
				tree.signal(syscall.SIGCONT)
				got := tree.expectExact()
				if steps++; got.Monitored {
					monitored++
				}
				if !tree.answers() {
					tree.restart()
				}
			}
		})
	}
	t.Logf("%d of %d steps relied on the monitor", monitored, steps)
	if monitored < steps/3 {
		t.Error("that is too few")
	}
}
