package odb

import (
	"bytes"
	"slices"
	"strings"

	"viberevert/git"
)

// TrustStore says whether any copy of an object in the repository's store spares the batch a write. Git may be about
// to delete such a copy, so the caller must Secure each one that no ref is known to reach.
func (b *Batch) TrustStore(trust bool) { b.trustsStore = trust }

// Secure copies an object of the store into the batch, so that Commit protects it from cleaning like a new one.
func (b *Batch) Secure(id git.ID) error {
	if b.IsNew(id) {
		return nil
	}
	o := object{id: id}
	_, err := b.store.view(id, func(kind Type, data []byte) { o.kind, o.data = kind, bytes.Clone(data) })
	if err != nil {
		return err
	}
	return b.add(o, source{})
}

// IsNew reports whether an object was added to the batch.
func (b *Batch) IsNew(id git.ID) bool {
	_, isNew := b.source(id)
	return isNew
}

// Distrust has the batch write these objects again, whatever the store seems to have.
func (b *Batch) Distrust(lost map[git.ID]bool) {
	b.lost = lost
	if b.own != nil {
		b.own.lost = lost
	}
}

// Abandon leaves these blobs out of the trees of an index, since nothing can bring them back.
func (b *Batch) Abandon(blobs map[git.ID]bool) { b.abandoned = blobs }

// canReuse reports whether an object needs no writing.
func (b *Batch) canReuse(id git.ID, isFile bool) (reusable bool) {
	if b.lost[id] {
		return false
	}
	if b.dryRun || b.trustsStore {
		b.store.places(id, func(place) bool {
			reusable = true
			return false
		})
		return reusable
	}
	// Git may be deleting the repository's copy. File contents are the exception: with TrustStore off,
	// a file is only put again to double-check a state whose objects have been secured.
	if b.store.isRepository() && !isFile {
		return false
	}
	b.store.places(id, func(p place) bool {
		if b.own != nil && strings.HasPrefix(p.file, b.own.store.dir) {
			return true // other users cannot read this copy
		}
		// An unchanged pack proves only that the objects which were needed last time are sound.
		isUnchanged := p.isLoose() && b.soundFiles.keepIfUnchanged(p.file)
		reusable = isUnchanged || b.verifyAndRemember(id)
		return false
	})
	return reusable
}

// MayBePromised reports whether the repository is a partial clone, which lacks objects by design.
func (s *Store) MayBePromised() bool {
	return slices.ContainsFunc(*s.packs.Load(), func(pack *storedPack) bool { return exists(pack.path + ".promisor") })
}

// Quiet returns a reader of the batch that does not call OnDamage. It is for objects that may well be absent.
func (b *Batch) Quiet() Reader { return quietReader{b} }

type quietReader struct{ batch *Batch }

func (r quietReader) Read(id git.ID) (data []byte, err error) {
	if from, _ := r.batch.source(id); from.inMemory {
		return from.data, nil
	}
	_, err = r.batch.store.view(id, func(_ Type, lent []byte) { data = bytes.Clone(lent) })
	return data, err
}
