package backup

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/inventory"
	"viberevert/plumbing/privacy"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

// pushEnv lets the push past our own pre-push hook. It also keeps the hook of
// Git LFS from sending content that was not scanned, perhaps to another server.
var pushEnv = []string{"VIBEREVERT_BACKUP=1", "GIT_LFS_SKIP_PUSH=1"}

var errDiffers = errors.New(
	"the remote and this repository have different content under this id, and neither is ever replaced")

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
	Unsent  []Unsent
	Present []*Present // this working tree first
	// Withheld are the private paths that were taken out of checkpoints.
	Withheld []string
	// LFSFiles were about to leave as pointers, without their content.
	LFSFiles []string
}

// Unsent is what stays local because of leaks: a checkpoint, a session, or some checkpoints of a session.
type Unsent struct {
	Subject string
	Leaks   []Leak
}

type pusher struct {
	Pushed
	workspace  *workspace.Workspace
	advertised []git.Ref
	theirs     map[string]git.ID // the advertised refs by name

	outgoing
	refs    []git.Ref
	exports []export
	// delivered has the ids of the records whose newest checkpoint the remote has, or gets.
	delivered map[string]bool
}

// Push records the present work, and sends what the remote lacks, except private files and
// checkpoints with a secret. With allowPossible, only a certain match counts as one.
func Push(w *workspace.Workspace, remote Remote, allowPossible bool) (*Pushed, error) {
	if err := inventory.RequireSoundRefs(w); err != nil {
		return nil, err
	}
	records, err := inventory.List(w)
	if err != nil {
		return nil, err
	}
	advertised, err := listAndFetchOurs(w, remote, records)
	if err != nil {
		return nil, err
	}
	p, err := planPush(w, advertised, records, allowPossible)
	if err == nil && slices.ContainsFunc(p.Present, p.isStuckWithItsSession) {
		p, err = p.planAgain(allowPossible)
	}
	if err != nil {
		return nil, err
	}
	if err := p.storeExports(); err != nil {
		return nil, err
	}
	if err := p.send(remote); err != nil {
		return nil, err
	}
	for _, present := range p.Present {
		withheld := append(present.Withheld, p.forms[present.checkpoint.Commit].withheld...)
		slices.Sort(withheld)
		present.Sent, present.Withheld = p.delivered[present.recordID], slices.Compact(withheld)
	}
	p.Withheld, p.LFSFiles = p.withheld(), p.scan.lfsFiles()
	return &p.Pushed, nil
}

// planAgain gives the present work a checkpoint of its own, where it was in a session that cannot leave.
func (p *pusher) planAgain(allowPossible bool) (*pusher, error) {
	records, err := inventory.List(p.workspace)
	if err != nil {
		return nil, err
	}
	staysLocal := func(r *inventory.Record) bool { return r.IsSession() && !p.delivered[r.ID] }
	return planPush(p.workspace, p.advertised, slices.DeleteFunc(records, staysLocal), allowPossible)
}

// isStuckWithItsSession reports whether the present work could leave, but the record that has it cannot.
func (p *pusher) isStuckWithItsSession(present *Present) bool {
	return !p.delivered[present.recordID] && len(p.leaks(present.checkpoint.Commit)) == 0
}

// listAndFetchOurs lists the remote's refs. It also fetches the exports and copies of our records that
// are missing here: no local ref keeps those, so a gc removes them.
func listAndFetchOurs(w *workspace.Workspace, remote Remote, records []*inventory.Record) ([]git.Ref, error) {
	remote, err := remote.forPush(w.Repo)
	if err != nil {
		return nil, err
	}
	advertised, err := w.Repo.RemoteRefs(remote.address)
	if err != nil {
		return nil, remote.explain(err)
	}
	ours := map[string]bool{}
	for _, r := range records {
		ours[firstRef(r)], ours[exportRefs+r.ID] = true, true
	}
	lacking := slices.DeleteFunc(slices.Clone(advertised), func(ref git.Ref) bool {
		return !ours[ref.Name] || w.Public.Has(ref.ID)
	})
	return advertised, remote.explain(w.Repo.FetchObjects(remote.address, lacking))
}

// firstRef is the name under which a record's first checkpoint leaves.
func firstRef(r *inventory.Record) string {
	if r.IsSession() {
		return workspace.SessionRefs + r.ID
	}
	return workspace.CheckpointRefs + r.ID
}

// planPush records the present work, unless one of the candidates ends in it, and decides what leaves.
func planPush(
	w *workspace.Workspace, advertised []git.Ref, candidates []*inventory.Record, allowPossible bool,
) (*pusher, error) {
	p := &pusher{
		workspace: w, advertised: advertised,
		theirs: map[string]git.ID{}, delivered: map[string]bool{},
	}
	for _, ref := range advertised {
		p.theirs[ref.Name] = ref.ID
	}
	if err := p.recordAllTrees(candidates); err != nil {
		return nil, err
	}
	records, err := inventory.List(w)
	if err != nil {
		return nil, err
	}
	known := p.knownCommits()
	if p.survey, err = privacy.Take(w, records, known); err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, p.reportIfDamaged)
	var shipments []*shipment
	unsent := map[git.ID]bool{}
	for _, r := range records {
		if next := p.newShipment(r); next != nil {
			shipments = append(shipments, next)
			maps.Copy(unsent, next.unsent())
		}
	}
	for _, present := range p.Present {
		unsent[present.checkpoint.Commit] = true // so that each push names the files that it withholds
	}
	if err := p.prepare(w, unsent); err != nil {
		return nil, err
	}
	if p.scan, err = scanLeaving(w.Repo, w.Public, p.leaving(), advertised, known, allowPossible); err != nil {
		return nil, err
	}
	for _, next := range shipments {
		p.plan(next)
	}
	return p, nil
}

// knownCommits lists the commits of the remote's refs that are here too.
func (p *pusher) knownCommits() (known []git.ID) {
	for _, ref := range p.advertised {
		if p.workspace.Public.TypeOf(ref.ID) == odb.Commit {
			known = append(known, ref.ID)
		}
	}
	return known
}

func (p *pusher) reportIfDamaged(r *inventory.Record) bool {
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
		delete(p.delivered, path.Base(name))
		switch path.Dir(name) + "/" {
		case workspace.CheckpointRefs:
			p.Checkpoints--
		case exportRefs:
			p.Sessions--
		}
	}
	// Git's error does not say that this is the cause.
	if err != nil && p.workspace.Repo.IsShallow() {
		err = fmt.Errorf("%w\nThis clone is shallow, and a remote that lacks the older commits refuses it; "+
			"run `git fetch --unshallow` first", err)
	}
	return remote.explain(err)
}
