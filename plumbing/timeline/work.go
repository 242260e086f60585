package timeline

import (
	"encoding/json"
	"errors"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"viberevert/git/odb"
	"viberevert/plumbing/changes"
	"viberevert/plumbing/check"
	"viberevert/plumbing/session"
	"viberevert/plumbing/snapshot"
	"viberevert/plumbing/target"
	"viberevert/rules/pack"
	"viberevert/rules/report"
	"viberevert/rules/risk"
)

// Work is what an entry changed, and for a step how risky that was.
type Work struct {
	Files        []report.ChangedFile `json:"files"`
	IgnoredFiles []string             `json:"ignored_files,omitempty"`
	Added        int                  `json:"lines_added"`
	Removed      int                  `json:"lines_removed"`
	// Uncounted says that there are too many files to count their lines, as after a switch of branch.
	Uncounted bool             `json:"lines_uncounted,omitempty"`
	Risk      pack.Level       `json:"risk_level,omitempty"` // empty without findings
	Findings  []report.Finding `json:"findings"`
	// Losses are what the step changed although no checkpoint holds it.
	Losses []snapshot.Loss `json:"losses,omitempty"`
	// UnsureFiles may be the step's work or somebody else's. They count in none of the above.
	UnsureFiles  []string      `json:"unsure_files,omitempty"`
	UnsureReason session.Doubt `json:"unsure_reason,omitempty"`
}

// maxCountedFiles bounds the files of an entry that is no step whose lines are counted.
const maxCountedFiles = 200

// Measured is Entries, each with its Work. It measures a few ahead, on all cores.
func (h *History) Measured(selection Selection) iter.Seq[*Entry] {
	const batchSize = 24
	return func(yield func(*Entry) bool) {
		var batch []*Entry
		flush := func() (goesOn bool) {
			var workers errgroup.Group
			workers.SetLimit(runtime.GOMAXPROCS(0))
			for _, e := range batch {
				workers.Go(func() error { h.Measure(e); return nil })
			}
			_ = workers.Wait() // each entry has its own Damage
			return !slices.ContainsFunc(batch, func(e *Entry) bool { return !yield(e) })
		}
		for e := range h.Entries(selection) {
			if batch = append(batch, e); len(batch) < batchSize {
				continue
			}
			if !flush() {
				return
			}
			batch = nil
		}
		flush()
	}
}

// Measure sets the Work of an entry that has changes, or else its Damage.
func (h *History) Measure(e *Entry) {
	if e.Work != nil || !e.HasChanges() {
		return
	}
	e.Work = &Work{Files: []report.ChangedFile{}, Findings: []report.Finding{}}
	if err := h.measure(e); err != nil {
		e.Damage = err.Error()
	}
}

func (h *History) measure(e *Entry) error {
	if len(e.shares) == 0 {
		return nil
	}
	set, err := changes.Of(h.Objects(), h.Changes(e))
	if err != nil {
		return err
	}
	set.Memo = &h.memo
	e.IgnoredFiles = masked(set.IgnoredPaths())
	if e.Kind == StepEntry {
		err = h.assess(e, set)
	} else {
		e.Files, e.Uncounted = check.Unjudged(set), len(set.Files) > maxCountedFiles
	}
	if err != nil || e.Uncounted {
		return err
	}
	return e.countLines(set)
}

func (h *History) assess(e *Entry, set *changes.Set) error {
	_, unsure := session.SplitUnsure(e.spans())
	if e.UnsureFiles = masked(session.ChangedPaths(h.Objects(), unsure)); len(e.UnsureFiles) > 0 {
		e.UnsureReason = unsure[0].Doubt
	}
	judge, err := h.judgeOf(e.Of)
	if err != nil {
		return err
	}
	assessment, err := judge.Assess(set, "")
	if err != nil {
		return err
	}
	assessment = check.WithMaskedPaths(assessment)
	if e.Files, e.Findings = assessment.ChangedFiles, assessment.Results; len(e.Findings) > 0 {
		e.Risk = assessment.RiskLevel
	}
	e.Losses, err = session.Losses(h.Objects(), e.spans())
	return err
}

// judgeOf prepares the rules once for all sessions that have the same config.
func (h *History) judgeOf(r *session.Recording) (judge *check.Judge, err error) {
	h.judging.Lock()
	defer h.judging.Unlock()
	if judge = h.judges[r.ID]; judge != nil {
		return judge, nil
	}
	settings := target.Target{Session: r.Session}.Config(h.workspace)
	key, err := json.Marshal(settings)
	if judge = h.judges[string(key)]; judge == nil || err != nil {
		judge, err = check.NewJudge(h.workspace, settings)
	}
	if err == nil {
		h.judges[r.ID], h.judges[string(key)] = judge, judge
	}
	return judge, err
}

func (w *Work) countLines(set *changes.Set) error {
	for _, file := range set.Files {
		if file.Ignored || file.Withheld != "" {
			continue
		}
		if set.Exceeds(file.From, risk.MaxFileSize) || set.Exceeds(file.To, risk.MaxFileSize) {
			continue
		}
		added, removed, _, err := set.CountLines(file)
		if err != nil && !errors.Is(err, odb.ErrMissing) {
			return err
		}
		w.Added, w.Removed = w.Added+added, w.Removed+removed
	}
	return nil
}
