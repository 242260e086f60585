package git

import (
	"bytes"
	"strconv"
	"strings"
)

// ObjectsBetween lists the objects that tips reach and bases do not, missing ones too. It may
// list more, since git looks only at the trees of the nearest bases.
func (r *Repo) ObjectsBetween(tips, bases []ID) ([]ID, error) {
	return listedIDs(r.rawRevList(tips, bases, "--objects", "--no-object-names", "--missing=print"))
}

// ObjectsOnlyIn lists the objects that tips reach, and no ref outside a namespace does.
func (r *Repo) ObjectsOnlyIn(namespace string, tips []ID) ([]ID, error) {
	return listedIDs(r.onlyIn(namespace, tips, "--objects", "--no-object-names", "--missing=print"))
}

// SizesOnlyIn tells the room on disk of each object of ObjectsOnlyIn that the bases do not reach either.
func (r *Repo) SizesOnlyIn(namespace string, tips, bases []ID) (map[ID]int64, error) {
	listed, err := r.rawRevList(tips, bases, "--objects", "--no-object-names", "--missing=allow-any",
		"--not", "--exclude="+namespace+"*", "--all").Output()
	if err != nil {
		return nil, err
	}
	out, err := r.plumb("cat-file", "--batch-check=%(objectname) %(objectsize:disk)").
		Env("GIT_NO_REPLACE_OBJECTS=1").Stdin(bytes.NewReader(listed)).Output()
	sizes := map[ID]int64{}
	for line := range strings.Lines(string(out)) {
		hex, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, err := ParseID(hex); err == nil {
			sizes[id], _ = strconv.ParseInt(size, 10, 64) // a missing object takes none
		}
	}
	return sizes, err
}

// CommitsOnlyIn lists the commits that tips reach, and no ref outside a namespace does.
func (r *Repo) CommitsOnlyIn(namespace string, tips []ID) ([]ID, error) {
	return listedIDs(r.onlyIn(namespace, tips))
}

// Unpushed lists the commits that tips reach, and neither bases nor a remote-tracking branch does.
func (r *Repo) Unpushed(tips, bases []ID) ([]ID, error) {
	return listedIDs(r.rawRevList(tips, bases, "--not", "--remotes"))
}

// Abandoned lists those of the Unpushed commits that no branch, tag or HEAD reaches.
func (r *Repo) Abandoned(tips, bases []ID) ([]ID, error) {
	return listedIDs(r.rawRevList(tips, bases, "--not", "--remotes", "--branches", "--tags",
		"--exclude=refs/*", "--all"))
}

// ObjectsAtTips lists the objects in the trees of tips and of the refs in a namespace, without their history.
func (r *Repo) ObjectsAtTips(namespace string, tips []ID) ([]ID, error) {
	return listedIDs(r.rawRevList(tips, nil,
		"--objects", "--no-object-names", "--missing=allow-any", "--no-walk", "--glob="+namespace+"*"))
}

// PackUnreached writes what tips reach, and no ref does, as the pack STEM-NAME. The name is zero if that is nothing.
func (r *Repo) PackUnreached(tips []ID, stem string) (name ID, err error) {
	objects, err := r.rawRevList(tips, nil, "--objects", "--missing=allow-promisor", "--not", "--all").Output()
	if err != nil || len(objects) == 0 {
		return ID{}, err
	}
	line, err := r.plumb("-c", "pack.packSizeLimit=0", "-c", "core.fsync=pack,pack-metadata",
		"pack-objects", "--quiet", "--delta-base-offset", stem).Stdin(bytes.NewReader(objects)).Line()
	if err != nil {
		return ID{}, err
	}
	return ParseID(line)
}

// AllCommits lists every commit in the repository, reachable or not.
func (r *Repo) AllCommits() ([]ID, error) {
	out, err := r.plumb("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objecttype) %(objectname)").
		Output()
	var commits []ID
	for line := range strings.Lines(string(out)) {
		if id, err := ParseID(strings.TrimSpace(strings.TrimPrefix(line, "commit "))); err == nil {
			commits = append(commits, id)
		}
	}
	return commits, err
}

func (r *Repo) onlyIn(namespace string, tips []ID, options ...string) *Cmd {
	return r.rawRevList(tips, nil, append(options, "--not", "--exclude="+namespace+"*", "--all")...)
}

// rawRevList walks history as a push and a gc do, whatever `git replace` says.
func (r *Repo) rawRevList(tips, bases []ID, options ...string) *Cmd {
	return r.revList(tips, bases, options...).Env("GIT_NO_REPLACE_OBJECTS=1")
}

func listedIDs(revList *Cmd) ([]ID, error) {
	out, err := revList.Output()
	if err != nil {
		return nil, err
	}
	var ids []ID
	for word := range strings.FieldsSeq(string(out)) {
		id, err := ParseID(strings.TrimPrefix(word, "?"))
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}
