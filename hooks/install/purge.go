package install

import (
	"os"
	"path/filepath"
	"regexp"
	"time"

	"viberevert/git"
)

// GitHooksName stands in a Result for the hooks that no adapter has recorded.
const GitHooksName = "Git hooks"

const guardExclusionNote = "# The push guard of git viberevert."

// guardExclusion matches what hideFromStatus adds to info/exclude.
var guardExclusion = regexp.MustCompile(`\n` + regexp.QuoteMeta(guardExclusionNote) + `\n/.*\n`)

// Purge takes out all that is recorded, and then the git hooks that no record names, such as the push guard.
// It reports only on what was there.
func (e Engine) Purge(options Options) (results []Result) {
	for _, adapter := range Adapters() {
		if result := e.Uninstall(adapter, options); result.Status != Noop {
			results = append(results, result)
		}
	}
	hooks := Adapter{Name: GitHooksName}
	outcome, err := e.transact(options, (*plan).removeUnrecordedHooks)
	switch {
	case err != nil:
		return append(results, failed(hooks, err))
	case len(outcome.Files) > 0:
		result := removal(hooks, outcome, options)
		result.Notes = outcome.Notes
		return append(results, result)
	case len(outcome.Notes) > 0:
		return append(results, Result{Adapter: hooks.Name, Status: Skipped, Text: outcome.Notes[0]})
	}
	return results
}

// RescueBackups moves the backups of the user's files out of our folder. It returns their new folder, or ""
// if there are none.
func (e Engine) RescueBackups() (string, error) {
	backups := (&plan{repo: e.Repo}).backupDir()
	if entries, _ := os.ReadDir(backups); len(entries) == 0 {
		return "", nil
	}
	rescued := filepath.Join(e.Repo.CommonDir, "backups-"+time.Now().Format("20060102-150405"))
	return rescued, os.Rename(backups, rescued)
}

func (p *plan) removeUnrecordedHooks() error {
	for _, folder := range HookFolders(p.repo) {
		if folder == p.repo.HooksDir && p.hooksAreShared() {
			if hook, _ := p.read(filepath.Join(folder, prePush)); hook.hasGuard() {
				p.notes = append(p.notes, "Other repositories may need the push guard in "+folder+", so it stays.")
			}
			continue
		}
		if !isFolder(folder) {
			continue
		}
		for _, name := range []string{preCommit, prePush} {
			if err := p.removeUnrecordedHook(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	excludePath := filepath.Join(p.repo.CommonDir, git.InfoExclude)
	exclude, err := p.read(excludePath)
	if err != nil || !guardExclusion.MatchString(exclude.text()) {
		return nil // we cannot have edited a file that is unreadable
	}
	return p.write(excludePath, &file{Data: guardExclusion.ReplaceAll(exclude.Data, nil), Mode: exclude.Mode})
}

func (p *plan) removeUnrecordedHook(hookPath string) error {
	hook, err := p.read(hookPath)
	if err != nil {
		return nil // a hook that is unreadable is not ours
	}
	if !hook.isOurHook() && !hook.hasGuard() {
		return nil
	}
	if backups, _ := filepath.Glob(hookPath + backupSuffix + "*"); len(backups) > 0 {
		p.notes = append(p.notes, "Your earlier hook stays in "+p.displayPath(backups[len(backups)-1])+".")
	}
	return p.removeHookAt(hookPath, op{})
}
