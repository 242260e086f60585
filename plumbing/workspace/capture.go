package workspace

import (
	"errors"
	"fmt"
	"os"
	"time"

	"viberevert/git"
	"viberevert/git/disk"
	"viberevert/git/odb"
	"viberevert/plumbing/scan"
	"viberevert/plumbing/snapshot"
	"viberevert/rules/config"
)

// CacheFile is the stat cache's name in a working tree's own folder. Removing it costs only time.
const CacheFile = "stat-cache"

// OpenSessionsFolder, in a working tree's own folder, has a file for each open session, from which the
// gate reads its config.
const OpenSessionsFolder = "frozen"

// OrderFile, shared by all working trees, holds the number of the latest mark of any session.
const OrderFile = "order"

// maxUntrackedInHome keeps a repository of dot files from swallowing the home folder around it.
const maxUntrackedInHome = 1 << 30

// Capture is the working tree's state, read but not yet stored. It ends with Close.
type Capture struct {
	*scan.Result
	Objects snapshot.Objects
	// Began is the disk's clock just before the scan. A file that the scan did not see is no older.
	Began     time.Time
	beganAt   time.Time // the same moment by the system's clock
	workspace *Workspace
	watch     *watch // nil for a Peek
}

// CaptureOptions says how to read the working tree. See scan.Options for the fields.
// While a session is open, each reading is a follow-up.
type CaptureOptions struct {
	Rules                   config.Rollback
	Hold, Only              []string
	FollowUp, Recount, Step bool
	Monitored               bool
	LargeBudget             *int64
	// StartsMonitor starts git's file monitor in a large tree. Only a session may, since its end stops it.
	StartsMonitor bool
}

// Peek reads the working tree in order to look at it. It needs no lock, and cannot be published.
// Without a lock it relies on the monitor, if one runs.
func (w *Workspace) Peek(reading CaptureOptions) (*Capture, error) {
	reading.Monitored = reading.Monitored || w.lockDepth == 0
	return w.capture(w.Reader(), reading, time.Now(), nil)
}

// maxReadings bounds how often a capture reads the tree again because the stores have lost objects.
const maxReadings = 4

// Capture reads the working tree in order to store it. The caller holds the lock.
func (w *Workspace) Capture(reading CaptureOptions) (*Capture, error) {
	watch := w.readWatch()
	lost, abandoned := w.readDamage(), map[git.ID]bool{}
	if len(lost) > 0 {
		watch.distrustAll()
	}
	var budget int64
	if reading.LargeBudget != nil {
		budget = *reading.LargeBudget
	}
	for count := 1; ; count++ {
		capture, err := w.captureOnce(reading, watch, lost, abandoned)
		if err != nil {
			return nil, err
		}
		reshared, err := w.share(capture.Settings.SharedWithGroup)
		var stillLost map[git.ID]bool
		if err == nil {
			stillLost, err = capture.findLost()
		}
		if err != nil {
			capture.Close()
			return nil, fmt.Errorf("no checkpoint was taken: %w", err)
		}
		// What is lost even now is in no file either. The rest of the state is worth having without it.
		sound := len(stillLost) == 0 && !reshared
		if sound || count == maxReadings {
			w.retireMonitor(capture.UnwatchedNames)
			return capture, nil
		}
		capture.Close()
		for id := range stillLost {
			abandoned[id], lost[id] = lost[id], true
		}
		if reading.LargeBudget != nil {
			*reading.LargeBudget = budget
		}
	}
}

func (w *Workspace) captureOnce(
	reading CaptureOptions, watch *watch, lost, abandoned map[git.ID]bool,
) (*Capture, error) {
	start, err := disk.Clock(w.Repo.Guard)
	if err != nil {
		return nil, err
	}
	objects := w.Writer()
	for _, batch := range []*odb.Batch{objects.Public, objects.Private} {
		batch.SetSoundFiles(watch.SoundFiles)
		batch.Distrust(lost)
	}
	objects.Public.Abandon(abandoned)
	objects.Public.TrustStore(true)
	defer objects.Public.TrustStore(false)
	capture, err := w.capture(objects, reading, start, lost)
	if err == nil {
		capture.watch = watch
	}
	return capture, err
}

func (w *Workspace) capture(
	objects snapshot.Objects, reading CaptureOptions, start time.Time, lost map[git.ID]bool,
) (*Capture, error) {
	open, _ := os.ReadDir(w.OwnPath(OpenSessionsFolder)) // there is none before the first session
	options := scan.Options{
		CacheFile: w.OwnPath(CacheFile), Exclude: reading.Rules.Exclude, Protect: reading.Rules.Protect,
		Hold: reading.Hold, FollowUp: reading.FollowUp || len(open) > 0,
		Recount: reading.Recount, LargeBudget: reading.LargeBudget,
		Only: reading.Only, Step: reading.Step, Monitored: reading.Monitored, Lost: lost,
		PrivateFile: w.privateListFile(), Preview: w.lockDepth == 0, Start: start, Progress: &w.Progress,
	}
	options.Monitor = monitor{workspace: w, readsOnly: options.Preview, mayStart: reading.StartsMonitor}
	if w.IsHome() {
		options.MaxUntrackedBytes = maxUntrackedInHome
	}
	beganAt := time.Now()
	result, err := w.scan(objects, options)
	if errors.Is(err, scan.ErrTooMuchUntracked) {
		err = errors.New("this repository is your whole home folder, with more than 1 GiB of untracked files; " +
			"run `git init` in the project's own folder")
	}
	if err != nil {
		objects.Discard()
		return nil, fmt.Errorf("cannot read the working tree: %w", err)
	}
	w.isLarge = result.IsLarge()
	if result.Names >= scan.MinMonitoredNames {
		objects.Public.PreferPack()
	}
	return &Capture{Result: result, Objects: objects, Began: start, beganAt: beganAt, workspace: w}, nil
}

func (w *Workspace) scan(objects snapshot.Objects, options scan.Options) (*scan.Result, error) {
	if !w.IsOutside() {
		return scan.Run(w.Repo, objects, options)
	}
	named, err := w.named()
	if err != nil {
		return nil, err
	}
	return scan.Named(w.Repo, objects, named)
}

// IsHome reports whether the working tree is the user's home folder.
func (w *Workspace) IsHome() bool {
	home, homeErr := os.Stat(os.Getenv("HOME"))
	root, rootErr := os.Stat(w.Repo.Root)
	return homeErr == nil && rootErr == nil && os.SameFile(home, root)
}

// Scanned returns the state, and the objects that store it. It never fails, and fits session.Query's Now.
func (c *Capture) Scanned() (snapshot.State, snapshot.Objects, error) { return c.State, c.Objects, nil }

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
		err = c.setRefs(refs)
	}
	if err != nil {
		return fmt.Errorf("no checkpoint was taken: %w", err)
	}
	// Without these, later commands are slower, and as right.
	if c.Remember(checkpoint) == nil {
		c.workspace.saveWatch(c.watch, checkpoint)
	}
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
	file, err := OpenFile(c.workspace.privateListFile(), os.O_WRONLY|os.O_APPEND)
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
