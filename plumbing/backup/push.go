package backup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"viberevert/git"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// pushEnv lets the push past our own pre-push hook. It also keeps the hook of
// Git LFS from sending content that was not scanned, perhaps to another server.
var pushEnv = []string{"VIBEREVERT_BACKUP=1", "GIT_LFS_SKIP_PUSH=1"}

var errDiffers = errors.New("the remote and this repository have different content under this id, and neither is ever replaced")

// Transfer is the outcome of a push or a fetch.
type Transfer struct {
	Checkpoints, Sessions int // that were sent or brought
	Failed                []Failure
}

// Failure is a checkpoint or a session that could not be transferred.
type Failure struct {
	Subject string
	Err     error
}

// Pushed is the outcome of a push.
type Pushed struct {
	Transfer
	Held []Held
	// Omitted are the paths of the newest checkpoint whose content is not in the backup.
	Omitted     []string
	LFSPointers int // that were about to leave, without their content
}

// Held is a checkpoint, a session or some of its checkpoints, which stay local.
type Held struct {
	Subject string
	Leaks   []Leak
}

type pusher struct {
	Pushed
	workspace *workspace.Workspace
	theirs    map[string]git.ID
	scan      *leakScan
	refs      []git.Ref
	exports   []export
}

// Push sends what the remote lacks, but for checkpoints that hold a secret.
// With allowPossible, only a certain match counts as one.
func Push(w *workspace.Workspace, remote Remote, allowPossible bool) (*Pushed, error) {
	if err := inventory.RequireSoundRefs(w); err != nil {
		return nil, err
	}
	records, err := inventory.List(w)
	if err != nil {
		return nil, err
	}
	p := &pusher{workspace: w, theirs: map[string]git.ID{}}
	advertised, err := p.survey(remote, records)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, p.isDamaged)
	if p.scan, err = scanLeaving(w.Repo, w.Public, slices.Collect(maps.Keys(inventory.Checkpoints(records))), advertised, allowPossible); err != nil {
		return nil, err
	}
	for _, r := range records {
		if r.IsSession() {
			p.planSession(r)
		} else if p.planRef(r, workspace.CheckpointRefs+r.ID) {
			p.Checkpoints++
		}
	}
	if err := p.storeExports(); err != nil {
		return nil, err
	}
	if err := p.send(remote); err != nil {
		return nil, err
	}
	if p.LFSPointers = int(p.scan.lfsPointers.Load()); len(records) > 0 {
		newest := records[0].Checkpoints
		p.Omitted, _ = w.Reader().PrivatePaths(newest[len(newest)-1]) // damage there is for doctor to tell, and fails no backup
	}
	return &p.Pushed, nil
}

// survey lists the remote's refs, and brings those exports of our sessions that a gc has removed here.
func (p *pusher) survey(remote Remote, records []*inventory.Record) ([]git.Ref, error) {
	repo := p.workspace.Repo
	remote, err := remote.forPush(repo)
	if err != nil {
		return nil, err
	}
	advertised, err := repo.RemoteRefs(remote.address)
	if err != nil {
		return nil, remote.explain(err)
	}
	for _, ref := range advertised {
		p.theirs[ref.Name] = ref.ID
	}
	var lacking []git.Ref
	for _, r := range records {
		if id, exists := p.theirs[exportRefs+r.ID]; exists && !p.workspace.Public.Has(id) {
			lacking = append(lacking, git.Ref{Name: exportRefs + r.ID, ID: id})
		}
	}
	return advertised, remote.explain(repo.FetchObjects(remote.address, lacking))
}

// isDamaged also reports the record.
func (p *pusher) isDamaged(r *inventory.Record) bool {
	err := r.Err
	for _, commit := range r.Checkpoints {
		if err == nil {
			err = snapshot.RequireCommits(p.workspace.Public, commit)
		}
	}
	if err != nil {
		p.fail(r.String(), fmt.Errorf("%w; see `git viberevert doctor`", err))
	}
	return err != nil
}

func (t *Transfer) fail(subject string, err error) {
	t.Failed = append(t.Failed, Failure{Subject: subject, Err: err})
}

