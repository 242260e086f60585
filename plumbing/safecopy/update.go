package safecopy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"viberevert/git/disk"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

const (
	// maxAttempts bounds how often an update reads a repository that git is changing.
	maxAttempts = 30
	// steadyAttempts is how many of those attempts also require the working files to be unchanged.
	steadyAttempts = 3
	attemptRest    = 20 * time.Millisecond
	// largeBudget bounds what an update stores of large files that are in no checkpoint.
	largeBudget = 256 << 20
)

// ErrOff reports a project that is to have no copy.
var ErrOff = errors.New("this project gets no safe copy")

type offError string

const (
	errSwitchedOff offError = SwitchKey + " is false"
	errNotEnabled  offError = "`git viberevert install --user` has not turned the copies on"
)

func (e offError) Error() string        { return string(e) }
func (e offError) Is(target error) bool { return target == ErrOff }

// Update brings a project's copy up to date. It takes no lock in the repository, and writes only its tag there.
// After a failure or a kill, the copy is as it was.
func Update(w *workspace.Workspace) (*Copy, error) {
	defer Tidy()
	if err := requireWanted(w); err != nil {
		return nil, err
	}
	c, err := loadOrCreate(w.Repo.CommonDir)
	if err != nil {
		return nil, err
	}
	lock := folderLock(c.path())
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	// Disable may have come in between, and would not see this copy again.
	if !Enabled() {
		_ = os.Remove(c.path()) // only if it is empty
		return nil, errNotEnabled
	}
	var listed []file
	// A manifest that cannot be read protects nothing, and is replaced.
	err = c.readManifest(&listed)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errBadManifest) {
		return nil, err
	}
	u := &update{Copy: c, workspace: w, listed: listed, nested: c.Nested}
	err = u.run()
	c.Status = Status{Damaged: errors.Is(err, errDamaged)}
	if err != nil {
		c.Problem = err.Error()
	}
	sweepErr := c.removeUnlisted(u.listed)
	c.countBytes()
	c.saveStatus()
	return c, errors.Join(err, sweepErr)
}

// Wanted fails with ErrOff, and the reason, for a project that is to have no copy.
func Wanted(w *workspace.Workspace) error {
	switch {
	case !Enabled():
		return errNotEnabled
	case isWithin(resolved(Folder()), w.Repo.Root):
		return offError(Folder() + " lies inside the project")
	case !isPresent(w.PrivateDir()):
		return offError("nothing has been recorded here")
	case !disk.CanChange(Folder()):
		return offError(Folder() + " cannot be written")
	}
	isOff, err := w.Repo.ConfigIsFalse(SwitchKey)
	if isOff {
		return errSwitchedOff
	}
	return err
}

// requireWanted also removes the copy of a project for which the user has switched it off.
func requireWanted(w *workspace.Workspace) error {
	err := Wanted(w)
	if c := Of(w.Repo); c != nil && errors.Is(err, errSwitchedOff) {
		return errors.Join(err, c.Remove())
	}
	return err
}

// ClaimFirstRequest reports whether no update of this repository has been asked for yet, and records that one
// now has. From then on it costs one stat.
func ClaimFirstRequest(w *workspace.Workspace) bool { return w.ClaimFirstTime("safe-copy-asked") }

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// update is one run of Update.
type update struct {
	*Copy
	workspace *workspace.Workspace
	listed    []file // what the manifest names
	budget    int64

	// What the last attempt has seen.
	trees  []Tree
	nested []string
}

func (u *update) run() (err error) {
	if u.budget, err = u.workspace.Repo.ConfigNumber(BudgetKey, defaultBudget); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		if err = u.attempt(attempt <= steadyAttempts); !errors.Is(err, errChangedMeanwhile) || attempt == maxAttempts {
			return err
		}
		time.Sleep(time.Duration(attempt) * attemptRest)
	}
}

// attempt lists the git directory, reads the working trees, stores it all, and lists again. If both listings
// agree, no commit or gc has run in between, and the copy is consistent.
func (u *update) attempt(wantsSteadyFiles bool) error {
	w := u.workspace
	if err := u.prepare(); err != nil {
		return err
	}
	clock, err := u.clock()
	if err != nil {
		return err
	}
	began := time.Now()
	files, err := listProject(w.Repo, u.nested)
	if err != nil {
		return err
	}
	w.Public.Reopen()
	w.Private.Reopen()
	// A git that runs beside us may cause a failure, so that counts only if the listing has not changed.
	isSteady, failure := u.readTrees()
	whole := maps.Clone(files)
	if failure == nil {
		failure = u.store(whole, clock)
	}
	again, err := listProject(w.Repo, u.nested)
	switch {
	case err != nil:
		return err
	case !maps.Equal(files, again):
		return errChangedMeanwhile
	}
	if err := u.findLoss(w, u.listed, files); err != nil {
		return u.unlessMoved(files, err)
	}
	switch {
	case failure != nil:
		return failure
	case wantsSteadyFiles && !isSteady: // the files may be in the middle of being deleted
		return errChangedMeanwhile
	}
	return u.publish(whole.sorted(), began)
}

