package restore

import (
	"maps"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
)

// A checkpoint from another machine has files only as git stores them. Their
// bytes here are what this machine's line ends and filters make of them.

// specialBits are set-uid, set-gid and sticky, which an untrusted checkpoint does not get to set.
const specialBits = 0o7000

// inLocalBytes gives each side of a change the present file's bytes, if git would store the same blob for both.
func (p *planner) inLocalBytes(change snapshot.Change, present snapshot.Node) snapshot.Change {
	for _, side := range []*snapshot.Node{&change.From, &change.To} {
		isSameBlob := present.Kind == snapshot.File && side.Blob == present.Blob
		if isSameBlob && side.Kind == snapshot.File {
			side.Content, side.Chunked, side.Pieces = present.Content, present.Chunked, present.Pieces
		}
		if p.settings.TrustExecutableBit {
			continue
		}
		// This disk has no permission bits of its own, and stores a symlink as a plain file.
		if isSameBlob && side.Kind == snapshot.Symlink {
			side.Kind = snapshot.File
		}
		if side.Kind == present.Kind {
			side.Perm = present.Perm
		}
	}
	change.To.Perm &^= specialBits
	return change
}

// smudge gives each file that the plan takes from a foreign checkpoint the bytes that a checkout would.
func (p *planner) smudge() error {
	planned := map[string]*snapshot.Node{}
	for i := range p.plan.Files {
		if edit := &p.plan.Files[i]; edit.To.Content != edit.From.Content {
			planned[edit.Path] = &edit.To
		}
	}
	return p.checkOut(planned, func(into *odb.Batch, data []byte) (git.ID, error) {
		id := into.Hash(odb.Blob, data)
		return id, into.PutFile(id, data, "")
	})
}

// convertLike converts the foreign sides of a merge as a checkout would, if the present file is converted too.
func (p *planner) convertLike(present snapshot.Node, path string, sides ...*snapshot.Node) error {
	if !p.goal.Foreign || present.Content == present.Blob {
		return nil
	}
	store := func(into *odb.Batch, data []byte) (git.ID, error) { return into.Put(odb.Blob, data) }
	for _, side := range sides {
		if err := p.checkOut(map[string]*snapshot.Node{path: side}, store); err != nil {
			return err
		}
	}
	return nil
}

type storeBytes func(into *odb.Batch, data []byte) (git.ID, error)

// checkOut runs git's line-end conversion and filters on the files, and sets each node's Content to the result.
func (p *planner) checkOut(files map[string]*snapshot.Node, store storeBytes) error {
	maps.DeleteFunc(files, func(_ string, node *snapshot.Node) bool {
		return node.Kind != snapshot.File || node.Content != node.Blob
	})
	attributes, err := p.ruleFilesAbove(slices.Collect(maps.Keys(files)), ".gitattributes")
	if err != nil || len(files) == 0 {
		return err
	}
	var entries []git.IndexEntry
	for name, node := range files {
		delete(attributes, name)
		entries = append(entries, git.IndexEntry{Path: name, ID: node.Blob, Mode: git.ModeFile})
	}
	for name, node := range attributes {
		entries = append(entries, git.IndexEntry{Path: name, ID: node.Blob, Mode: git.ModeFile})
	}
	return p.repo.Smudge(entries, func(entry git.IndexEntry, data []byte) (err error) {
		if node := files[entry.Path]; node != nil && p.objects.Public.Hash(odb.Blob, data) != node.Blob {
			node.Content, err = store(p.objects.Private.Own(), data)
		}
		return err
	})
}
