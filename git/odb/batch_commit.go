package odb

import (
	"fmt"
	"os"
)

// Commit moves the objects into the store. When it returns they survive a power cut.
// In the repository's store, Store.AfterRefs must follow once the refs are set.
func (b *Batch) Commit() error {
	defer b.Discard()
	if err := b.commit(); err != nil {
		return fmt.Errorf("store objects in %s: %w", b.store.dir, err)
	}
	return nil
}

func (b *Batch) commit() error {
	// Content goes before the trees that name it, so a kill leaves no tree with a hole.
	if b.own != nil {
		if err := b.own.commit(); err != nil {
			return err
		}
		b.store.refreshPacks()
	}
	if b.store.isRepository() {
		wantsPack := b.prefersPack || b.store.repo.HasCleaningLock()
		if len(b.waiting) > 0 && wantsPack {
			ready := b.takeForPack()
			_ = b.pack.addAll(ready) // installing it reports a failure
		}
		b.store.exposed = append(b.store.exposed, b.waiting...)
	}
	if err := b.stageWaiting(); err != nil {
		return err
	}
	if err := b.installStaged(); err != nil || b.pack == nil {
		return err
	}
	defer b.store.refreshPacks()
	if err := b.pack.installRolledUp(b.store, b.soundFiles); err != nil {
		return err
	}
	b.removeDamagedCopies()
	return nil
}

// removeDamagedCopies removes the damaged loose files of objects that the new pack
// has stored again. `git fsck` would complain of them.
func (b *Batch) removeDamagedCopies() {
	for id := range b.lost {
		if b.pack.has[id] {
			_ = os.Remove(loosePath(b.store.dir, id)) // most have none
		}
	}
}

// Discard drops what has not been committed, and leaves the batch empty.
func (b *Batch) Discard() {
	if b.own != nil {
		b.own.Discard()
	}
	if b.pack != nil {
		b.pack.close()
	}
	if !b.dryRun {
		b.store.removeStaging()
	}
	clear(b.added)
	b.waiting, b.waitingBytes = nil, 0
	b.staged = nil
	b.pack = nil
	b.staging = b.store.newStaging()
}
