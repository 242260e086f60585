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
	Began      time.Time
	beganAt    time.Time // the same moment by the system's clock
	workspace  *Workspace
	auditState *auditState // nil for a Peek
}

// CaptureOptions say how to read the working tree. See scan.Options for the
// fields. While a session is open, FollowUp is always on.
type CaptureOptions struct {
	Rules                   config.Rollback
	MustStore, Only         []string
	FollowUp, Recount, Step bool
	Monitored               bool
	LargeBudget             *int64
	// StartsMonitor starts git's file monitor in a large tree. Only a session may, since its end stops it.
	StartsMonitor bool
}

// Peek reads the working tree in order to look at it. It needs no lock, and its result cannot be published. If
// the caller does not hold the lock, the scan relies on the monitor where one runs.
func (w *Workspace) Peek(options CaptureOptions) (*Capture, error) {
	options.Monitored = options.Monitored || w.lockDepth == 0
	return w.capture(w.Reader(), options, time.Now(), nil)
}

// maxScans bounds how often a capture scans the tree, when the stores turn out to have lost objects.
const maxScans = 4

// Capture reads the working tree in order to store it. The caller holds the lock. If the state needs objects
// that the stores have lost, it scans again, and stores them anew from the files.
func (w *Workspace) Capture(options CaptureOptions) (*Capture, error) {
	audit := w.readAuditState()
	lost := w.readDamage()
	abandoned := map[git.ID]bool{}
	if len(lost) > 0 {
		audit.distrustAll()
	}
	var budget int64
	if options.LargeBudget != nil {
		budget = *options.LargeBudget
	}
	for count := 1; ; count++ {
		capture, err := w.captureOnce(options, audit, lost, abandoned)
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
		// What is still lost after the last scan is in no file either. The rest of the state is worth having.
		sound := len(stillLost) == 0 && !reshared
		if sound || count == maxScans {
			w.retireMonitor(capture.UnmonitoredNames)
			return capture, nil
		}
		capture.Close()
		for id := range stillLost {
			abandoned[id] = lost[id] // it was known to be lost, and this scan could not store it again
			lost[id] = true
		}
		if options.LargeBudget != nil {
			*options.LargeBudget = budget
		}
	}
}

func (w *Workspace) captureOnce(
	options CaptureOptions, audit *auditState, lost, abandoned map[git.ID]bool,
) (*Capture, error) {
	start, err := disk.Clock(w.Repo.Guard)
	if err != nil {
		return nil, err
	}
	objects := w.Writer()
	for _, batch := range []*odb.Batch{objects.Public, objects.Private} {
		batch.SetSoundFiles(audit.SoundFiles)
		batch.Distrust(lost)
	}
	objects.Public.Abandon(abandoned)
	objects.Public.TrustStore(true)
	defer objects.Public.TrustStore(false)
	capture, err := w.capture(objects, options, start, lost)
	if err == nil {
		capture.auditState = audit
	}
	return capture, err
}

func (w *Workspace) capture(
	objects snapshot.Objects, options CaptureOptions, start time.Time, lost map[git.ID]bool,
) (*Capture, error) {
	open, _ := os.ReadDir(w.OwnPath(OpenSessionsFolder)) // there is none before the first session
	scanOptions := scan.Options{
		CacheFile: w.OwnPath(CacheFile), Exclude: options.Rules.Exclude, Protect: options.Rules.Protect,
		MustStore: options.MustStore, FollowUp: options.FollowUp || len(open) > 0,
		Recount: options.Recount, LargeBudget: options.LargeBudget,
		Only: options.Only, Step: options.Step, Monitored: options.Monitored, Lost: lost,
		PrivateFile: w.privateListFile(), Preview: w.lockDepth == 0, Start: start, Progress: &w.Progress,
	}
	scanOptions.Monitor = monitor{workspace: w, readsOnly: scanOptions.Preview, mayStart: options.StartsMonitor}
	if w.IsHome() {
		scanOptions.MaxUntrackedBytes = maxUntrackedInHome
	}
	beganAt := time.Now()
	result, err := w.scan(objects, scanOptions)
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
	err := c.saveNewlyPrivate()
	if err == nil {
		err = c.Objects.Commit()
	}
	if err == nil && len(refs) > 0 {
		err = c.setRefs(refs)
	}
	if err != nil {
		return fmt.Errorf("no checkpoint was taken: %w", err)
	}
	// If any of the rest fails, later commands are only slower.
	if c.SaveCache(checkpoint) == nil {
		c.workspace.saveAuditState(c.auditState, checkpoint)
	}
	if len(refs) > 0 {
		_ = c.workspace.Repo.PackRefs(RefPrefix)
	}
	return nil
}

func (w *Workspace) privateListFile() string { return w.SharedPath("private", "withheld") }

// saveNewlyPrivate adds what the scan found private to the list of all that ever was.
func (c *Capture) saveNewlyPrivate() error {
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
