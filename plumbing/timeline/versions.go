package timeline

import (
	"iter"
	"slices"
	"time"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/plumbing/workspace"
)

// Version is a file or a folder as it is in a checkpoint.
type Version struct {
	snapshot.Entry
	// Checkpoint is the last with this version. Its ID is a name that target.Resolve accepts, and its Time is set.
	Checkpoint snapshot.Checkpoint
}

// candidate is a checkpoint that may have another version than the one after it.
type candidate struct {
	name   string
	at     time.Time
	commit git.ID
	// until, if set, is the passage that begins at the checkpoint. Only a change in it makes a new version.
	until *session.Passage
}

// Versions lists the versions of a path in the checkpoints of this working tree, newest first. It leaves out
// a repeat of the one before, and checkpoints that do not store the path. An unreadable one comes as an error.
func Versions(w *workspace.Workspace, path string) iter.Seq2[Version, error] {
	return func(yield func(Version, error) bool) {
		candidates, err := candidatesOf(w)
		if err != nil {
			yield(Version{}, err)
			return
		}
		var later snapshot.Entry
		for _, next := range candidates {
			version, err := next.version(w.Reader(), path)
			isStored := version.HasContent() || version.Kind == snapshot.Folder
			isRepeat := version.SameOnDisk(later.Node) && version.Inside == later.Inside
			isNew := isStored && !isRepeat
			if err == nil && !isNew {
				continue
			}
			later = version.Entry
			if !yield(version, err) {
				return
			}
		}
	}
}

func candidatesOf(w *workspace.Workspace) (candidates []candidate, err error) {
	archive, err := session.ReadArchive(w)
	if err != nil {
		return nil, err
	}
	add := func(moment session.Moment, until *session.Passage) {
		candidates = append(candidates, candidate{target.NameOf(moment), moment.At, moment.Commit, until})
	}
	for _, passage := range archive.Passages {
		if passage.Tree == w.Name() {
			add(passage.From, passage)
		}
	}
	for _, r := range archive.Recordings {
		if place := len(r.Timeline) - 1; r.Fetched() && r.TreeOf(r.Timeline[place]) == w.Name() {
			add(session.Moment{Mark: &r.Timeline[place], Of: r, Place: place}, nil)
		}
	}
	standalone, err := target.StandaloneHere(w)
	for _, c := range standalone {
		candidates = append(candidates, candidate{name: c.ID, at: workspace.TimeOf(c.ID), commit: c.Commit})
	}
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.at.Compare(a.at) })
	return candidates, err
}

// version is zero if the passage that follows shows, without any tree being read, that the path stayed the same.
func (c candidate) version(objects snapshot.Objects, path string) (Version, error) {
	if c.until != nil && !c.until.To.IsNow() {
		shares, err := c.until.Shares(session.Query{Objects: objects}, Below(path))
		hasFiles := func(share session.Share) bool { return len(share.Files) > 0 }
		if err == nil && !slices.ContainsFunc(shares, hasFiles) {
			return Version{}, nil
		}
	}
	checkpoint, err := objects.ReadCheckpoint(c.commit)
	if err != nil {
		return Version{}, err
	}
	checkpoint.ID, checkpoint.Time = c.name, c.at
	entry, err := objects.View(checkpoint.Files).At(path)
	return Version{Entry: entry, Checkpoint: checkpoint}, err
}
