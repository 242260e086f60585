package odb

import (
	"errors"
	"strings"
	"sync"

	git2go "github.com/libgit2/git2go/v34"

	"viberevert/git"
)

// libgit2Reader reads SHA-1 objects. Each pack, and each folder of loose objects,
// is a database of its own, so that a damaged copy never hides a sound one.
type libgit2Reader struct {
	mutex     sync.Mutex
	databases map[string]*git2go.Odb
}

// limitMappedPacks keeps libgit2 from holding whole packs in memory, which it does up to 8 GB by default.
var limitMappedPacks = sync.OnceValue(func() error {
	return errors.Join(git2go.SetMwindowSize(2<<20), git2go.SetMwindowMappedLimit(24<<20))
})

func oid(id git.ID) *git2go.Oid { return (*git2go.Oid)(id.Bytes()) }

func (r *libgit2Reader) database(at place) (*git2go.Odb, error) {
	key := at.file
	if at.isLoose() {
		key = at.folder
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if database := r.databases[key]; database != nil {
		return database, nil
	}
	database, err := git2go.NewOdb()
	if err := errors.Join(err, limitMappedPacks()); err != nil {
		return nil, err
	}
	var backend *git2go.OdbBackend
	if at.isLoose() {
		backend, err = git2go.NewOdbBackendLoose(at.folder, -1, false, 0, 0)
	} else {
		backend, err = git2go.NewOdbBackendOnePack(strings.TrimSuffix(at.file, ".pack") + ".idx")
	}
	if err == nil {
		err = database.AddBackend(backend, 1)
	}
	if err != nil {
		database.Free()
		return nil, err
	}
	r.databases[key] = database
	return database, nil
}

func (r *libgit2Reader) view(id git.ID, at place, use func(Type, []byte)) error {
	// libgit2 1.5 waits for ever for the rest of a loose object that is cut short.
	if at.isLoose() {
		if err := inflatesWhole(at.file); err != nil {
			return err
		}
	}
	database, err := r.database(at)
	if err != nil {
		return err
	}
	object, err := database.Read(oid(id))
	if err != nil {
		return err
	}
	defer object.Free()
	use(Type(object.Type()), object.Data())
	return nil
}

func (r *libgit2Reader) header(id git.ID, at place) (Type, int64, error) {
	database, err := r.database(at)
	if err != nil {
		return 0, 0, err
	}
	size, kind, err := database.ReadHeader(oid(id))
	return Type(kind), int64(size), err
}

func (r *libgit2Reader) close() {
	for _, database := range r.databases {
		database.Free()
	}
}
