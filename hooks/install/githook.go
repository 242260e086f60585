package install

import (
	_ "embed" // the hooks' text
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/rules/bom"
)

var (
	//go:embed templates/check.sh
	checkScript string
	//go:embed templates/push-guard.sh
	pushGuardScript string
	//go:embed templates/husky.sh
	huskyScript string
	//go:embed templates/lfs.sh
	lfsScript string
	// lfsNote goes at the top of a hook, since Git LFS prints the start of one that it will not replace.
	//
	//go:embed templates/lfs-note.sh
	lfsNote string
	//go:embed templates/chain.sh
	chainScript string
)

const (
	preCommit = "pre-commit"
	prePush   = "pre-push"

	// hookTargets stands for the hooks folder in the registry, wherever a clone keeps it.
	hookTargets = ".git/hooks/"
	// ownerLine is the second line of a hook that is ours. VibeRevert's own hooks carry it too.
	ownerLine = "# managed-by: viberevert (https://github.com/madeinplutofabio/vibe-revert)"
	// ChainedSuffix ends the name of an earlier hook that ours runs after itself.
	ChainedSuffix = ".viberevert-chained"
	backupSuffix  = ".viberevert-backup-"
)

func hookScript(name string) string {
	head := "#!/bin/sh\n" + ownerLine + "\n"
	if name == prePush {
		return head + lfsNote + pushGuardScript + chainScript + lfsScript
	}
	return head + checkScript +
		"# A hook that was here before this one still runs.\n" +
		`if [ -x "$0` + ChainedSuffix + `" ]; then exec "$0` + ChainedSuffix + `" "$@"; fi` + "\n"
}

func hookPiece(name string) piece {
	mode := uint32(scriptMode)
	return piece{
		op: op{
			Kind: writeNew, Target: placeIn("repo", hookTargets+name), Mode: &mode,
			FileHash: nullable(hash(hookScript(name))),
		},
	}
}

func pushGuardPiece(target, id string) piece {
	guard := blockPiece(target, id, pushGuardScript, atScriptStart)
	guard.mode = scriptMode
	return guard
}

// sharedPushGuard is the guard inside somebody else's hook.
func sharedPushGuard() piece { return pushGuardPiece(hookTargets+prePush, "viberevert-push-guard") }

func hookName(o op) (string, bool) { return strings.CutPrefix(o.Target.Path, hookTargets) }

func (f *file) isOurHook() bool {
	lines := strings.SplitN(bom.PlainText(f.text()), "\n", 3)
	return len(lines) == 3 && lines[1] == ownerLine
}

func (f *file) isShellScript() bool {
	first, _, _ := strings.Cut(f.text(), "\n")
	isText := !strings.ContainsAny(f.text(), "\x00\r") // a self-extracting script is not safe to edit
	return isText && strings.HasPrefix(first, "#!") &&
		slices.ContainsFunc(strings.Fields(first), func(word string) bool {
			return slices.Contains([]string{"sh", "bash", "dash", "ksh", "zsh"}, path.Base(word))
		})
}

// HookFolders lists where a hook of ours can be: the folder that git uses, and
// the default one, where a hook stays behind when core.hooksPath is set.
func HookFolders(repo *git.Repo) []string {
	folders := []string{repo.HooksDir}
	if standard := filepath.Join(repo.CommonDir, "hooks"); standard != repo.HooksDir && isFolder(standard) {
		folders = append(folders, standard)
	}
	return folders
}

// readHook reads a hook in the folder that git uses.
func (p *plan) readHook(name string) (hookPath string, f *file, err error) {
	standard := filepath.Join(p.repo.CommonDir, "hooks")
	resolved, linkErr := filepath.EvalSymlinks(standard)
	isInUse := resolved == p.repo.HooksDir || standard == p.repo.HooksDir
	isLinkToFolder := linkErr == nil && !isFolder(standard) && isFolder(resolved)
	if isLinkToFolder && isInUse {
		return "", nil, refuse(SymlinkTarget, "%s is a symbolic link to a folder that others may share; "+
			"remove it and set core.hooksPath to that folder if the hook belongs there", p.displayPath(standard))
	}
	if exists(p.repo.HooksDir) && !isFolder(p.repo.HooksDir) {
		return "", nil, refuse(ParentNotFolder, "git looks for hooks in %s, which is not a folder; "+
			"see `git config core.hooksPath`", p.displayPath(p.repo.HooksDir))
	}
	hookPath = filepath.Join(p.repo.HooksDir, name)
	f, err = p.read(hookPath)
	return hookPath, f, err
}

