package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/hooks/install"
	"viberevert/rules/pack"
)

// commitCheck is a file that asks for the check at each commit.
type commitCheck struct {
	file   string
	runner string // the hook manager that reads the file, as git's hook names it; empty if the file is a hook
	offEnv string // a variable that switches the runner off when it is 0
	fix    string
}

// commitChecks lists the files that ask for our check, whether or not git would reach them.
func (e *exam) commitChecks() []commitCheck {
	inTree := func(name string) string { return filepath.Join(e.root, name) }
	places := []commitCheck{
		{inTree(".husky/pre-commit"), "husky", "HUSKY", "Run `npx husky`."},
		{inTree(".pre-commit-config.yaml"), "pre_commit", "", "Run `pre-commit install`."},
	}
	for _, name := range slices.Concat(install.LefthookConfigs(""), install.LefthookConfigs("-local")) {
		places = append(places, commitCheck{inTree(name), "lefthook", "LEFTHOOK", "Run `lefthook install`."})
	}
	for _, folder := range install.HookFolders(e.repo) {
		places = append(places, commitCheck{
			file: filepath.Join(folder, "pre-commit"),
			fix:  "Run `git viberevert install --all`, or unset core.hooksPath.",
		})
	}
	return slices.DeleteFunc(places, func(place commitCheck) bool {
		return !mentions(place.file, "viberevert check") && !mentions(place.file, "id: viberevert")
	})
}

// mentions looks for text outside a file's comments.
func mentions(file, wanted string) bool {
	text, _ := readHead(file) // what cannot be read asks for nothing
	for line := range strings.Lines(text) {
		if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, wanted) {
			return true
		}
	}
	return false
}

// leadsTo reports whether a git hook, or the one that it runs after itself, calls a program.
func leadsTo(hook, program string) bool {
	return mentions(hook, program) || mentions(hook+install.ChainedSuffix, program)
}

func (e *exam) checkCommitHooks() {
	recorded, err := install.Recorded(e.repo)
	if err != nil {
		e.add(Finding{
			ID: "record-unreadable", Level: pack.Medium, Dimension: Resilience, Message: err.Error(),
			Fix: "Mend " + install.RegistryFile + ".",
		})
	}
	e.checkRecordedAgents(recorded)
	checks := e.commitChecks()
	var dead []Finding
	for _, check := range checks {
		if cause, fix := e.whyDead(check); cause != "" {
			dead = append(dead, Finding{
				ID: "git-hook-dead", Level: pack.Critical, Dimension: Resilience, File: check.file,
				Message: "The commit check will never run: " + cause + ".", Fix: fix,
			})
		}
	}
	for _, f := range dead {
		if len(dead) < len(checks) {
			f.Level = pack.Low // a leftover: the check runs from another place
		}
		e.add(f)
	}
	if len(checks) == 0 {
		f := Finding{
			ID: "git-hook-missing", Level: pack.Low, Dimension: Coverage, Message: "Commits are not checked.",
			Fix: "Run `git viberevert install --all`.",
		}
		if slices.Contains(recorded, install.DirectHookKey) {
			f.Level, f.Message = pack.Critical, "The project records a commit hook, but this clone does not have it."
		}
		e.add(f)
	}
	e.checkOtherGitHooks()
}

// whyDead says why git would never run a commit check. The cause is empty if it would.
func (e *exam) whyDead(check commitCheck) (cause, fix string) {
	active := filepath.Join(e.repo.HooksDir, "pre-commit")
	reached := check.file == active
	if !reached && check.runner != "" {
		reached = leadsTo(active, check.runner) || strings.Contains(e.displayPath(active), "."+check.runner+"/")
	}
	if _, err := os.Stat(active); err != nil || !reached {
		return "git takes its hooks from " + e.displayPath(e.repo.HooksDir) +
			", and nothing there leads to this file", check.fix
	}
	if os.Getenv(check.offEnv) == "0" {
		return check.offEnv + "=0 switches it off", "Unset " + check.offEnv + "."
	}
	t := e.newTracer()
	t.vars["PATH"] += string(os.PathListSeparator) + filepath.Join(e.root, "node_modules/.bin")
	if t.checkProgram(active); t.problem != "" {
		return t.problem, "Mend it, or install the hook again."
	}
	if t.lookPath("viberevert") == "" {
		return "viberevert is not on PATH", "Install it with `make install`, or add its folder to PATH."
	}
	return "", ""
}

// checkOtherGitHooks finds hooks of any owner that git passes over.
func (e *exam) checkOtherGitHooks() {
	for _, folder := range install.HookFolders(e.repo) {
		for _, name := range []string{"pre-commit", "commit-msg", "pre-push"} {
			file := filepath.Join(folder, name)
			if _, err := os.Lstat(file); err != nil || mentions(file, "viberevert check") {
				continue
			}
			t := e.newTracer()
			if t.checkProgram(file); folder != e.repo.HooksDir {
				t.problem = "core.hooksPath sends git to " + e.displayPath(e.repo.HooksDir)
			}
			if t.problem != "" {
				e.add(Finding{
					ID: "git-hook-ignored", Level: pack.Medium, Dimension: Resilience, File: file,
					Message: "This git hook will never run: " + t.problem + ".", Fix: "Mend it, move it or remove it.",
				})
			}
		}
	}
}
