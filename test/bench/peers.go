package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// recipe is the quickest snapshot of index, working tree and untracked files that stock git can take unaided.
var recipe = []string{"sh", "-ec", `
cp -p .git/index .git/recipe-index
export GIT_INDEX_FILE=.git/recipe-index
git write-tree
git add -A
git update-ref refs/recipe "$(git commit-tree -p HEAD -m snapshot "$(git write-tree)")"`}

// monitoredGit is the stock-git snapshot with an index that it keeps, and with git's file monitor.
var monitoredGit = []string{"sh", "-ec", `
git add -A
git update-ref refs/recipe "$(git commit-tree -p HEAD -m snapshot "$(git write-tree)")"`}

// tunedPeers are the snapshots of git and of Jujutsu, each with its file monitor, in copies of a project.
type tunedPeers struct {
	git, jujutsu *project
	jj           string
	watchman     *exec.Cmd
}

func (b *bench) startPeers(p *project) *tunedPeers {
	peers := &tunedPeers{git: b.twinOf(p), jujutsu: b.twinOf(p), jj: filepath.Join(b.tools, "conda", "bin", "jj")}
	peers.git.shell("git config core.fsmonitor true; git config core.untrackedCache true; git status")
	peers.watchman = b.startWatchman()
	peers.jujutsu.run(peers.jj, "git", "init", "--no-colocate", "--git-repo", ".")
	peers.jujutsu.run(peers.jj, "config", "set", "--repo", "fsmonitor.backend", "watchman")
	peers.jujutsu.run(peers.jj, "debug", "watchman", "query-clock") // fails unless Watchman answers
	peers.jujutsu.run("sync")
	return peers
}

// startWatchman runs a server of our own, which Jujutsu finds through the environment.
func (b *bench) startWatchman() *exec.Cmd {
	socket := filepath.Join(must(os.MkdirTemp(b.dir, "watchman-")), "socket")
	server := exec.Command("watchman", "--foreground", "--no-save-state", "--sockname="+socket,
		"--logfile="+socket+".log", "--pidfile="+socket+".pid", "--statefile="+socket+".state")
	check(server.Start(), os.Setenv("WATCHMAN_SOCK", socket))
	for range 100 {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return server
}

// snapshots are the two contenders. Each edits one file first.
func (peers *tunedPeers) snapshots() []func() sample {
	return []func() sample{
		peers.git.edited(1, monitoredGit...), peers.jujutsu.edited(1, peers.jj, "util", "snapshot"),
	}
}

func (peers *tunedPeers) stop() {
	peers.git.run("git", "fsmonitor--daemon", "stop")
	_, _ = peers.watchman.Process.Kill(), peers.watchman.Wait() // a killed program does not end with zero
	peers.git.remove()
	peers.jujutsu.remove()
}
