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

// PushGuardKey is the setting of git's own that, when false, keeps a recording from installing the push guard.
const PushGuardKey = "viberevert.pushGuard"

const (
	guardNotesFile = "push-guard.json"
	// guardSign is in every form of the guard.
	guardSign = "${VIBEREVERT_BACKUP-}"
	// configHook names the guard in git's config, where git 2.54 and later also look for hooks.
	configHook = "viberevert-push-guard"
)

// guardNote is what is remembered of one pre-push hook, to tell a removal of the guard from its loss.
type guardNote struct {
	Unguarded string `json:"unguarded,omitempty"` // a hash of the hook without the guard
	Removed   bool   `json:"removed,omitempty"`   // by an uninstall
	Obstacle  string `json:"obstacle,omitempty"`  // why the hook could not get the guard
}

// GuardPushes puts the push guard in place, unless it is there or the user has removed it.
// It fails where pushes stay unguarded, but only the first time.
func (e Engine) GuardPushes() error {
	look := &plan{repo: e.Repo}
	hookPath := filepath.Join(e.Repo.HooksDir, prePush)
	earlier, isKnown := look.guardNotes()[look.noteKey(hookPath)]
	hook, _ := look.read(hookPath) // the install says what is wrong with it
	guarded := hook.hasGuard()
	settled := !earlier.Removed && earlier.Obstacle == "" // a guard that was installed again is looked after again
	if !guarded {
		settled = look.staysUnguarded(hook, earlier)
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
	look := &plan{repo: e.Repo}
	hookPath := filepath.Join(e.Repo.HooksDir, prePush)
	obstacle := look.guardNotes()[look.noteKey(hookPath)].Obstacle
	if hook, _ := look.read(hookPath); obstacle == "" || hook.hasGuard() || e.Repo.RunsConfigHook(configHook, prePush) {
		return nil
	}
	if off, _ := e.Repo.ConfigIsFalse(PushGuardKey); off {
		return nil
	}
	return fmt.Errorf("`git push --mirror` would send the checkpoints, since there is no push guard: %s", obstacle)
}

func (f *file) hasGuard() bool { return f.executable() && strings.Contains(f.text(), guardSign) }

// staysUnguarded reports whether a hook is without the guard by the user's will.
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

// addGuard changes no file that `git status` would show, here or in a repository that holds a shared hooks folder.
func (p *plan) addGuard(hookPath string) error {
	if err := p.hideFromStatus(hookPath); err != nil {
		return err
	}
	_, err := p.putHook(prePush, op{})
	return err
}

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
		return fmt.Errorf("%s is part of a repository, and is not edited unasked", p.show(hookPath))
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
	// Without them, the guard is only installed once more.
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
