package workspace

import (
	"errors"
	"fmt"
	"os"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/config"
)

// CacheFile is the stat cache's name in a working tree's own folder. Removing it costs only time.
const CacheFile = "stat-cache"

// OpenSessionsFolder, in a working tree's own folder, has a file for each open session, from which the gate reads its config.
const OpenSessionsFolder = "frozen"

// maxUntrackedInHome keeps a repository of dot files from swallowing the home folder around it.
const maxUntrackedInHome = 1 << 30

// Capture is the working tree's state, read but not yet stored. It ends with Close.
type Capture struct {
	*scan.Result
	Objects   snapshot.Objects
	workspace *Workspace
}

// Reading says how to read the working tree. See scan.Options for the fields.
// While a session is open, each reading is a follow-up.
type Reading struct {
	Rules                   config.Rollback
	Hold, Only              []string
	FollowUp, Recount, Step bool
	LargeBudget             *int64
}

// Peek reads the working tree in order to look at it. It needs no lock, and cannot be published.
func (w *Workspace) Peek(reading Reading) (*Capture, error) {
	return w.capture(w.Reader(), reading, time.Now())
}

// Capture reads the working tree in order to store it. The caller holds the lock.
func (w *Workspace) Capture(reading Reading) (*Capture, error) {
	start, err := disk.Clock(w.Repo.Guard)
	if err != nil {
		return nil, err
	}
	return w.capture(w.Writer(), reading, start)
}

func (w *Workspace) capture(objects snapshot.Objects, reading Reading, start time.Time) (*Capture, error) {
	open, _ := os.ReadDir(w.OwnPath(OpenSessionsFolder)) // there is none before the first session
	options := scan.Options{
		CacheFile: w.OwnPath(CacheFile), Exclude: reading.Rules.Exclude, Protect: reading.Rules.Protect,
		Hold: reading.Hold, FollowUp: reading.FollowUp || len(open) > 0,
		Recount: reading.Recount, LargeBudget: reading.LargeBudget,
		Only: reading.Only, Step: reading.Step,
		PrivateFile: w.privateListFile(), Preview: w.lockDepth == 0, Start: start, Progress: &w.Progress,
	}
	if w.IsHome() {
		options.MaxUntrackedBytes = maxUntrackedInHome
	}
	result, err := scan.Run(w.Repo, objects, options)
	if errors.Is(err, scan.ErrTooMuchUntracked) {
		err = errors.New("this repository is your whole home folder, with more than 1 GiB of untracked files; run `git init` in the project's own folder")
	}
	if err != nil {
		objects.Discard()
		return nil, fmt.Errorf("cannot read the working tree: %w", err)
	}
	return &Capture{Result: result, Objects: objects, workspace: w}, nil
}

// IsHome reports whether the working tree is the user's home folder.
func (w *Workspace) IsHome() bool {
	home, homeErr := os.Stat(os.Getenv("HOME"))
	root, rootErr := os.Stat(w.Repo.Root)
	return homeErr == nil && rootErr == nil && os.SameFile(home, root)
}

// Commit makes a checkpoint of the state, which also keeps the commits in keep reachable.
func (c *Capture) Commit(label snapshot.Label, keep ...git.ID) (snapshot.Checkpoint, error) {
	label.Time = time.Now().UTC().Truncate(time.Second)
	return c.Objects.PutCheckpoint(c.State, label, append(keep, c.Keep...))
}

// Publish stores the objects durably, and only then sets the refs, which must reach checkpoint.
func (c *Capture) Publish(checkpoint git.ID, refs ...git.RefUpdate) error {
	err := c.notePrivate()
	if err == nil {
		err = c.Objects.Commit()
	}
	if err == nil && len(refs) > 0 {
		err = c.workspace.Repo.UpdateRefs("viberevert", refs...)
	}
	if err != nil {
		return fmt.Errorf("no checkpoint was taken: %w", err)
	}
	// Without these, later commands are slower, and as right.
	_ = c.Remember(checkpoint)
	if len(refs) > 0 {
		_ = c.workspace.Repo.PackRefs(RefPrefix)
	}
	return nil
}

func (w *Workspace) privateListFile() string { return w.SharedPath("private", "withheld") }

// notePrivate adds what the scan found private to the list of all that ever was.
func (c *Capture) notePrivate() error {
	if len(c.NewlyPrivate) == 0 {
		return nil
	}
	file, err := os.OpenFile(c.workspace.privateListFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(c.NewlyPrivate)
	c.NewlyPrivate = nil
	return errors.Join(err, file.Close())
}

// Close drops what was not published.
func (c *Capture) Close() {
	c.Objects.Discard()
	c.Result.Close()
}
