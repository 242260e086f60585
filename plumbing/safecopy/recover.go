package safecopy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/workspace"
)

// Why a recovery is refused.
var (
	ErrNothingLost = errors.New("its repository is there, and has lost nothing")
	ErrReplaced    = errors.New("another repository is in its place")
)

// Recovery is what Recover has done.
type Recovery struct {
	Trees []RecoveredTree
	// GitFiles counts the files that came back in git directories.
	GitFiles int
	// Unsound says what is still wrong with a repository that had lost only a part.
	Unsound error
}

// Recover rebuilds the project where it was, or else in a new folder, if elsewhere names one.
// It only adds what is missing. After a kill, running it again finishes the work.
func (c *Copy) Recover(elsewhere string) (*Recovery, error) {
	lock := folderLock(c.path())
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	r := &recovery{Copy: c, elsewhere: elsewhere}
	if err := c.readManifest(&r.files); err != nil {
		return nil, err
	}
	plan := r.planInPlace
	if elsewhere != "" {
		plan = r.planElsewhere
	}
	if err := plan(); err != nil {
		return nil, err
	}
	if err := r.run(); err != nil {
		return nil, fmt.Errorf("the recovery is not complete; mend the cause, and run it again: %w", err)
	}
	return &r.result, nil
}

// recovery is one run of Recover.
type recovery struct {
	*Copy
	result    Recovery
	elsewhere string

	// What is to come back, with the paths that it is to get.
	commonDir string
	files     []file
	trees     []Tree
	// isRepair says that a part of the git directory is still there.
	isRepair bool
}

func (r *recovery) planInPlace() error {
	r.commonDir, r.trees = r.CommonDir, r.Trees
	switch r.Condition() {
	case Replaced:
		return ErrReplaced
	case Gone:
		return nil
	}
	r.isRepair = true
	if !r.isRecoveringIn(r.commonDir) && r.isSound() {
		return r.planLostTrees()
	}
	r.spareLaterWork()
	return nil
}

// isSound reports whether the git directory has lost nothing that it needs.
func (r *recovery) isSound() bool {
	if !r.isTagged() || !isRepository(r.commonDir) {
		return false
	}
	for _, tree := range r.Trees {
		w, err := workspace.OpenElsewhere(tree.Root)
		if err != nil {
			continue
		}
		defer w.Close()
		now, err := listProject(w.Repo, nil)
		return err == nil && r.findLoss(w, r.files, now) == nil
	}
	return len(r.lostTrees()) == len(r.Trees)
}

// planLostTrees brings back only working trees, whose git directory lay elsewhere.
func (r *recovery) planLostTrees() error {
	if r.trees = r.lostTrees(); len(r.trees) == 0 {
		return ErrNothingLost
	}
	r.files = slices.DeleteFunc(r.files, func(f file) bool {
		isInTree := slices.ContainsFunc(r.trees, func(tree Tree) bool { return isWithin(f.Path, tree.Root) })
		return !isInTree && !f.Fixed // git may have pruned what their checkpoints need
	})
	return nil
}

// spareLaterWork leaves out the files that would take back what git has done since the last update.
func (r *recovery) spareLaterWork() {
	packedRefs := filepath.Join(r.commonDir, "packed-refs")
	var packed []byte
	if r.differs(packedRefs) {
		packed, _ = os.ReadFile(packedRefs) // differs has just read it
	}
	headMoved := r.differs(filepath.Join(r.commonDir, "logs", "HEAD")) ||
		r.differs(filepath.Join(r.commonDir, "index"))
	r.files = slices.DeleteFunc(r.files, func(f file) bool {
		name, _ := filepath.Rel(r.commonDir, f.Path) // both are absolute
		// The file of a ref would hide its newer, packed value.
		isPackedSince := strings.HasPrefix(name, "refs/") && bytes.Contains(packed, []byte(" "+name+"\n"))
		isOverSince := headMoved && git.MarksOperation(name)
		return isPackedSince || isOverSince
	})
}

// differs reports a file that is there, with other bytes than the copy has.
func (r *recovery) differs(path string) bool {
	now, err := os.ReadFile(path)
	i := slices.IndexFunc(r.files, func(f file) bool { return f.Path == path })
	if err != nil || i < 0 {
		return err == nil
	}
	held, _ := os.ReadFile(r.path(contentFolder, r.files[i].Content)) // if the content is unreadable, they differ
	return !bytes.Equal(now, held)
}