// planRef plans to send a record's first checkpoint under a name, and reports whether it leaves now.
func (p *pusher) planRef(r *inventory.Record, name string) bool {
	commit := r.Checkpoints[0]
	switch theirs, leaks := p.theirs[name], p.scan.leaks(commit); {
	case theirs == commit:
	case !theirs.IsZero():
		p.fail(r.String(), errDiffers)
	case len(leaks) > 0:
		p.Held = append(p.Held, Held{Subject: r.String(), Leaks: leaks})
	default:
		p.refs = append(p.refs, git.Ref{Name: name, ID: commit})
		return true
	}
	return false
}

func (p *pusher) planSession(r *inventory.Record) {
	start, previous := workspace.SessionRefs+r.ID, p.theirs[exportRefs+r.ID]
	// The machine that recorded a session knows at least as much of it.
	if r.Session.Fetched() && !previous.IsZero() || !p.planRef(r, start) && p.theirs[start] != r.Session.Start {
		return
	}
	var before export
	if !previous.IsZero() {
		var err error
		if before, err = readExport(p.workspace.Public, r.ID, previous); err != nil || before.Marks[0].Commit != r.Session.Start || len(before.Marks) > len(r.Marks) {
			p.fail(r.String(), cmp.Or(err, errDiffers))
			return
		}
	}
	marks := slices.Clone(r.Marks)
	// What was thinned here stays on the remote.
	for i, sent := range before.Marks {
		if marks[i].Thinned && !sent.Thinned {
			marks[i].Commit, marks[i].Thinned = sent.Commit, false
		}
	}
	held, partial := p.holdMarks(r)
	if next := newExport(r, session.Thin(marks, held), partial); !bytes.Equal(next.encode(), before.encode()) {
		p.exports = append(p.exports, next)
	}
}

// holdMarks tells which marks' checkpoints stay, and whether a rollback elsewhere would miss them.
func (p *pusher) holdMarks(r *inventory.Record) (held []bool, partial bool) {
	holds := func(mark session.Mark) bool { return len(p.scan.leaks(mark.Commit)) > 0 }
	held = make([]bool, len(r.Marks))
	partial = r.Session.Partial || slices.ContainsFunc(r.Beside, func(other *inventory.Record) bool { return slices.ContainsFunc(other.Marks, holds) })
	first := slices.IndexFunc(r.Marks, holds)
	if first < 0 {
		return held, partial
	}
	dispensable := r.Session.Dispensable(r.Marks)
	var all node
	commits := map[git.ID]bool{}
	for i, mark := range r.Marks {
		if held[i] = holds(mark); held[i] {
			partial, commits[mark.Commit] = partial || !dispensable[i] || len(r.Beside) > 0, true
			all.children = append(all.children, &node{leaks: p.scan.leaks(mark.Commit)})
		}
	}
	subject := fmt.Sprintf("%d of the %d checkpoints of %s", len(commits), len(r.Checkpoints), r)
	if step := r.Marks[first-1].Step; step > 0 {
		subject += fmt.Sprintf(", the first after step %d", step)
	}
	p.Held = append(p.Held, Held{Subject: subject, Leaks: all.gather()})
	return held, partial
}

// storeExports takes the lock only to write: a slow remote must not hold up an agent.
func (p *pusher) storeExports() error {
	if len(p.exports) == 0 {
		return nil
	}
	unlock, err := p.workspace.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	objects := p.workspace.Writer()
	defer objects.Discard()
	for _, e := range p.exports {
		commit, err := e.put(objects, p.theirs[exportRefs+e.ID])
		if err != nil {
			return err
		}
		p.refs = append(p.refs, git.Ref{Name: exportRefs + e.ID, ID: commit})
	}
	p.Sessions = len(p.exports)
	return objects.Commit()
}

func (p *pusher) send(remote Remote) error {
	rejected, err := p.workspace.Repo.Push(remote.address, p.refs, pushEnv...)
	for _, name := range slices.Sorted(maps.Keys(rejected)) {
		p.fail(name, errors.New(hideCredentials(rejected[name])))
		switch path.Dir(name) + "/" {
		case workspace.CheckpointRefs:
			p.Checkpoints--
		case exportRefs:
			p.Sessions--
		}
	}
	// Git keeps this reason to its list of refs.
	if err != nil && p.workspace.Repo.IsShallow() {
		err = fmt.Errorf("%w\nThis clone is shallow, and a remote that lacks the older commits refuses it; run `git fetch --unshallow` first", err)
	}
	return remote.explain(err)
}
