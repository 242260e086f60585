package install

import (
	"errors"
	"fmt"
	"path/filepath"
)

// InstallHooks writes the git hooks and records nothing in the working tree.
// With replace, somebody else's pre-commit hook becomes a backup and stops running.
func (e Engine) InstallHooks(replace bool) (Outcome, error) {
	// Force, so that an edited hook of ours is renewed without a second flag.
	return e.transact(Options{Force: true}, func(p *plan) error {
		if err := p.refuseManagedHooks(); err != nil {
			return err
		}
		hookPath, f, err := p.readHook(preCommit)
		if err != nil {
			return err
		}
		if f != nil && !f.isOurHook() {
			if !replace {
				return fmt.Errorf("%s is not ours; --force replaces it and keeps a backup, "+
					"and `git viberevert install --direct` keeps it running after the check", p.displayPath(hookPath))
			}
			backup, err := p.copyAside(hookPath+backupSuffix, f)
			if err := errors.Join(err, p.write(hookPath, nil)); err != nil {
				return err
			}
			p.notes = append(p.notes, "The earlier hook is kept as "+p.displayPath(backup)+
				"; `git viberevert hook uninstall --restore` brings it back.")
		}
		for _, name := range []string{preCommit, prePush} {
			if _, err := p.putHook(name, op{}); err != nil {
				return err
			}
		}
		p.noteSharedHooks()
		return nil
	})
}

func (p *plan) refuseManagedHooks() error {
	manager, err := p.hookManager()
	if err != nil {
		return err
	}
	if manager != nil {
		return fmt.Errorf("%s manages this repository's hooks; run `git viberevert install --%s` instead",
			manager.name, manager.key)
	}
	reg, err := p.readRegistry(false)
	if err == nil && reg.Records[DirectHookKey] != nil {
		return errors.New(
			"the hook is a recorded direct-hook integration; run `git viberevert install --direct` instead")
	}
	return err
}

// UninstallHooks removes the git hooks. With restore, the newest backup of a pre-commit hook takes the place of ours.
func (e Engine) UninstallHooks(restore bool) (Outcome, error) {
	return e.transact(Options{Force: true}, func(p *plan) error {
		hookPath := p.ownPreCommit()
		if hookPath == "" {
			// A recording installs the push guard alone.
			if guard, _ := p.read(filepath.Join(p.repo.HooksDir, prePush)); guard.hasGuard() && !restore {
				if err := p.removeHook(prePush, op{}); err != nil || len(p.outcome().Files) > 0 {
					return err
				}
			}
			hookPath = filepath.Join(p.repo.HooksDir, preCommit)
			if exists(hookPath) {
				return fmt.Errorf("%s is not ours, so it stays", p.displayPath(hookPath))
			}
			if !restore {
				return fmt.Errorf("no hook is installed at %s", p.displayPath(hookPath))
			}
		}
		if err := errors.Join(p.removeHook(preCommit, op{}), p.removeHook(prePush, op{})); err != nil || !restore {
			return err
		}
		return p.restoreHook(hookPath)
	})
}

func (p *plan) restoreHook(hookPath string) error {
	stamp, found := newestStamp(hookPath + backupSuffix)
	if !found {
		return fmt.Errorf("%s has no backup, so nothing was changed; leave out --restore to remove the hook",
			p.displayPath(hookPath))
	}
	if exists(hookPath + ChainedSuffix) {
		return fmt.Errorf("%s is still in use, so nothing was changed; leave out --restore to bring that hook back",
			p.displayPath(hookPath+ChainedSuffix))
	}
	backup := hookPath + backupSuffix + stamp.Format(stampLayout)
	p.notes = append(p.notes, "Restored "+p.displayPath(hookPath)+" from "+filepath.Base(backup)+".")
	return p.moveOver(backup, hookPath)
}
