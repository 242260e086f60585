package safecopy

import (
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"viberevert/plumbing/session"
	"viberevert/plumbing/workspace"
)

const (
	// lookInterval is how often a follower looks for new steps.
	lookInterval = time.Second
	// restFactor keeps a follower's updates to about a tenth of the time, in a repository where they are slow.
	restFactor = 10
	maxRest    = 30 * time.Second
	// maxSilence ends the following of an agent that was killed in its turn.
	maxSilence = 30 * time.Minute
)

// Follow is Update, repeated after new steps for as long as an agent is at work. So a deletion in the middle
// of a turn loses hardly any step, at no cost to the hooks.
func Follow(w *workspace.Workspace) error {
	seen, began := lastMarkTime(w), time.Now()
	c, err := Update(w)
	if c == nil || !isAtWork(w) {
		return err
	}
	follower := flock.New(c.path(followerFile))
	defer follower.Close()
	if isFirst, err := c.becomeFollower(follower); !isFirst {
		return err
	}
	for rest := restAfter(began); time.Since(began) < maxSilence; {
		time.Sleep(rest)
		rest = lookInterval
		if !isAtWork(w) {
			break
		}
		if latest := lastMarkTime(w); !latest.Equal(seen) {
			seen, began = latest, time.Now()
			if err = updateAnew(w.Repo.Root); errors.Is(err, ErrOff) {
				break
			}
			rest = restAfter(began)
		}
	}
	return err
}

// becomeFollower tries the follower's lock. That creates a file, so it must not fall into a removal of the copy.
func (c *Copy) becomeFollower(follower *flock.Flock) (isFirst bool, err error) {
	lock := folderLock(c.path())
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return false, err
	}
	return follower.TryLock()
}

// updateAnew opens the working tree again, since another repository may be there by now.
func updateAnew(root string) error {
	w, err := workspace.OpenElsewhere(root)
	if err != nil {
		return err
	}
	defer w.Close()
	_, err = Update(w)
	return err
}

func restAfter(began time.Time) time.Duration {
	return min(max(lookInterval, restFactor*time.Since(began)), maxRest)
}

func lastMarkTime(w *workspace.Workspace) time.Time {
	order, err := os.Stat(w.SharedPath(workspace.OrderFile))
	if err != nil {
		return time.Time{}
	}
	return order.ModTime()
}

// isAtWork reports whether a turn is under way in any working tree. It is false once the repository is gone.
func isAtWork(w *workspace.Workspace) bool {
	trees, _ := w.Linked() // without a repository there are no trees
	for _, tree := range trees {
		open, _ := session.ListOpen(tree)
		for _, s := range open {
			if last, err := s.LastMark(); err == nil && !last.EndsTurn() {
				return true
			}
		}
	}
	return false
}
