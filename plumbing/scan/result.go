package scan

import (
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/plumbing/snapshot"
)

// Skipped is a path that a snapshot does not store. A folder's path ends in a slash.
type Skipped struct {
	Path   string
	Reason snapshot.Reason
}

// Result is a finished scan. Its objects are in the batches, not yet committed.
type Result struct {
	State    snapshot.State
	Skipped  []Skipped
	Settings git.Settings
	// NewlyPrivate has to be appended to Options.PrivateFile before the state is published.
	NewlyPrivate []byte
	// Keep lists commits that the state refers to, besides HEAD.
	Keep []git.ID
	// Last is the checkpoint that the stat cache describes, if any.
	Last *snapshot.Checkpoint
	// Partial says that Options.Only took effect. Skipped then covers only the folders that were read.
	Partial bool
	// Monitored says that Options.Monitored took effect. In a step, Skipped is then incomplete too.
	Monitored bool
	// Names counts the files and folders that the last scan of every folder has found.
	Names int64
	// UnmonitoredNames counts the names in folders whose changes the monitor may miss until it is restarted.
	UnmonitoredNames int64

	cache       *cache
	root        *folder
	indexStamp  stamp
	recheckedAt int64
	token       token
	isSaved     bool
}

func skippedPaths(root *folder) (skipped []Skipped) {
	root.each(func(f *folder) {
		for i := range f.entries {
			if e := &f.entries[i]; e.node.Kind == snapshot.NotStored {
				path := strings.Clone(f.path + f.name(i))
				if e.stamp.IsFolder() {
					path += "/"
				}
				skipped = append(skipped, Skipped{Path: path, Reason: e.node.Reason})
			}
		}
	})
	slices.SortFunc(skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return skipped
}

// SaveCache saves the stat cache for the next scan. The checkpoint must
// store this scan's state, and a ref must reach it.
func (r *Result) SaveCache(checkpoint git.ID) error {
	if r.cache == nil { // as after Named
		return nil
	}
	old := r.cache.trailer
	sameTrailer := r.indexStamp == old.indexStamp && checkpoint == old.checkpoint && r.token == old.token
	isCurrent := sameTrailer && !r.root.changed
	if r.isSaved || isCurrent {
		return nil
	}
	r.isSaved = true
	end := trailer{
		indexStamp: r.indexStamp, recheckedAt: r.recheckedAt, names: r.Names, token: r.token, checkpoint: checkpoint,
	}
	return r.cache.save(r.root, end, !r.Partial && !r.Monitored)
}

// Close releases the cache. State and Skipped stay valid.
func (r *Result) Close() {
	if r.cache != nil {
		r.cache.close()
	}
}
