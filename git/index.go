package git

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"
)

// IndexFlags are what users can set on an index entry.
type IndexFlags uint8

// The flags.
const (
	AssumeUnchanged IndexFlags = 1 << iota
	SkipWorktree
	IntentToAdd
)

// IndexEntry is one stage of one path.
type IndexEntry struct {
	Path  string
	ID    ID
	Mode  Mode
	Stage uint8
	Flags IndexFlags
}

// IndexStat is what git last saw of an entry's file, cut to 32 bits as git stores it.
type IndexStat struct {
	ChangedSeconds, ChangedNanos   uint32
	ModifiedSeconds, ModifiedNanos uint32
	Inode, Size                    uint32
}

// IndexRow is an entry with its stat data.
type IndexRow struct {
	IndexEntry
	Stat IndexStat
}

// HasContent reports whether `git write-tree` includes a row, which it does unless the row came from `git add -N`.
func HasContent(row *IndexRow) bool { return row.Flags&IntentToAdd == 0 }

// IndexRows are sorted by path, then stage.
type IndexRows []IndexRow

// Index is the content of an index file.
type Index struct {
	Rows    IndexRows
	Written time.Time
	trees   []byte // the TREE extension
	format  ObjectFormat
}

// ReadIndex reads an index file of this repository. A missing file is an empty index.
func (r *Repo) ReadIndex(file string) (*Index, error) {
	index, err := readPlainIndex(file, r.Format)
	if !errors.Is(err, errIndexNotPlain) {
		return index, err
	}
	// Git writes a split or sparse index out in full, into a copy.
	dir, err := os.MkdirTemp("", "viberevert-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	plain := filepath.Join(dir, "index")
	written, err := copyIndex(file, plain)
	if err != nil {
		return nil, err
	}
	err = r.plumb("-c", "index.sparse=false", "-c", "core.splitIndex=false", "-c", keepSparseFlags,
		"update-index", "--no-split-index", "--force-write-index").Env("GIT_INDEX_FILE=" + plain).Run()
	if err != nil {
		return nil, err
	}
	if index, err = readPlainIndex(plain, r.Format); err == nil {
		index.Written = written
	}
	return index, err
}

// ReadPlainIndex reads another repository's index file, if it is neither split nor sparse, without git.
// The file does not name its object format, but its rows fit only one.
func ReadPlainIndex(file string) (index *Index, err error) {
	for _, format := range ObjectFormats {
		if index, err = readPlainIndex(file, format); err == nil {
			break
		}
	}
	return index, err
}

func readPlainIndex(file string, format ObjectFormat) (*Index, error) {
	opened, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return nil, err
	}
	index, err := parseIndex(opened, info.Size(), format)
	if errors.Is(err, errIndexDamaged) {
		return nil, fmt.Errorf("%s: %w; move the file away, and run this again", file, err)
	}
	if err != nil {
		return nil, err
	}
	index.Written = info.ModTime()
	return index, nil
}

// copyIndex keeps the time of the file, by which git judges whether to trust its stat data.
func copyIndex(from, to string) (written time.Time, err error) {
	info, err := os.Stat(from)
	if err != nil {
		return written, err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return written, err
	}
	if err := os.WriteFile(to, data, info.Mode()); err != nil {
		return written, err
	}
	return info.ModTime(), os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Under returns the rows inside a folder, which is empty or ends in a slash.
func (rows IndexRows) Under(folder string) IndexRows {
	rows = rows[sort.Search(len(rows), func(i int) bool { return rows[i].Path >= folder }):]
	return rows[:sort.Search(len(rows), func(i int) bool { return !strings.HasPrefix(rows[i].Path, folder) })]
}

// Stages returns the rows of one path.
func (rows IndexRows) Stages(path string) IndexRows {
	rows = rows[sort.Search(len(rows), func(i int) bool { return rows[i].Path >= path }):]
	return rows[:sort.Search(len(rows), func(i int) bool { return rows[i].Path != path })]
}

// IndexChild is a name in one folder of the index.
type IndexChild struct {
	Name     string
	IsFolder bool
	Rows     IndexRows // a file's stages, or all that is inside a folder
}

// Children goes through the names directly in a folder, in the order of a tree.
// All rows must be inside that folder.
func (rows IndexRows) Children(folder string) iter.Seq[IndexChild] {
	return func(yield func(IndexChild) bool) {
		for rest := rows; len(rest) > 0; {
			path := rest[0].Path
			name, _, isFolder := strings.Cut(path[len(folder):], "/")
			count := 1
			if isFolder {
				count = len(rest.Under(path[:len(folder)+len(name)+1]))
			}
			for !isFolder && count < len(rest) && rest[count].Path == path {
				count++
			}
			if !yield(IndexChild{Name: name, IsFolder: isFolder, Rows: rest[:count]}) {
				return
			}
			rest = rest[count:]
		}
	}
}
