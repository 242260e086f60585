package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// privacyModel follows a repository from outside, with stock git as the judge of what is ignored.
type privacyModel struct {
	mischief
	vault   string
	written int
	// versions has every content that a path had at a checkpoint. Each content is a unique word.
	versions  map[string][]string
	ignored   map[string]bool // at any checkpoint
	committed map[string]bool // paths and contents
	left      map[string]bool // contents that were on the remote while they were not private
}

var (
	privacyPaths = []string{"a.txt", "b.key", ".env", "sub/c.txt", "sub/d.key", "sub/deep/e.txt", "notes/f", "notes/g"}
	privacyRules = []string{"*.key", ".env", "sub/", "notes", "/a.txt", "deep/", "!d.key", "c.txt", "*.txt", "g"}
)

func (p *privacyModel) put(path, content string) {
	p.check(os.MkdirAll(filepath.Dir(p.at(path)), 0o755))
	p.check(os.WriteFile(p.at(path), []byte(content), 0o644))
}

// maybe runs a command that need not succeed in the present state.
func (p *privacyModel) maybe(line string) {
	p.t.Log(line)
	_, _, _ = p.try("sh", "-c", line)
}

func (p *privacyModel) change() {
	path, other := pick(p.mischief, privacyPaths...), pick(p.mischief, privacyPaths...)
	switch p.random.IntN(14) {
	case 0, 1, 2, 3:
		p.written++
		p.t.Log("write", path, p.written)
		p.put(path, fmt.Sprintf("word-%d-\n", p.written))
	case 4, 5:
		file := pick(p.mischief, ".gitignore", ".gitignore", "sub/.gitignore", ".git/info/exclude")
		first, second := pick(p.mischief, privacyRules...)+"\n", pick(p.mischief, privacyRules...)+"\n"
		rules := pick(p.mischief, "", first, first+second)
		p.t.Logf("rules %s %q", file, rules)
		p.put(file, rules)
	case 6, 7:
		p.maybe(fmt.Sprintf("mkdir -p %s; %s %s %s",
			filepath.Dir(other), pick(p.mischief, "cp", "cp", "mv"), path, other))
	case 8:
		p.maybe("git add " + pick(p.mischief, "-A", "-f "+path, "-fN "+path))
	case 9:
		p.maybe(pick(p.mischief, "git rm -qf --cached ", "rm ", "chmod 600 ",
			"git update-index --assume-unchanged ") + path)
	case 10:
		p.maybe(pick(p.mischief, "git switch -q main", "git switch -q side", "git switch -qm side"))
	case 11:
		p.maybe(pick(p.mischief, "git stash -qa", "git stash pop -q"))
	case 12:
		p.maybe("git add .gitignore; git commit -qm rules .gitignore")
	case 13:
		p.maybe(fmt.Sprintf("git add -f %s && git commit -qm mine %[1]s", path))
		if content, _, err := p.try("git", "show", "HEAD:"+path); err == nil {
			p.committed[path], p.committed[content] = true, true
		}
	}
}

// observe is called wherever a checkpoint is taken.
func (p *privacyModel) observe() {
	ignored, _, _ := p.try(append([]string{"git", "check-ignore", "--no-index"}, privacyPaths...)...)
	for _, path := range privacyPaths {
		p.ignored[path] = p.ignored[path] || slices.Contains(strings.Fields(ignored), path)
		if content, err := os.ReadFile(p.at(path)); err == nil && strings.HasPrefix(string(content), "word-") {
			p.versions[path] = append(p.versions[path], string(content))
		}
	}
}

func (p *privacyModel) private() (contents []string) {
	for path, versions := range p.versions {
		if p.ignored[path] && !p.committed[path] {
			contents = append(contents, versions...)
		}
	}
	return slices.DeleteFunc(contents, func(content string) bool { return p.committed[content] || p.left[content] })
}

func (p *privacyModel) pushAndJudge() {
	p.put("public", fmt.Sprint("public-", p.written))
	p.observe()
	stdout, stderr, err := p.try("git-viberevert", "backup", "push", p.vault)
	p.t.Log("push", stdout, stderr)
	if err != nil && !strings.Contains(stderr, "left without") {
		p.t.Fatalf("the push failed: %v", err)
	}
	remote := p.git("-C", p.vault, "cat-file", "--batch-all-objects", "--batch")
	for _, content := range p.private() {
		if strings.Contains(remote, content) {
			p.t.Fatalf("%q is on the remote", content)
		}
	}
	if !strings.Contains(remote, fmt.Sprint("public-", p.written)) {
		p.t.Fatal("the rest of the work is not on the remote")
	}
	for n := range p.written {
		word := fmt.Sprintf("word-%d-\n", n+1)
		p.left[word] = strings.Contains(remote, word)
	}
}

func TestNoPrivateByteLeaves(t *testing.T) {
	forEachSeed(t, *seedCount/4, func(m mischief) {
		p := &privacyModel{
			mischief: m, vault: filepath.Join(m.root, "..", "vault.git"), versions: map[string][]string{},
			ignored: map[string]bool{}, committed: map[string]bool{}, left: map[string]bool{},
		}
		p.git("init", "-q", "--bare", p.vault)
		p.put(".viberevert.yml", "{version: 1, retention: {max_age_days: 0, keep_sessions: 0}}")
		p.run("sh", "-ec", "git add .; git commit -qm first; git branch side")
		for range 14 {
			for range 4 {
				p.change()
			}
			switch p.random.IntN(8) {
			case 0:
				p.pushAndJudge()
			case 1:
				p.t.Log("checkpoint and prune")
				p.observe()
				p.viberevert("checkpoint")
				p.viberevert("prune", "--apply")
			case 2, 3:
				p.t.Log("checkpoint")
				p.observe()
				p.viberevert("checkpoint")
			default:
				p.t.Log("turn")
				p.observe()
				p.notify("turn-start")
				p.notify("turn-end")
			}
		}
		p.pushAndJudge()

		fresh := newSandbox(m.t)
		fresh.viberevert("backup", "fetch", p.vault)
		fresh.expectSound()
		p.viberevert("backup", "fetch", p.vault)
	})
}
