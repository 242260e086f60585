package restore

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"viberevert/git/disk"
)

// watchInterval is how often a file is looked at while we wait for it to change.
const watchInterval = 20 * time.Millisecond

// liveDisk answers from the working tree.
type liveDisk struct{ root string }

func (d liveDisk) absolute(name string) string { return d.root + "/" + name }

func (d liveDisk) stat(name string) (disk.Life, bool) { return disk.LifeOf(d.absolute(name)) }

func (d liveDisk) openForWriting(names []string) map[string]bool {
	files := make([]string, len(names))
	for i, name := range names {
		files[i] = d.absolute(name)
	}
	open := map[string]bool{}
	for file := range disk.OpenForWriting(files) {
		open[strings.TrimPrefix(file, d.absolute(""))] = true
	}
	return open
}

func (d liveDisk) exists(name string) bool {
	_, exists := d.stat(name)
	return exists
}

func (d liveDisk) list(folder string) []string {
	entries, _ := os.ReadDir(d.absolute(folder)) // what cannot be read has no names to go by
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (d liveDisk) isSameName(folder, a, b string) bool {
	hasA, hasB := d.exists(path.Join(folder, a)), d.exists(path.Join(folder, b))
	if hasA != hasB {
		return false
	}
	// Both spellings reach a file. They are two files only if the folder lists both.
	if hasA {
		names := d.list(folder)
		return !slices.Contains(names, a) || !slices.Contains(names, b)
	}
	// Neither exists, so the kind of disk decides.
	if norm.NFC.String(a) == norm.NFC.String(b) {
		return disk.IgnoresUnicodeForm
	}
	return d.exists(".GIT") // it reaches .git if the disk ignores case
}

func (d liveDisk) stillChanging(quietTimes map[string]time.Duration) map[string]bool {
	type watched struct {
		first disk.Life
		until time.Time
	}
	changing, watching := map[string]bool{}, map[string]watched{}
	for name, quiet := range quietTimes {
		first, _ := d.stat(name)
		age := max(time.Since(first.Written), 0)
		// Some disks keep whole seconds, so the last write may be that much younger.
		if first.Written.Nanosecond() == 0 {
			age = max(age-2*time.Second, 0)
		}
		if age < quiet {
			watching[name] = watched{first: first, until: time.Now().Add(quiet - age)}
		}
	}
	for len(watching) > 0 {
		time.Sleep(watchInterval)
		maps.DeleteFunc(watching, func(name string, file watched) bool {
			now, _ := d.stat(name)
			changing[name] = now != file.first
			return changing[name] || time.Now().After(file.until)
		})
	}
	return changing
}
