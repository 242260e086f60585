package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"viberevert/git"
	"viberevert/git/odb"
)

// ledgerSpellings, in a public ledger, has two lines for each name that the disk spells
// in another letter case than the index: the name in the trees, and the name on disk.
const ledgerSpellings = "spellings"

func (l *ledger) spell(inGit, onDisk string) {
	l.spellings = fmt.Appendf(l.spellings, "%s\x00%s\x00", inGit, onDisk)
}

// respell gives the entries of a folder the names that they had on disk.
func (o Objects) respell(names listing, modes git.ID) error {
	ids, err := odb.ReadTreeIDs(o.Public, modes)
	if err != nil {
		return err
	}
	lines, err := readLines(o.Public, ids[ledgerSpellings])
	for pair := range slices.Chunk(lines, 2) {
		inGit, onDisk := pair[0], pair[len(pair)-1]
		entry := names[inGit]
		if entry == nil {
			continue // a backup has left it out
		}
		isSameName := strings.EqualFold(inGit, onDisk) && git.StorableName(onDisk, git.ModeFile)
		if names[onDisk] != nil || !isSameName {
			return fmt.Errorf("the checkpoint spells %.100q as %.100q, which is another name", inGit, onDisk)
		}
		delete(names, inGit)
		entry.Name, entry.GitName = onDisk, inGit
		names[onDisk] = entry
	}
	return err
}
