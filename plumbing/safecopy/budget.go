package safecopy

import (
	"fmt"
	"os"
	"slices"
	"time"

	"viberevert/git/disk"
)

// The settings, in git's configuration.
const (
	SwitchKey = "viberevert.safeCopy"
	BudgetKey = "viberevert.safeCopyBudget"
)

const (
	day = 24 * time.Hour
	// Lifetime is how long a copy outlives its project.
	Lifetime      = 30 * day
	defaultBudget = 10 << 30
	// A copy leaves a fifth of its disk free, or this much if that is less.
	maxReserve = 1 << 30
)

// makeRoom checks that an update fits the disk and the budget, given the files that it has yet to copy. To
// fit the budget it removes the copies of projects that still exist, the stalest first. It never removes the
// copy of a lost project.
func (c *Copy) makeRoom(files listing, lacking []file, budget int64) error {
	used := map[string]bool{}
	for _, f := range files {
		used[f.Content] = true
	}
	var added int64
	for _, f := range lacking {
		added += f.Size
	}
	space, known := disk.SpaceAt(c.path())
	if takesReserve := space.Free-added < min(space.Size/5, maxReserve); known && takesReserve && added > 1<<20 {
		return fmt.Errorf("it needs %d MB more, and the disk of %s is too full", added>>20, Folder())
	}
	needed := added + c.ownBytes(func(content string) bool { return used[content] })
	var evicted []*Copy
	excess := needed - budget
	others := slices.DeleteFunc(all(), func(other *Copy) bool { return other.ID == c.ID })
	for _, other := range others {
		excess += other.Bytes
	}
	for _, other := range slices.Backward(others) {
		if excess > 0 && other.Exists() && other.Condition() == Present {
			evicted = append(evicted, other)
			excess -= other.Bytes
		}
	}
	if excess > 0 {
		return fmt.Errorf("it needs %d MB, which the budget of %d MB for all copies does not leave; "+
			"raise that with `git config --global %s SIZE`", needed>>20, budget>>20, BudgetKey)
	}
	for _, other := range evicted {
		other.ifIdle(func() { _ = other.removeLocked() }) // the next update tries again
	}
	return nil
}

// ifIdle reloads the copy and calls do under its lock. It does nothing if another process has the lock.
func (c *Copy) ifIdle(do func()) {
	lock := folderLock(c.path())
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked {
		*c = *load(c.ID)
		do()
	}
}

// ExpiresAt is when the copy of a project that is gone will be removed; zero if its clock has not started.
func (c *Copy) ExpiresAt() time.Time {
	if c.GoneSince.IsZero() {
		return time.Time{}
	}
	return c.GoneSince.Add(Lifetime)
}

// NoteLosses starts the expiry clock of each copy whose project is gone. It removes none, however old, since
// it runs when the user is looking for one.
func NoteLosses() {
	for _, c := range List() {
		c.ifIdle(c.refreshStatus)
	}
}

// Tidy is NoteLosses, and removes the copies that have outlived their projects.
func Tidy() {
	for _, c := range all() {
		c.ifIdle(func() {
			c.refreshStatus()
			if c.hasExpired() {
				_ = c.removeLocked() // the next update tries again
			}
		})
	}
}

func (c *Copy) hasExpired() bool {
	if c.Exists() {
		return !c.GoneSince.IsZero() && time.Now().After(c.ExpiresAt())
	}
	folder, err := os.Stat(c.path())
	return err == nil && time.Since(folder.ModTime()) > Lifetime
}

// refreshStatus starts or stops the expiry clock, counts the bytes once a day, and saves what has changed.
func (c *Copy) refreshStatus() {
	if !c.Exists() {
		return
	}
	before := c.Status
	switch condition := c.Condition(); {
	case condition == Present || condition == Damaged:
		c.GoneSince = time.Time{}
		// The size grows without an update: after a gc, the copy has the only link to the old packs.
		if time.Since(c.CountedAt) > day {
			c.countBytes()
		}
	case c.GoneSince.IsZero():
		c.GoneSince = time.Now()
	}
	if c.Status != before {
		c.saveStatus()
	}
}

func (c *Copy) countBytes() {
	c.Bytes, c.CountedAt = c.ownBytes(func(string) bool { return true }), time.Now()
}
