package agents

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
)

const projectConfig = `version: 1
commands:
  require_confirm: [touch asked]
custom:
  - id: local/noisy
    event: pre-bash
    match: {command: 'touch warned'}
    verdict: warn
    message: This command is noisy.
  - id: local/no-todo
    event: post-edit
    match: {path: "src/**", added: TODO}
    verdict: warn
    message: Finish the work instead.
  - id: local/no-debugger
    event: check
    level: critical
    match: {path: "src/**", added: debugger}
    message: A debugger statement was added.
`

const firstCommit = `
git init -q -b main
mkdir src
printf '%s\n' top a b c d e f g h bottom >src/shared.txt
echo old >src/old.txt
echo guide >guide.txt
echo .env >.gitignore
git add -A
git commit -qm first`

// uncommittedWork is what the user has at stake before the agent starts.
const uncommittedWork = `
echo staged >>guide.txt; git add guide.txt; echo unstaged >>guide.txt
echo draft >draft.txt
echo PORT=1 >.env`

// project is a repository with one agent, its model, and a user.
type project struct {
	*testing.T
	agent agent
	model *model
	env   []string

	base string // holds all else
	home string
	root string
	// twin is a copy of root in which only the user works: what a rollback must leave.
	twin string
	// startIn is the folder in which the agent is started.
	startIn string
}

// newProject makes a repository and a home in which the agent reaches the model. It installs no hooks.
func newProject(t *testing.T, a agent) *project {
	base := filepath.Join(scratch, strings.ReplaceAll(t.Name(), "/", "-"))
	p := &project{T: t, agent: a, model: newModel(t), base: base}
	p.home, p.root, p.twin = base+"/home", base+"/project", base+"/twin"
	p.startIn = p.root
	p.env = []string{
		"HOME=" + p.home, "PATH=" + base + "/bin:" + toolPath, "SHELL=" + toolPath + "/bash", "LANG=C.UTF-8",
		"GIT_CONFIG_NOSYSTEM=1", "VIBEREVERT_FOREGROUND=1",
	}
	t.Cleanup(func() {
		p.endProcesses()
		_ = os.RemoveAll(base) // only to free memory
	})
	p.write(p.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	p.write(p.root+"/.viberevert.yml", projectConfig)
	p.tapHooks()
	p.shell(p.root, firstCommit)
	a.configure(p)
	return p
}

// install does what a user does once: it wires the agent, commits that, and trusts the folder.
func (p *project) install() {
	p.Helper()
	p.viberevert(0, "install", "--"+p.agent.name)
	p.shell(p.root, "git add -A; git commit -qm hooks")
	p.agent.trust(p)
	p.beginWork()
}

// beginWork gives the user something to lose.
func (p *project) beginWork() {
	p.Helper()
	p.shell(p.root, uncommittedWork)
	p.shell(p.base, "cp -a project twin")
}

// installForUser wires the agent in the user's own settings.
func (p *project) installForUser() {
	p.Helper()
	p.run(p.home, 0, "git", "viberevert", "install", "--user", "--"+p.agent.name)
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(path, content string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(path), 0o755))
	p.check(os.WriteFile(path, []byte(content), 0o644))
}

// set changes one member of a JSON file, and keeps the others.
func (p *project) set(path, key string, value any) {
	p.Helper()
	members := object{}
	if text, err := os.ReadFile(path); err == nil {
		p.check(json.Unmarshal(text, &members))
	}
	members[key] = value
	p.write(path, toJSON(members))
}

// command goes through env, so that the project's PATH finds the program.
func (p *project) command(dir string, argv ...string) *exec.Cmd {
	process := exec.Command("env", argv...)
	process.Dir, process.Env, process.WaitDelay = dir, p.env, time.Second
	return process
}

func (p *project) run(dir string, status int, argv ...string) string {
	p.Helper()
	process := p.command(dir, argv...)
	output, err := process.CombinedOutput()
	if process.ProcessState.ExitCode() != status {
		p.Fatalf("%q ended with %v, want status %d:\n%s", argv, cmp.Or[any](err, 0), status, output)
	}
	return string(output)
}

func (p *project) shell(dir, script string) string {
	p.Helper()
	return p.run(dir, 0, "sh", "-ec", script)
}

func (p *project) viberevert(status int, args ...string) text {
	p.Helper()
	output := p.run(p.root, status, append([]string{"git", "viberevert"}, args...)...)
	return text{p.T, "the output of " + strings.Join(args, " "), output}
}

// userRuns makes a change that is the user's own.
func (p *project) userRuns(script string) {
	p.Helper()
	p.shell(p.root, script)
	p.shell(p.twin, script)
}

func (p *project) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(p.root, name))
	return err == nil
}

func (p *project) wantFiles(names ...string) {
	p.Helper()
	for _, name := range names {
		if !p.exists(name) {
			p.Errorf("%s does not exist", name)
		}
	}
}

func (p *project) wantNoFile(name string) {
	p.Helper()
	if p.exists(name) {
		p.Errorf("%s exists", name)
	}
}

// describeTree lists names, modes, contents' hashes, the index and HEAD.
const describeTree = `
find . -path ./.git -prune -o -printf '%p %y %m ' \( -type f -exec git hash-object {} \; -o -printf '\n' \) | sort
git ls-files --stage
git log --format='%s %T'`

// wantOnlyUsersWork compares the project with the twin that no agent has touched.
func (p *project) wantOnlyUsersWork() {
	p.Helper()
	if own := p.agent.ownFile; own != "" {
		p.run(p.root, 0, "cp", own, filepath.Join(p.twin, own))
	}
	want, got := p.shell(p.twin, describeTree), p.shell(p.root, describeTree)
	if got != want {
		p.Errorf("the tree is not the user's work:\n%s", diff.Diff("want", []byte(want), "got", []byte(got)))
	}
	p.shell(p.root, "git fsck --strict --no-dangling")
}

// await waits for something that sends no signal, such as a file or a screen.
func (p *project) await(what string, happened func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("gave up waiting for", what)
		}
	}
}
