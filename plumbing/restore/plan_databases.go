package restore

import (
	"maps"
	"slices"
	"strings"

	"viberevert/plumbing/snapshot"
	"viberevert/rules/datastore"
)

// A database file and its journals must go back together or not at all, since a
// journal from another moment corrupts the database.

// database is such a file with its journals, as they are now and as they are wanted.
type database struct {
	main            string
	present, wanted tree
	isOpen          bool
}

// planDatabases decides the database files that the histories touch.
func (p *planner) planDatabases() error {
	mains := databasesIn(p.histories)
	members := slices.Clone(mains)
	for _, main := range mains {
		members = append(members, datastore.Journals(main)...)
	}
	open := p.disk.openForWriting(members)
	for _, main := range mains {
		db, err := p.readDatabase(main)
		if err != nil {
			return err
		}
		for name := range db.present {
			db.isOpen = db.isOpen || open[name]
		}
		p.seenStores[main] = true
		if p.planDatabase(db) {
			for name := range db.present {
				delete(p.histories, name)
			}
		}
	}
	return nil
}

func databasesIn(byPath map[string]history) []string {
	mains := map[string]bool{}
	for name, history := range byPath {
		isFile := history.start().Kind == snapshot.File || history.goal().Kind == snapshot.File
		if main := datastore.DatabaseOf(name); main != "" && isFile {
			mains[main] = true
		}
	}
	return slices.Sorted(maps.Keys(mains))
}

func (p *planner) readDatabase(main string) (database, error) {
	db := database{main: main, present: tree{}, wanted: tree{}}
	for _, name := range append(datastore.Journals(main), main) {
		present, err := p.current.At(name)
		if err != nil {
			return db, err
		}
		wanted, err := p.wanted.At(name)
		if err != nil {
			return db, err
		}
		db.present[name], db.wanted[name] = present.Node, wanted.Node
		if history := p.histories[name]; history != nil {
			db.wanted[name] = history.goal()
		}
	}
	return db, nil
}

// hasJournal reports whether a database has a journal now, or is to get one.
func (db database) hasJournal() bool {
	return slices.ContainsFunc(datastore.Journals(db.main), func(journal string) bool {
		return db.present[journal].Kind == snapshot.File || db.wanted[journal].Kind == snapshot.File
	})
}

// planDatabase leaves a database alone or brings it back whole. It reports false if ordinary merging will do.
func (p *planner) planDatabase(db database) (decided bool) {
	ours, goal := db.present[db.main], db.wanted[db.main]
	isIgnored := goal.Kind == snapshot.File && goal.Class == snapshot.Ignored
	_, exists := p.disk.stat(db.main)
	isNamed := p.Force && p.Select != nil && p.Pick == nil // the user wants this very file back
	switch {
	case maps.EqualFunc(db.present, db.wanted, snapshot.Node.SameOnDisk):
		return true
	case exists && isIgnored && !p.replay && !isNamed:
		p.leaveDatabase(db, "an ignored database may be open")
	case exists && datastore.IsSnapshot(db.main) && !isTrackedFile(goal) && !p.replay:
		p.leaveDatabase(db, "its server may be running")
	case exists && db.isOpen:
		p.leaveDatabase(db, "another program has this database open")
	case goal.Kind != snapshot.File || ours.Kind == snapshot.NotStored || ours.Kind == snapshot.Folder:
		return false
	case !isIgnored && !db.hasJournal():
		return false
	case exists && p.isWrittenSince(db):
		p.leaveDatabase(db, "this database has been written since")
	default:
		p.bringBackDatabase(db)
	}
	return true
}

// isWrittenSince reports whether a database has writes that no history knows. Mere reading changes its -shm file.
func (p *planner) isWrittenSince(db database) bool {
	for name, ours := range db.present {
		isKnown := ours.SameOnDisk(db.wanted[name]) || p.histories[name].beginsOrEndsAt(ours)
		if !isKnown && !strings.HasSuffix(name, "-shm") {
			return true
		}
	}
	return false
}

func (p *planner) leaveDatabase(db database, cause string) {
	reason := "kept, since " + cause
	if db.wanted[db.main].Kind == snapshot.File && !p.replay {
		reason += "; to restore it, stop its program and give --only with --force"
	}
	p.leave(db.main, reason)
}

func (p *planner) bringBackDatabase(db database) {
	if missing := missingPart(db.wanted); missing != "" {
		p.lose(db.main, notWhole(missing, db.wanted[missing]))
		return
	}
	for name, ours := range db.present {
		if ours.Kind == snapshot.NotStored {
			p.storeFirst(name)
		} else {
			p.edit(name, ours, db.wanted[name])
		}
	}
}
