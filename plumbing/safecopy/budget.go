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

// admit makes room for an update that has yet to copy some of its files. The copies
// of projects that are still there give way, the stalest first. That of a lost project never does.
func (c *Copy) admit(files listing, lacking []file, budget int64) error {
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
	var yielding []*Copy
	excess := needed - budget
	others := slices.DeleteFunc(all(), func(other *Copy) bool { return other.ID == c.ID })
	for _, other := range others {
		excess += other.Bytes
	}
	for _, other := range slices.Backward(others) {
		if excess > 0 && other.Exists() && other.Condition() == Present {
			yielding, excess = append(yielding, other), excess-other.Bytes
		}
	}
	if excess > 0 {
		return fmt.Errorf("it needs %d MB, which the budget of %d MB for all copies does not leave; "+
			"raise that with `git config --global %s SIZE`", needed>>20, budget>>20, BudgetKey)
	}
	for _, other := range yielding {
		other.ifIdle(func() { _ = other.removeLocked() }) // the next update tries again
	}
	return nil
}

// ifIdle does something under the copy's lock, unless another process has that.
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

// NoteLosses starts the clock of each copy whose project is gone.
// It removes none, however old: somebody is looking for it.
func NoteLosses() {
	for _, c := range List() {
		c.ifIdle(c.review)
	}
}

// Tidy is NoteLosses, and removes the copies that have outlived their projects.
func Tidy() {
	for _, c := range all() {
		c.ifIdle(func() {
			if c.review(); c.hasExpired() {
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

// review brings the Standing up to date.
func (c *Copy) review() {
	if !c.Exists() {
		return
	}
	before := c.Standing
	switch condition := c.Condition(); {
	case condition == Present || condition == Damaged:
		c.GoneSince = time.Time{}
		// After a gc, the copy alone holds the old packs.
		if time.Since(c.CountedAt) > day {
			c.count()
		}
	case c.GoneSince.IsZero():
		c.GoneSince = time.Now()
	}
	if c.Standing != before {
		c.saveStanding()
	}
}

func (c *Copy) count() {
	c.Bytes, c.CountedAt = c.ownBytes(func(string) bool { return true }), time.Now()
}