// planElsewhere makes the main working tree a project of its own. Linked ones stay with the original.
func (r *recovery) planElsewhere() error {
	main := r.Trees[0]
	r.commonDir = filepath.Join(r.elsewhere, ".git")
	if main.GitDir != r.CommonDir {
		return errors.New("a repository that has only linked working trees can be recovered only where it was")
	}
	names, _ := os.ReadDir(r.elsewhere) // it need not exist
	isMovedHere := main.Birth.isOf(r.elsewhere) && !isPresent(r.commonDir)
	if len(names) > 0 && !isMovedHere && !r.isRecoveringIn(r.commonDir) {
		return fmt.Errorf("%s is not empty; name a new folder", r.elsewhere)
	}
	var moved []file
	for _, f := range r.files {
		inLinkedTree := slices.ContainsFunc(r.Trees[1:], func(tree Tree) bool { return isWithin(f.Path, tree.Root) })
		switch {
		case isWithin(f.Path, filepath.Join(r.CommonDir, "worktrees")):
			continue
		case isWithin(f.Path, r.CommonDir):
			f.Path = r.commonDir + strings.TrimPrefix(f.Path, r.CommonDir)
		case isWithin(f.Path, main.Root) && !inLinkedTree && f.Path != filepath.Join(main.Root, ".git"):
			f.Path = r.elsewhere + strings.TrimPrefix(f.Path, main.Root)
		default:
			continue
		}
		moved = append(moved, f)
	}
	main.Root, main.GitDir = r.elsewhere, r.commonDir
	r.files, r.trees = moved, []Tree{main}
	return nil
}

// run writes the git directory, the working files, and then nested repositories. The marker file lets a second run
// resume after a kill.
func (r *recovery) run() error {
	marker := filepath.Join(r.commonDir, recoveringFile)
	isResumed := r.isRecoveringIn(r.commonDir)
	if err := r.makeTops(); err != nil {
		return err
	}
	if !isResumed {
		if err := os.WriteFile(marker, []byte(r.ID), fileMode); err != nil {
			return err
		}
	}
	isPointer := func(f file) bool {
		return slices.ContainsFunc(r.trees, func(tree Tree) bool { return f.Path == filepath.Join(tree.Root, ".git") })
	}
	// Nested repositories come last, so that the folders around them get their own modes.
	var own, nested []file
	for _, f := range r.files {
		if isWithin(f.Path, r.commonDir) || isPointer(f) {
			own = append(own, f)
		} else {
			nested = append(nested, f)
		}
	}
	err := r.placeAll(own)
	if err == nil && r.elsewhere != "" {
		err = git.ForgetWorktreeSetting(r.commonDir)
	}
	if err != nil {
		return err
	}
	for _, tree := range r.trees {
		if err := r.fillTree(tree, isResumed); err != nil {
			return err
		}
	}
	if err := r.placeAll(r.withoutOccupied(nested, isResumed)); err != nil {
		return err
	}
	return r.finish(marker)
}

// makeTops makes the folders of the working trees and the git directory, no more open than they were.
func (r *recovery) makeTops() error {
	var tops []file
	for _, tree := range r.trees {
		tops = append(tops, file{Path: tree.Root, Mode: fs.ModeDir | tree.Mode})
	}
	if i := slices.IndexFunc(r.files, func(f file) bool { return f.Path == r.commonDir }); i >= 0 {
		tops = append(tops, r.files[i])
	}
	return r.placeAll(tops)
}

// withoutOccupied drops the files of nested repositories that are still there, since those may have moved on.
func (r *recovery) withoutOccupied(nested []file, isResumed bool) []file {
	for _, place := range r.Nested {
		if !isResumed && r.elsewhere == "" && isRepository(place) {
			nested = slices.DeleteFunc(nested, func(f file) bool { return isWithin(f.Path, place) })
		}
	}
	return nested
}

func (r *recovery) finish(marker string) error {
	if r.elsewhere == "" {
		serial := max(r.Serial, readTag(r.commonDir).serial)
		if err := (tag{id: r.ID, serial: serial}).write(r.commonDir); err != nil {
			return err
		}
		r.Status = Status{}
		r.countBytes()
		r.saveStatus()
		_ = os.Remove(r.path(announcedFile)) // if there is one
	}
	return os.Remove(marker)
}

func (r *recovery) fillTree(tree Tree, isResumed bool) error {
	w, err := workspace.OpenElsewhere(tree.Root)
	if err != nil {
		return fmt.Errorf("%s: %w", tree.Root, err)
	}
	defer w.Close()
	if w.Repo.GitDir != tree.GitDir {
		r.result.Trees = append(r.result.Trees, RecoveredTree{Root: tree.Root, IsTaken: true})
		return nil
	}
	filled, err := fill(w, tree.Checkpoint, isResumed)
	if err != nil {
		return err
	}
	r.result.Trees = append(r.result.Trees, filled)
	// If we are killed, git goes on with our lock, so the next recovery waits for it.
	if unlock, err := w.Lock(); err == nil {
		_ = w.Repo.RefreshIndex() // the next `git status` does the job as well
		unlock()
	}
	if r.isRepair && len(r.result.Trees) == 1 {
		r.result.Unsound = w.Repo.CheckConnected()
	}
	return nil
}
