package check

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"maps"
	"slices"
	"sort"

	"viberevert/git"
	"viberevert/plumbing/session"
	"viberevert/rules/risk"
)

// harmlessList is the files of a session's own work that stops have set aside. Its records
// stay in the mapped file, and are read only as far as a stop needs them.
type harmlessList struct {
	harmlessHeader
	file    string
	mapped  []byte
	records []byte // sorted by key
	// removed are the records of the files that this stop judges again.
	removed map[pathKey]record
}

// harmlessHeader is all of the list but its records.
type harmlessHeader struct {
	// Rules is a digest of the program and the config that judged the files.
	Rules    digest
	Bookmark session.Bookmark
	// StartTree has the tracked files from before the session's first own change, if HasStart.
	StartTree git.ID
	HasStart  bool
	// Kept are the paths that are not set aside, but for those that no rule sees.
	Kept []string
	// Answered are the questions that none of the files answers.
	Answered map[digest]bool
	Folders  []folderCount // in the order of risk.NearestFirst
	Totals   totals
}

type digest [sha256.Size]byte

// folderCount counts the records below a folder.
type folderCount struct {
	Path               string
	Files, RenamedAway int
}

func (f *folderCount) count(r record, sign int) {
	if r.state == renamedAway {
		f.RenamedAway += sign
	} else {
		f.Files += sign
	}
}

func (f *folderCount) isEmpty() bool { return f.Files+f.RenamedAway == 0 }

// clear empties the list in memory, and reports whether its file has another.
func (l *harmlessList) clear() (isStored bool) {
	l.harmlessHeader, l.records, l.removed = harmlessHeader{Rules: l.Rules}, nil, nil
	return l.mapped != nil
}

func (l *harmlessList) at(i int) record { return decodeRecord(l.records[i*recordSize:]) }

// all yields the records that have not been removed.
func (l *harmlessList) all() iter.Seq[record] {
	return func(yield func(record) bool) {
		for i := range len(l.records) / recordSize {
			r := l.at(i)
			if _, isRemoved := l.removed[r.key]; !isRemoved && !yield(r) {
				return
			}
		}
	}
}

// remove takes a path off the list, if it is there. Each path is removed at most once.
func (l *harmlessList) remove(path string) {
	key := keyOf(path)
	i, found := sort.Find(len(l.records)/recordSize, func(i int) int { return cmp.Compare(key, l.at(i).key) })
	if !found {
		return
	}
	r := l.at(i)
	l.removed[key] = r
	l.Totals.count(r, -1)
	for name := range session.FoldersAbove(path) {
		if folder := l.folder(name); folder != nil {
			folder.count(r, -1)
		}
	}
}

func (l *harmlessList) folder(path string) *folderCount {
	i, found := slices.BinarySearchFunc(l.Folders, path, func(f folderCount, path string) int {
		return risk.NearestFirst(f.Path, path)
	})
	if !found {
		return nil
	}
	return &l.Folders[i]
}

func (l *harmlessList) hasFilesIn(path string) bool {
	folder := l.folder(path)
	return folder != nil && !folder.isEmpty()
}

func (l *harmlessList) rest() risk.Rest {
	rest := risk.Rest{LinesLost: l.Totals.LinesLost}
	for _, folder := range l.Folders {
		if folder.Files > 0 {
			rest.Folders = append(rest.Folders, folder.Path)
		}
	}
	return rest
}

// neededBy picks the records without which a screening may differ from that of the whole change.
func (l *harmlessList) neededBy(result *screening) map[pathKey]bool {
	var open question
	for _, q := range result.questions() {
		if !l.Answered[digestOf(q.text)] {
			open.kinds, open.unpaired = open.kinds|q.kinds, open.unpaired|q.unpaired
		}
	}
	renamed := l.renamedContents(result)
	if open == (question{}) && len(renamed) == 0 {
		return nil
	}
	needed := map[pathKey]bool{}
	for r := range l.all() {
		mayBeSimilar := r.state == unpaired && r.side&open.unpaired != 0
		mayBeEqual := r.side != 0 && renamed[r.content]
		if r.kinds&open.kinds != 0 || mayBeSimilar || mayBeEqual {
			needed[r.key] = true
		}
	}
	return needed
}

// renamedContents finds the contents that have both left a path and come to one, now or before,
// and of which the list may not have all files any more.
func (l *harmlessList) renamedContents(result *screening) map[contentKey]bool {
	sides, anySide := map[contentKey]renameSide{}, l.Totals.sides()
	note := func(content contentKey, side renameSide) { sides[content], anySide = sides[content]|side, anySide|side }
	for _, file := range result.files {
		for content, side := range renameSidesOf(file) {
			note(content, side)
		}
	}
	for _, r := range l.removed {
		if r.side != 0 {
			note(r.content, r.side)
		}
	}
	if len(sides) == 0 || anySide != bothSides {
		return nil
	}
	for r := range l.all() {
		if _, isWanted := sides[r.content]; isWanted {
			note(r.content, r.side)
		}
	}
	renamed := map[contentKey]bool{}
	for content, side := range sides {
		if side == bothSides {
			renamed[content] = true
		}
	}
	return renamed
}

// save adds the files of a screening that are not kept, and writes the list.
func (l *harmlessList) save(bookmark session.Bookmark, result *screening, kept map[string]bool) error {
	l.Bookmark, l.Kept, l.Answered = bookmark, slices.Sorted(maps.Keys(kept)), map[digest]bool{}
	for _, q := range result.questions() {
		l.Answered[digestOf(q.text)] = true
	}
	folders := map[string]*folderCount{}
	for _, folder := range l.Folders {
		if !folder.isEmpty() {
			folders[folder.Path] = &folder
		}
	}
	records := slices.AppendSeq(make([]record, 0, l.Totals.Records+len(result.files)), l.all())
	for i, file := range result.files {
		if kept[file.Path] {
			continue
		}
		for path, r := range result.recordsOf(i) {
			records = append(records, r)
			l.Totals.count(r, 1)
			countIn(folders, path, r)
		}
	}
	l.Folders = nil
	for _, name := range slices.SortedFunc(maps.Keys(folders), risk.NearestFirst) {
		l.Folders = append(l.Folders, *folders[name])
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.key, b.key) })
	return l.write(records)
}

func countIn(folders map[string]*folderCount, path string, r record) {
	for name := range session.FoldersAbove(path) {
		if folders[name] == nil {
			folders[name] = &folderCount{Path: name}
		}
		folders[name].count(r, 1)
	}
}
