package restore

import (
	"maps"

	"viberevert/plumbing/snapshot"
)

// planMovedAway finishes what an earlier rollback left. That one kept a database and told the user
// to move it away. If the user has done so, the target's version now comes back.
func (p *planner) planMovedAway() error {
	p.histories = historiesOf(p.rewound, filesOf)
	maps.DeleteFunc(p.histories, func(name string, _ history) bool { return p.Select != nil && !p.Select(name) })
	stores, err := p.findStores()
	if err != nil {
		return err
	}
	for _, s := range stores {
		if err := p.bringBackIfAway(s); err != nil {
			return err
		}
		for _, name := range s.changed {
			delete(p.histories, name)
		}
	}
	for _, main := range databasesIn(p.histories) {
		db, err := p.readDatabase(main)
		if err != nil {
			return err
		}
		goal := db.wanted[main]
		_, exists := p.disk.stat(main)
		wasLeftAlone := goal.Kind == snapshot.File && !isTrackedFile(goal)
		if wasLeftAlone && !exists && !p.seenStores[main] {
			p.bringBackDatabase(db)
		}
	}
	return nil
}

func (p *planner) bringBackIfAway(s *store) error {
	if s.VersionControl || s.isCommitted || p.seenStores[s.root] {
		return nil
	}
	present, err := readTree(p.current, s.root)
	if err != nil {
		return err
	}
	wanted, err := readTree(p.wanted, s.root)
	if len(s.data(present, wanted)) == 0 {
		p.bringBackStore(s, present, wanted)
	}
	return err
}
