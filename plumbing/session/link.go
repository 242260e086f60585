package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"viberevert/git"
	"viberevert/git/odb"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/workspace"
)

const (
	// linkSubject begins the message of a link: the one commit that keeps a session's steps reachable.
	linkSubject = "viberevert: steps of "
	// maxAncestors is how far back from a new parent the link looks for parents that it no longer needs.
	maxAncestors = 32
)

// extendLink returns a link that reaches a mark's checkpoint, and all that previous reaches.
func (s *Session) extendLink(objects *odb.Batch, previous git.ID, mark Mark) (git.ID, error) {
	next, err := s.readLink(objects, previous)
	if err != nil {
		// There is no link yet, or it is lost, or of format 1. A damaged timeline must not stop the recording.
		marks, _ := s.Marks()
		if next, err = s.linkOf(objects, marks); err != nil {
			return git.ID{}, err
		}
	}
	if err := next.add(mark); err != nil {
		return git.ID{}, err
	}
	return next.put(mark.At)
}

// Relink gives a timeline a new link, and returns the refs that then keep the session reachable.
func (s *Session) Relink(w *workspace.Workspace, objects *odb.Batch, marks []Mark) ([]git.RefUpdate, error) {
	s.workspace = w // a session from a backup has none yet
	var id git.ID
	whole, err := s.linkOf(objects, marks)
	if err == nil && len(Checkpoints(marks)) > 1 {
		id, err = whole.put(marks[len(marks)-1].At)
	}
	for i := range marks {
		marks[i].Link = id
	}
	return s.refs(id), err
}

// link is the commit that keeps a session's later checkpoints reachable. Its tree lists
// the steps, and its parents reach the commits that they stand on.
type link struct {
	session *Session
	objects *odb.Batch
	steps   snapshot.StepList
	// anchors are the start and its HEAD. With them the link is a merge, whose vast diff `git log -p` leaves out.
	anchors []git.ID
	kept    []git.ID
}

func (s *Session) newLink(objects *odb.Batch) *link {
	l := &link{session: s, objects: objects}
	if _, head, err := snapshot.ReadLabel(objects, s.Start); err == nil && objects.Require(head) == nil {
		l.anchors = []git.ID{s.Start, head}
	}
	return l
}

var errNoLink = errors.New("no link")

func (s *Session) readLink(objects *odb.Batch, id git.ID) (*link, error) {
	if id.IsZero() {
		return nil, errNoLink // reading it would note damage, and the next checkpoint would read all objects again
	}
	commit, err := odb.ReadCommit(objects, id)
	if err != nil || !strings.HasPrefix(commit.Message, linkSubject) {
		return nil, errNoLink
	}
	l := s.newLink(objects)
	l.kept = slices.DeleteFunc(commit.Parents, func(parent git.ID) bool {
		return slices.Contains(l.anchors, parent) || objects.Require(parent) != nil
	})
	l.steps, err = snapshot.ReadStepList(objects, commit.Tree)
	return l, err
}

// linkOf builds a link of those checkpoints of a timeline that can still be read.
func (s *Session) linkOf(objects *odb.Batch, marks []Mark) (*link, error) {
	l := s.newLink(objects)
	for i := 1; i < len(marks); i++ {
		if marks[i].Commit == marks[i-1].Commit || snapshot.RequireCommits(objects.Store(), marks[i].Commit) != nil {
			continue
		}
		if err := l.add(marks[i]); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *link) add(mark Mark) error {
	outline, err := snapshot.ReadOutline(l.objects, mark.Commit)
	if err != nil {
		return err
	}
	if !outline.IsTree {
		l.keep(mark.Commit)
		return nil
	}
	for _, commit := range outline.Commits {
		l.keep(commit)
	}
	return l.steps.Add(l.objects, mark.Commit, mark.Moment())
}

// Moment names a mark in a list of steps.
func (m Mark) Moment() string { return fmt.Sprintf("t%d-s%d-%s", m.Turn, m.Step, m.Kind) }

// keep makes a commit a parent of the link, and drops the parents that it descends from.
func (l *link) keep(id git.ID) {
	isParent := slices.Contains(l.anchors, id) || slices.Contains(l.kept, id)
	if isParent || l.objects.Require(id) != nil {
		return
	}
	l.kept = append(l.kept, id)
	if len(l.kept) == 1 || l.session.workspace.Repo.IsShallow() {
		return
	}
	for range maxAncestors {
		commit, err := odb.ReadCommit(l.objects, id)
		if err != nil || len(commit.Parents) == 0 {
			return
		}
		l.kept = slices.DeleteFunc(l.kept, func(kept git.ID) bool { return slices.Contains(commit.Parents, kept) })
		id = commit.Parents[0]
	}
}

func (l *link) put(at time.Time) (git.ID, error) {
	tree, err := l.steps.Put(l.objects)
	if err != nil {
		return git.ID{}, err
	}
	return odb.PutCommit(l.objects, odb.CommitData{
		Tree: tree, Parents: slices.Concat(l.anchors, l.kept), Time: at,
		Message: fmt.Sprintf("%s%s\n\nViberevert-Steps: %d", linkSubject, l.session.ID, l.steps.Len()),
	})
}

// ChainCheckpoints lists the checkpoints that a link reaches, as far as it can be read.
func ChainCheckpoints(objects odb.Reader, link git.ID) (checkpoints []git.ID, err error) {
	commit, err := odb.ReadCommit(objects, link)
	if !strings.HasPrefix(commit.Message, linkSubject) {
		// Format 1 has a chain of links, each with the one before and a checkpoint as its parents.
		for err == nil && len(commit.Parents) == 2 {
			checkpoints = append(checkpoints, commit.Parents[1])
			commit, err = odb.ReadCommit(objects, commit.Parents[0])
		}
		return checkpoints, err
	}
	for _, parent := range commit.Parents {
		if _, _, notCheckpoint := snapshot.ReadLabel(objects, parent); notCheckpoint == nil {
			checkpoints = append(checkpoints, parent)
		}
	}
	steps, err := snapshot.ListedSteps(objects, commit.Tree)
	return append(checkpoints, steps...), err
}
