package git

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// refsPerPush keeps a command line well below the system's limit.
const refsPerPush = 1000

// Remotes lists the names of the configured remotes.
func (r *Repo) Remotes() ([]string, error) {
	names, err := r.Command("remote").Line()
	return strings.Fields(names), err
}

// RemoteURLs tells where a configured remote is read from, and where it is pushed to.
func (r *Repo) RemoteURLs(name string) (fetch string, push []string, err error) {
	if fetch, err = r.Command("remote", "get-url", "--", name).Line(); err != nil {
		return "", nil, err
	}
	lines, err := r.Command("remote", "get-url", "--push", "--all", "--", name).Line()
	return fetch, strings.Split(lines, "\n"), err
}

// RemoteRefs asks a remote for all its refs. Git and ssh prompt on the terminal itself.
func (r *Repo) RemoteRefs(remote string) ([]Ref, error) {
	out, err := r.Command("ls-remote", "--", remote).Output()
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		id, notAnID := ParseID(hex)
		if notAnID != nil {
			continue
		}
		if id.Format() != r.Format {
			return nil, r.otherFormat()
		}
		refs = append(refs, Ref{Name: name, ID: id})
	}
	return refs, err
}

// refusesFormat recognises a remote with another hash: by git's message, or by how
// git 2.39 stumbles over a null id of the other length.
func refusesFormat(stderr string) bool {
	return strings.Contains(stderr, "hash algorithm") || strings.Contains(stderr, "unexpected capabilities^{}")
}

func (r *Repo) otherFormat() error {
	return fmt.Errorf("this repository names its objects by %[1]s and the remote by another hash, "+
		"which git cannot convert; use a remote that was made with `git init --bare --object-format=%[1]s`, "+
		"or a fresh clone of this remote", r.Format)
}

// FetchObjects brings all that the remote's refs reach, and sets no ref here.
func (r *Repo) FetchObjects(remote string, refs []Ref) error {
	if len(refs) == 0 {
		return nil
	}
	var names strings.Builder
	for _, ref := range refs {
		names.WriteString(ref.Name + "\n")
	}
	return r.Command("fetch", "--quiet", "--stdin", "--refmap=", "--no-tags", "--no-prune", "--no-filter",
		"--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance", "--no-write-commit-graph", "--",
		remote).Stdin(strings.NewReader(names.String())).Run()
}

// FetchPromised has a partial clone fetch objects that it lacks.
// Asked for a pack of them, git does that in one request.
func (r *Repo) FetchPromised(ids []ID) error {
	var lines strings.Builder
	for _, id := range ids {
		lines.WriteString(id.String() + "\n")
	}
	return r.Command("pack-objects", "--quiet", "--window=0", "--stdout").Stdin(strings.NewReader(lines.String())).Run()
}

// Push sets refs on a remote, never by force, and sends nothing else. It maps
// each ref that was turned down to the reason. The hooks see the NAME=value pairs of env.
func (r *Repo) Push(remote string, refs []Ref, env ...string) (rejected map[string]string, err error) {
	rejected = map[string]string{}
	for part := range slices.Chunk(refs, refsPerPush) {
		args := []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", remote}
		if !strings.ContainsAny(remote, ":=") {
			args = append([]string{"-c", "remote." + remote + ".mirror=false"}, args...)
		}
		for _, ref := range part {
			args = append(args, ref.ID.String()+":"+ref.Name)
		}
		out, err := r.Command(args...).Env(env...).Output()
		// An empty remote has no ref that would have shown it.
		if failure, ok := errors.AsType[*Error](err); ok && refusesFormat(failure.Stderr) {
			return nil, r.otherFormat()
		}
		before := len(rejected)
		for line := range strings.Lines(string(out)) {
			if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 && fields[0] == "!" {
				_, name, _ := strings.Cut(fields[1], ":")
				rejected[name] = fields[2]
			}
		}
		// When all is turned down, the remote's own words say more than the list.
		count := len(rejected) - before
		noneOrAll := count == 0 || count == len(part)
		if err != nil && noneOrAll {
			return nil, err
		}
	}
	return rejected, nil
}