func (u *update) unlessMoved(files listing, failure error) error {
	if again, err := listProject(u.workspace.Repo, u.nested); err == nil && !maps.Equal(files, again) {
		return errChangedMeanwhile
	}
	return failure
}

func (u *update) prepare() error {
	commonDir := u.workspace.Repo.CommonDir
	switch {
	case u.isRecoveringIn(commonDir):
		return fmt.Errorf("%w: its recovery was interrupted", errDamaged)
	case readTag(commonDir).id != u.ID || !isRepository(commonDir):
		return fmt.Errorf("%s has been deleted, or a part of it", commonDir)
	}
	return errors.Join(
		os.RemoveAll(u.path(scratchFolder)),
		os.Mkdir(u.path(scratchFolder), folderMode),
		os.MkdirAll(u.path(contentFolder), folderMode))
}

// clock reads the present time by the disk's clock. A file's stat data identifies its content only if it is
// older than that.
func (u *update) clock() (int64, error) {
	stat, err := disk.Lstat(u.path(scratchFolder)) // just made
	return stat.Changed, err
}

// readTrees takes a checkpoint of each working tree. It reports whether each equals its last recorded
// checkpoint, or that of the previous attempt.
func (u *update) readTrees() (isSteady bool, err error) {
	linked, err := u.workspace.Linked()
	if err != nil {
		return false, err
	}
	var trees []Tree
	var nested []string
	isSteady = true
	for _, other := range linked {
		w := u.openTree(other)
		if w == nil {
			continue
		}
		aside, err := u.capture(w)
		if err != nil {
			return false, err
		}
		top, err := disk.Lstat(w.Repo.Root)
		if err != nil {
			return false, err
		}
		tree := Tree{
			Root: w.Repo.Root, GitDir: w.Repo.GitDir, Checkpoint: aside.Checkpoint,
			Mode: modeOf(top.Perm()), Birth: birthOf(w.Repo.Root),
		}
		if !aside.IsRecorded && !slices.Contains(u.trees, tree) {
			isSteady = false
		}
		trees = append(trees, tree)
		if pointer := filepath.Join(tree.Root, ".git"); pointer != w.Repo.CommonDir {
			nested = append(nested, pointer)
		}
		for _, skipped := range aside.Skipped {
			if skipped.Reason == snapshot.Repository {
				nested = append(nested, filepath.Join(tree.Root, skipped.Path))
			}
		}
	}
	u.trees, u.nested = trees, nested
	return isSteady, nil
}

// openTree returns nil for a tree that is gone, and for a linked one in which nothing was ever recorded.
func (u *update) openTree(linked *workspace.Workspace) *workspace.Workspace {
	if linked.Name() == u.workspace.Name() {
		return u.workspace
	}
	if !isPresent(linked.OwnPath()) {
		return nil
	}
	w, _ := u.workspace.Sibling(linked.Name())
	return w
}

func (u *update) asideDirs() (public, private string) {
	return u.path(scratchFolder, "public"), u.path(scratchFolder, "private")
}

func (u *update) capture(w *workspace.Workspace) (workspace.Aside, error) {
	settings, err := session.ConfigInForce(w, nil)
	if err != nil {
		return workspace.Aside{}, err
	}
	public, private := u.asideDirs()
	reading := workspace.CaptureOptions{
		Rules: settings.Rollback, FollowUp: true, Step: true, LargeBudget: new(int64(largeBudget)),
	}
	return w.CaptureAside(reading, public, private)
}

// store adds the objects of the trees' checkpoints to files, and takes all of them into the copy.
func (u *update) store(files listing, clock int64) error {
	w := u.workspace
	public, private := u.asideDirs()
	err := errors.Join(
		files.addObjects(public, objectsOf(w.Repo.CommonDir)),
		files.addObjects(private, w.PrivateDir()))
	if err != nil {
		return err
	}
	for path, f := range files {
		f.Aside = isWithin(f.source, u.path(scratchFolder))
		// The file may change again within this clock tick, with the same stat data. A unique name makes the
		// next update copy it anew.
		if f.Mode.IsRegular() && !f.Fixed && !f.stat.ChangedBefore(clock) {
			f.Content = contentName(f.Content, time.Now().UnixNano())
		}
		files[path] = f
	}
	lacking, err := u.linkIn(files)
	if err != nil {
		return err
	}
	if err := u.makeRoom(files, lacking, u.budget); err != nil {
		return err
	}
	return u.copyIn(lacking)
}

// publish advances the tag, and then writes the manifest. In the other order, a kill would leave the tag
// behind the copy, and the repository would look like an older duplicate.
func (u *update) publish(files []file, at time.Time) error {
	commonDir := u.workspace.Repo.CommonDir
	project := Project{
		Format: manifestFormat, CommonDir: commonDir, Birth: birthOf(commonDir),
		Trees: u.trees, Nested: u.nested, UpdatedAt: at,
		Serial: max(u.Serial, readTag(commonDir).serial) + 1, // other users of a shared repository move it on too
	}
	if err := (tag{id: u.ID, serial: project.Serial}).write(commonDir); err != nil {
		return err
	}
	if err := u.writeManifest(project, files); err != nil {
		return err
	}
	u.listed = files
	return os.RemoveAll(u.path(announcedFile))
}
