package git

import (
	"fmt"
	"strings"
)

// BranchPrefix begins the name of every branch.
const BranchPrefix = "refs/heads/"

// Ref is a name for an object.
type Ref struct {
	Name string
	ID   ID
}

// Head is where a working tree stands.
type Head struct {
	Branch string // the full ref name; empty when detached
	Commit ID     // zero before the first commit
}

func (h Head) String() string {
	branch := strings.TrimPrefix(h.Branch, BranchPrefix)
	switch {
	case h.Branch == "":
		return "detached " + h.Commit.Short()
	case h.Commit.IsZero():
		return branch + " (no commit yet)"
	}
	return branch + " at " + h.Commit.Short()
}

// Refs lists the refs below the given prefixes, sorted by name, without the symbolic ones.
func (r *Repo) Refs(prefixes ...string) ([]Ref, error) {
	out, err := r.plumb(append([]string{"for-each-ref", refFormat}, prefixes...)...).Output()
	if err != nil {
		return nil, err
	}
	refs, _, err := parseRefs(string(out))
	return refs, err
}

const refFormat = "--format=%(HEAD)%(objectname) %(refname) %(symref)"

// parseRefs also tells which of the refs, if any, HEAD is on.
func parseRefs(listing string) (refs []Ref, head Head, err error) {
	for line := range strings.Lines(listing) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
		// A symbolic ref is only another name: it moves with its target, and must not be set itself.
		name, target, _ := strings.Cut(name, " ")
		if target != "" {
			continue
		}
		id, err := ParseID(hex)
		if err != nil {
			return nil, Head{}, err
		}
		refs = append(refs, Ref{Name: name, ID: id})
		if line[0] == '*' {
			head = Head{Branch: name, Commit: id}
		}
	}
	return refs, head, nil
}

// Branches lists the local branches, and where HEAD stands.
func (r *Repo) Branches() ([]Ref, Head, error) {
	out, err := r.askAboutRefs("branches", []string{BranchPrefix}, "for-each-ref", refFormat, BranchPrefix)
	if err != nil {
		return nil, Head{}, err
	}
	branches, head, err := parseRefs(out)
	if err != nil || head.Branch != "" {
		return branches, head, err
	}
	head, err = r.Head()
	return branches, head, err
}

// Head tells where the working tree stands.
func (r *Repo) Head() (Head, error) {
	out, err := r.askAboutRefs("head", []string{BranchPrefix}, "symbolic-ref", "-q", "HEAD")
	if err != nil {
		return Head{}, err
	}
	head := Head{Branch: strings.TrimSpace(out)}
	if head.Branch != "" {
		head.Commit, _, err = r.ResolveCommit("HEAD")
		return head, err
	}
	if out, err = r.askAboutRefs("detached", nil, "rev-parse", "-q", "--verify", "HEAD^{commit}"); out != "" {
		head.Commit, err = ParseID(strings.TrimSpace(out))
	}
	return head, err
}

// ResolveCommit finds the commit that a revision such as `HEAD~2` names.
func (r *Repo) ResolveCommit(revision string) (id ID, found bool, err error) {
	hex, err := r.plumb("rev-parse", "-q", "--verify", "--end-of-options", revision+"^{commit}").Line()
	if ExitedWith(err, 1) {
		return ID{}, false, nil
	}
	if err != nil {
		return ID{}, false, err
	}
	id, err = ParseID(hex)
	return id, err == nil, err
}

// RefUpdate sets a ref, or deletes it if To is zero.
type RefUpdate struct {
	Name string
	To   ID
	From *ID // if given, what the ref must hold now; zero for "does not exist"
	// Logged starts a reflog for the refs of the transaction, which git then continues.
	Logged bool
}

// UpdateRefs makes all the updates durably, or none of them.
func (r *Repo) UpdateRefs(reason string, updates ...RefUpdate) error {
	if _, read := hooksByRepo.Load(r.GitDir); !read {
		_, _ = r.Settings() // a config that cannot be read fails the update too
	}
	var fields []string
	args := []string{"-c", "core.fsync=reference", "update-ref", "-m", reason, "--no-deref", "-z", "--stdin"}
	for _, update := range updates {
		if update.Logged {
			args = append(args, "--create-reflog")
		}
		expected := ""
		if update.From != nil {
			expected = r.Format.Hex(*update.From)
		}
		fields = append(fields, "update "+update.Name, r.Format.Hex(update.To), expected)
	}
	// With start and commit, input that is cut short changes nothing.
	fields = append(append([]string{"start"}, fields...), "commit")
	return r.plumb(args...).Stdin(joinNUL(fields)).unkillable(r).Run()
}

// ClearReflog forgets what a ref pointed to before. A ref without a reflog is left as it is.
func (r *Repo) ClearReflog(name string) error {
	if err := r.plumb("reflog", "exists", name).Run(); ExitedWith(err, 1) {
		return nil
	}
	return r.plumb("reflog", "expire", "--expire=all", name).unkillable(r).Run()
}

// SetHead puts HEAD on a branch, or detaches it. It moves no branch and touches no file.
func (r *Repo) SetHead(reason string, head Head) error {
	if head.Branch == "" {
		return r.UpdateRefs(reason, RefUpdate{Name: "HEAD", To: head.Commit})
	}
	if !strings.HasPrefix(head.Branch, BranchPrefix) {
		return fmt.Errorf("%q is not a branch", head.Branch)
	}
	return r.plumb("symbolic-ref", "-m", reason, "HEAD", head.Branch).unkillable(r).Run()
}

// CheckedOutElsewhere maps each branch that another working tree is on to that tree's folder.
func (r *Repo) CheckedOutElsewhere() (map[string]string, error) {
	out, err := r.plumb("for-each-ref", "--format=%(HEAD)%(refname) %(worktreepath)", BranchPrefix).Output()
	folders := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if branch, folder, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " "); folder != "" && line[0] != '*' {
			folders[branch] = folder
		}
	}
	return folders, err
}

// askAboutRefs runs a command whose output depends only on HEAD and on the given paths in the common git directory.
func (r *Repo) askAboutRefs(question string, paths []string, args ...string) (string, error) {
	return r.answers.ask(question+" "+r.GitDir, func() (string, []string, error) {
		sources := []string{r.GitDir + "/HEAD", r.GitDir + "/" + reftableList}
		for _, path := range append([]string{"packed-refs", reftableList}, paths...) {
			sources = append(sources, r.CommonDir+"/"+path)
		}
		out, err := r.plumb(args...).Output()
		if ExitedWith(err, 1) { // which is how `-q` says that there is no such ref
			err = nil
		}
		return string(out), sources, err
	})
}

// reftableList is rewritten at each change of a ref in a reftable.
const reftableList = "reftable/tables.list"
