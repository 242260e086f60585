package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
)

// PushGuardKey is the git config key that, when false, keeps a recording from installing the push guard.
const PushGuardKey = "viberevert.pushGuard"

const (
	guardNotesFile = "push-guard.json"
	// guardSign is in every form of the guard.
	guardSign = "${VIBEREVERT_BACKUP-}"
	// configHook names the guard in git's config, where git 2.54 and later also look for hooks.
	configHook = "viberevert-push-guard"
)

// guardNote is what we remember of one pre-push hook. It tells a guard that the user removed from one that got lost.
type guardNote struct {
	Unguarded string `json:"unguarded,omitempty"` // a hash of the hook without the guard
	Removed   bool   `json:"removed,omitempty"`   // by an uninstall
	Obstacle  string `json:"obstacle,omitempty"`  // why the hook could not get the guard
}

// GuardPushes puts the push guard in place, unless it is there or the user has removed it. If pushes stay
// unguarded it returns an error, but only once for each cause.
func (e Engine) GuardPushes() error {
	reader := &plan{repo: e.Repo}
	hookPath := filepath.Join(e.Repo.HooksDir, prePush)
	earlier, isKnown := reader.guardNotes()[reader.noteKey(hookPath)]
	hook, _ := reader.read(hookPath) // if it is unreadable, addGuard reports why
	guarded := hook.hasGuard()
	// A guard that is back after a removal or an obstacle needs a fresh note.
	settled := !earlier.Removed && earlier.Obstacle == ""
	if !guarded {
		settled = reader.staysUnguarded(hook, earlier)
	}
	if isKnown && settled {
		return nil
	}
	if off, err := e.Repo.ConfigIsFalse(PushGuardKey); off || err != nil {
		return err
	}
	note := guardNote{Unguarded: hash(hook.text())}
	if !guarded {
		if _, err := e.transact(Options{}, func(p *plan) error { return p.addGuard(hookPath) }); err != nil {
			note.Obstacle = err.Error()
		}
	}
	_, err := e.transact(Options{}, func(p *plan) error { return p.writeGuardNote(hookPath, note) })
	isNews := note.Obstacle != "" && note.Obstacle != earlier.Obstacle
	if err != nil || !isNews {
		return err
	}
	return errors.Join(e.Repo.SetConfigHook(configHook, prePush, pushGuardScript), e.PushGuardProblem())
}

// PushGuardProblem tells why a recording could not guard this working tree's pushes; nil if nothing stood in its way.
func (e Engine) PushGuardProblem() error {
	reader := &plan{repo: e.Repo}
	hookPath := filepath.Join(e.Repo.HooksDir, prePush)
	obstacle := reader.guardNotes()[reader.noteKey(hookPath)].Obstacle
	hook, _ := reader.read(hookPath)
	if obstacle == "" || hook.hasGuard() || e.Repo.RunsConfigHook(configHook, prePush) {
		return nil
	}
	if off, _ := e.Repo.ConfigIsFalse(PushGuardKey); off {
		return nil
	}
	return fmt.Errorf("`git push --mirror` would send the checkpoints, since there is no push guard: %s", obstacle)
}

func (f *file) hasGuard() bool { return f.executable() && strings.Contains(f.text(), guardSign) }

// staysUnguarded reports whether a hook lacks the guard because the user wants it so.
func (p *plan) staysUnguarded(hook *file, note guardNote) bool {
	switch {
	case note.Obstacle != "":
		return false // it may have been a sandbox, or a full disk
	case note.Removed:
		return true
	case p.hooksAreInTree():
		return false // `git clean`, a checkout or `npm install` takes the guard away there
	}
	// A hook manager writes its own text again, which looks as if the user had taken our block out.
	isTakenOut := hash(hook.text()) == note.Unguarded && !hook.isGenerated()
	return hook == nil || hook.isOurHook() || isTakenOut
}

func (f *file) isGenerated() bool {
	return slices.ContainsFunc([]string{"lefthook", "husky", "pre-commit.com", "git-lfs"}, func(manager string) bool {
		return strings.Contains(f.text(), manager)
	})
}

func (p *plan) hooksAreInTree() bool {
	return isInside(p.repo.HooksDir, p.repo.Root) && !isInside(p.repo.HooksDir, p.repo.CommonDir)
}

func isInside(path, folder string) bool {
	return strings.HasPrefix(path, folder+string(os.PathSeparator))
}

// addGuard installs the guard without changing what `git status` shows, here or in a repository that holds a
// shared hooks folder.
func (p *plan) addGuard(hookPath string) error {
	if err := p.hideFromStatus(hookPath); err != nil {
		return err
	}
	_, err := p.putHook(prePush, op{})
	return err
}

// hideFromStatus makes sure that git ignores the hook, by a line in info/exclude if need be. It fails if the
// hook is a file of some repository.
func (p *plan) hideFromStatus(hookPath string) error {
	if isInside(hookPath, p.repo.CommonDir) {
		return nil
	}
	owner := p.repo
	if !p.hooksAreInTree() {
		var err error
		if owner, err = git.Discover(p.repo.HooksDir); err != nil {
			return nil // the folder is in no repository, or is yet to be made
		}
	}
	name, err := filepath.Rel(owner.Root, hookPath)
	if err != nil {
		return err
	}
	switch hidden, err := owner.IgnoresUntracked(name); {
	case hidden || err != nil:
		return err
	case exists(hookPath) || owner != p.repo || owner.Tracks(name):
		return fmt.Errorf("%s is part of a repository, and is not edited unasked", p.displayPath(hookPath))
	}
	excludePath := filepath.Join(p.repo.CommonDir, git.InfoExclude)
	exclude, err := p.read(excludePath)
	if err != nil {
		return err
	}
	pattern := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
	text := exclude.text() + "\n" + guardExclusionNote + "\n/" + pattern + "\n"
	return p.write(excludePath, &file{Data: []byte(text), Mode: plainMode})
}

// noteKey names a hook so that the repository can be moved.
func (p *plan) noteKey(hookPath string) string {
	return journal{dir: stateDir(p.repo)}.relative(hookPath)
}

func (p *plan) guardNotesPath() string { return filepath.Join(stateDir(p.repo), guardNotesFile) }

func (p *plan) guardNotes() map[string]guardNote {
	notes := map[string]guardNote{}
	// If the notes are lost, the guard is merely installed once more.
	if f, err := p.read(p.guardNotesPath()); err == nil && f != nil {
		_ = json.Unmarshal(f.Data, &notes)
	}
	return notes
}

func (p *plan) writeGuardNote(hookPath string, note guardNote) error {
	notes := map[string]guardNote{}
	maps.Copy(notes, p.guardNotes())
	notes[p.noteKey(hookPath)] = note
	data, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	return p.write(p.guardNotesPath(), &file{Data: data, Mode: plainMode})
}
