package timeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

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
	// Losses are what the step changed although no checkpoint has stored it.
	Losses []snapshot.Loss `json:"losses,omitempty"`
	// UnsureFiles may be the step's work or somebody else's. They count in none of the above.
	UnsureFiles  []string      `json:"unsure_files,omitempty"`
	UnsureReason session.Doubt `json:"unsure_reason,omitempty"`
}

// maxCountedFiles is the most files in which lines are counted, except for a step's.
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
			batch = append(batch, e)
			if len(batch) < batchSize {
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
	if w := h.workspace; w.IsOutside() {
		for i, path := range e.Paths {
			e.Paths[i] = w.Spell(w, path)
		}
	}
	for _, part := range h.byPlace(e) {
		work, err := h.workIn(e, part)
		if err != nil {
			return err
		}
		e.Work.add(work, func(path string) string { return h.workspace.Spell(part.place, path) })
	}
	return nil
}

// workIn measures an entry in one place. The paths are still those of that place, since the rules go by them.
func (h *History) workIn(e *Entry, part placeChanges) (work Work, err error) {
	set, err := changes.Of(part.objects, part.sureChanges())
	if err != nil {
		return work, err
	}
	set.Memo = &h.memo
	work.IgnoredFiles = maskedPaths(set.IgnoredPaths())
	if e.Kind == StepEntry {
		err = h.assess(&work, e.Of, part, set)
	} else {
		work.Files, work.Uncounted = check.ListFiles(set), len(set.Files) > maxCountedFiles
	}
	if err == nil && !work.Uncounted {
		err = work.countLines(set)
	}
	return work, err
}

func (h *History) assess(work *Work, of *session.Recording, part placeChanges, set *changes.Set) error {
	_, unsure := session.SplitUnsure(part.spans)
	work.UnsureFiles = maskedPaths(session.ChangedPaths(part.objects, unsure))
	if len(work.UnsureFiles) > 0 {
		work.UnsureReason = unsure[0].Doubt
	}
	assessor, err := h.assessorOf(of)
	if err != nil {
		return err
	}
	assessment, err := assessor.Assess(set, "")
	if err != nil {
		return err
	}
	assessment = check.MaskPaths(assessment)
	work.Files, work.Findings = assessment.ChangedFiles, assessment.Results
	if len(work.Findings) > 0 {
		work.Risk = assessment.RiskLevel
	}
	work.Losses, err = session.Losses(part.objects, part.spans)
	return err
}

// add takes in the work of one place. spell turns that place's paths into those that the user knows here.
func (w *Work) add(other Work, spell func(string) string) {
	spellAll := func(paths []string) (spelled []string) {
		for _, path := range paths {
			spelled = append(spelled, spell(path))
		}
		return spelled
	}
	for _, file := range other.Files {
		file.Path = spell(file.Path)
		if file.PreviousPath != "" {
			file.PreviousPath = spell(file.PreviousPath)
		}
		w.Files = append(w.Files, file)
	}
	for _, finding := range other.Findings {
		finding.Files, finding.Evidence = spellAll(finding.Files), slices.Clone(finding.Evidence)
		for i, evidence := range finding.Evidence {
			if evidence.File != "" {
				finding.Evidence[i].File = spell(evidence.File)
			}
		}
		w.Findings = append(w.Findings, finding)
	}
	for _, loss := range other.Losses {
		loss.Path = spell(loss.Path)
		w.Losses = append(w.Losses, loss)
	}
	w.IgnoredFiles = append(w.IgnoredFiles, spellAll(other.IgnoredFiles)...)
	w.UnsureFiles = append(w.UnsureFiles, spellAll(other.UnsureFiles)...)
	w.Added, w.Removed, w.Uncounted = w.Added+other.Added, w.Removed+other.Removed, other.Uncounted
	w.UnsureReason = cmp.Or(w.UnsureReason, other.UnsureReason)
	if w.Risk == "" || other.Risk.Rank() > w.Risk.Rank() {
		w.Risk = other.Risk
	}
}

// assessorOf prepares the rules once for all sessions that have the same config.
func (h *History) assessorOf(r *session.Recording) (assessor *check.Assessor, err error) {
	h.assessorsMutex.Lock()
	defer h.assessorsMutex.Unlock()
	if assessor = h.assessors[r.ID]; assessor != nil {
		return assessor, nil
	}
	settings := target.Target{Session: r.Session}.Config(h.workspace)
	key, err := json.Marshal(settings)
	if assessor = h.assessors[string(key)]; assessor == nil || err != nil {
		assessor, err = check.NewAssessor(h.workspace, settings)
	}
	if err == nil {
		h.assessors[r.ID], h.assessors[string(key)] = assessor, assessor
	}
	return assessor, err
}

// countLines works on all cores, since one step can have most of the files of a log.
func (w *Work) countLines(set *changes.Set) error {
	const filesPerJob = 64
	var added, removed atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for files := range slices.Chunk(set.Files, filesPerJob) {
		workers.Go(func() error {
			for _, file := range files {
				plus, minus, err := countLinesOf(set, file)
				if err != nil {
					return err
				}
				added.Add(int64(plus))
				removed.Add(int64(minus))
			}
			return nil
		})
	}
	err := workers.Wait()
	w.Added, w.Removed = int(added.Load()), int(removed.Load())
	return err
}

// countLinesOf counts none in a file that a check would not read.
func countLinesOf(set *changes.Set, file changes.File) (added, removed int, err error) {
	if file.Ignored || file.Withheld != "" {
		return 0, 0, nil
	}
	if set.Exceeds(file.From, risk.MaxFileSize) || set.Exceeds(file.To, risk.MaxFileSize) {
		return 0, 0, nil
	}
	added, removed, _, err = set.CountLines(file)
	if errors.Is(err, odb.ErrMissing) {
		return 0, 0, nil
	}
	return added, removed, err
}