// putHook installs a git hook, and keeps somebody else's hook running, by a block inside it or by chaining.
// Which of the two is used depends on the clone, so the committed op does not say.
func (p *plan) putHook(name string, recorded op) (*op, error) {
	done := hookPiece(name).op
	hookPath, f, err := p.readHook(name)
	if err != nil {
		return nil, err
	}
	ours := &file{Data: []byte(hookScript(name)), Mode: scriptMode}
	found := hash(bom.PlainText(f.text()))
	isAsWritten := found == done.fingerprint() || found == recorded.fingerprint()
	switch {
	case f == nil:
	case f.isOurHook() && isAsWritten:
		if f.executable() {
			ours.Mode = f.Mode
		}
	case f.isOurHook() && !p.force:
		err = driftOnInstall(p.displayPath(hookPath))
	case f.isOurHook():
		_, err = p.backUp(hookPath)
	case name == prePush && f.executable() && f.isShellScript():
		// Hook managers find their work from the script's own name, so it stays where it is.
		ours, err = p.withPushGuard(hookPath, f)
	default:
		err = p.chain(hookPath, f)
	}
	if err != nil {
		return nil, err
	}
	return &done, p.write(hookPath, ours)
}

// withPushGuard returns another's hook with our block in it, and backs up a block that differs from ours.
func (p *plan) withPushGuard(hookPath string, f *file) (*file, error) {
	guard := sharedPushGuard()
	if strings.Contains(f.text(), "git lfs pre-push") {
		guard.content = []string{lfsNote + pushGuardScript}
	}
	edited, _, err := guard.render(f.text())
	if err == nil && edited != f.text() && strings.Contains(f.text(), beginFence(guard.BlockID)) {
		_, err = p.backUp(hookPath)
	}
	return &file{Data: []byte(edited), Mode: f.Mode}, err
}

// chain moves a hook to the name under which ours runs it.
func (p *plan) chain(hookPath string, f *file) error {
	chained := hookPath + ChainedSuffix
	if exists(chained) {
		if _, err := p.backUp(chained); err != nil {
			return err
		}
	}
	p.notes = append(p.notes,
		"The earlier "+p.displayPath(hookPath)+" is now "+filepath.Base(chained)+", and still runs.")
	return p.write(chained, f)
}

// removeHook takes our hook, or our block in another's, out of every hooks folder.
func (p *plan) removeHook(name string, recorded op) error {
	remove := p.removeHookAt
	if name == prePush {
		remove = p.removeGuardAt
	}
	for _, folder := range HookFolders(p.repo) {
		if !isFolder(folder) {
			continue
		}
		if err := remove(filepath.Join(folder, name), recorded); err != nil {
			return err
		}
	}
	return nil
}

// removeGuardAt is removeHookAt for a pre-push hook. It also notes the removal, so that the next recording
// does not put the guard back.
func (p *plan) removeGuardAt(hookPath string, recorded op) error {
	if f, err := p.read(hookPath); err == nil && f.hasGuard() {
		if err := p.writeGuardNote(hookPath, guardNote{Removed: true}); err != nil {
			return err
		}
	}
	return p.removeHookAt(hookPath, recorded)
}

// removeHookAt removes our block from another's hook, or else our own hook. A chained hook gets its name back.
func (p *plan) removeHookAt(hookPath string, recorded op) error {
	f, err := p.read(hookPath)
	if err != nil {
		return err
	}
	if guard := sharedPushGuard().op; strings.Contains(f.text(), beginFence(guard.BlockID)) {
		if f, err = p.withPushGuard(hookPath, f); err != nil {
			return err
		}
		edited, err := fencedBlock{}.remove(f.text(), guard)
		if err != nil {
			return guard.asRefusal(err)
		}
		return p.write(hookPath, &file{Data: []byte(edited), Mode: f.Mode})
	}
	if f != nil && !f.isOurHook() {
		return nil
	}
	text := bom.PlainText(f.text())
	if f != nil && text != hookScript(filepath.Base(hookPath)) && hash(text) != recorded.fingerprint() {
		if err := p.allowRemovingEdited(p.displayPath(hookPath), hookPath); err != nil {
			return err
		}
	}
	return p.moveOver(hookPath+ChainedSuffix, hookPath)
}

// moveOver replaces to with from. If from is absent, so is to afterwards.
func (p *plan) moveOver(from, to string) error {
	f, err := p.read(from)
	if err != nil {
		return err
	}
	return errors.Join(p.write(to, f), p.write(from, nil))
}

// ownPreCommit returns the path of our pre-commit hook, or "" if there is none.
func (p *plan) ownPreCommit() string {
	for _, folder := range HookFolders(p.repo) {
		hookPath := filepath.Join(folder, preCommit)
		if f, err := p.read(hookPath); err == nil && f.isOurHook() {
			return hookPath
		}
	}
	return ""
}

// hooksAreShared reports whether core.hooksPath leads out of the repository.
func (p *plan) hooksAreShared() bool {
	return !isInside(p.repo.HooksDir, p.repo.Root) && !isInside(p.repo.HooksDir, p.repo.CommonDir)
}

func (p *plan) noteSharedHooks() {
	if p.hooksAreShared() {
		p.notes = append(p.notes, "core.hooksPath is outside this repository: "+
			"the hooks run in every repository that uses "+p.repo.HooksDir+".")
	}
}
