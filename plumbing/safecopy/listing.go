package safecopy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"viberevert/git"
	"viberevert/git/disk"
)

// file is a file, a folder or a symlink of a git directory.
type file struct {
	Path string // where it belongs, absolute
	Mode fs.FileMode
	Size int64
	// Content names a file's bytes in the copy. It changes whenever they may have. For a symlink it is the target.
	Content string
	// Fixed says that the file is never changed in place, so that a hard link is as good as a copy.
	Fixed bool
	// Aside marks an object of the copy's own checkpoints, which the repository never had.
	Aside bool

	source string
	stat   disk.Stat // of a file that is not fixed
}

// listing has files by their paths.
type listing map[string]file

func (l listing) sorted() []file {
	return slices.SortedFunc(maps.Values(l), func(a, b file) int { return strings.Compare(a.Path, b.Path) })
}

var (
	// isFixed matches the objects of git, of Git LFS and of the private store: they are named by their content.
	isFixed = matcher(`/(objects|private/user-\d+)/(([0-9a-f]{2}/){1,2}[0-9a-f]{38,64}|` +
		`pack/\w+-[0-9a-f]{40,64}\.(pack|idx|rev|bitmap|mtimes))$`)
	// isTransient matches work in progress and caches. A cache that names packs must not outlive them.
	isTransient = matcher(`/(gc\.(pid|log)|fsmonitor--daemon|lfs/(tmp|incomplete)|viberevert-recovering|` +
		`viberevert/(tmp|lock|stat-cache|git-answers|new-ref|watched-objects|damaged-objects|started-monitor|` +
		`safe-copy|\.[^/]*)|` +
		`viberevert/sessions/\w+/\.?harmless[^/]*|` +
		`(objects|private/user-\d+)/((pack/|\w\w/)?(\.?tmp|incoming)[^/]*|pack/multi-pack-index[^/]*|` +
		`info/(commit-graphs?|packs|viberevert-packs)))$`)
	isUserStore = matcher(`/viberevert/private/user-\d+$`)
	// isRefName matches branches and tags, whose names users choose, and which may look like any of the above.
	isRefName = matcher(`/refs/(heads|tags|remotes)/`)
)

// add lists the file or folder at source under the path where it belongs. It skips what vanishes meanwhile.
// If wanted is not nil, it filters the names in the top folder.
func (l listing) add(source, path string, wanted func(name string) bool) error {
	return filepath.WalkDir(source, func(found string, entry fs.DirEntry, err error) error {
		inside := strings.TrimPrefix(found, strings.TrimSuffix(source, "/"))
		f := file{Path: filepath.Join(path, inside), source: found}
		name := filepath.Join("/", filepath.Base(path), inside)
		if err == nil {
			isInTopFolder := strings.LastIndexByte(inside, '/') == 0 && inside != "/"
			isUnwanted := wanted != nil && isInTopFolder && !wanted(entry.Name())
			if isUnwanted || isLeftOut(name, entry) {
				return skip(entry)
			}
			f.Fixed = isFixed(name) && !isRefName(name)
			err = l.put(f, entry.Type())
		}
		isOtherUsers := errors.Is(err, fs.ErrPermission) && isUserStore(name)
		if disk.IsGone(err) || isOtherUsers {
			return nil
		}
		return err
	})
}

func isLeftOut(name string, entry fs.DirEntry) bool {
	if strings.HasSuffix(name, ".lock") && !strings.Contains(name, "/hooks/") {
		return true
	}
	isSpecial := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
	isDisposable := isTransient(name) && !isRefName(name)
	return isSpecial || isDisposable
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return filepath.SkipDir
	}
	return nil
}

func (l listing) put(f file, kind fs.FileMode) error {
	if _, isListed := l[f.Path]; isListed {
		return nil
	}
	stat, err := disk.Lstat(f.source)
	if err != nil {
		return err
	}
	f.Mode = kind | modeOf(stat.Perm())
	switch {
	case stat.IsSymlink():
		f.Content, err = os.Readlink(f.source)
	case stat.IsFolder():
	case f.Fixed:
		// No times go into the name: git touches objects, and our own link changes the ctime.
		f.Size, f.Content = stat.Size, contentName(filepath.Base(f.Path), stat.Inode, stat.Size)
	default:
		f.Size, f.Content, f.stat = stat.Size, contentName(filepath.Base(f.Path), stat), stat
	}
	if err == nil {
		l[f.Path] = f
	}
	return err
}

func contentName(facts ...any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendln(nil, facts...)))
}

// addObjects lists the objects of a store as those of another, at path.
func (l listing) addObjects(store, path string) error {
	isObjects := func(name string) bool { return len(name) == 2 || name == "pack" }
	return l.add(store+"/", path, isObjects) // the slash follows a symlink
}

// listProject lists a repository's git directory, and the further places. Objects from its alternates are
// listed as its own, since those repositories may be deleted with it.
func listProject(repo *git.Repo, places []string) (listing, error) {
	l := listing{}
	if err := l.add(repo.CommonDir, repo.CommonDir, func(name string) bool { return name != "objects" }); err != nil {
		return nil, err
	}
	for _, store := range repo.ObjectFolders(repo.ObjectsDir) {
		if err := l.addObjects(store, objectsOf(repo.CommonDir)); err != nil {
			return nil, err
		}
	}
	for _, place := range places {
		if err := l.add(place, place, nil); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func objectsOf(commonDir string) string { return filepath.Join(commonDir, "objects") }

// matcher compiles its pattern at the first use, which most commands never make.
func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}
